#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/scene/world_capture.hpp>
#include <hitchless/scene/world_load.hpp>

#include "load/scene_loader.hpp"
#include "world/lifecycle.hpp"

namespace hitchless {

using detail::SceneData;
using detail::SceneLoader;
using detail::WorldData;

World::World(const WorldOptions& options)
    : data_(detail::Shared<WorldData>::adopt(new WorldData(options))) {}

World::~World() {
  for (const auto& scene : data_->scenes) {
    data_->capturer.note_closing(*scene);
    close_scene(*data_, *scene);
    scene->stored = {};
  }
  // No object is left for it to call.
  data_->capturer.end();
  // A factory may own registrations, which hold the world's data.
  data_->catalog.prefabs = detail::Prefabs(data_->options.allocator);
}

Object World::find(ObjectId id) const noexcept {
  return data_->object_at(data_->slots.find(id.value));
}

ObjectId World::new_id() noexcept { return {data_->new_id()}; }

Result<void> World::add_factory(const Key& prefab, std::shared_ptr<detail::Factory> factory) {
  return data_->catalog.add_factory(data_->catalog.prefabs, prefab, std::move(factory));
}

Result<void> World::add_asset(const Key& id, const void* asset, detail::TypeId type) {
  if (id.value() == 0) return Error(ErrorCode::invalid_argument, "0 is not an asset's key");
  if (!data_->catalog.assets.set(id.value(), {asset, type})) return detail::out_of_memory();
  return {};
}

void World::remove_asset(const Key& id) noexcept {
  if (detail::Asset* asset = data_->catalog.assets.find(id.value())) *asset = {};
}

const void* World::find_asset(const Key& id, detail::TypeId type) const noexcept {
  const detail::Asset* asset = data_->catalog.assets.find(id.value());
  return asset != nullptr && asset->type == type ? asset->self : nullptr;
}

Result<void> World::set_rules(SaveMode mode, const SaveRules& rules) {
  HITCHLESS_TRY(data_->capturer.make_idle());
  if (!data_->rules.set(mode, rules)) return detail::out_of_memory();
  return {};
}

std::uint32_t World::data_version() const noexcept { return data_->options.data_version; }

const Context& World::context() const noexcept {
  const Context* given = data_->options.read.context;
  return given != nullptr ? *given : detail::empty_context;
}

Writer& detail::with_context_of(const World& world, Writer& out) noexcept {
  return WorldData::of(world).with_context(out);
}

std::chrono::microseconds World::game_time() const noexcept { return data_->game_time; }
void World::set_game_time(std::chrono::microseconds time) noexcept { data_->game_time = time; }

void World::save(Capture& capture, SaveMode mode) {
  data_->capturer.write_now(capture, mode, nullptr);
}

Result<SceneReport> World::load() { return SceneLoader(*data_, nullptr).finish(); }
Result<SceneReport> World::load(const Save& save) { return SceneLoader(*data_, &save).finish(); }

bool World::prefetch(std::string_view scene) {
  constexpr std::size_t most_prefetched = 16;
  SceneData* found = data_->scenes.find(scene);
  if (found == nullptr) return true;
  if (found->state == SceneData::State::closed) {
    std::vector<SceneData*>& latest = data_->prefetched;
    std::erase(latest, found);
    latest.push_back(found);
    if (latest.size() > most_prefetched) {
      latest.front()->stored.drop_fetched();
      latest.erase(latest.begin());
    }
  }
  found->stored.prefetch(found->state != SceneData::State::ready);
  return found->stored.is_fetched();
}

std::vector<std::string> World::scene_names() const {
  std::vector<std::string> names;
  for (const auto& [name, scene] : data_->scenes.by_name()) {
    if (scene->state != SceneData::State::closed || !scene->stored.empty())
      names.emplace_back(name);
  }
  return names;
}

Result<std::vector<std::byte>> World::thumbnail(std::string_view scene) const {
  const SceneData* found = data_->scenes.find(scene);
  if (found == nullptr || !found->stored.thumbnail)
    return Error(ErrorCode::not_found, {"scene '", scene, "' has no thumbnail"});
  const Result<Document> document = found->stored.thumbnail->decode();
  if (!document) return document.error();
  return document->root().get("image", std::vector<std::byte>());
}

WorldCapture::WorldCapture(World& world, const BudgetedOptions& options) noexcept
    : world_(detail::Shared<WorldData>::share(&WorldData::of(world))), options_(options) {}

void WorldCapture::begin(Capture& capture, SaveMode mode) {
  world_->capturer.begin(capture, mode, options_, this);
}

void WorldCapture::announce(std::span<const Object> objects) const {
  world_->capturer.announce(objects);
}

bool WorldCapture::step(std::chrono::nanoseconds budget) {
  return !running() || world_->capturer.step(budget);
}

WorldCapture::~WorldCapture() {
  if (running()) world_->capturer.end();
}

void WorldCapture::cancel() noexcept {
  if (running()) world_->capturer.cancel();
}

bool WorldCapture::running() const noexcept { return world_->capturer.runs_for(this); }

float WorldCapture::progress() const noexcept {
  return running() ? world_->capturer.progress() : 1.0F;
}

WorldLoad::WorldLoad(World& world)
    : loader_(std::make_unique<SceneLoader>(WorldData::of(world), nullptr)) {}
WorldLoad::WorldLoad(World& world, const Save& save)
    : loader_(std::make_unique<SceneLoader>(WorldData::of(world), &save)) {}
WorldLoad::WorldLoad(WorldLoad&& other) noexcept = default;
WorldLoad& WorldLoad::operator=(WorldLoad&& other) noexcept = default;
WorldLoad::~WorldLoad() = default;

bool WorldLoad::step(std::chrono::nanoseconds budget) { return loader_->step(budget); }
Result<SceneReport> WorldLoad::finish() { return loader_->finish(); }
bool WorldLoad::committed() const noexcept { return loader_->committed(); }
float WorldLoad::progress() const noexcept { return loader_->progress(); }

}  // namespace hitchless

#include <hitchless/core/detail/base/try.hpp>

#include "save/last_save.hpp"
#include "save/scene_format.hpp"
#include "world/lifecycle.hpp"

namespace hitchless {

using detail::no_index;
using detail::SceneData;
using detail::WorldData;

bool SceneData::was_destroyed(std::uint64_t id) {
  if (state == State::waiting && !std::exchange(destroyed_known, true) && stored.section) {
    // A section that does not decode is the load's to report.
    if (const Result<Document> own = stored.decode(*stored.section))
      static_cast<void>(read_destroyed(own->root(), destroyed));
    for (const Section& arrival : stored.arrivals) {
      const Result<Document> document = stored.decode(arrival);
      if (!document) continue;
      for (const Member& member : document->root()) destroyed.erase(member.key.value());
    }
  }
  return destroyed.contains(id);
}

Scene::Scene(World& world, std::string_view name, SceneHost& host) {
  SceneData& scene = WorldData::of(world).scenes.named(name);
  if (scene.state != SceneData::State::closed) {
    open_ = Error(ErrorCode::already_exists, {"scene '", name, "' is open already"});
    return;
  }
  scene.world.queue_load(scene);
  // Its state is read while the level is built.
  std::erase(scene.world.prefetched, &scene);
  scene.stored.prefetch();
  scene.state = SceneData::State::waiting;
  scene.handle = this;
  scene.host = &host;
  data_ = &scene;
}

Scene::~Scene() {
  if (data_ == nullptr) return;
  data_->world.capturer.note_closing(*data_);
  fall_back_on_last_save(*data_);
  close_scene(data_->world, *data_);
}

Result<void> Scene::check_open() const { return open_; }

std::string_view Scene::name() const noexcept {
  return data_ != nullptr ? std::string_view(data_->name) : std::string_view();
}

bool Scene::is_loaded() const noexcept {
  return data_ != nullptr && data_->state == SceneData::State::ready;
}

std::size_t Scene::object_count() const noexcept {
  return data_ != nullptr ? data_->object_count : 0;
}

bool Scene::was_destroyed(ObjectId id) const {
  return data_ != nullptr && data_->was_destroyed(id.value);
}

Result<Registration> Scene::add(void* object, const detail::Operations& operations,
                                const ObjectOptions& options) {
  HITCHLESS_TRY(open_);
  const Result<Object> added = register_object(data_->world, *data_, object, operations, options);
  if (!added) return added.error();
  return Registration(*added);
}

Result<void> Scene::add_factory(const Key& prefab, std::shared_ptr<detail::Factory> factory) {
  HITCHLESS_TRY(open_);
  return data_->world.catalog.add_factory(data_->prefabs, prefab, std::move(factory));
}

Result<Object> Scene::spawn(const Key& prefab, Object parent, std::string_view socket) {
  HITCHLESS_TRY(open_);
  WorldData& world = data_->world;
  const auto failure = [&](ErrorCode code, std::string_view problem) {
    return Error(code, {"cannot spawn '", prefab.name(), "': ", problem});
  };
  const auto factory = world.catalog.factory_of(*data_, prefab.value());
  if (factory == nullptr) return failure(ErrorCode::not_found, "no such prefab was added");
  if (parent != Object() && parent.scene() != this)
    return failure(ErrorCode::invalid_argument, "the parent is not in this scene");
  const ObjectId id{world.new_id()};
  const Result<void> outcome = factory->make(
      *this,
      {.id = id, .parent = parent.id(), .socket = socket, .prefab = prefab, .spawned = true});
  if (!outcome) return failure(outcome.error().code(), outcome.error().message());
  const std::uint32_t made = world.slots.find(id.value);
  if (made == no_index)
    return failure(ErrorCode::not_found,
                   "its factory registered nothing under the id it was given");
  world.objects[made].in_play = true;
  return world.object_at(made);
}

Result<void> Scene::send(Object object, std::string_view destination) {
  HITCHLESS_TRY(open_);
  SceneData& scene = *data_;
  WorldData& world = scene.world;
  HITCHLESS_TRY(world.capturer.make_idle());
  if (object.scene() != this || !scene.is_live())
    return Error(ErrorCode::invalid_argument, "a scene sends its own objects, once it is loaded");
  const std::uint32_t root = WorldData::slot_of(object);
  HITCHLESS_TRY(world.check_whole(root));
  std::vector<Object> travellers;
  for (auto at = root; at != no_index;) {
    const bool goes = at == root || world.rules.passes_parent(at, SaveMode::travel);
    if (goes) travellers.push_back(world.object_at(at));
    at = world.tree.next_within(at, root, goes);
  }

  const Key id = new_arrival_id(world);
  const Result<Section> section = capture_in_memory(world, id, [&](Capture& capture) {
    world.capturer.write_travellers(capture, id, travellers);
  });
  if (!section) return section.error();
  SceneData& to = world.scenes.named(destination);
  world.queue_load(to);
  to.stored.arrivals.push_back(*section);
  world.note_written(id, world.now());
  for (const Object& traveller : travellers) {
    if (!traveller) continue;
    note_move(world, WorldData::slot_of(traveller), nullptr);
    unregister(world, WorldData::slot_of(traveller), detail::Ending::destroyed);
  }
  return {};
}

Result<void> Scene::leave() {
  HITCHLESS_TRY(open_);
  SceneData& scene = *data_;
  WorldData& world = scene.world;
  HITCHLESS_TRY(world.capturer.make_idle());
  HITCHLESS_TRY(open_);
  if (scene.is_live()) {
    const Result<Section> section = capture_in_memory(
        world, scene.section_id,
        [&](Capture& capture) { world.capturer.write_now(capture, SaveMode::normal, &scene); });
    if (!section) return section.error().within({"scene '", scene.name, "'"});
    HITCHLESS_TRY(hand_over_moved(scene, true));
    scene.stored.replace(*section);
    world.note_written(scene.section_id, world.now());
  } else if (scene.load_was_tried) {
    fall_back_on_last_save(scene);
  } else {
    return Error(ErrorCode::invalid_argument,
                 {"scene '", scene.name,
                  "' has a saved state and was never loaded, so this visit cannot be kept: call "
                  "World::load after building it, or destroy the Scene to drop the visit"});
  }
  close_scene(world, scene);
  return {};
}

Result<void> Scene::set_thumbnail(std::span<const std::byte> image) {
  HITCHLESS_TRY(open_);
  if (image.empty()) {
    data_->stored.thumbnail.reset();
    return {};
  }
  const Key& id = data_->thumbnail_id;
  const Result<Section> section = capture_in_memory(data_->world, id, [&](Capture& capture) {
    capture.section(id, [&](Writer& out) { out.write("image", image); });
  });
  if (!section) return section.error();
  data_->stored.thumbnail = *section;
  return {};
}

Result<void> Scene::discard_unclaimed() {
  HITCHLESS_TRY(open_);
  WorldData& world = data_->world;
  HITCHLESS_TRY(world.capturer.make_idle());
  HITCHLESS_TRY(open_);
  data_->unclaimed = detail::IdMap<detail::UnclaimedObject>(world.options.allocator);
  for (const std::uint32_t slot : data_->members) {
    if (slot == no_index || !world.objects[slot].details) continue;
    detail::Details& details = *world.objects[slot].details;
    details.unclaimed.truncate(0);
    for (detail::Component& component : details.components) component.awaits_restore = false;
    for (detail::RemovedComponent& removed : details.removed) removed.is_saved = true;
  }
  return {};
}

}  // namespace hitchless

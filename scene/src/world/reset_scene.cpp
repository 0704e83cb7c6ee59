// Giving a closed scene another state. One that is reset makes its authored objects again, but for
// those that live elsewhere.
#include <hitchless/core/detail/base/try.hpp>

#include "load/world_index.hpp"
#include "save/last_save.hpp"
#include "save/scene_format.hpp"

namespace hitchless {
namespace detail {
namespace {

/// As opposed to a failure that may pass.
bool is_damaged(const Result<Document>& document) noexcept {
  return !document && (document.error().code() == ErrorCode::damaged ||
                       document.error().code() == ErrorCode::truncated);
}

/// Adds to `found` those of `wanted` that the section has a record of.
Result<void> find_records(const Section& section, const IdSet& wanted, IdSet& found) {
  const Result<Document> document = section.decode();
  if (is_damaged(document)) return {};
  HITCHLESS_TRY(document);
  for (MemberWalk walk(place_of(document->root())); walk.next();) {
    const std::uint64_t id = walk.key().value;
    if (is_stored_object(walk) && wanted.contains(id) && !found.insert(id)) return out_of_memory();
  }
  return {};
}

/// Adds to `found` those of `wanted` that are in this scene, or on their way to it.
Result<void> find_objects(SceneData& scene, const IdSet& wanted, IdSet& found) {
  for (const Section& arrival : scene.stored.arrivals)
    HITCHLESS_TRY(find_records(arrival, wanted, found));
  if (!scene.is_live())
    return scene.stored.section ? find_records(*scene.stored.section, wanted, found)
                                : Result<void>();
  for (const std::uint64_t id : wanted.ids()) {
    const UnclaimedObject* kept = scene.unclaimed.find(id);
    const bool is_there = scene.world.slots.contains(id) || (kept != nullptr && kept->data);
    if (is_there && !found.insert(id)) return out_of_memory();
  }
  return {};
}

/// The authored objects of a closed scene that live in other scenes.
Result<void> find_emigrants(const SceneData& home, IdSet& found) {
  WorldData& world = home.world;
  if (!home.stored.section || (world.knows_all_emigrants && world.emigrants.ids().empty()))
    return {};
  // A section that does not decode is a reason to reset its scene.
  const Result<Document> document = home.stored.decode(*home.stored.section);
  if (!document) return {};
  IdSet absent(world.options.allocator);
  IdSet wanted(world.options.allocator);
  HITCHLESS_TRY(read_destroyed(document->root(), absent));
  for (const std::uint64_t id : absent.ids()) {
    if ((!world.knows_all_emigrants || world.emigrants.contains(id)) && !wanted.insert(id))
      return out_of_memory();
  }
  for (const auto& scene : world.scenes) {
    if (found.ids().size() == wanted.ids().size()) break;
    if (scene.get() != &home) HITCHLESS_TRY(find_objects(*scene, wanted, found));
  }
  return {};
}

/// What is on its way there is not yet part of its state, and stays unless it would fail every
/// load.
void replace_state(SceneData& scene, std::optional<Section> section) {
  scene.stored.replace(std::move(section));
  scene.stored.failure.reset();
  std::erase_if(scene.stored.arrivals,
                [](const Section& arrival) { return is_damaged(arrival.decode()); });
}

Result<void> check_closed(const SceneData& scene) {
  if (scene.state == SceneData::State::closed) return {};
  return Error(ErrorCode::invalid_argument,
               {"scene '", scene.name, "' must be closed to be reset or reverted"});
}

Result<void> revert(SceneData* scene, std::string_view name, std::optional<Section> earlier) {
  if (scene == nullptr || !earlier)
    return Error(ErrorCode::not_found, {"there is no earlier state of scene '", name, "'"});
  HITCHLESS_TRY(check_closed(*scene));
  if (const Result<Document> document = earlier->decode(); !document)
    return document.error().within({"the earlier state of scene '", name, "'"});
  replace_state(*scene, std::move(earlier));
  return {};
}

Result<void> reset_to_authored(SceneData& scene) {
  IdSet elsewhere(scene.world.options.allocator);
  HITCHLESS_TRY(find_emigrants(scene, elsewhere));
  std::optional<Section> section;
  if (!elsewhere.ids().empty()) {
    const auto listed = capture_in_memory(scene.world, scene.section_id, [&](Capture& capture) {
      capture.section(scene.section_id, [&](Writer& out) {
        write_saved_at(out, authored_state);
        write_destroyed(out, elsewhere);
      });
    });
    HITCHLESS_TRY(listed);
    section = *listed;
  }
  replace_state(scene, std::move(section));
  scene.stored.thumbnail.reset();
  return {};
}

}  // namespace
}  // namespace detail

Result<void> World::reset_scene(std::string_view scene) {
  detail::SceneData* found = data_->scenes.find(scene);
  if (found == nullptr) return {};
  HITCHLESS_TRY(detail::check_closed(*found));
  return detail::reset_to_authored(*found);
}

Result<void> World::revert_scene(std::string_view scene) {
  detail::SceneData* found = data_->scenes.find(scene);
  std::optional<Section> section = found != nullptr ? found->stored.section : std::nullopt;
  // If only an arrival is damaged, the state before it is the scene's own.
  if (section && detail::is_damaged(section->decode())) section = section->previous();
  return detail::revert(found, scene, std::move(section));
}

Result<void> World::revert_scene(std::string_view scene, const Save& earlier) {
  const Key id = detail::SceneData::section_id_of(std::string(scene));
  const Section* section = earlier.find_section(id);
  HITCHLESS_TRY(detail::revert(data_->scenes.find(scene), scene,
                               section != nullptr ? std::optional(*section) : std::nullopt));
  if (const auto time = detail::time_of_section(earlier, id)) data_->note_written(id, *time);
  return {};
}

}  // namespace hitchless

// A scene that is reset makes its authored objects again, but for those that live elsewhere.
#include <hitchless/core/detail/base/try.hpp>

#include "save/last_save.hpp"
#include "save/scene_format.hpp"

namespace hitchless {
namespace detail {
namespace {

/// Adds to `found` those of `wanted` that the section has a record of.
Result<void> find_records(const Section& section, const IdSet& wanted, IdSet& found) {
  const Result<Document> document = section.decode();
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
  const Result<Document> document = home.stored.decode();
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
  // What is on its way there is not yet part of its state.
  scene.stored = {section, {}, {}, std::move(scene.stored.arrivals), {}};
  return {};
}

}  // namespace
}  // namespace detail

Result<void> World::reset_scene(std::string_view scene) {
  detail::SceneData* found = data_->scenes.find(scene);
  if (found == nullptr) return {};
  if (found->state != detail::SceneData::State::closed)
    return Error(ErrorCode::invalid_argument, {"scene '", scene, "' must be closed to be reset"});
  return detail::reset_to_authored(*found);
}

}  // namespace hitchless

// Saves keep the stored state of a scene that waits for its load, as it does on a loading screen.
// If the game forgot the load and plays the scene instead, they would all drop that visit.
#include <hitchless/core/detail/base/try.hpp>

#include "world/world_data.hpp"

namespace hitchless::detail {

Result<std::uint64_t> Capturer::print_of_unloaded(SceneData& scene, std::size_t member_count) {
  constexpr std::size_t sample_count = 256;
  const std::size_t stride = checks_announcements({}) ? 1 : 1 + (member_count / sample_count);
  const EncoderSettings settings{.limits = world_.options.limits,
                                 .context = world_.options.read.context};
  return fingerprinter_.of(settings, [&](Writer& out) {
    // The game's `save` may close the scene.
    for (std::size_t i = 0; i < std::min(member_count, scene.members.size()); i += stride) {
      const std::uint32_t slot = scene.members[i];
      // One with hooks may count on them, and they are only for saves that hold it.
      if (slot == no_index || world_.objects[slot].watched) continue;
      const SaveRules& rules = world_.rules.of(slot, SaveMode::normal);
      if (!rules.saved) continue;
      const ObjectData& object = world_.objects[slot];
      const Operations& operations = *object.operations;
      const SaveEvent event{world_.object_at(slot), SaveMode::normal};
      out.write("id", object.id);
      if (operations.write_traits != nullptr) operations.write_traits(out, object.self, rules);
      if (event.owner) operations.write(out, "state", object.self, event);
    }
  });
}

// A level that is still being built gains authored objects. One that is played changes those it
// has.
Result<void> Capturer::check_unloaded(SceneData& scene) {
  if (scene.state != SceneData::State::waiting || scene.is_live() || scene.load_was_tried)
    return {};
  UnloadedVisit& visit = scene.unloaded;
  if (!visit.is_played && visit.member_count != 0 && !visit.has_grown) {
    const Result<std::uint64_t> print = print_of_unloaded(scene, visit.member_count);
    if (print && *print == visit.print && visit.member_count == scene.members.size()) return {};
    visit.is_played = print && *print != visit.print && scene.state != SceneData::State::closed;
  }
  if (visit.is_played) {
    return Error(ErrorCode::invalid_argument,
                 {"scene '", scene.name,
                  "' is being played without its saved state, so this visit cannot be saved: call "
                  "World::load after building it, or destroy the Scene to drop the visit"});
  }
  // An object that cannot be saved yet is no reason to fail a save that does not hold it.
  const Result<std::uint64_t> print = print_of_unloaded(scene, scene.members.size());
  visit = print ? UnloadedVisit{*print, scene.members.size()} : UnloadedVisit();
  return {};
}

}  // namespace hitchless::detail

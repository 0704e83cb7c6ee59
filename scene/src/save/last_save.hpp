// What a scene keeps when it is closed without `leave`. By then its objects may be gone or half
// destroyed, so it is put together from what was saved earlier.
#pragma once

#include <hitchless/core/data_version.hpp>
#include <hitchless/io/streams.hpp>

#include "world/world_data.hpp"

namespace hitchless::detail {

/// The section that `write(Capture&)` makes under `id`.
template <std::invocable<Capture&> Write>
Result<Section> capture_in_memory(const WorldData& world, const Key& id, Write&& write) {
  const WorldOptions& options = world.options;
  const Result<Save> save = snapshot(
      {.data_version = inherited_version(options.data_version),
       .record_names = options.record_names},
      {.limits = options.limits, .allocator = options.allocator, .clock = options.clock}, write);
  if (!save) return save.error();
  const Section* section = save->find_section(id);
  if (section == nullptr) return Error(ErrorCode::cancelled, "the scene was closed meanwhile");
  return *section;
}

Key new_arrival_id(WorldData& world);

/// The object is about to go to another open scene, or with null to be sent.
void note_move(WorldData& world, std::uint32_t slot, SceneData* to);

/// If objects have moved from or to a scene that is about to close, gives each moved object's last
/// saved record to the scene that it is in now. `is_leaving` spares that for this scene, whose
/// objects were just saved.
Result<void> hand_over_moved(SceneData& closing, bool is_leaving);

/// Makes its last save the scene's stored state. A failure is stored in its place.
void fall_back_on_last_save(SceneData& scene) noexcept;

}  // namespace hitchless::detail

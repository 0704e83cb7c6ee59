// How objects come and go, and what their scenes record of it.
#pragma once

#include "world/world_data.hpp"

namespace hitchless::detail {

/// Why a registration ends.
enum class Ending : std::uint8_t { destroyed, unrecorded };

Result<Object> register_object(WorldData& world, SceneData& scene, void* self,
                               const Operations& operations, const ObjectOptions& given);
/// Makes it a root without calling the game. A running capture still saves where it was.
void detach(WorldData& world, std::uint32_t slot) noexcept;
/// Its children become roots. It calls nothing of the game's, since it runs in destructors: an
/// owner or a child may be half destroyed too.
void unregister(WorldData& world, std::uint32_t slot, Ending ending) noexcept;
/// Notes in the object's scene, or in its owner, that it is gone.
void record_absence(WorldData& world, std::uint32_t slot) noexcept;
/// Whether the object's scene, or its owner, has it on record as gone.
[[nodiscard]] bool is_recorded_as_gone(WorldData& world, std::uint32_t slot) noexcept;
/// Saves hold `record` in place of the object until it is restored. False if memory ran out.
[[nodiscard]] bool await_restore(WorldData& world, std::uint32_t slot, const Unclaimed& record);
/// From now on saves hold the live object, rather than a record of it or of its end.
void count_as_present(WorldData& world, std::uint32_t slot);
/// Ends every registration, and records none of them. It calls nothing of the game's.
void close_scene(WorldData& world, SceneData& scene) noexcept;

/// Has the host destroy the object, once its children that are not doomed are out of the way.
void destroy_object(WorldData& world, Object object);
/// Sets the parent and tells the host. False if that was refused.
bool attach_object(WorldData& world, Object object, Object parent, std::string_view socket);

}  // namespace hitchless::detail

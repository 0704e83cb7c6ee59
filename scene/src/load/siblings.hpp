// Puts objects that are restored after their scene's load in their places among their siblings.
#pragma once

#include "load/object_loader.hpp"

namespace hitchless::detail {

/// Whether the object is where its record says: parent, socket and order.
[[nodiscard]] bool is_in_place(WorldData& world, Object object, const ObjectRecord& stored);

/// Attaches all that wait for this parent, each in its place.
void attach_waiting_children(WorldData& world, Object parent, ObjectLoader& loader);

}  // namespace hitchless::detail

// The reference world, described.
#pragma once

#include <hitchless/core/fields.hpp>

#include "reference_world.hpp"

namespace reference {

HITCHLESS_FIELDS(Vec3, x, y, z)
HITCHLESS_FIELDS(Quat, x, y, z, w)
HITCHLESS_FIELDS(Item, id, count)
HITCHLESS_FIELDS(Entity, id, name, position, rotation, scale, velocity, health, level, flags, alive,
                 target, inventory)

}  // namespace reference

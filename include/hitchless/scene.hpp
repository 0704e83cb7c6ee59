// Scenes: everything but the EnTT adapter. See docs/scenes.md.
#pragma once

#include <hitchless/io/checkpoints.hpp>
#include <hitchless/io/streams.hpp>
#include <hitchless/scene/references.hpp>
#include <hitchless/scene/saving.hpp>
#include <hitchless/scene/tree.hpp>
#include <hitchless/scene/world.hpp>
#include <hitchless/scene/world_capture.hpp>
#include <hitchless/scene/world_load.hpp>

// Saves and loads std::shared_ptr, std::weak_ptr and observing raw pointers. See docs/pointers.md.
#pragma once

#include <hitchless/core/detail/mapping/map_pointer.hpp>
#include <hitchless/core/object_graph.hpp>

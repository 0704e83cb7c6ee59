// Opt-in: the standard types whose headers most games would rather not pay for. Each is stored
// alike under every standard library. Include it wherever one of them is saved or loaded.
#pragma once

#include <hitchless/detail/standard/lists.hpp>
#include <hitchless/detail/standard/path.hpp>
#include <hitchless/detail/standard/random_engines.hpp>
#include <hitchless/detail/standard/wrapped_values.hpp>

// Finding where two saves differ.
#pragma once

#include <hitchless/core/difference.hpp>

// For editors, scripting layers and other tools: stored types, paths, and values whose types are
// known only at run time. See docs/exploring.md.
#pragma once

#include <hitchless/core/path.hpp>
#include <hitchless/core/stored_type.hpp>
#include <hitchless/core/type_builder.hpp>
#include <hitchless/core/value_writer.hpp>

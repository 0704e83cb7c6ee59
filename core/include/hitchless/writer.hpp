// The writer, without the store.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/write/basic_writer.hpp>

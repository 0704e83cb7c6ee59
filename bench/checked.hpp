#pragma once

#include <hitchless/core/result.hpp>

#include <stdexcept>
#include <string>

namespace bench {

/// The value, or a `std::runtime_error` with the error's message.
template <class T>
T checked(hitchless::Result<T> result) {
  if (!result) throw std::runtime_error(std::string(result.error().message()));
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace bench

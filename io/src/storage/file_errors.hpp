// Failures that every storage words alike.
#pragma once

#include <hitchless/core/result.hpp>

#include <string_view>

namespace hitchless::detail {

template <class T>
bool failed_with(const Result<T>& result, ErrorCode code) {
  return !result && result.error().code() == code;
}

/// `destination` is empty unless the action has two paths.
inline Error file_error(ErrorCode code, std::string_view action, std::string_view path,
                        std::string_view destination, std::string_view cause) noexcept {
  return {code,
          {"cannot ", action, " '", path, destination.empty() ? "" : "' to '", destination,
           "': ", cause}};
}

inline Error no_such_file(std::string_view path) noexcept {
  return {ErrorCode::not_found, {"there is no file '", path, "'"}};
}

inline Error not_a_regular_file(std::string_view path) noexcept {
  return file_error(ErrorCode::io, "open", path, {}, "it is not a regular file");
}

inline Error read_past_end(std::string_view path) noexcept {
  return {ErrorCode::truncated, {"cannot read past the end of '", path, "'"}};
}

}  // namespace hitchless::detail

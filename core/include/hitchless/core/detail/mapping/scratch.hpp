// Objects that a load needs beside the one that it reads into.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/detail/read/construct.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>

namespace hitchless::detail {

/// Reading recurses, so each level may take little of the stack.
inline constexpr std::size_t max_size_on_stack = 512;
/// A save would rather not allocate.
inline constexpr std::size_t max_size_on_stack_to_save = 16384;

/// Room for a temporary, which is on the heap if it is large. It starts empty.
template <class T, std::size_t MostOnStack = max_size_on_stack>
class Scratch {
 public:
  /// Constructs it or, given `make`, builds it in place from what `make()` returns.
  template <std::invocable... Make>
  HITCHLESS_INLINE T& emplace(const Make&... make) {
    if constexpr (sizeof...(Make) == 0 && !ValueInitialised<T>) {
      emplace(&construct<T>);
    } else if constexpr (is_small) {
      box_.emplace(std::in_place, make...);
    } else {
      box_ = std::make_unique<Box>(std::in_place, make...);
    }
    return box_->value;
  }

  explicit operator bool() const noexcept { return static_cast<bool>(box_); }
  HITCHLESS_INLINE T& operator*() noexcept { return box_->value; }
  HITCHLESS_INLINE const T& operator*() const noexcept { return box_->value; }

 private:
  struct Box {
    template <class... Make>
    HITCHLESS_INLINE explicit Box(std::in_place_t /*tag*/, const Make&... make)
        : value(make()...) {}
    T value;
  };
  static constexpr bool is_small = sizeof(T) <= MostOnStack;

  std::conditional_t<is_small, std::optional<Box>, std::unique_ptr<Box>> box_;
};

/// Moves a value that may be a C array.
template <class T>
void move_into(T& to, T& from) {
  if constexpr (std::is_array_v<T>) {
    for (std::size_t i = 0; i < std::extent_v<T>; ++i) move_into(to[i], from[i]);
  } else if constexpr (std::is_move_assignable_v<T>) {
    to = std::move(from);
  }
}

}  // namespace hitchless::detail

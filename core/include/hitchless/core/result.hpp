// A value or the error that prevented it.
#pragma once

#include <hitchless/core/error.hpp>

#include <concepts>
#include <new>
#include <type_traits>
#include <utility>

namespace hitchless {

namespace detail {

/// Ends the program: the caller took the side of a `Result` that is not there.
[[noreturn]] void misused_result(const Error* error) noexcept;

/// True of the handles whose readers and views die with them.
template <class T>
inline constexpr bool lends_views = false;

/// The error of a temporary result. Keep it in a variable before taking its message.
struct TemporaryError : Error {
  [[nodiscard]] std::string_view message() const& noexcept { return Error::message(); }
  [[nodiscard]] std::string_view message() const&& = delete;
};

}  // namespace detail

// NOLINTBEGIN(*-union-access, *-identifier-naming): a tagged union, whose members are private

/// Test it first: taking the value of a failure, or the error of a success, ends the program.
template <class T>
class [[nodiscard]] Result {
 public:
  template <class From = T>
    requires(std::convertible_to<From, T> && !std::same_as<std::remove_cvref_t<From>, Result> &&
             !std::derived_from<std::remove_cvref_t<From>, Error>)
  Result(From&& value) : value_(std::forward<From>(value)), succeeded_(true) {}
  Result(const Error& error) noexcept : error_(error) {}

  Result(const Result& other)
    requires std::is_copy_constructible_v<T>
  {
    take(other);
  }
  Result(Result&& other) noexcept(std::is_nothrow_move_constructible_v<T>) {
    take(std::move(other));
  }
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  Result& operator=(Result other) noexcept {
    if (std::exchange(succeeded_, false)) value_.~T();
    take(std::move(other));
    return *this;
  }
  ~Result() {
    if (succeeded_) value_.~T();
  }

  explicit operator bool() const noexcept { return succeeded_; }

  T& operator*() & noexcept { return *operator->(); }
  const T& operator*() const& noexcept { return *operator->(); }
  T operator*() && { return std::move(*operator->()); }

  T* operator->() & noexcept {
    if (!succeeded_) detail::misused_result(&error_);
    return &value_;
  }
  const T* operator->() const& noexcept {
    if (!succeeded_) detail::misused_result(&error_);
    return &value_;
  }
  /// Keep the result in a variable: what `store.load(slot)->root()` gave would dangle.
  const T* operator->() const&&
    requires detail::lends_views<T>
  = delete;

  const Error& error() const& noexcept {
    if (succeeded_) detail::misused_result(nullptr);
    return error_;
  }
  detail::TemporaryError error() const&& noexcept { return {error()}; }

 private:
  template <class Other>
  void take(Other&& other) {
    if (other.succeeded_) {
      new (&value_) T(std::forward<Other>(other).value_);
      succeeded_ = true;
    } else {
      new (&error_) Error(other.error_);
    }
  }

  // Not std::optional or std::variant, each of which is slow to compile for every T.
  union {
    T value_;
    Error error_;
  };
  bool succeeded_ = false;
};

/// Success, written `{}`, or an error.
template <>
class [[nodiscard]] Result<void> {
 public:
  // Not defaulted: `return {};` would then zero the room for the error.
  Result() noexcept {}  // NOLINT(modernize-use-equals-default)
  Result(const Error& error) noexcept : error_(error), succeeded_(false) {}

  explicit operator bool() const noexcept { return succeeded_; }

  const Error& error() const& noexcept {
    if (succeeded_) detail::misused_result(nullptr);
    return error_;
  }
  detail::TemporaryError error() const&& noexcept { return {error()}; }

 private:
  union {
    Error error_;
  };
  bool succeeded_ = true;
};

// NOLINTEND(*-union-access, *-identifier-naming)

}  // namespace hitchless

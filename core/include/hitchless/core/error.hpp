// Errors as values. Making one never allocates, so running out of memory can be reported too.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace hitchless {

/// The kind of a failure. Later releases may add codes; none is renumbered.
enum class ErrorCode : std::uint8_t {
  invalid_argument = 1,  ///< The call itself is wrong: a bad slot name, option or id.
  not_found,             ///< No such slot, section or object.
  already_exists,        ///< The name or id is taken.
  io,                    ///< The storage or stream failed.
  storage_full,          ///< No space or quota left.
  not_a_save,            ///< Some other kind of file.
  truncated,             ///< The save ends early.
  damaged,               ///< A checksum or the structure is wrong.
  newer_format,          ///< Written by a later Hitchless than this one.
  unsupported,           ///< Needs a codec, cipher or feature that this build lacks.
  wrong_key,             ///< Encrypted with another key, or no key was given.
  limit_exceeded,        ///< Past one of the `Limits`.
  out_of_memory,
  pool_exhausted,  ///< The buffers or pending saves allowed by the pool options are all in use.
  cancelled,       ///< The capture was cancelled, or left by an exception.
  timed_out,
  would_block,  ///< Waiting is impossible here; poll instead.
  mismatch,     ///< The data does not fit the code that reads it.
};

/// The enumerator's name, such as "not_found".
[[nodiscard]] std::string_view to_string(ErrorCode code) noexcept;

namespace detail {

/// One part of an error message: text, or an integer printed in decimal.
class MessagePart {
 public:
  template <std::convertible_to<std::string_view> Text>
  MessagePart(const Text& text) noexcept : text_(text) {}

  template <std::integral Number>
  MessagePart(Number number) noexcept {
    // The plus makes a number of a bool or a character.
    const char* end = std::to_chars(digits_.data(), &digits_.back(), +number).ptr;
    digit_count_ = static_cast<std::uint8_t>(end - digits_.data());
  }

  [[nodiscard]] std::string_view text() const noexcept {
    return digit_count_ == 0 ? text_ : std::string_view(digits_.data(), digit_count_);
  }

 private:
  std::string_view text_;
  std::array<char, 21> digits_{};
  std::uint8_t digit_count_ = 0;
};

}  // namespace detail

/// A code to branch on, and a message for people that names the slot, key or path and the cause.
class [[nodiscard]] Error {
 public:
  /// Copies the message. One of more than 500 bytes loses its middle.
  Error(ErrorCode code, std::string_view message) noexcept;

  /// Joins text and integers: `Error(code, {"block ", 3, " is damaged"})`.
  Error(ErrorCode code, std::initializer_list<detail::MessagePart> message) noexcept;

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

  /// Valid while this error lives. A NUL follows it.
  [[nodiscard]] std::string_view message() const noexcept { return {text_.data(), size_}; }

  /// The same error with `context` and ": " before its message.
  Error within(std::initializer_list<detail::MessagePart> context) const noexcept;

 private:
  static constexpr std::size_t max_size = 500;

  ErrorCode code_;
  std::uint16_t size_ = 0;
  std::array<char, max_size + 1> text_{};
};

}  // namespace hitchless

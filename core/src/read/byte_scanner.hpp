#pragma once

#include <hitchless/backend.hpp>

#include <span>
#include <string_view>

namespace hitchless::detail {

/// Reads untrusted bytes front to back. Past the end it yields zeros and remembers the overrun.
class ByteScanner {
 public:
  explicit ByteScanner(std::span<const std::byte> bytes) noexcept : bytes_(bytes) {}

  [[nodiscard]] std::size_t offset() const noexcept { return offset_; }
  [[nodiscard]] std::size_t left() const noexcept { return bytes_.size() - offset_; }
  [[nodiscard]] bool overran() const noexcept { return overran_; }
  [[nodiscard]] ByteView rest() const noexcept { return bytes_.subview(offset_, left()); }
  /// What it has passed since it stood at `start`.
  [[nodiscard]] ByteView since(std::size_t start) const noexcept {
    return bytes_.subview(start, offset_ - start);
  }

  bool skip(std::uint64_t size) noexcept {
    if (size > left()) [[unlikely]] {
      offset_ = bytes_.size();
      overran_ = true;
      return false;
    }
    offset_ += static_cast<std::size_t>(size);
    return true;
  }

  template <std::unsigned_integral Number>
  Number take() noexcept {
    const std::size_t at = offset_;
    return skip(sizeof(Number)) ? bytes_.little<Number>(at) : Number{0};
  }

  std::string_view take_name() noexcept {
    const auto size = take<std::uint16_t>();
    const std::size_t at = offset_;
    return skip(size) ? since(at).text() : std::string_view();
  }

 private:
  ByteView bytes_;
  std::size_t offset_ = 0;
  bool overran_ = false;
};

}  // namespace hitchless::detail

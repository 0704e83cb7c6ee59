// Numbers of seven bits to the byte, lowest first. The top bit of a byte says that more follow.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace hitchless::detail {

template <std::unsigned_integral Number>
inline constexpr std::size_t max_varint_size = (std::numeric_limits<Number>::digits + 6) / 7;

/// Returns how many bytes it took.
template <std::unsigned_integral Number>
std::size_t put_varint(Number number, std::span<std::byte, max_varint_size<Number>> out) noexcept {
  std::size_t size = 0;
  for (; number >= 0x80; number >>= 7U) out[size++] = static_cast<std::byte>(number | 0x80U);
  out[size++] = static_cast<std::byte>(number);
  return size;
}

/// Reads one number from bytes that may arrive in pieces.
class VarintDecoder {
 public:
  enum class Outcome : std::uint8_t { unfinished, whole, too_large, too_long };

  /// The number may be at most `most`, in at most `max_size` bytes, up to 9.
  constexpr VarintDecoder(std::uint64_t most, std::size_t max_size) noexcept
      : most_(most), max_size_(static_cast<std::uint8_t>(std::min<std::size_t>(max_size, 9))) {}

  /// Takes bytes off the front of `input`, up to the one that ends the number or shows it wrong.
  Outcome take(std::span<const std::byte>& input) noexcept {
    while (status_ == Outcome::unfinished && !input.empty()) {
      const auto byte = std::to_integer<std::uint64_t>(input.front());
      input = input.subspan(1);
      value_ |= (byte & 0x7FU) << (7U * size_++);
      if (value_ > most_) {
        status_ = Outcome::too_large;
      } else if (byte < 0x80) {
        status_ = Outcome::whole;
      } else if (size_ == max_size_) {
        status_ = Outcome::too_long;
      }
    }
    return status_;
  }

  /// Starts on the next number.
  void reset() noexcept { *this = VarintDecoder(most_, max_size_); }

  [[nodiscard]] Outcome status() const noexcept { return status_; }
  [[nodiscard]] bool has_begun() const noexcept { return size_ != 0; }
  /// Of the bytes so far.
  [[nodiscard]] std::uint64_t value() const noexcept { return value_; }
  [[nodiscard]] std::uint64_t most() const noexcept { return most_; }

 private:
  std::uint64_t most_;
  std::uint64_t value_ = 0;
  std::uint8_t max_size_;
  std::uint8_t size_ = 0;
  Outcome status_ = Outcome::unfinished;
};

}  // namespace hitchless::detail

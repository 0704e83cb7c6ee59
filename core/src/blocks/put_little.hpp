// Storing the little-endian numbers of headers, recipes and the directory.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/base/vector.hpp>

#include <array>

namespace hitchless::detail {

template <std::unsigned_integral Number>
HITCHLESS_INLINE void store_little(View<std::byte> out, std::size_t offset,
                                   Number number) noexcept {
  const std::span<std::byte> bytes = out.subview(offset, sizeof number).span();
  if constexpr (little_endian) {
    std::memcpy(bytes.data(), &number, sizeof number);
  } else {
    for (std::size_t i = 0; i < sizeof number; ++i) {
      bytes[i] = static_cast<std::byte>(std::uint64_t{number} >> (8 * i));
    }
  }
}

template <std::unsigned_integral Number>
[[nodiscard]] bool append_little(Bytes& out, Number number) noexcept {
  const std::size_t offset = out.size();
  if (!out.resize(offset + sizeof number)) return false;
  store_little(out.span(), offset, number);
  return true;
}

/// Puts numbers one after another, into room that is known to hold them.
class FieldWriter {
 public:
  explicit FieldWriter(std::span<std::byte> out) noexcept : out_(out) {}

  template <std::unsigned_integral... Numbers>
  void put(Numbers... numbers) noexcept {
    (store_little(out_, std::exchange(offset_, offset_ + sizeof numbers), numbers), ...);
  }
  template <std::size_t Size>
  void put_all(const std::array<std::uint8_t, Size>& bytes) noexcept {
    for (const std::uint8_t byte : bytes) put(byte);
  }

 private:
  View<std::byte> out_;
  std::size_t offset_ = 0;
};

}  // namespace hitchless::detail

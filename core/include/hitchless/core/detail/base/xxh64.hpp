// XXH64 with seed 0, from its specification, for compile time only: xxHash has no constexpr form.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hitchless::detail {

class Xxh64 {
 public:
  static constexpr std::uint64_t of(std::string_view text) noexcept {
    std::uint64_t hash = prime5;
    const std::size_t size = text.size();
    if (size >= 32) {
      std::array<std::uint64_t, 4> lanes{prime1 + prime2, prime2, 0, 0 - prime1};
      while (text.size() >= 32) {
        for (std::uint64_t& lane : lanes) lane = round(lane, take(text, 8));
      }
      hash =
          rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
      for (const std::uint64_t lane : lanes) hash = ((hash ^ round(0, lane)) * prime1) + prime4;
    }
    hash += size;
    while (text.size() >= 8) hash = (rotate(hash ^ round(0, take(text, 8)), 27) * prime1) + prime4;
    if (text.size() >= 4) hash = (rotate(hash ^ (take(text, 4) * prime1), 23) * prime2) + prime3;
    while (!text.empty()) hash = rotate(hash ^ (take(text, 1) * prime5), 11) * prime1;
    hash = (hash ^ (hash >> 33)) * prime2;
    hash = (hash ^ (hash >> 29)) * prime3;
    return hash ^ (hash >> 32);
  }

 private:
  static constexpr std::uint64_t prime1 = 0x9E3779B185EBCA87ULL;
  static constexpr std::uint64_t prime2 = 0xC2B2AE3D27D4EB4FULL;
  static constexpr std::uint64_t prime3 = 0x165667B19E3779F9ULL;
  static constexpr std::uint64_t prime4 = 0x85EBCA77C2B2AE63ULL;
  static constexpr std::uint64_t prime5 = 0x27D4EB2F165667C5ULL;

  static constexpr std::uint64_t rotate(std::uint64_t value, int bits) noexcept {
    return (value << bits) | (value >> (64 - bits));
  }
  static constexpr std::uint64_t round(std::uint64_t lane, std::uint64_t input) noexcept {
    return rotate(lane + (input * prime2), 31) * prime1;
  }
  static constexpr std::uint64_t take(std::string_view& text, std::size_t bytes) noexcept {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes; ++i) {
      value |= std::uint64_t{static_cast<unsigned char>(text[i])} << (8 * i);
    }
    text.remove_prefix(bytes);
    return value;
  }
};

}  // namespace hitchless::detail

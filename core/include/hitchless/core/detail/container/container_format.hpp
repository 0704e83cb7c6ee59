// The fixed structures of a save file. See docs/format.md.
#pragma once

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/core/section.hpp>

#include <array>
#include <optional>
#include <span>

namespace hitchless::detail {

inline constexpr std::uint16_t format_version = 1;

/// Stores a little-endian number at the start of `out`.
template <std::unsigned_integral Number>
void store_little(std::span<std::byte> out, Number number) noexcept {
  if constexpr (little_endian) {
    std::memcpy(out.data(), &number, sizeof number);
  } else {
    for (std::size_t i = 0; i < sizeof number; ++i) {
      out[i] = static_cast<std::byte>(std::uint64_t{number} >> (8 * i));
    }
  }
}

template <std::unsigned_integral Number>
[[nodiscard]] bool append_little(Bytes& out, Number number) noexcept {
  if (!out.resize(out.size() + sizeof number)) return false;
  store_little(out.span().last(sizeof number), number);
  return true;
}

/// Kept as its bytes, which seed the checksums and are part of every cipher context.
struct FileHeader {
  static constexpr std::size_t size = 40;
  static constexpr std::array<std::uint8_t, 8> magic{0x89, 'H', 'L', 'S', '\r', '\n', 0x1A, '\n'};

  static FileHeader make(const SaveId& id, std::uint8_t cipher) noexcept;
  /// Puts in the magic, and the checksum of the rest.
  void seal() noexcept;
  [[nodiscard]] bool intact() const noexcept;

  [[nodiscard]] std::uint16_t version() const noexcept { return at<std::uint16_t>(8); }
  /// 0 for none.
  [[nodiscard]] std::uint8_t cipher() const noexcept { return at<std::uint8_t>(10); }
  /// The reserved byte and the flags: version 1 knows none of these bits.
  [[nodiscard]] std::uint64_t features() const noexcept { return at<std::uint64_t>(8) >> 24; }
  [[nodiscard]] SaveId id() const noexcept;
  [[nodiscard]] std::uint64_t seed() const noexcept { return at<std::uint64_t>(32); }

  template <class Number>
  [[nodiscard]] Number at(std::size_t offset) const noexcept {
    return load_little<Number>(&bytes[offset]);
  }

  std::array<std::byte, size> bytes{};
};

/// The order of the directory: the root, then the sections by id.
inline bool comes_before(const StreamInfo& a, const StreamInfo& b) noexcept {
  return a.role != b.role ? a.role < b.role : a.id < b.id;
}

/// Such as "the root" or "section #7", as the message of an error.
Error name_of(const StreamInfo& stream) noexcept;
Error repeated(const StreamInfo& stream) noexcept;

// The limits, checked alike by whatever writes and whatever reads.
Result<void> check_limit(std::string_view what, std::uint64_t amount, std::string_view limit_name,
                         std::uint64_t limit) noexcept;
Result<void> check_body_limits(std::uint64_t decoded_size, std::uint64_t sections,
                               const Limits& limits) noexcept;
inline Result<void> check_section_size(std::uint64_t size) noexcept {
  return check_limit("the size of a section", size, "what the format holds",
                     wire::max_section_size);
}
inline Result<void> check_file_size(std::uint64_t size, const Limits& limits) noexcept {
  return check_limit("the size of the file", size, "max_file_size", limits.max_file_size);
}
/// For the thumbnail, either kind of metadata, and the directory.
Result<void> check_tail_limit(const StreamInfo& stream, std::uint64_t size,
                              const Limits& limits) noexcept;

}  // namespace hitchless::detail

// What a save holds: the order of its streams, their limits, and the directory that lists them.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/container/section_handle.hpp>
#include <hitchless/core/limits.hpp>

#include "blocks/headers.hpp"

namespace hitchless::detail {

/// The order of the directory: the root, then the sections by id.
inline bool comes_before(const StreamInfo& a, const StreamInfo& b) noexcept {
  return a.role != b.role ? a.role < b.role : a.id < b.id;
}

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
/// For the thumbnail and either kind of metadata. The rest is limited by what it lists.
Result<void> check_tail_limit(const StreamInfo& stream, std::uint64_t size,
                              const Limits& limits) noexcept;

/// Where one block of a section lies, and which block it must be.
struct BlockLocation {
  std::uint64_t offset = 0;
  /// In an encrypted file this pins the very block: nobody without the key can change a byte under
  /// the checksum, so another authentic block cannot be made to match it.
  std::uint64_t checksum = 0;
  std::uint32_t payload_size = 0;
};

struct DirectoryEntry {
  StreamInfo stream;
  std::uint32_t block_count = 0;
  /// Sums over its blocks.
  std::uint32_t raw_size = 0;
  std::uint32_t payload_size = 0;
  /// Where its blocks start in `Directory::locations`.
  std::size_t first_location = 0;
};

struct Directory {
  explicit Directory(Allocator* allocator) noexcept : entries(allocator), locations(allocator) {}

  /// Reads either format's, and checks its order, the limits, and that its blocks can fit in front
  /// of `body_end`. So what it claims is safe to reserve.
  static Result<Directory> decode(std::span<const std::byte> bytes, const FileHeader& file,
                                  std::uint64_t body_end, const Limits& limits,
                                  Allocator* allocator) noexcept;
  [[nodiscard]] Result<Bytes> encode() const noexcept;

  /// The index of the stream's entry, whatever its data version.
  [[nodiscard]] std::optional<std::size_t> find(const StreamInfo& stream) const noexcept;
  /// In the order of the stream. Empty in format 1, which has no offsets.
  [[nodiscard]] std::span<const BlockLocation> locations_of(
      const DirectoryEntry& entry) const noexcept;

  /// The root, then the sections by id.
  Vector<DirectoryEntry> entries;
  Vector<BlockLocation> locations;
};

}  // namespace hitchless::detail

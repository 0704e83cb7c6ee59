#pragma once

#include <hitchless/core/detail/container/section_data.hpp>

#include "blocks/block_coding.hpp"
#include "read/document_builder.hpp"

namespace hitchless::detail {

/// Decodes the blocks of a section, which must outlive it, into one stretch of memory. It validates
/// each while it is still in cache.
class SectionDecoder {
 public:
  /// For a section that has all its blocks.
  explicit SectionDecoder(const SectionData& section) noexcept
      : SectionDecoder(section, section.raw_size(), section.payloads().size()) {}

  [[nodiscard]] bool done() const noexcept { return next_ == section_->block_count(); }
  /// Expands and indexes the next block.
  Result<void> step(const Limits& limits);

  /// Each takes the remaining steps first, and is the last call.
  Result<Bytes> bytes();
  Result<Document> document(const Limits& limits);

  // The parts of a step, for a section that is still arriving.

  /// The sizes are those that the section will have.
  SectionDecoder(const SectionData& section, std::size_t raw_size,
                 std::size_t payload_size) noexcept;

  struct Room {
    std::size_t block = 0;
    std::size_t offset = 0;
  };
  /// For the next block. No other call may overlap with this one.
  Result<Room> make_room();
  /// May overlap with itself, and with `index` of the bytes before it.
  Result<void> expand(Room room, Bytes& scratch);
  /// Validates as much as it can of the first `size` bytes, which must have been expanded.
  Result<void> index(std::size_t size, const Limits& limits);

  /// In place of all that, a section that is not compressed can be indexed where it lies: first its
  /// leading bytes, which must never move, and then the whole.
  Result<void> index(std::span<const std::byte> leading, const Limits& limits);
  Result<Document> document(Bytes whole, const Limits& limits);

  /// Defined so far.
  [[nodiscard]] std::size_t type_count() const noexcept {
    return builder_ ? builder_->type_count() : 0;
  }

 private:
  Result<void> expand_next();
  DocumentBuilder& builder(const Limits& limits);

  const SectionData* section_;
  std::size_t raw_size_;
  std::size_t payload_size_;
  std::size_t next_ = 0;
  Bytes raw_;
  Bytes scratch_;
  std::optional<DocumentBuilder> builder_;
};

}  // namespace hitchless::detail

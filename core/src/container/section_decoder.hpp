#pragma once

#include <hitchless/core/detail/container/section_data.hpp>

#include "blocks/block_coding.hpp"

namespace hitchless::detail {

/// Decodes a section, which must outlive it, a block at a time.
class SectionDecoder {
 public:
  explicit SectionDecoder(const SectionData& section) noexcept
      : section_(&section), raw_(section.allocator()), scratch_(section.allocator()) {}

  [[nodiscard]] bool done() const noexcept { return next_ == section_->block_count(); }
  [[nodiscard]] std::size_t size() const noexcept { return raw_.size(); }
  Result<void> step();

  /// Each takes the remaining steps first, and is the last call.
  Result<Bytes> bytes();
  Result<Document> document(const Limits& limits);

 private:
  const SectionData* section_;
  std::size_t next_ = 0;
  Bytes raw_;
  Bytes scratch_;
};

}  // namespace hitchless::detail

#pragma once

#include <hitchless/core/document.hpp>

#include <optional>

#include "read/parser.hpp"

namespace hitchless::detail {

Result<void> check_decoded_size(std::uint64_t size, const Limits& limits) noexcept;

/// Validates and indexes a section while its bytes are still arriving. After a failure, or after
/// `finish`, it must only be destroyed.
class DocumentBuilder {
 public:
  DocumentBuilder(Allocator* allocator, std::uint32_t data_version, const Limits& limits) noexcept;

  /// Goes as far as it can in the leading bytes of a section of `size`, and reads no others. They
  /// must have the same address in every call.
  Result<void> advance(std::span<const std::byte> leading, std::size_t size) noexcept;
  /// Takes over the whole section. On failure `whole` keeps only its whole top-level entries.
  Result<Document> finish(Bytes& whole) noexcept;

  /// Defined so far.
  [[nodiscard]] std::size_t type_count() const noexcept {
    return data_ ? data_->stored_types.count() : 0;
  }

 private:
  Shared<DocumentData> data_;
  Limits limits_;
  std::optional<Parser> parser_;
};

}  // namespace hitchless::detail

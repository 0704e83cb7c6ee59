#pragma once

#include <hitchless/core/document.hpp>

#include <span>

namespace hitchless::detail {

/// How many types, and bytes of their definitions, a decoder keeps from one section for the next.
inline constexpr std::size_t max_kept_types = 1024;
inline constexpr std::size_t max_kept_definitions = std::size_t{128} << 10;

/// Decodes one whole section after another, on one thread at a time. A document that nobody holds
/// any more lends its memory to a later one, and types are worked out once, so a warm decoder
/// allocates nothing. Documents may go on any thread, and may outlive it.
class DocumentDecoder {
 public:
  struct Input {
    std::span<const std::byte> bytes;
    std::uint32_t data_version = 0;
    /// Keeps `bytes` alive and unchanged, for exactly as long as the document is held. Without one
    /// they are copied.
    Shared<Counted> owner = {};
    /// Goes in front of bytes that are copied.
    std::span<const std::byte> prefix = {};
    /// A document of this decoder and data version, whose types count as defined already.
    const Document* earlier = nullptr;
  };

  explicit DocumentDecoder(Allocator* allocator) noexcept : allocator_(allocator) {}
  DocumentDecoder(DocumentDecoder&&) noexcept = default;
  DocumentDecoder& operator=(DocumentDecoder&&) noexcept = default;
  ~DocumentDecoder() = default;

  /// Validates and indexes a section, as `parse_document` does. A failure spoils no later one.
  Result<Document> decode(const Input& input, const Limits& limits) noexcept;

 private:
  class Memory;

  Allocator* allocator_;
  Shared<Memory> memory_;
};

/// The bytes of the definitions of all its types.
std::size_t definitions_size(const Document& document) noexcept;

}  // namespace hitchless::detail

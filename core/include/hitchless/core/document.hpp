#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/core/reader.hpp>
#include <hitchless/core/result.hpp>

namespace hitchless {

namespace detail {

struct DocumentData;

}  // namespace detail

/// One decoded section, validated and indexed. Copies share it, and any threads may read it at
/// once.
class Document {
 public:
  explicit Document(detail::Shared<detail::DocumentData> data) noexcept : data_(std::move(data)) {}

  /// The reader, and everything got from it, is valid while a copy of this document lives.
  [[nodiscard]] Reader root(const ReadOptions& options = {}) const&;
  Reader root(const ReadOptions& options = {}) const&& = delete;

  /// The game's own version of the data, as it was given when saving.
  [[nodiscard]] std::uint32_t data_version() const noexcept;

  /// Decoded bytes.
  [[nodiscard]] std::size_t size() const noexcept;

 private:
  detail::Shared<detail::DocumentData> data_;
};

namespace detail {

template <>
inline constexpr bool lends_views<Document> = true;

/// Validates and indexes a section, with the allocator of `bytes`.
Result<Document> parse_document(Bytes bytes, std::uint32_t data_version, const Limits& limits);

/// The same for the leading bytes of a section: keeps the top-level entries that are whole.
Result<Document> parse_document_prefix(Bytes bytes, std::uint32_t data_version,
                                       const Limits& limits);

/// The types that it defines.
std::size_t type_count(const Document& document) noexcept;

}  // namespace detail
}  // namespace hitchless

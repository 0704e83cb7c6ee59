// How much of a file each value takes.
#pragma once

#include <hitchless/core/document.hpp>
#include <hitchless/core/section.hpp>

#include <cstddef>
#include <cstdint>

namespace hitchless {

/// Shares the stored bytes of a section among its values. Values are compressed together, in
/// blocks, so only a block has an exact size. That is shared by an estimate of how hard each byte
/// is to compress: a repeat or a constant field gets nearly nothing, and noise nearly its own size.
/// It takes a quarter more memory than the decoded section. Any threads may use it at once.
class Footprint {
 public:
  struct Size {
    double stored = 0;
    std::size_t decoded = 0;
  };

  /// `document` is the section, decoded.
  static Result<Footprint> of(const Section& section, const Document& document);

  /// With all that lies inside it, but without its key, which counts for the scope around it. Zero
  /// for a value of another document.
  [[nodiscard]] Size size_of(const Value& value) const noexcept;

 private:
  Footprint(Document document, Allocator* allocator) noexcept
      : document_(std::move(document)), shares_(allocator), sums_(allocator) {}

  [[nodiscard]] Size size_between(std::size_t start, std::size_t end) const noexcept;

  Document document_;
  const detail::Index* index_ = nullptr;
  /// For each decoded byte, in sixteenths of a stored one.
  detail::Vector<std::uint8_t> shares_;
  /// Of the shares before each multiple of a stride.
  detail::Vector<std::uint64_t> sums_;
};

}  // namespace hitchless

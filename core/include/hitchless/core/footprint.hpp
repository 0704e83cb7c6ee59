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

  /// A shared object counts as lying inside one of the references to it: its owner, or else one
  /// that is the fewest references away from the root. So the sizes form a tree.
  [[nodiscard]] bool counts_target_of(const Value& reference) const noexcept;

 private:
  class ObjectFinder;

  /// Moves an object's size from where it is stored to the reference that counts it.
  struct Transfer {
    std::uint32_t offset = 0;
    /// With those of all transfers at lower offsets.
    double stored = 0;
    std::int64_t decoded = 0;
  };

  Footprint(Document document, Allocator* allocator) noexcept
      : document_(std::move(document)),
        shares_(allocator),
        sums_(allocator),
        holders_(allocator),
        transfers_(allocator) {}

  [[nodiscard]] bool transfer_objects() noexcept;
  [[nodiscard]] Size size_between(std::size_t start, std::size_t end) const noexcept;

  Document document_;
  const detail::Index* index_ = nullptr;
  /// For each decoded byte, in sixteenths of a stored one.
  detail::Vector<std::uint8_t> shares_;
  /// Of the shares before each multiple of a stride.
  detail::Vector<std::uint64_t> sums_;
  /// For each object that is stored apart, the offset of the reference that counts it, or 0.
  detail::Vector<std::uint32_t> holders_;
  detail::Vector<Transfer> transfers_;
};

}  // namespace hitchless

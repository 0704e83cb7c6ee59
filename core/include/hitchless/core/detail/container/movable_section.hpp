// Sections whose blocks may change places while the game holds them.
#pragma once

#include <hitchless/core/detail/container/pack_stack.hpp>

#include <mutex>

namespace hitchless::detail {

/// Its content never changes, but it may be compressed, and once it is stored it lets go of its
/// blocks. Any threads may use it: a reader keeps the blocks that it was given.
class MovableSection final : public SectionHandle {
 public:
  /// One that has not been stored.
  explicit MovableSection(Shared<SectionData> blocks) noexcept;
  /// `previous` may be null.
  MovableSection(Location place, Shared<MovableSection> previous) noexcept;

  [[nodiscard]] std::size_t raw_size() const noexcept override;
  [[nodiscard]] std::size_t stored_size() const noexcept override;
  Result<Shared<SectionData>> in_memory() override;
  [[nodiscard]] MovableSection* movable() noexcept override { return this; }

  /// Empty until it is stored.
  [[nodiscard]] Location place() const noexcept;
  /// An earlier version, which its own hides. May be null.
  [[nodiscard]] Shared<MovableSection> previous() const noexcept;

  /// Each takes the same content. Other blocks are of no use once it is stored.
  void move_to(Location place) noexcept;
  void replace_blocks(Shared<SectionData> blocks) noexcept;

 private:
  mutable std::mutex mutex_;
  /// Null once it has a place.
  Shared<SectionData> blocks_;
  Location place_;
  Shared<MovableSection> previous_;
};

/// The same section, as one that can move.
Result<Section> make_movable(const Section& section, Allocator* allocator) noexcept;

// For any handle. One that cannot move has no place, and stays as it is.
[[nodiscard]] Location place_of(SectionHandle& section) noexcept;
void move_to(SectionHandle& section, const Location& place) noexcept;

/// Reads, verifies and decodes the section at a place that is not empty.
Result<Document> decode(const Location& place) noexcept;

/// As `Source::prefetch`: true once reading it will not wait for a browser. May throw.
[[nodiscard]] bool prefetch(const Location& place);
[[nodiscard]] inline bool prefetch(SectionHandle& section) { return prefetch(place_of(section)); }

/// Makes a compressed twin of a section's blocks, one in each step. May throw.
class SectionCompressor {
 public:
  /// `reading` has the codec among its own.
  SectionCompressor(Shared<SectionData> blocks, const Codec& codec, ReadSettings reading) noexcept;

  /// Null until the last step.
  Result<Shared<SectionData>> step();

 private:
  Shared<SectionData> from_;
  const Codec* codec_;
  ReadSettings reading_;
  Shared<SectionData> to_;
};

}  // namespace hitchless::detail

#pragma once

#include "read/stored_types.hpp"

namespace hitchless::detail {

/// The resolved types of earlier sections, by unbroken run of definitions. A run means the same in
/// any section where it has the same bytes and follows the same runs. All its bytes are compared,
/// so no hash is trusted.
///
/// It holds at most `max_kept_types` and `max_kept_definitions`, and starts afresh when it is full.
class TypeCache {
 public:
  struct Run {
    StoredTypes::Lineage after;
    /// What later runs name it by. No other ever has it.
    std::uint64_t serial = 0;
    /// From behind the first define tag. The first type owns them.
    std::span<const std::byte> bytes;
    Vector<Shared<StoredTypes::Defined>> types;
  };

  explicit TypeCache(Allocator* allocator) noexcept : runs_(allocator) {}

  /// The run that `rest` starts with, all of it, or null. Valid until the next call.
  [[nodiscard]] const Run* find(const StoredTypes::Lineage& after, ByteView rest) noexcept;

  /// Returns the run's serial. One that is too large, or finds no memory, is just not kept.
  std::uint64_t add(const StoredTypes::Lineage& after, std::span<const std::byte> bytes,
                    std::span<const Shared<StoredTypes::Defined>> types) noexcept;

 private:
  Vector<Run> runs_;
  /// Where a search starts: behind the last run found, which is where the next mostly is.
  std::size_t next_ = 0;
  std::size_t type_count_ = 0;
  std::size_t size_ = 0;
  std::uint64_t last_serial_ = 0;
};

}  // namespace hitchless::detail

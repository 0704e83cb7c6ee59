#pragma once

#include <hitchless/core/detail/write/type_table.hpp>

namespace hitchless::detail {

/// The definitions that a C++ type brought when it was the first type of a section. They are the
/// same each time, so an encoder of many small sections copies them from here. The sections must
/// have the same settings, but for their data versions.
class FirstDefinitions {
 public:
  struct Known {
    /// What else they depend on.
    std::uint64_t circumstances = 0;
    /// Those that follow the first.
    Vector<TypeTable::Versioned> inner_types;
    Bytes bytes;
  };

  explicit FirstDefinitions(Allocator* allocator) noexcept
      : indices_(allocator), known_(allocator) {}

  /// Null if there are none.
  [[nodiscard]] const Known* find(const Type& type, std::uint64_t circumstances) const noexcept;

  /// The section's first types have just been defined, in these of its bytes.
  struct Written {
    std::uint64_t circumstances = 0;
    std::size_t type_count = 0;
    std::size_t start = 0;
    std::size_t size = 0;
  };
  void note(const Written& written) noexcept { noted_ = written; }
  /// Call when a section begins.
  void forget_note() noexcept { noted_.type_count = 0; }
  /// Keeps what was noted of this section, which has succeeded, if there is memory for it.
  void keep_note(const TypeTable& types, std::span<const std::byte> section) noexcept {
    if (noted_.type_count != 0) [[unlikely]]
      add(types.in_order().first(noted_.type_count), section.subspan(noted_.start, noted_.size));
  }

 private:
  void add(std::span<const TypeTable::Versioned> types, std::span<const std::byte> bytes) noexcept;

  HashIndex indices_;
  Vector<Known> known_;
  Written noted_;
};

}  // namespace hitchless::detail

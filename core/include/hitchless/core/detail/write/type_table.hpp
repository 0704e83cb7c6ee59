#pragma once

#include <hitchless/core/detail/base/hash_index.hpp>
#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/result.hpp>

namespace hitchless::detail {

/// The ids that a writer has given to types in the current section.
class TypeTable {
 public:
  explicit TypeTable(Allocator* allocator) noexcept : ids_(allocator), in_order_(allocator) {}

  /// Makes room for `count` types, so that adding them allocates nothing.
  [[nodiscard]] bool reserve(std::size_t count) noexcept {
    return ids_.reserve(count) && in_order_.reserve(count);
  }
  void clear() noexcept;

  /// A cache of the ids of types described at compile time. Each has a `line` of its own choice.
  [[nodiscard]] HITCHLESS_INLINE bool is_cached(const Type* type,
                                                std::uint8_t line) const noexcept {
    return cached_types_[line] == type;
  }
  [[nodiscard]] HITCHLESS_INLINE std::uint16_t cached_id(std::uint8_t line) const noexcept {
    return cached_ids_[line];
  }
  void cache(const Type* type, std::uint8_t line, std::uint16_t id) noexcept {
    if (std::exchange(cached_types_[line], type) == nullptr) used_lines_[used_line_count_++] = line;
    cached_ids_[line] = id;
  }

  /// A type, with the data version of its values if they are copied from a section of another.
  struct Versioned {
    const Type* type = nullptr;
    std::uint32_t written_at = section_version;
  };

  /// The type's id. A type met for the first time gets the next one.
  Result<std::uint16_t> id_of(Versioned versioned) noexcept;

  /// Adds types that it does not have yet. All then count as defined.
  [[nodiscard]] bool add_defined(std::span<const Versioned> types) noexcept;

  /// The next id, for a table that is defined at once. It is 0 if there are none left.
  std::uint16_t add_table() noexcept;

  /// Without the tables.
  [[nodiscard]] std::size_t count() const noexcept { return in_order_.size(); }
  [[nodiscard]] std::span<const Versioned> in_order() const noexcept { return in_order_.span(); }

  [[nodiscard]] bool has_undefined() const noexcept { return defined_ < in_order_.size(); }
  /// The next type that has an id but no definition yet, or null.
  Versioned take_undefined() noexcept {
    return has_undefined() ? in_order_[defined_++] : Versioned();
  }

 private:
  struct Known {
    std::uint64_t identity = 0;
    std::uint16_t id = 0;
  };

  [[nodiscard]] bool add(Versioned versioned, std::uint64_t identity) noexcept;

  /// A message or a small section has few types, which are found and forgotten sooner without a
  /// hash table.
  std::array<Known, 8> first_types_{};
  HashIndex ids_;
  Vector<Versioned> in_order_;
  std::size_t defined_ = 0;
  std::size_t tables_ = 0;
  std::array<const Type*, 256> cached_types_{};
  std::array<std::uint16_t, 256> cached_ids_{};
  std::array<std::uint8_t, 256> used_lines_{};
  std::size_t used_line_count_ = 0;
};

/// A constant, so that looking a type up takes one comparison. It is never stored.
template <class T>
inline constexpr std::uint8_t cache_line_of =
    static_cast<std::uint8_t>(Xxh64::of(signature_with<T>()));

}  // namespace hitchless::detail

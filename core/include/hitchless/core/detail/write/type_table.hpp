#pragma once

#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/result.hpp>

namespace hitchless::detail {

/// The ids that a writer has given to types in the current section.
class TypeTable {
 public:
  explicit TypeTable(Allocator* allocator) noexcept : slots_(allocator), in_order_(allocator) {}

  /// Makes room for `count` types, so that adding them allocates nothing.
  [[nodiscard]] bool reserve(std::size_t count) noexcept;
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
    cached_types_[line] = type;
    cached_ids_[line] = id;
  }

  /// The type's id. A type met for the first time gets the next one.
  Result<std::uint16_t> id_of(const Type& type) noexcept;

  /// The next type that has an id but no definition yet, or null.
  const Type* take_undefined() noexcept {
    return defined_ < in_order_.size() ? in_order_[defined_++] : nullptr;
  }

 private:
  struct Slot {
    const Type* type = nullptr;
    std::uint32_t origin = 0;
    std::uint16_t id = 0;
  };

  Slot& slot_for(const Type* type, std::uint32_t origin) noexcept;

  Vector<Slot> slots_;
  std::size_t mask_ = 0;
  Vector<const Type*> in_order_;
  std::size_t defined_ = 0;
  std::array<const Type*, 256> cached_types_{};
  std::array<std::uint16_t, 256> cached_ids_{};
};

template <class T>
constexpr std::uint8_t pick_cache_line() {
  std::uint32_t hash = 0;
  for (const char* letter = HITCHLESS_FUNCTION_NAME; *letter != 0; ++letter)
    hash = (hash + static_cast<std::uint8_t>(*letter)) * 0x9E3779B1U;
  return static_cast<std::uint8_t>(hash >> 24);
}

/// A constant, so that looking a type up takes one comparison. It is never stored.
template <class T>
inline constexpr std::uint8_t cache_line_of = pick_cache_line<T>();

}  // namespace hitchless::detail

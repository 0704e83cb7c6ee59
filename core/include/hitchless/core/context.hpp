#pragma once

#include <hitchless/core/detail/base/type_id.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace hitchless {

/// Objects that formatters need besides the value, such as a physics world or a type registry,
/// found by their exact type. It owns none of them.
class Context {
 public:
  static constexpr std::size_t capacity = 16;

  /// Replaces an earlier object of that type. False if `capacity` other types are there already.
  template <class T>
    requires(!std::is_const_v<T>)
  bool add(T& object) noexcept {
    for (Item& item : items_) {
      if (item.type && item.type != detail::type_id<T>) continue;
      item = {detail::type_id<T>, &object};
      return true;
    }
    return false;
  }

  /// Null if none was added.
  template <class T>
    requires std::is_object_v<T>
  [[nodiscard]] T* find() const noexcept {
    for (const Item& item : items_) {
      if (item.type == detail::type_id<T>) return static_cast<T*>(item.object);
      if (!item.type) break;
    }
    return nullptr;
  }

 private:
  struct Item {
    detail::TypeId type;
    void* object = nullptr;
  };

  std::array<Item, capacity> items_{};
};

namespace detail {

inline constexpr Context empty_context{};

}  // namespace detail
}  // namespace hitchless

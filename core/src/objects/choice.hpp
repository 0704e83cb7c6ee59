#pragma once

#include <hitchless/core/detail/read/objects.hpp>

namespace hitchless::detail {

/// In the scope of a unique pointer to a base class, the key of an owner. No type's name is a
/// number.
inline constexpr KeyId owner_key{0, true};

/// The C++ type that a stored object gets.
struct Choice {
  /// Null if there is none.
  const ObjectMaker* maker = nullptr;
  /// What to read into it.
  Place value;
  /// Null if the pointer is to that very type.
  void* (*to_base)(void* object, const void* base_info) = nullptr;
  /// An object of that type which the pointer holds already.
  void* present = nullptr;
  /// The stored name, if the registry does not have it for that base.
  std::optional<KeyView> unknown = {};
  /// No registry serves that base, so the name may well be a good one.
  bool lacks_registry = false;
  const void* base_info = nullptr;

  [[nodiscard]] void* address_of(void* object) const {
    return to_base != nullptr ? to_base(object, base_info) : object;
  }
};

Choice choose_registered(const Place& object, const PointerType& pointer, const Pointee& present);

inline Choice choose(const Place& object, const PointerType& pointer, const Pointee& present) {
  if (pointer.maker == nullptr) return choose_registered(object, pointer, present);
  return {pointer.maker, object, nullptr, const_cast<void*>(present.object)};
}

}  // namespace hitchless::detail

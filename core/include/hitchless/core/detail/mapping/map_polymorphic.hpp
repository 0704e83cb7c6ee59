// A unique pointer to a base class: a scope with one entry, under the name that the `TypeRegistry`
// has for the object's own type. Null is an empty scope.
#pragma once

#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/mapping/map_formatter.hpp>
#include <hitchless/core/detail/mapping/map_optional.hpp>

#if HITCHLESS_HAS_RTTI
#include <typeinfo>
#endif

namespace hitchless::detail {

/// What can be found out about the type that an object really has.
struct DynamicType {
  /// From `hitchless_type_name`, if the base has one.
  std::string_view name;
  /// A `std::type_info`, with RTTI.
  const void* info = nullptr;
};

template <class Base>
concept NamesItsType = requires(const Base& object) {
  { hitchless_type_name(object) } -> std::convertible_to<std::string_view>;
};

template <class Base>
DynamicType dynamic_type_of(const Base& object) {
  static_assert(HITCHLESS_HAS_RTTI || NamesItsType<Base>,
                "Without RTTI, Hitchless needs std::string_view hitchless_type_name(const Base&), "
                "beside Base, to return the name under which an object's type is registered.");
  DynamicType type;
  if constexpr (NamesItsType<Base>) type.name = hitchless_type_name(object);
#if HITCHLESS_HAS_RTTI
  type.info = &typeid(object);
#endif
  return type;
}

/// An object by its address as a `Base`, which is the type `base`.
struct Pointee {
  TypeId base = {};
  const void* object = nullptr;
  DynamicType type;
};

/// Writes the one entry, or fails the save.
void put_pointee(Encoder& out, const Pointee& pointee);

struct LoadedPointee {
  bool accepted = false;
  /// Whether the pointer is to take `object`, which is new or null.
  bool replaces = false;
  void* object = nullptr;
};

/// Reads into `present` if it has the stored type, and else makes a new object.
LoadedPointee load_pointee(const Place& in, const Pointee& present);

template <class T>
struct Mapping<T, Family::polymorphic> : ScopeMapping {
  using Base = typename T::element_type;
  static constexpr bool takes_optionals = true;

  template <Cursor C>
  static void stream(Encoder& out, const T& pointer) {
    put_scope<C>(out, [&](BasicWriter<C>& /*writer*/) {
      if (pointer) put_pointee(out, pointee_of(pointer));
    });
  }

  static bool load(const Place& in, T& pointer) {
    require_default_deleter<T>();
    static_assert(std::has_virtual_destructor_v<Base> || std::is_final_v<Base>,
                  "A base class that is loaded through a pointer needs a virtual destructor.");
    static_assert(!std::is_const_v<Base>, "Hitchless cannot load through a pointer to const.");
    const LoadedPointee loaded = load_pointee(in, pointee_of(pointer));
    if (loaded.replaces) pointer.reset(static_cast<Base*>(loaded.object));
    return loaded.accepted;
  }

 private:
  static Pointee pointee_of(const T& pointer) {
    return {type_id<Base>, pointer.get(), pointer ? dynamic_type_of(*pointer) : DynamicType{}};
  }
};

}  // namespace hitchless::detail

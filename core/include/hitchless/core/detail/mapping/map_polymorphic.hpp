// A unique pointer to a base class: a scope with one entry, under the name that the `TypeRegistry`
// has for the object's own type. Null is an empty scope. If raw pointers may observe the object,
// the entry has the key 0, and is an owner of such a scope.
#pragma once

#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/mapping/map_formatter.hpp>
#include <hitchless/core/detail/mapping/map_optional.hpp>

#if HITCHLESS_HAS_RTTI
#include <typeinfo>
#endif

namespace hitchless::detail {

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
  type.address = dynamic_cast<const void*>(std::addressof(object));
#endif
  return type;
}

template <class Base>
const void* info_of_base() {
  if constexpr (HasOwnMaker<Base>) OwnMaker<Base>::enlist();
#if HITCHLESS_HAS_RTTI
  return &typeid(Base);
#else
  return nullptr;
#endif
}

template <class Base>
Pointee pointee_at(const Base* object) {
  return {type_id<Base>, object, object != nullptr ? dynamic_type_of(*object) : DynamicType{},
          info_of_base<Base>()};
}

/// Writes the one entry, or fails the save.
void put_pointee(Encoder& out, const Pointee& pointee);

/// The whole object, as its registered type. Without one its type is null, and that fails the save
/// if `is_required`.
SavedObject whole_object(Encoder& out, const Pointee& pointee, bool is_required);

template <class T>
struct Mapping<T, Family::polymorphic> : ScopeMapping {
  using Base = typename T::element_type;
  static constexpr bool takes_optionals = true;

  template <Cursor C>
  static void stream(Encoder& out, const T& pointer) {
    put_scope<C>(out, [&](BasicWriter<C>& /*writer*/) {
      if (pointer) put_pointee(out, pointee_at(pointer.get()));
    });
  }

  static bool load(const Place& in, T& pointer) {
    require_default_deleter<T>();
    static_assert(std::has_virtual_destructor_v<Base> || std::is_final_v<Base>,
                  "A base class that is loaded through a pointer needs a virtual destructor.");
    static_assert(!std::is_const_v<Base>, "Hitchless cannot load through a pointer to const.");
    const LoadedObject loaded =
        load_object(in, {Hold::unique, nullptr, type_id<Base>, false, info_of_base<Base>()},
                    pointee_at(pointer.get()));
    if (loaded.accepted && loaded.address != pointer.get())
      pointer.reset(static_cast<Base*>(loaded.address));
    return loaded.accepted;
  }
};

}  // namespace hitchless::detail

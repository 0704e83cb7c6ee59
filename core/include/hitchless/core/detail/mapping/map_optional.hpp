// std::optional and std::unique_ptr: a count of 0 or 1, then the value. A unique pointer to a type
// that raw pointers observe is an owner instead: the object's number or 0, then the value.
#pragma once

#include <hitchless/core/detail/mapping/map_number.hpp>
#include <hitchless/core/detail/read/construct.hpp>
#include <hitchless/core/detail/write/objects.hpp>

namespace hitchless::detail {

template <class T>
inline constexpr bool has_default_deleter = false;
template <template <class...> class Pointer, class Element, class Deleter>
  requires std::same_as<Pointer<Element>, Pointer<Element, Deleter>>
inline constexpr bool has_default_deleter<Pointer<Element, Deleter>> = true;

template <class T>
void require_default_deleter() {
  static_assert(has_default_deleter<T>,
                "Hitchless creates a pointee with new, which this deleter may not expect. "
                "Specialise hitchless::Formatter for the pointer type.");
}

/// What any pointer needs to make a `T`.
template <class T>
constexpr ObjectMaker maker_of() {
  return {.id = type_id<T>,
          .stored = type_of<T>(),
          .load = [](const Place& in,
                     void* object) { return load_value(in, *static_cast<T*>(object)); },
          .create = []() -> void* { return new T(construct<T>()); },
          .destroy = [](void* object) { delete static_cast<T*>(object); }};
}
template <HasOwnMaker T>
constexpr ObjectMaker maker_of() {
  return OwnMaker<T>::maker();
}

template <class T>
struct Mapping<T, Family::optional> {
  using Element = std::remove_cvref_t<decltype(*std::declval<T&>())>;

  static constexpr bool takes_optionals = true;
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() {
    if constexpr (Mapping<Element>::fixed_size != 0) {
      const Traits element = traits_of<Element>;
      // Only the encoder knows in which form a pointer is stored.
      return {element.packable && !UniquePointer<T>, element.unpackable, false, 1,
              element.shows_address};
    } else {
      // A pointee does not move with its pointer, and may be of a type that holds this one.
      if constexpr (UniquePointer<T>)
        return {.nested = true};
      else
        return {.shows_address = traits_of<Element>.shows_address, .nested = true};
    }
  }
  static constexpr Type definition() {
    return {.kind = Kind::optional,
            .element = &DefinitionOf<Element>::type,
            .elements_need_load = !traits_of<Element>.has_unpack(),
            .observed = UniquePointer<T> ? &observed_mark<Element> : nullptr};
  }

  HITCHLESS_INLINE static std::uint64_t size(const T& optional) {
    return std::uint64_t{1} + (optional ? Mapping<Element>::fixed_size : 0);
  }
  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& optional) {
    out.put(static_cast<std::uint8_t>(optional ? 1 : 0));
    if (optional) Mapping<Element>::pack(out, *optional);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& optional) {
    if (UniquePointer<T> && out.is_observed(observed_mark<Element>)) {
      if constexpr (UniquePointer<T>) put_owner(out, {type_id<Element>, optional.get()});
    } else {
      put_value<C>(out, static_cast<bool>(optional));
    }
    nested<T>(out, [&] {
      if (optional) put_value<C, Element>(out, *optional);
    });
  }

  static void unpack(Unpacker& at, T& optional) {
    if (!at.take<bool>()) {
      optional.reset();
    } else if constexpr (traits_of<Element>.has_unpack()) {
      Mapping<Element>::unpack(at, filled(optional));
    }
  }

  /// Reads into the value that is there, if there is one, unless its type makes its own.
  static bool load(const Place& in, T& optional, const Defaults* defaults = nullptr) {
    if constexpr (UniquePointer<T> && HasOwnMaker<Element>) {
      return take_object(in, optional, nullptr);
    } else {
      return load_over(in, optional, defaults);
    }
  }

 private:
  HITCHLESS_NO_FRAME static bool load_over(const Place& in, T& optional, const Defaults* defaults) {
    const Place stored = in.kind() == Kind::optional ? find_element(in, 0) : in;
    if (stored.type == nullptr || (in.kind() == Kind::reference && unwrapped(in).type == nullptr)) {
      optional.reset();
      return true;
    }
    if constexpr (UniquePointer<T> && builtin_id<Element> != reference_id) {
      if (stored.kind() == Kind::reference) return take_object(stored, optional, optional.get());
    }
    const bool was_empty = !optional;
    const auto held_by = [](T& fresh) { return fresh ? std::addressof(*fresh) : nullptr; };
    if (load_part<T>(stored, filled(optional), defaults, held_by)) return true;
    if (was_empty) optional.reset();
    return false;
  }

  static bool take_object(const Place& reference, T& pointer, const void* present) {
    static constexpr ObjectMaker maker = maker_of<Element>();
    const LoadedObject loaded =
        load_object(reference, {Hold::unique, &maker}, {maker.id, present, {}});
    if (loaded.accepted && loaded.address != pointer.get())
      pointer.reset(static_cast<Element*>(loaded.address));
    return loaded.accepted;
  }

  static Element& filled(T& optional) {
    if (!optional) {
      if constexpr (UniquePointer<T>) {
        require_default_deleter<T>();
        optional.reset(new Element(construct<Element>()));
      } else {
        construct_with<Element>(
            [&](auto&&... parts) { optional.emplace(std::forward<decltype(parts)>(parts)...); });
      }
    }
    return *optional;
  }
};

}  // namespace hitchless::detail

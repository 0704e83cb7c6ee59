// How C++ types map onto stored ones. Each map_*.hpp specialises `Mapping` for one family.
#pragma once

#include <hitchless/core/detail/mapping/families.hpp>
#include <hitchless/core/detail/mapping/scratch.hpp>
#include <hitchless/core/detail/read/loader.hpp>
#include <hitchless/core/detail/read/objects.hpp>
#include <hitchless/core/detail/read/report_hooks.hpp>
#include <hitchless/core/detail/write/cursor.hpp>
#include <hitchless/core/detail/write/encoder.hpp>

namespace hitchless::detail {

/// What is known at compile time about the quick paths of a type.
struct Traits {
  /// Flat, and its size can be measured and then trusted: one check for room, then `pack`.
  bool packable = false;
  /// Flat, and `unpack` reads it from its own layout without a chance of refusal.
  bool unpackable = false;
  /// Its bytes in memory may be the stored bytes; `in_stored_order` has the last word.
  bool plain = false;
  std::size_t counted_steps = 0;
  /// Loading may hand the object's address, or that of a part of it, to the game's code.
  bool shows_address = false;
  /// Not flat, but it has an `unpack` that serves if those of its containers' elements do. A type
  /// may hold itself, so that is left to `same_layout`.
  bool nested = false;

  [[nodiscard]] constexpr bool has_unpack() const { return unpackable || nested; }
};

/// Whether it is a type of the standard library with one of these at the end of its name.
template <class T>
constexpr bool is_standard_named(std::initializer_list<std::string_view> endings) {
  std::string_view name = spelling_of_type<T>();
  name = name.substr(0, name.find('<'));
  name.remove_prefix(name.rfind(' ') + 1);
  for (const std::string_view ending : endings) {  // NOLINT(readability-use-anyofallof)
    if (name.starts_with("std::") && name.ends_with(ending)) return true;
  }
  return false;
}

/// A specialisation provides:
///   fixed_size, traits()    the stored size or 0, and the above
///   definition()            the stored type; or the Kind `builtin`, or the C++ type `Saved`
///   stream<C>(Encoder&, v)  writes in pieces, checking for room
///   load(const Place&, v)   reads from any stored type that fits; false leaves `v` as it was.
///                           True may still have dropped parts, which it has then reported.
/// and, as its traits promise: size(v) unless fixed, pack(C&, v), unpack(Unpacker&, v),
/// in_stored_order<Memory>(v). It adds `takes_optionals` if `load` wants to see them, and a third
/// parameter to `load` if it has a use for `Defaults`.
template <class T, Family = family_of<T>()>
struct Mapping {
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {}; }
  static constexpr Kind builtin = Kind::scope;
  template <Cursor C>
  static void stream(Encoder& /*out*/, const T& /*value*/) {
    reject();
  }
  static bool load(const Place& /*in*/, T& /*value*/) {
    reject();
    return false;
  }

 private:
  // In a function, so that the class stays valid and this message is the only one.
  static void reject() {
    if constexpr (std::is_pointer_v<T>) {
      static_assert(!std::is_pointer_v<T>,
                    "Hitchless cannot save a raw pointer. Save an id, a Ref or a std::unique_ptr. "
                    "If it observes what a smart pointer in the save owns, include "
                    "<hitchless/pointers.hpp>.");
    } else if constexpr (is_standard_named<T>({"shared_ptr", "weak_ptr"})) {
      static_assert(never<T>, "Include <hitchless/pointers.hpp> to save this type.");
    } else if constexpr (is_standard_named<T>({"path", "stack", "queue", "forward_list", "valarray",
                                               "atomic", "complex", "_engine"})) {
      static_assert(never<T>, "Include <hitchless/standard_types.hpp> to save this type.");
    } else if constexpr (family_of<T>() == Family::look_alike) {
      static_assert(
          never<T>,
          "This type looks like a standard one, but may have more state than its elements. "
          "Describe it with HITCHLESS_FIELDS(Type, members...), or specialise "
          "hitchless::Formatter<Type>. If its elements are all there is to save, say so with "
          "HITCHLESS_CONTAINER(Type).");
    } else {
      static_assert(never<T>,
                    "Hitchless does not know this type. Describe it with HITCHLESS_FIELDS(Type, "
                    "members...), or specialise hitchless::Formatter<Type>. For a list, add "
                    "HITCHLESS_LIST(resize_member, Type). For a type with cereal's functions, "
                    "include <hitchless/cereal.hpp>.");
    }
  }
};

template <class T>
inline constexpr Traits traits_of = Mapping<T>::traits();

// Not constexpr, so that a type can refer to itself through a container.
template <class T>
struct Definition {
  static const Type type;
};
template <class T>
constinit const Type Definition<T>::type = Mapping<T>::definition();

/// A class that is saved as its standard base.
template <class T>
struct Mapping<T, Family::derived> : Mapping<StandardBase<T>> {
  using Base = StandardBase<T>;

  static constexpr Traits traits() {
    Traits traits = Mapping<Base>::traits();
    traits.plain = traits.plain && sizeof(T) == sizeof(Base);
    return traits;
  }
  static bool load(const Place& in, Base& value) { return Mapping<Base>::load(in, value); }
};

template <class T>
concept StoredAsChar = Mapping<T>::is_char;

/// The id of a type that needs no definition, else 0.
template <class T>
inline constexpr std::uint16_t builtin_id = 0;
template <class T>
  requires requires { Mapping<T>::builtin; }
inline constexpr std::uint16_t builtin_id<T> =
    StoredAsChar<T> ? char_id : static_cast<std::uint16_t>(Mapping<T>::builtin);

template <std::uint16_t Id>
struct BuiltinDefinition {
  static constexpr const Type& type = builtin_types[Id];
};

template <class T>
constexpr auto find_definition() {
  if constexpr (builtin_id<T> != 0) {
    return BuiltinDefinition<builtin_id<T>>{};
  } else if constexpr (Declared<T>) {
    return Declaration<T>{};
  } else if constexpr (requires { typename Mapping<T>::Saved; }) {
    return find_definition<typename Mapping<T>::Saved>();
  } else {
    return Definition<T>{};
  }
}

/// A `definition()` refers to other types as `&DefinitionOf<T>::type`. Through a function, g++
/// would reject a type that leads back to itself.
template <class T>
using DefinitionOf = decltype(find_definition<T>());

template <class T>
constexpr const Type* type_of() {
  return &DefinitionOf<T>::type;
}

template <class T>
HITCHLESS_INLINE std::uint64_t packed_size(const T& value) {
  if constexpr (Mapping<T>::fixed_size != 0) {
    return Mapping<T>::fixed_size;
  } else {
    return Mapping<T>::size(value);
  }
}

/// Whether the object's bytes in memory are its stored bytes. The optimiser settles this.
/// `Memory` is a cursor or an unpacker.
template <class Memory, class T>
HITCHLESS_INLINE bool is_plain(const T& value) {
  if constexpr (Memory::copies_objects && traits_of<T>.plain) {
    return Mapping<T>::template in_stored_order<Memory>(value);
  } else {
    return false;
  }
}

template <Cursor C, class T>
HITCHLESS_INLINE void pack_value(Encoder& out, const T& value, std::uint64_t size) {
  const Encoder::Mark end = out.mark_after(size);
  C cursor(out.bytes(), out.used());
  Mapping<T>::pack(cursor, value);
  out.advance_to(end);
}

/// Whether a value is packed in the code of whoever writes it. A larger struct is only packed
/// inline as an element of a list; anywhere else, all who write it call one function.
template <class T>
inline constexpr bool is_packed_inline =
    traits_of<T>.packable &&
    (Mapping<T>::fixed_size != 0 ? Mapping<T>::fixed_size <= 128 : !Record<T>);

template <Cursor C, class T>
void put_by_call(Encoder& out, const T& value);

/// `put_value` for a flat value, off the hot path: one copy of its code serves every caller.
template <Cursor C, class T>
HITCHLESS_NOINLINE void put_value_slowly(Encoder& out, const T& value) {
  if constexpr (family_of<T>() != Family::number) {
    const std::uint64_t size = packed_size(value);
    if (size <= out.room() || out.make_room(size)) return pack_value<C, T>(out, value, size);
  }
  if (!out.failed()) Mapping<T>::template stream<C>(out, value);
}

/// Writes a value without its key.
template <Cursor C, class T>
HITCHLESS_INLINE void put_value(Encoder& out, const T& value) {
  if constexpr (is_packed_inline<T>) {
    if (const std::uint64_t size = packed_size(value); size <= out.room()) [[likely]] {
      pack_value<C, T>(out, value, size);
    } else {
      put_value_slowly<C, T>(out, value);
    }
  } else {
    put_by_call<C, T>(out, value);
  }
}

/// The body of a function that writes a `T`.
template <Cursor C, class T>
HITCHLESS_INLINE void put_unshared(Encoder& out, const T& value) {
  if constexpr (is_packed_inline<T>) {
    put_value<C, T>(out, value);
  } else if constexpr (traits_of<T>.packable && Mapping<T>::fixed_size != 0) {
    put_value_slowly<C, T>(out, value);
  } else {
    Mapping<T>::template stream<C>(out, value);
  }
}

/// `put_value` as a call, which keeps the code of a struct with many fields small.
template <Cursor C, class T>
HITCHLESS_NOINLINE void put_by_call(Encoder& out, const T& value) {
  put_unshared<C, T>(out, value);
}

/// One level of nesting, around the insides of a `T`. The reader does not count flat values.
template <class T, std::invocable Insides>
HITCHLESS_INLINE void nested(Encoder& out, Insides&& insides) {
  if constexpr (traits_of<T>.packable) {
    insides();
  } else if (out.enter()) {
    insides();
    out.leave();
  }
}

template <class T, class Map = Mapping<T>>
HITCHLESS_NOINLINE Unpacker unpack_erased(Unpacker at, void* object, const Loader& /*self*/) {
  Map::unpack(at, *static_cast<T*>(object));
  return at;
}

template <class T>
concept TakesDefaults = requires(const Place& in, T& value, const Defaults* defaults) {
  Mapping<T>::load(in, value, defaults);
};

template <class T>
bool load_mapped(const Place& in, void* object, [[maybe_unused]] const Defaults* defaults,
                 const Loader& /*self*/) {
  if constexpr (TakesDefaults<T>) {
    return Mapping<T>::load(in, *static_cast<T*>(object), defaults);
  } else {
    return Mapping<T>::load(in, *static_cast<T*>(object));
  }
}

template <class T>
constexpr Loader make_loader() {
  if constexpr (Record<T>) {
    return Mapping<T>::make_loader();
  } else {
    Loader loader{.type = &DefinitionOf<T>::type,
                  .load = &load_mapped<T>,
                  .object_size = std::is_scalar_v<T> ? 0 : sizeof(T),
                  .builtin_id = builtin_id<T>,
                  .unpackable = traits_of<T>.unpackable,
                  .takes_optionals = requires {Mapping<T>::takes_optionals;
  }
  , .number_size = Number<T> && traits_of<T>.plain ? sizeof(T) : 0
};
if constexpr (traits_of<T>.has_unpack()) loader.unpack = &unpack_erased<T>;
return loader;
}  // namespace hitchless::detail
}

template <class T>
struct OwnLoader {
  static const Loader loader;
};
template <class T>
constinit const Loader OwnLoader<T>::loader = make_loader<T>();

/// For a type of which a save holds very many.
template <class T>
using HotLoaderOf = std::conditional_t<Declared<T>, Declaration<T>, OwnLoader<T>>;

/// By HITCHLESS_HOT.
template <class T>
concept Hot = requires { hitchless_hot(TypeTag<T>{}); };

template <class T>
struct TabledPart {};
template <ValueInitialised Element>
struct TabledPart<std::vector<Element>> : std::type_identity<Element> {};
template <ValueInitialised Element>
struct TabledPart<std::optional<Element>> : std::type_identity<Element> {};

/// Whether the library writes and reads a `T` by tables, which tables.hpp makes. That is so for a
/// struct whose size varies, and for vectors and optionals of those. Whoever knows that it has very
/// many, such as a list that the game writes by itself, calls the type's `Mapping` instead.
template <class T>
constexpr bool is_tabled() {
  if constexpr (Record<T>) {
    return Mapping<T>::fixed_size == 0 && Mapping<T>::has_fields && !Hot<T>;
  } else if constexpr (requires { typename TabledPart<T>::type; }) {
    return family_of<T>() != Family::proxy && family_of<T>() != Family::scoped && !Declared<T> &&
           is_tabled<typename TabledPart<T>::type>();
  } else {
    return false;
  }
}

template <class T>
struct TableLoader;

template <class T>
using LoaderOf = std::conditional_t<is_tabled<T>(), TableLoader<T>, HotLoaderOf<T>>;

/// For a value that the game reads by itself.
template <class T>
using EntryLoaderOf =
    std::conditional_t<family_of<T>() == Family::sequence, HotLoaderOf<T>, LoaderOf<T>>;

/// Numbers and small plain structs, for which a call would cost more than reading them.
template <class T>
inline constexpr bool is_unpacked_inline =
    traits_of<T>.unpackable && !traits_of<T>.shows_address && Mapping<T>::fixed_size != 0 &&
    Mapping<T>::fixed_size <= 64;

/// Reads such a value if it is stored in its own layout. False has done nothing.
template <class T>
HITCHLESS_INLINE bool unpack_inline([[maybe_unused]] const Place& in, [[maybe_unused]] T& value) {
  if constexpr (is_unpacked_inline<T>) {
    if (builtin_id<T> != 0 ? in.type->id == builtin_id<T>
                           : same_layout(in, *in.type, *type_of<T>())) {
      Unpacker at = in.unpacker();
      Mapping<T>::unpack(at, value);
      return true;
    }
  }
  return false;
}

/// Reads in the quickest way that applies. False leaves `value` as it was.
template <class T>
HITCHLESS_NO_FRAME bool load_unreported(const Place& in, T& value,
                                        const Defaults* defaults = nullptr) {
  return load_unreported(in, LoaderOf<T>::loader, std::addressof(value), defaults);
}

/// The same, and a refusal is reported.
template <class T>
HITCHLESS_NO_FRAME bool load_value(const Place& in, T& value, const Defaults* defaults = nullptr) {
  return load_value(in, LoaderOf<T>::loader, std::addressof(value), defaults);
}

/// Loads a part of a `Whole`. Its default is what `select` finds in the default of the whole, if
/// that has one.
template <class Whole, class T, class Select>
HITCHLESS_NO_FRAME bool load_part(const Place& in, T& part, const Defaults* of_whole,
                                  const Select& select) {
  if constexpr (TakesDefaults<T>) {
    const auto find = [&]() -> T* {
      auto* whole = static_cast<Whole*>(of_whole->find());
      return whole != nullptr ? select(*whole) : nullptr;
    };
    const Defaults own(find);
    return load_value(in, part, of_whole != nullptr ? &own : nullptr);
  } else {
    return load_value(in, part);
  }
}

}  // namespace hitchless::detail

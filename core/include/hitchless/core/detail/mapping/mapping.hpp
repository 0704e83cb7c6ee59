// How C++ types map onto stored ones. Each map_*.hpp specialises `Mapping` for one family.
#pragma once

#include <hitchless/core/detail/mapping/families.hpp>
#include <hitchless/core/detail/mapping/scratch.hpp>
#include <hitchless/core/detail/read/load_record.hpp>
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
    static_assert(!std::is_pointer_v<T>,
                  "Hitchless cannot save a raw pointer. Save an id, a Ref or a std::unique_ptr.");
    static_assert(
        family_of<T>() != Family::look_alike,
        "This type looks like a standard one, but may have more state than its elements. "
        "Describe it with HITCHLESS_FIELDS(Type, members...), or specialise "
        "hitchless::Formatter<Type>. If its elements are all there is to save, say so with "
        "HITCHLESS_CONTAINER(Type).");
    static_assert(std::is_pointer_v<T> || family_of<T>() == Family::look_alike,
                  "Hitchless does not know this type. Describe it with HITCHLESS_FIELDS(Type, "
                  "members...), or specialise hitchless::Formatter<Type>. For a list, add "
                  "HITCHLESS_LIST(resize_member, Type).");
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
  if constexpr (traits_of<T>.packable) {
    if (const std::uint64_t size = packed_size(value); size <= out.room()) [[likely]] {
      pack_value<C, T>(out, value, size);
    } else {
      put_value_slowly<C, T>(out, value);
    }
  } else {
    Mapping<T>::template stream<C>(out, value);
  }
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

template <class T>
HITCHLESS_INLINE bool can_unpack(const Place& in, const Type& stored) {
  // A report keeps track of the members of what is not flat.
  return (traits_of<T>.unpackable || in.options.report == nullptr) &&
         same_layout(in, stored, *type_of<T>());
}

template <class T>
HITCHLESS_INLINE bool is_own_layout(const Place& in) {
  return builtin_id<T> != 0 ? in.type->id == builtin_id<T> : can_unpack<T>(in, *in.type);
}

/// The quick way to read, for data in the type's own layout. False has done nothing.
template <class T>
HITCHLESS_INLINE bool try_unpack(const Place& in, T& value) {
  if constexpr (traits_of<T>.has_unpack()) {
    const bool is_row = family_of<T>() == Family::described && in.type->kind == Kind::scope;
    if (is_row ? is_row_like(in, *type_of<T>()) : is_own_layout<T>(in)) {
      Unpacker at(in.index->bytes, in.at.offset + (is_row ? wire::row_tag_size : 0));
      Mapping<T>::unpack(at, value);
      return true;
    }
  }
  return false;
}

template <class T>
concept TakesDefaults = requires(const Place& in, T& value, const Defaults* defaults) {
  Mapping<T>::load(in, value, defaults);
};

template <class T>
HITCHLESS_NO_FRAME bool load_mapped(const Place& in, T& value,
                                    [[maybe_unused]] const Defaults* defaults) {
  if constexpr (TakesDefaults<T>) {
    return Mapping<T>::load(in, value, defaults);
  } else {
    return Mapping<T>::load(in, value);
  }
}

/// The general way, which looks through optionals and references. False leaves `value` as it was.
template <class T>
HITCHLESS_NO_FRAME bool load_converted(const Place& in, T& value,
                                       const Defaults* defaults = nullptr) {
  if constexpr (!requires { Mapping<T>::takes_optionals; }) {
    if (in.type->kind == Kind::optional || in.type->kind == Kind::reference) [[unlikely]] {
      const CopiedValue inner(in);
      return inner.place().type != nullptr && load_mapped(inner.place(), value, defaults);
    }
  }
  return load_mapped(in, value, defaults);
}

template <class T>
HITCHLESS_NO_FRAME bool load_unreported(const Place& in, T& value,
                                        const Defaults* defaults = nullptr) {
  return try_unpack(in, value) || load_converted(in, value, defaults);
}

/// The same, and a refusal is reported.
template <class T>
inline bool load_value(const Place& in, T& value, const Defaults* defaults = nullptr) {
  if (load_unreported(in, value, defaults)) [[likely]]
    return true;
  report_refused(in, *type_of<T>());
  return false;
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

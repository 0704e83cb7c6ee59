// Sorts C++ types into families. A type is judged by its interface only if it is a standard one, or
// if the game has said that it may be.
#pragma once

#include <hitchless/core/detail/mapping/standard_types.hpp>
#include <hitchless/core/formatter.hpp>
#include <hitchless/core/fwd.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace hitchless::detail {

enum class Family : std::uint8_t {
  unknown,
  look_alike,  ///< It has the interface of a standard type, and may have more state than that.
  derived,     ///< It is saved as its standard base.
  scoped,      ///< A formatter that writes keys.
  proxy,       ///< A formatter that converts to another type.
  described,
  declared,  ///< Its description is in one source file.
  named_enum,
  number,
  time,
  bits,
  variant,
  text,
  wide_text,
  blob,
  fixed_array,
  sequence,
  optional,
  polymorphic,  ///< A unique pointer to a class with virtual functions.
  tuple,
};

template <class T>
concept HasProxyFormatter = requires(const T& value) {
  Formatter<T>::to_saved(value);
} || requires(const T& value, const Context& context) { Formatter<T>::to_saved(value, context); };

template <class T>
concept HasScopeFormatter = !std::is_array_v<T> && (requires { &Formatter<T>::read; } || requires { &Formatter<T>::write; } ||
    requires(const Reader& in, T& value) { Formatter<T>::read(in, value); });

/// HITCHLESS_DECLARE specialises this.
template <class T>
struct Declaration {};

template <class T>
concept Declared = requires { &Declaration<T>::type; };

template <class T>
concept HasDescription = requires { hitchless_describe(TypeTag<T>{}); };

template <class T>
concept Described = Declared<T> || HasDescription<T>;

template <class T>
concept Number = (std::is_arithmetic_v<T> && sizeof(T) <= 8 && !std::same_as<T, long double>) ||
                 std::is_enum_v<T>;

template <class T>
concept Character =
    std::same_as<std::remove_cv_t<T>, char> || std::same_as<std::remove_cv_t<T>, char8_t>;

template <class T>
concept Text = (std::is_pointer_v<T> && Character<std::remove_pointer_t<T>>) ||
               (std::is_bounded_array_v<T> && Character<std::remove_extent_t<T>>) ||
               (Character<typename T::value_type> && requires(const T& text) {
                 typename T::traits_type;
                 text.data();
                 text.size();
               });

template <class T>
concept WideText = (std::is_bounded_array_v<T> && std::same_as<std::remove_extent_t<T>, wchar_t>) ||
                   (Standard<T> && std::same_as<typename T::traits_type::char_type, wchar_t>);

template <class T>
inline constexpr std::size_t fixed_length = 0;
template <class T, std::size_t Length>
inline constexpr std::size_t fixed_length<std::array<T, Length>> = Length;
template <class T, std::size_t Length>
inline constexpr std::size_t fixed_length<T[Length]> = Length;  // NOLINT(*-avoid-c-arrays)

template <class T>
concept Container = requires(const T& container) {
  typename T::value_type;
  container.begin() != container.end();
  container.size();
};

template <class T>
concept Contiguous = std::is_array_v<T> || requires(const T& container) {
  { container.data() } -> std::convertible_to<const typename T::value_type*>;
};

template <class T>
concept OptionalLike = requires(T& optional) {
  typename T::value_type;
  optional.has_value();
  optional.reset();
  *optional;
};

template <class T>
concept UniquePointer = requires(T& pointer) {
  typename T::deleter_type;
  { *pointer } -> std::same_as<typename T::element_type&>;
  pointer.release();
};

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires { hitchless_enum(TypeTag<T>{}); };

template <class T>
concept DurationOrTimePoint = Number<typename T::rep> && requires { T::period::den; } &&
    (requires(const T& span) { span.count(); } || requires(const T& point) { point.time_since_epoch(); });

template <class T>
concept Bitset = requires(T& bits) {
  bits.to_ullong();
  bits.flip(0);
};

template <class T>
concept VariantLike = requires(const T& variant) { variant.valueless_by_exception(); };

/// By HITCHLESS_CONTAINER.
template <class T>
concept OptedIn = requires { hitchless_container(TypeTag<T>{}); };

/// By HITCHLESS_LIST.
template <class T>
concept NamesItsResize =
    requires(T& list) { hitchless_resize(TypeTag<T>{}, list, ElementCount{0}); };

template <class T>
constexpr Family family_by_interface() {
  if constexpr (Text<T>) {
    return Family::text;
  } else if constexpr (WideText<T>) {
    return Family::wide_text;
  } else if constexpr (fixed_length<T> != 0) {
    return Family::fixed_array;
  } else if constexpr (Container<T>) {
    return std::same_as<typename T::value_type, std::byte> && Contiguous<T> ? Family::blob
                                                                            : Family::sequence;
  } else if constexpr (UniquePointer<T>) {
    return std::is_polymorphic_v<typename T::element_type> ? Family::polymorphic : Family::optional;
  } else if constexpr (OptionalLike<T>) {
    return Family::optional;
  } else if constexpr (DurationOrTimePoint<T>) {
    return Family::time;
  } else if constexpr (Bitset<T>) {
    return Family::bits;
  } else if constexpr (VariantLike<T>) {
    return Family::variant;
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return Family::tuple;
  } else {
    return Family::unknown;
  }
}

template <class T>
constexpr Family family_of() {
  if constexpr (Declared<T>) {
    return Family::declared;
  } else if constexpr (HasProxyFormatter<T>) {
    return Family::proxy;
  } else if constexpr (HasScopeFormatter<T>) {
    return Family::scoped;
  } else if constexpr (HasDescription<T>) {
    return Family::described;
  } else if constexpr (NamedEnum<T>) {
    return Family::named_enum;
  } else if constexpr (Number<T>) {
    return Family::number;
  } else if constexpr (NamesItsResize<T>) {
    return Family::sequence;
  } else if constexpr (AddsNothing<T> || (DerivedFromStandard<T> && OptedIn<T>)) {
    return Family::derived;
  } else if constexpr (Standard<T> || OptedIn<T> || !std::is_class_v<T>) {
    return family_by_interface<T>();
  } else {
    const bool is_unknown = family_by_interface<T>() == Family::unknown && !DerivedFromStandard<T>;
    return is_unknown ? Family::unknown : Family::look_alike;
  }
}

/// A described struct, wherever its description is.
template <class T>
concept Struct = family_of<T>() == Family::described || family_of<T>() == Family::declared;

/// A described struct or a tuple, whose fields are known here.
template <class T>
concept Record = family_of<T>() == Family::described || family_of<T>() == Family::tuple;

}  // namespace hitchless::detail

// Integers, bool, float, double and enums.
#pragma once

#include <hitchless/core/detail/mapping/mapping.hpp>

namespace hitchless::detail {

/// Converts a stored number to the kind `wanted`, giving its bits. False if it does not fit.
bool convert_number(const Place& in, Kind wanted, std::uint64_t& bits);

// Plain char and wchar_t differ between platforms, so they are stored as u8 and u32 everywhere.
template <class T>
constexpr auto stored_number() {
  if constexpr (std::is_enum_v<T>) {
    return stored_number<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, char>) {
    return std::uint8_t{};
  } else if constexpr (std::same_as<T, wchar_t>) {
    return std::uint32_t{};
  } else {
    return T{};
  }
}

template <class T>
constexpr Kind kind_of_number() {
  if constexpr (std::same_as<T, bool>) {
    return Kind::boolean;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? Kind::f32 : Kind::f64;
  } else {
    constexpr int doublings = std::countr_zero(sizeof(T));
    return static_cast<Kind>(static_cast<int>(Kind::i8) + (2 * doublings) +
                             (std::is_signed_v<T> ? 0 : 1));
  }
}

template <class T>
struct Mapping<T, Family::number> {
  using Stored = decltype(stored_number<T>());
  using Bits = UnsignedOfSize<sizeof(Stored)>;

  static constexpr Kind builtin = kind_of_number<Stored>();
  static constexpr std::uint32_t fixed_size = sizeof(Stored);
  // A stored bool may be any byte, so it is never copied in as it is.
  static constexpr Traits traits() {
    return {true, true, builtin != Kind::boolean && sizeof(T) == sizeof(Stored)};
  }
  template <class Memory>
  HITCHLESS_INLINE static bool in_stored_order(const T& /*value*/) {
    return true;
  }

  HITCHLESS_INLINE static Bits bits_of(T value) {
    return detail::bit_cast<Bits>(static_cast<Stored>(value));
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, T value) {
    out.put(bits_of(value));
  }
  template <Cursor C>
  static void stream(Encoder& out, T value) {
    out.put_number(bits_of(value), fixed_size);
  }
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& value) {
    value = static_cast<T>(at.take<Stored>());
  }
  static bool load(const Place& in, T& value) {
    std::uint64_t bits = 0;
    if (!convert_number(in, builtin, bits)) return false;
    value = static_cast<T>(detail::bit_cast<Stored>(static_cast<Bits>(bits)));
    return true;
  }
};

}  // namespace hitchless::detail

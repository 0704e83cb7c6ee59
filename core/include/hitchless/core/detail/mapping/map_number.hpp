// Integers, bool, float, double and enums, and the ticks of durations and time points.
#pragma once

#include <hitchless/core/detail/mapping/mapping.hpp>
#include <hitchless/core/detail/read/spellings.hpp>

namespace hitchless::detail {

/// Converts a stored number to the built-in type `wanted`, giving its bits. False if it does not
/// fit.
bool convert_number(const Place& in, const Type& wanted, std::uint64_t& bits);
inline bool convert_number(const Place& in, Kind wanted, std::uint64_t& bits) {
  return convert_number(in, *builtin_type(wanted), bits);
}

/// The same, but text of one character in a loosely typed section is its code, up to `most`.
bool convert_character(const Place& in, const Type& wanted, std::uint32_t most,
                       std::uint64_t& bits);

/// The highest code point that one `T` can be, or 0 if it is no character.
template <class T>
constexpr std::uint32_t last_code_point() {
  if (std::same_as<T, char> || std::same_as<T, char8_t>) return 0x7F;
  if (std::same_as<T, wchar_t> || std::same_as<T, char16_t> || std::same_as<T, char32_t>)
    return sizeof(T) == 2 ? 0xFFFF : 0x10FFFF;
  return 0;
}

// Plain char and wchar_t differ between platforms, so their bits are those of a u8 and a u32.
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

  using Underlying = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>,
                                                 std::type_identity<T>>::type;

  static constexpr bool is_char = std::same_as<Underlying, char>;
  static constexpr Kind builtin = is_char ? Kind::i8 : kind_of_number<Stored>();
  /// False for a wchar_t of 16 bits.
  static constexpr bool holds_all = sizeof(T) == sizeof(Stored);
  static constexpr std::uint32_t fixed_size = sizeof(Stored);
  // A stored bool may be any byte, so it is never copied in as it is.
  static constexpr Traits traits() {
    return {true, holds_all, builtin != Kind::boolean && holds_all};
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
    check_type();
    out.put_number(bits_of(value), fixed_size);
  }
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& value) {
    value = static_cast<T>(at.take<Stored>());
  }
  static bool load(const Place& in, T& value) {
    check_type();
    std::uint64_t bits = 0;
    constexpr std::uint32_t most = last_code_point<T>();
    const bool fits = most != 0 ? convert_character(in, *type_of<T>(), most, bits)
                                : convert_number(in, *type_of<T>(), bits);
    if (!fits || (!holds_all && bits > 0xFFFF)) return false;
    value = static_cast<T>(detail::bit_cast<Stored>(static_cast<Bits>(bits)));
    return true;
  }

 private:
  // In a function, so that the class stays valid and this message is the only one.
  HITCHLESS_INLINE static void check_type() {
    static_assert(!std::is_enum_v<T> || !spelling_of_type<T>().ends_with("entt::entity"),
                  "Include <hitchless/entt.hpp> wherever an entt::entity is saved or loaded.");
  }
};

/// Converts a stored duration to the ticks of `wanted`, giving their bits. False if they do not
/// fit or, unless `may_round`, if whole ticks cannot express it. `is_date` is for the system clock.
bool convert_duration(const Place& in, const Type& wanted, bool may_round, bool is_date,
                      std::uint64_t& bits);

/// Their epochs differ from one start of the machine to the next, and from platform to platform.
template <class T>
concept OfPassingClock = std::same_as<typename T::clock, std::chrono::steady_clock> ||
                         std::same_as<typename T::clock, std::chrono::file_clock>;

/// The ticks, with the unit in the type. A time point is the duration since its clock's epoch.
template <class T>
struct Mapping<T, Family::time> {
  using Rep = typename T::rep;
  using Ticks = Mapping<Rep>;
  static constexpr bool is_point = requires { typename T::clock; };
  static constexpr bool is_date =
      requires { requires std::same_as<typename T::clock, std::chrono::system_clock>; };
  /// A tick of a microsecond or less is a clock's, which differs from platform to platform.
  static constexpr bool may_round =
      is_point || std::ratio_less_equal_v<typename T::period, std::micro>;

  static constexpr std::uint32_t fixed_size = Ticks::fixed_size;
  static constexpr Traits traits() { return {true, true, false}; }
  static constexpr Type definition() {
    return {.kind = Kind::duration,
            .fixed_size = fixed_size,
            .element = builtin_type(kind_of_number<typename Ticks::Stored>()),
            .numerator = T::period::num,
            .denominator = T::period::den};
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& time) {
    Ticks::pack(out, ticks_of(time));
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& time) {
    check_type();
    Ticks::template stream<C>(out, ticks_of(time));
  }
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& time) { time = from_ticks(at.take<Rep>()); }

  static bool load(const Place& in, T& time) {
    check_type();
    std::uint64_t bits = 0;
    if (!convert_duration(in, *type_of<T>(), may_round, is_date, bits)) return false;
    time = from_ticks(detail::bit_cast<Rep>(static_cast<typename Ticks::Bits>(bits)));
    return true;
  }

 private:
  // In a function, so that the class stays valid and this message is the only one.
  HITCHLESS_INLINE static void check_type() {
    static_assert(!OfPassingClock<T>,
                  "A time point of steady_clock or file_clock means nothing in another run or on "
                  "another platform. Save a duration, or a time point of system_clock.");
  }
  HITCHLESS_INLINE static Rep ticks_of(const T& time) {
    if constexpr (is_point) {
      return time.time_since_epoch().count();
    } else {
      return time.count();
    }
  }
  HITCHLESS_INLINE static T from_ticks(Rep ticks) {
    if constexpr (is_point) {
      return T(typename T::duration(ticks));
    } else {
      return T(ticks);
    }
  }
};

}  // namespace hitchless::detail

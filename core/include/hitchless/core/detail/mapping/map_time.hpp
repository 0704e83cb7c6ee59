// std::chrono durations: the ticks, with the unit in the type. A time point is stored as the
// duration since its clock's epoch.
#pragma once

#include <hitchless/core/detail/mapping/map_number.hpp>

namespace hitchless::detail {

/// Converts a stored duration to the ticks of `wanted`, giving their bits. False if they do not
/// fit or, unless `may_round`, if whole ticks cannot express it.
bool convert_duration(const Place& in, const Type& wanted, bool may_round, std::uint64_t& bits);

/// Their epochs differ from one start of the machine to the next, and from platform to platform.
template <class T>
concept OfPassingClock = std::same_as<typename T::clock, std::chrono::steady_clock> ||
                         std::same_as<typename T::clock, std::chrono::file_clock>;

template <class T>
struct Mapping<T, Family::time> {
  using Rep = typename T::rep;
  using Ticks = Mapping<Rep>;
  static constexpr bool is_point = requires { typename T::clock; };
  static_assert(!OfPassingClock<T>,
                "A time point of steady_clock or file_clock means nothing in another run or on "
                "another platform. Save a duration, or a time point of system_clock.");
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
    Ticks::template stream<C>(out, ticks_of(time));
  }
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& time) { time = from_ticks(at.take<Rep>()); }

  static bool load(const Place& in, T& time) {
    std::uint64_t bits = 0;
    if (!convert_duration(in, *type_of<T>(), may_round, bits)) return false;
    time = from_ticks(detail::bit_cast<Rep>(static_cast<typename Ticks::Bits>(bits)));
    return true;
  }

 private:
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

// std::atomic and std::complex.
#pragma once

#include <hitchless/core/describe.hpp>

#include <atomic>
#include <complex>

namespace hitchless {

namespace detail {

template <class T>
struct ComplexParts {
  T real{};
  T imag{};
};

template <class T>
constexpr auto hitchless_describe(TypeTag<ComplexParts<T>>) {
  return describe<ComplexParts<T>>("Complex", field("real", &ComplexParts<T>::real),
                                   field("imag", &ComplexParts<T>::imag));
}

}  // namespace detail

template <class T>
struct Formatter<std::complex<T>> {
  static detail::ComplexParts<T> to_saved(const std::complex<T>& number) {
    return {number.real(), number.imag()};
  }
  static void from_saved(const detail::ComplexParts<T>& parts, std::complex<T>& number) {
    number = {parts.real, parts.imag};
  }
};

template <class T>
struct Formatter<std::atomic<T>> {
  static T to_saved(const std::atomic<T>& atomic) { return atomic.load(); }
  static void from_saved(const T& value, std::atomic<T>& atomic) { atomic.store(value); }
};

}  // namespace hitchless

// Asking for an object's memory ahead of writing it, so that its cache misses overlap.
#pragma once

#include <hitchless/core/detail/mapping/record_fields.hpp>

namespace hitchless::detail {

template <class T>
HITCHLESS_INLINE void prefetch_object(const T& object) {
  Backend::prefetch(&object, sizeof object);
  Backend::prefetch(&object, 1, sizeof object - 1);
}

template <class T>
HITCHLESS_INLINE void prefetch_contents(const T& object);

template <class Field, class T>
HITCHLESS_INLINE void prefetch_field([[maybe_unused]] const T& object) {
  if constexpr (Field::is_in_place) prefetch_contents(Field::get(object));
}

/// The start of each string and contiguous container in it. This reads the object itself.
template <class T>
HITCHLESS_INLINE void prefetch_contents(const T& object) {
  if constexpr (Mapping<T>::fixed_size != 0) {
    static_cast<void>(object);
  } else if constexpr (family_of<T>() == Family::described) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) HITCHLESS_INLINE_LAMBDA {
      HITCHLESS_DETAIL_IN_TURN(prefetch_field<FieldOf<T, Index>>(object));
    }(std::make_index_sequence<field_count<T>>());
  } else if constexpr (traits_of<T>.packable && Contiguous<T> && std::is_class_v<T>) {
    // A prefetch of null would still walk the page tables.
    HITCHLESS_PREFETCH(object.size() != 0 ? static_cast<const void*>(object.data()) : &object);
  }
}

}  // namespace hitchless::detail

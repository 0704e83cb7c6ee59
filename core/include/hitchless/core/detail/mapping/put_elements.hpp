// Writing the elements of any container: the loop that a large save spends its time in.
#pragma once

#include <hitchless/core/detail/mapping/mapping.hpp>

namespace hitchless::detail {

/// Packs elements for which there is room.
template <class Element, Cursor C, class Iterator>
HITCHLESS_INLINE Iterator pack_elements(C& out, Iterator at, std::size_t count) {
  if constexpr (std::is_pointer_v<Iterator> && C::copies_objects && traits_of<Element>.plain) {
    if (count == 0 || is_plain<Element>(*at)) {
      out.put_bytes(std::span<const Element>(at, count));
      return at + count;
    }
  }
  for (; count != 0; --count, ++at) Mapping<Element>::pack(out, *at);
  return at;
}

/// Asks for the lines that lie `Distance` bytes on, as many as an element of this size passes. The
/// processor's own prefetcher stops at the end of each page.
template <std::size_t Distance, std::size_t ElementSize>
HITCHLESS_INLINE void prefetch_ahead(const void* from) {
  // As a number, since the place may lie past the end of the array.
  const auto ahead = detail::bit_cast<std::uintptr_t>(from) + Distance;
  for (std::size_t i = 0; i == 0 || (i + 64 <= ElementSize && i < 256); i += 64)
    HITCHLESS_PREFETCH(detail::bit_cast<const void*>(ahead + i));
}

/// Packs as many of `count` elements as the buffer in hand has room for, and says how many.
template <class Element, Cursor C, class Iterator>
std::size_t pack_while_room(Encoder& out, Iterator& next, std::size_t count) {
  const std::size_t start = out.used();
  C cursor(out.bytes(), start);
  Iterator at = next;
  std::size_t packed = 0;
  if constexpr (Mapping<Element>::fixed_size != 0) {
    const std::size_t fitting = out.room() / Mapping<Element>::fixed_size;
    packed = fitting < count ? fitting : count;
    if constexpr (std::is_pointer_v<Iterator> && C::copies_objects && traits_of<Element>.plain) {
      if (packed >= min_packed_run && is_plain<Element>(*at)) {
        out.put_bytes({reinterpret_cast<const std::byte*>(at), packed * sizeof(Element)});
        out.note_run(type_of<Element>(), start, packed);
        next = at + packed;
        return packed;
      }
    }
    at = pack_elements<Element>(cursor, at, packed);
  } else {
    [[maybe_unused]] const std::byte* const out_start = out.bytes().data();
    for (std::size_t room = out.room(); packed != count; ++packed, ++at) {
      const Element& element = *at;
      if constexpr (std::is_pointer_v<Iterator> && C::copies_objects) {
        prefetch_ahead<4096, sizeof(Element)>(at);
        prefetch_ahead<2048, sizeof(Element)>(out_start + cursor.index());
      }
      const std::uint64_t size = Mapping<Element>::size(element);
      if (size > room) break;
      room -= static_cast<std::size_t>(size);
      Mapping<Element>::pack(cursor, element);
    }
  }
  out.advance_to(out.mark_after(cursor.index() - start));
  if (packed >= min_packed_run) out.note_run(type_of<Element>(), start, packed);
  next = at;
  return packed;
}

template <class Element, Cursor C, class Iterator>
void put_elements(Encoder& out, Iterator at, std::size_t count) {
  if constexpr (traits_of<Element>.packable && Mapping<Element>::fixed_size == 0) {
    // Too few to be worth prefetching or regrouping.
    if (count < min_packed_run) {
      for (; count != 0; --count, ++at) put_value<C, Element>(out, *at);
      return;
    }
  }
  while (count != 0 && !out.failed()) {
    if constexpr (traits_of<Element>.packable) {
      if (const auto size = packed_size<Element>(*at); size <= out.room() || out.make_room(size)) {
        count -= pack_while_room<Element, C>(out, at, count);
        continue;
      }
      put_value_slowly<C, Element>(out, *at);
    } else {
      put_value<C, Element>(out, *at);
    }
    ++at;
    --count;
  }
}

/// A pointer where the elements lie side by side, which opens the bulk paths.
template <class T>
HITCHLESS_INLINE auto first_of(T& container) {
  if constexpr (std::is_array_v<T>) {
    return &container[0];
  } else if constexpr (Contiguous<T>) {
    return container.data();
  } else {
    return container.begin();
  }
}

}  // namespace hitchless::detail

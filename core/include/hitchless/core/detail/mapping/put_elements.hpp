// Writing the elements of any container: the loop that a large save spends its time in.
#pragma once

#include <hitchless/core/detail/mapping/mapping.hpp>
#include <hitchless/core/detail/write/saver.hpp>

#include <algorithm>
#include <iterator>
#include <memory>

namespace hitchless::detail {

/// Whether `Memory`, a cursor or an unpacker, may take such elements in one copy. `is_plain` has
/// the last word.
template <class Memory, class Element, class Iterator>
concept MayCopyWhole =
    Memory::copies_objects && std::contiguous_iterator<Iterator> && traits_of<Element>.plain;

/// Hands the elements to `put(span)`, and steps past them, if their memory is their stored form.
template <class Element, Cursor C, class Iterator, class Put>
HITCHLESS_INLINE bool put_whole(Iterator& at, std::size_t count, Put put) {
  if constexpr (MayCopyWhole<C, Element, Iterator>) {
    if (count == 0 || is_plain<C, Element>(*at)) {
      put(std::span<const Element>(std::to_address(at), count));
      std::advance(at, static_cast<std::ptrdiff_t>(count));
      return true;
    }
  }
  return false;
}

/// Packs elements for which there is room.
template <class Element, Cursor C, class Iterator>
HITCHLESS_INLINE Iterator pack_elements(C& out, Iterator at, std::size_t count) {
  const auto put = [&](auto elements) HITCHLESS_INLINE_LAMBDA { out.put_bytes(elements); };
  if (put_whole<Element, C>(at, count, put)) return at;
  for (; count != 0; --count, ++at) Mapping<Element>::pack(out, *at);
  return at;
}

/// Packs as many of `count` elements as the buffer in hand has room for, and says how many.
template <class Element, Cursor C, class Iterator>
HITCHLESS_INLINE std::size_t pack_while_room(Encoder& out, Iterator& next, std::size_t count) {
  const std::size_t start = out.used();
  C cursor(out.bytes(), start);
  Iterator at = next;
  std::size_t packed = 0;
  if constexpr (Mapping<Element>::fixed_size != 0) {
    const std::size_t fitting = out.room() / Mapping<Element>::fixed_size;
    packed = fitting < count ? fitting : count;
    // A long copy is the encoder's, which can take it around the caches.
    const auto put = [&](auto elements) { out.put_bytes(std::as_bytes(elements)); };
    if (packed >= min_packed_run && put_whole<Element, C>(next, packed, put)) {
      out.note_run(type_of<Element>(), start, packed);
      return packed;
    }
    at = pack_elements<Element>(cursor, at, packed);
  } else {
    for (std::size_t room = out.room(); packed != count; ++packed, ++at) {
      const Element& element = *at;
      if constexpr (std::contiguous_iterator<Iterator> && C::copies_objects) {
        // The processor's own prefetcher stops at the end of each page.
        constexpr auto passed = std::clamp<std::size_t>(sizeof(Element) / 64 * 64, 1, 256);
        if (count >= min_packed_run) {
          Backend::prefetch(std::to_address(at), passed, 4096);
          Backend::prefetch(cursor.address(), passed, 2048);
        }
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
  if constexpr (traits_of<Element>.packable) {
    while ((count -= pack_while_room<Element, C>(out, at, count)) != 0 && !out.failed()) {
      const Element& element = *at;
      if (out.make_room(packed_size(element))) continue;
      // It is too large to be written in one piece.
      put_by_call<C, Element>(out, element);
      ++at;
      --count;
    }
  } else {
    for (RunNotes notes(out, count); notes.done() != count && !out.failed(); ++at) {
      out.at_member(notes.done());
      put_value<C, Element>(out, *at);
      notes.add(out, type_of<Element>());
    }
  }
}

template <class T>
HITCHLESS_INLINE std::size_t count_of(const T& container) {
  if constexpr (requires { container.size(); }) {
    return static_cast<std::size_t>(container.size());
  } else {
    std::size_t count = 0;
    for (auto at = container.begin(); at != container.end(); ++at) ++count;
    return count;
  }
}

/// A contiguous iterator where the elements lie side by side, which opens the bulk paths.
template <class T>
HITCHLESS_INLINE auto first_of(T& container) {
  if constexpr (std::is_array_v<T>) {
    return std::span(container).begin();
  } else if constexpr (Contiguous<T>) {
    return std::span(container.data(), static_cast<std::size_t>(container.size())).begin();
  } else {
    return container.begin();
  }
}

}  // namespace hitchless::detail

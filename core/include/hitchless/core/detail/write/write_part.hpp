// Writing an array in parts.
#pragma once

#include <hitchless/core/detail/write/basic_writer.hpp>

namespace hitchless::detail {

template <class Element>
struct RangeDefinition {
  static inline constinit const Type type{
      .kind = Kind::array, .element = type_of<Element>(), .is_range = true};
};

/// Writes `count` elements, from index `first` on, of an array of `total` that loads like any
/// other. Parts may come in any order, between other entries of the scope. The caller sees to it
/// that they cover each index once, and that only an empty array has an empty part.
template <class Element, Cursor C, class Iterator>
void write_part(BasicWriter<C>& writer, const Key& key, std::size_t total, std::size_t first,
                Iterator elements, std::size_t count) {
  Encoder& out = encoder_of(writer);
  if (!out.check_elements(total)) return;
  Encoder::Unfinished unfinished(out);
  EntryHeader<C, RangeDefinition<Element>>::put_alone(out, key);
  for (const std::size_t number : {total, first, count})
    put_value<C>(out, static_cast<std::uint32_t>(number));
  if (out.enter()) {
    if constexpr (std::is_pointer_v<Iterator>) {
      put_elements<Element, C>(out, std::span(elements, count).begin(), count);
    } else {
      put_elements<Element, C>(out, elements, count);
    }
    out.leave();
  }
  out.end_entry(key, RangeDefinition<Element>::type);
  unfinished.done();
}

/// A part of one element, in few enough instructions that the processor overlaps its cache misses
/// with those of the next. It leaves the limits to an earlier `write_part` of that array.
/// False, with nothing written, if it takes `write_part`.
template <class Element, Cursor C>
HITCHLESS_INLINE bool try_write_single(BasicWriter<C>& writer, const Key& key, std::size_t total,
                                       std::size_t index, const Element& element) {
  if constexpr (traits_of<Element>.packable) {
    using Header = EntryHeader<C, RangeDefinition<Element>>;
    Encoder& out = encoder_of(writer);
    const std::uint64_t size =
        wire::entry_header_size + wire::part_header_size + packed_size(element);
    if (out.slot() == nullptr &&
        Header::fits(out, out.entry_room(), size - wire::entry_header_size)) [[likely]] {
      // A part that is left out would leave a hole in the array.
      Encoder::Unfinished unfinished(out);
      const Encoder::Mark end = out.mark_after(size);
      C cursor = Header::put(out, id_of(key));
      cursor.put(static_cast<std::uint32_t>(total));
      cursor.put(static_cast<std::uint32_t>(index));
      cursor.put(std::uint32_t{1});
      Mapping<Element>::pack(cursor, element);
      out.advance_to(end);
      unfinished.done();
      return true;
    }
  }
  return false;
}

}  // namespace hitchless::detail

// What a writer asks of a backend: a way to get bytes into a buffer.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hitchless::detail {

/// Starts at an index of a buffer, stores little-endian numbers and runs of bytes, and tells the
/// index it reached. Room is checked before it is made. Where `copies_objects` is true it can
/// also copy the bytes of objects whose memory is already in the stored layout, and tell its
/// address.
template <class C>
concept Cursor = std::constructible_from<C, std::span<std::byte>, std::size_t> &&
                 requires(C cursor, std::span<const char> text, std::span<const std::byte> blob) {
                   cursor.put(std::uint32_t{});
                   cursor.put_tag_and_key(std::uint16_t{}, std::uint64_t{});
                   cursor.put_bytes(text);
                   cursor.put_bytes(blob);
                   { cursor.index() } -> std::same_as<std::size_t>;
                   { C::copies_objects } -> std::convertible_to<bool>;
                 };

}  // namespace hitchless::detail

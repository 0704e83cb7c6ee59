// Lists of numbers are hashed in bulk. Integers count by value, so a block is hashed in the
// narrowest form that holds it. That is mostly the form in which it is stored.
#include <hitchless/core/detail/base/hash.hpp>

#include <algorithm>

#include "blocks/put_little.hpp"
#include "compare/digest.hpp"

namespace hitchless::detail::comparing {
namespace {

constexpr std::uint32_t numbers_in_block = 1024;
constexpr std::uint64_t signed_form = 16;

/// Puts `change(number)` for each number in `room`, which may be where they are, and hashes that.
template <class Bits, class Change>
std::uint64_t hash_changed(ByteView block, View<std::byte> room, Change change) noexcept {
  using Changed = decltype(change(Bits{}));
  const std::size_t count = block.size() / sizeof(Bits);
  for (std::size_t i = 0; i < count; ++i)
    store_little(room, i * sizeof(Changed), change(block.little<Bits>(i * sizeof(Bits))));
  return checksum(room.subview(0, count * sizeof(Changed)).span(), 0);
}

template <class Bits>
std::uint64_t hash_reals(ByteView block, View<std::byte> room) noexcept {
  Bits changes = 0;
  for (std::size_t i = 0; i < block.size() / sizeof(Bits); ++i) {
    const auto bits = block.little<Bits>(i * sizeof(Bits));
    changes |= bits ^ with_plain_nan(bits);
  }
  if (changes == 0) return checksum(block.span(), 0);
  return hash_changed<Bits>(block, room, [](Bits bits) { return with_plain_nan(bits); });
}

template <class Bits, class Narrow = std::uint8_t>
std::uint64_t hash_narrowest(ByteView block, View<std::byte> room, Bits needed) noexcept {
  if constexpr (sizeof(Narrow) == sizeof(Bits)) {
    return checksum(block.span(), 0) + sizeof(Bits);
  } else {
    if (static_cast<Narrow>(needed) != needed)
      return hash_narrowest<Bits, UnsignedOfSize<2 * sizeof(Narrow)>>(block, room, needed);
    return hash_changed<Bits>(block, room, [](Bits bits) { return static_cast<Narrow>(bits); }) +
           sizeof(Narrow);
  }
}

template <class Bits>
std::uint64_t hash_integers(ByteView block, View<std::byte> room, bool has_sign) noexcept {
  Bits used = 0;
  // The bits that differ from the one below. Above the highest, a number only repeats its sign.
  Bits turns = 0;
  for (std::size_t i = 0; i < block.size() / sizeof(Bits); ++i) {
    const auto bits = block.little<Bits>(i * sizeof(Bits));
    used |= bits;
    turns |= static_cast<Bits>(bits ^ (bits << 1));
  }
  const bool is_signed = has_sign && (used >> ((8 * sizeof(Bits)) - 1)) != 0;
  return hash_narrowest(block, room, is_signed ? turns : used) + (is_signed ? signed_form : 0);
}

std::uint64_t hash_block(const Type& number, ByteView block, View<std::byte> room) noexcept {
  if (number.kind == Kind::f32) return hash_reals<std::uint32_t>(block, room);
  if (number.kind == Kind::f64) return hash_reals<std::uint64_t>(block, room);
  if (number.kind == Kind::boolean) {
    const auto truth = [](std::uint8_t byte) { return static_cast<std::uint8_t>(byte != 0); };
    return hash_changed<std::uint8_t>(block, room, truth) + 1;
  }
  switch (number.fixed_size) {
    case 1:
      return hash_integers<std::uint8_t>(block, room, extends_sign(number));
    case 2:
      return hash_integers<std::uint16_t>(block, room, extends_sign(number));
    case 4:
      return hash_integers<std::uint32_t>(block, room, extends_sign(number));
    default:
      return hash_integers<std::uint64_t>(block, room, true);
  }
}

}  // namespace

// Not inlined, so that its buffer is in no frame of the recursion.
HITCHLESS_NOINLINE std::uint64_t add_numbers(std::uint64_t word, const Place& list) noexcept {
  const Type& number = *list.type->element;
  const std::size_t block_size = std::size_t{numbers_in_block} * number.fixed_size;
  std::array<std::byte, std::size_t{numbers_in_block} * 8> memory;  // NOLINT(*-member-init)
  const View<std::byte> room(memory);
  // The bytes in `room` of a block that lies in several parts of a range.
  std::size_t gathered = 0;
  for (std::uint32_t i = 0, runs = run_count(list); i < runs; ++i) {
    const Run run = run_at(list, i);
    const std::size_t end = run.at.offset + (std::size_t{run.count} * number.fixed_size);
    for (std::size_t next = run.at.offset; next != end;) {
      ByteView block = list.index->bytes.subview(next, std::min(end - next, block_size - gathered));
      next += block.size();
      const bool is_cut = gathered + block.size() != block_size && i + 1 != runs;
      if (is_cut || gathered != 0) {
        std::copy_n(block.span().begin(), block.size(),
                    room.subview(gathered, block.size()).span().begin());
        gathered += block.size();
        if (is_cut) continue;
        block = ByteView(room.subview(0, std::exchange(gathered, 0)).span());
      }
      word = mix(word + hash_block(number, block, room));
    }
  }
  return word;
}

}  // namespace hitchless::detail::comparing

#include "blocks/columns/vocabulary.hpp"

#include <cstring>

namespace hitchless::detail {

std::size_t Vocabulary::number(Plane text, ByteView lengths, View<std::byte> numbers) noexcept {
  static constexpr std::array<std::uint64_t, 9> masks{
      0,         0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
      UINT64_MAX};
  const ByteView bytes(text.with_slack().span());
  std::size_t at = 0;
  std::size_t used = 0;
  for (const std::byte stored : lengths.span()) {
    const auto length = std::to_integer<std::size_t>(stored);
    if (length > max_word_size || length > text.size() - at) return 0;
    const std::size_t in_head = std::min<std::size_t>(length, 8);
    const auto part = [&](std::size_t offset) {
      return bytes.little<std::uint64_t>(at + offset) & masks[in_head];
    };
    const Word word{part(0), part(length - in_head), at, length};
    const auto is_word = [&](const Word& known) {
      return known.head == word.head && known.tail == word.tail && known.length == length &&
             (length <= 16 || std::memcmp(bytes.subview(known.offset, length).span().data(),
                                          bytes.subview(at, length).span().data(), length) == 0);
    };
    const std::uint64_t hash =
        scramble(scramble(word.head + length) + word.tail + (3 * part((length - in_head) / 2)));
    auto slot = static_cast<std::size_t>(hash >> 53U);
    while (slots_[slot] != 0 && !is_word(words_[slots_[slot] - 1U]))
      slot = (slot + 1) % slots_.size();
    if (slots_[slot] == 0) {
      if (count_ == words_.size()) return 0;
      words_[count_++] = word;
      slots_[slot] = static_cast<std::uint16_t>(count_);
    }
    numbers[used] = static_cast<std::byte>(slots_[slot] - 1);
    used += length != 0 ? 1 : 0;
    at += length;
  }
  // Words that hardly repeat are better left to the codec, which finds what they have in common.
  return at == text.size() && used >= 4 * count_ ? used : 0;
}

Vocabulary::Planes Vocabulary::spell(Plane text, View<std::byte> room) const noexcept {
  constexpr std::size_t first = max_words + kernel_batch;
  std::size_t size = 0;
  for (std::size_t i = 0; i < count_; ++i) {
    const Word& word = words_[i];
    room[i] = static_cast<std::byte>(word.length);
    std::copy_n(text.view().subview(word.offset, word.length).span().begin(), word.length,
                room.subview(first + size, word.length).span().begin());
    size += word.length;
  }
  return {{room, 0, count_}, {room, first, size}};
}

}  // namespace hitchless::detail

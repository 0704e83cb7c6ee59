#pragma once

#include <array>

#include "blocks/columns/plane.hpp"

namespace hitchless::detail {

/// Finds the different strings of a column, for as long as they are few: names of kinds, tags, ids.
class Vocabulary {
 public:
  /// `lengths` has one byte for each string in `text`. Puts the number of each that is not empty in
  /// `numbers`, and returns how many those are. 0 if the strings are too many or too long.
  std::size_t number(Plane text, ByteView lengths, View<std::byte> numbers) noexcept;

  /// Copies the lengths of the words to the front of `room`, and then the words.
  struct Planes {
    Plane lengths;
    Plane letters;
  };
  [[nodiscard]] Planes spell(Plane text, View<std::byte> room) const noexcept;

 private:
  /// Its ends are all there is to a word of up to 16 bytes.
  struct Word {
    std::uint64_t head;
    std::uint64_t tail;
    std::size_t offset;
    std::size_t length;
  };

  std::array<Word, max_words> words_;
  std::size_t count_ = 0;
  /// An open hash table of numbers of words, plus 1.
  std::array<std::uint16_t, 8 * max_words> slots_{};
};

}  // namespace hitchless::detail

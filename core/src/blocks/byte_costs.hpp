// An estimate of what each byte of a block adds to its stored size.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

#include <cstdint>
#include <span>

#include "blocks/columns/recipe.hpp"

namespace hitchless::detail {

/// It follows what the codecs gain from, without running them. Text and bytes outside the columns
/// cost almost nothing where they repeat. Any other byte costs its information among the bytes of
/// its plane, or among their differences if that is less.
class ByteCosts {
 public:
  explicit ByteCosts(Allocator* allocator) noexcept
      : planes_(allocator), bits_(allocator), tallies_(allocator), last_seen_(allocator) {}

  /// `recipe` may be empty or hostile. False if memory runs out.
  [[nodiscard]] bool estimate(ByteView raw, std::span<const std::byte> recipe) noexcept;

  /// One for each byte.
  [[nodiscard]] std::span<const float> bits() const noexcept { return bits_.span(); }

 private:
  /// For each value of a byte, first how often it comes and then what it costs.
  using Histogram = std::array<float, 256>;
  struct Tally {
    Histogram values;
    Histogram differences;
    std::uint8_t previous;
    bool takes_differences;
    /// Its bytes follow one another in the block, so repeats in it can be found.
    bool is_stream;
  };

  [[nodiscard]] bool assign_planes(std::span<const std::byte> recipe_bytes) noexcept;
  std::size_t assign_values(const Recipe& recipe, std::size_t table, std::size_t count,
                            std::size_t at, std::size_t depth) noexcept;
  [[nodiscard]] bool find_repeats() noexcept;
  void charge_the_rest() noexcept;

  ByteView raw_;
  std::array<std::size_t, max_column_tables> first_planes_{};
  Vector<std::uint16_t> planes_;
  Vector<float> bits_;
  Vector<Tally> tallies_;
  Vector<std::uint32_t> last_seen_;
};

}  // namespace hitchless::detail

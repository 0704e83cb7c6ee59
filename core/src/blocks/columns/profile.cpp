#include "blocks/columns/profile.hpp"

#include <array>
#include <cstring>
#include <utility>

namespace hitchless::detail {
namespace {

constexpr std::size_t pairs_among(std::size_t count) noexcept { return count * (count - 1) / 2; }

/// Irregular fractions of 256, so that samples do not fall in step with a period of the data.
constexpr auto sample_jitter = [] {
  std::array<std::uint8_t, 128> jitter{};
  for (std::size_t i = 0; i < jitter.size(); ++i)
    jitter[i] = static_cast<std::uint8_t>(scramble(scramble(i + 1) >> 29U) >> 56U);
  return jitter;
}();

/// One place in each stretch of `spacing` bytes.
HITCHLESS_INLINE std::size_t sample_place(std::size_t sample, std::size_t spacing) noexcept {
  return (sample * spacing) + (sample_jitter[sample] * spacing / 256);
}

std::uint8_t mask_up_to(int range) noexcept {
  return static_cast<std::uint8_t>(std::bit_ceil(static_cast<unsigned>(range) + 1) - 1);
}

Packing tightest_packing(const ByteBounds& bounds) noexcept {
  Packing best{bounds.least, mask_up_to(bounds.most - bounds.least)};
  const Packing as_signed{static_cast<std::uint8_t>(bounds.least_signed ^ 0x80U),
                          mask_up_to(bounds.most_signed - bounds.least_signed)};
  // This one suits the sign and exponent of a float.
  const Packing varying{bounds.bits_in_all,
                        static_cast<std::uint8_t>(bounds.bits_in_any ^ bounds.bits_in_all)};
  for (const Packing other : {as_signed, varying}) {
    if (std::popcount(other.mask) < std::popcount(best.mask)) best = other;
  }
  return best;
}

/// Very few marks are themselves stored as a sparse plane.
std::size_t sparse_cost(std::size_t others, std::size_t bits) noexcept {
  return std::min(profile_samples, 12 + (8 * others)) + (others * bits);
}

/// From one stretch in the middle.
std::size_t cost_of_differences(ByteView plane) noexcept {
  constexpr std::size_t count = profile_samples / 2;
  const ByteView stretch = plane.subview((plane.size() - count) / 2, count + 1);
  const auto difference = [&](std::size_t i) {
    return static_cast<std::uint8_t>(std::to_integer<int>(stretch[i + 1]) -
                                     std::to_integer<int>(stretch[i]) + 0x80);
  };
  std::uint8_t least = 0xFF;
  std::uint8_t most = 0;
  std::uint8_t changes = 0;
  for (std::size_t i = 0; i < count; ++i) {
    least = std::min(least, difference(i));
    most = std::max(most, difference(i));
    changes = static_cast<std::uint8_t>(changes + (difference(i) != 0x80 ? 1 : 0));
  }
  const auto bits = static_cast<std::size_t>(std::popcount(mask_up_to(most - least)));
  return std::min(bits * profile_samples, sparse_cost(2 * std::size_t{changes}, bits));
}

/// Returns how many samples are not the most common byte.
std::size_t take_samples(ByteView plane, PlaneProfile& profile) noexcept {
  std::array<std::uint8_t, 256> counts{};
  std::size_t pairs = 0;
  std::size_t best = 0;
  for (std::size_t i = 0; i < profile_samples; ++i) {
    const auto byte =
        std::to_integer<std::uint8_t>(plane[sample_place(i, plane.size() / profile_samples)]);
    const std::size_t before = counts[byte]++;
    pairs += before;
    best = std::max(best, (before << 8U) | byte);
  }
  profile.common = static_cast<std::byte>(best);
  profile.equal_pairs = static_cast<std::uint16_t>(pairs);
  return profile_samples - 1 - (best >> 8U);
}

/// The rows in which to look for values that recur.
struct RowSample {
  std::array<std::uint32_t, sample_jitter.size()> rows{};
  std::size_t size = 0;
};

RowSample spread_sample(std::size_t rows) noexcept {
  RowSample sample;
  sample.size = std::min(rows, sample.rows.size());
  const std::size_t spacing = rows / sample.size;
  for (std::size_t i = 0; i < sample.size; ++i)
    sample.rows[i] = static_cast<std::uint32_t>(sample_place(i, spacing));
  return sample;
}

void add_rows_with(std::byte byte, ByteView plane, RowSample& sample) noexcept {
  for (std::size_t row = 0; sample.size < sample.rows.size(); ++row) {
    const auto rest = plane.subview(row, plane.size() - row).span();
    const void* found = std::memchr(rest.data(), std::to_integer<int>(byte), rest.size());
    if (found == nullptr) return;
    row += static_cast<std::size_t>(static_cast<const std::byte*>(found) - rest.data());
    sample.rows[sample.size++] = static_cast<std::uint32_t>(row);
  }
}

/// Finds values that recur: rows that agree in several planes far more often than chance has it.
class RecurringValues {
 public:
  /// A spread sample seldom meets one of thousands of values twice. So with `by_content`, the
  /// sample is all rows that have certain bytes in one plane, which brings each value's copies.
  RecurringValues(std::size_t rows, bool by_content) noexcept
      : rows_(rows),
        by_content_(by_content),
        sample_(by_content ? RowSample() : spread_sample(rows)) {}

  /// `is_news` is false for a plane that is known to go with the one before it.
  void add(ByteView plane, const PlaneProfile& profile, bool is_news) noexcept {
    if (cost_ == 0) start(plane, profile);
    if (is_news && (cost_ != 0 || !by_content_))
      by_chance_ = by_chance_ * (profile.equal_pairs + 1U) / pairs_among(profile_samples);
    for (std::size_t i = 0; i < sample_.size; ++i) {
      const auto byte = std::to_integer<std::uint32_t>(plane[sample_.rows[i]]);
      hashes_[i] = (hashes_[i] + byte) * 0x9E3779B1U;
    }
    cost_ += profile.cost;
    if (by_chance_ < one / 4) judge();
  }

  /// The cost of the planes in which they were found.
  std::size_t finish() noexcept {
    if (cost_ != 0) judge();
    return found_;
  }

 private:
  static constexpr std::size_t one = 256;

  void start(ByteView plane, const PlaneProfile& profile) noexcept {
    by_chance_ = one * (by_content_ ? choose_rows(plane, profile) : pairs_among(sample_.size));
    hashes_.fill(1);
  }

  /// Returns how many pairs of them agree in this plane.
  std::size_t choose_rows(ByteView plane, const PlaneProfile& profile) noexcept {
    constexpr unsigned most_bytes = 8;
    constexpr std::size_t enough_rows = 24;
    std::size_t pairs = 0;
    sample_.size = 0;
    for (unsigned i = 0; i < most_bytes && sample_.size < enough_rows; ++i) {
      const std::size_t before = sample_.size;
      add_rows_with(profile.common ^ static_cast<std::byte>(i), plane, sample_);
      pairs += pairs_among(sample_.size - before);
    }
    return pairs;
  }

  void judge() noexcept {
    std::array<std::uint32_t, 512> seen{};
    std::size_t equal = 0;
    for (std::size_t i = 0; i < sample_.size; ++i)
      equal += std::exchange(seen[hashes_[i] >> 23U], hashes_[i]) == hashes_[i] ? 1U : 0U;
    if (equal >= 4 + (3 * by_chance_ / one)) found_ += by_content_ ? cost_in_copies(equal) : cost_;
    cost_ = 0;
  }

  /// A sample by content tells what share of the rows are copies. If it was full before the end of
  /// the plane, the whole has more of them.
  [[nodiscard]] std::size_t cost_in_copies(std::size_t equal) const noexcept {
    const bool is_full = sample_.size == sample_.rows.size();
    const std::size_t parts = is_full ? rows_ / (sample_.rows.back() + 1) : 1;
    const std::size_t copies = equal * std::min<std::size_t>(parts, 8);
    return cost_ * copies / (copies + sample_.size - equal);
  }

  std::size_t rows_;
  bool by_content_;
  RowSample sample_;
  /// Of each sampled row, over the planes since the last judgement.
  std::array<std::uint32_t, sample_jitter.size()> hashes_{};
  /// How many pairs of them would be equal if the planes were independent, times `one`.
  std::uint64_t by_chance_ = 0;
  std::size_t cost_ = 0;
  std::size_t found_ = 0;
};

/// Planes by how many pairs of their samples are equal.
struct PlaneClass {
  [[nodiscard]] bool has(const PlaneProfile& profile) const noexcept {
    // A counter tells rows apart, but is cheap for the codec too.
    return profile.cost >= profile_samples / 2 && profile.equal_pairs >= least_pairs &&
           profile.equal_pairs <= most_pairs;
  }

  std::size_t least_pairs;
  std::size_t most_pairs;
};

/// With about 7 bits of entropy or more, with less, and with less but at least 3.
constexpr PlaneClass varied_planes{0, 24};
constexpr PlaneClass plain_planes{25, pairs_among(profile_samples)};
constexpr PlaneClass middling_planes{25, 320};

std::size_t recurring_cost(const TablePlanes& table, PlaneClass planes, bool by_content) noexcept {
  RecurringValues values(table.rows, by_content);
  bool follows_sparse = false;
  for (std::size_t i = 0; i < table.profiles.size(); ++i) {
    const PlaneProfile& profile = table.profiles[i];
    if (profile.method == PlaneMethod::constant) continue;
    const bool is_sparse = profile.method == PlaneMethod::sparse;
    if (planes.has(profile)) values.add(table[i].view(), profile, !(is_sparse && follows_sparse));
    follows_sparse = is_sparse;
  }
  return values.finish();
}

/// The part of the table's `cost` that lies in values which recur. Copies of a few prefabs have
/// only plain planes. Varied ones are judged apart, since they may be a field that each copy has of
/// its own, which would hide the rest.
std::size_t cost_of_recurring_values(const TablePlanes& table, std::size_t cost) noexcept {
  const bool is_long = table.rows >= 1024;
  std::size_t middling_cost = 0;
  for (const PlaneProfile& profile : table.profiles.span())
    middling_cost += middling_planes.has(profile) ? profile.cost : 0U;
  std::size_t in_plain = recurring_cost(table, plain_planes, false);
  if (is_long && middling_cost > cost / 2)
    in_plain = std::max(in_plain, recurring_cost(table, middling_planes, true));
  return in_plain + recurring_cost(table, varied_planes, is_long);
}

}  // namespace

// It remembers the 8 bytes at places 15 and 16 apart in turn, and looks up 16 neighbouring places
// here and there. With one step, all that it remembers could straddle two stretches of that length.
bool has_recurring_stretches(ByteView plane) noexcept {
  constexpr std::size_t step = 16;
  constexpr std::size_t probes = 16;
  constexpr std::size_t enough = 3;
  if (plane.size() < 4 * step * probes) return false;
  const ByteView part = plane.subview(0, std::min<std::size_t>(plane.size(), 1U << 16U));
  std::array<std::uint16_t, 2048> places{};
  const auto place_of = [&](std::size_t at) -> std::uint16_t& {
    return places[static_cast<std::size_t>(scramble(part.little<std::uint64_t>(at)) >> 53U)];
  };
  const std::size_t spacing = (part.size() - (2 * step)) / probes;
  std::size_t found = 0;
  for (std::size_t probe = 0, known = 0, steps = 0; probe < probes; ++probe) {
    const std::size_t first = sample_place(probe, spacing) + 1;
    for (; known < first; known += step - (++steps % 2))
      place_of(known) = static_cast<std::uint16_t>(known);
    bool recurs = false;
    for (std::size_t at = first; at < first + step; ++at)
      recurs |= part.little<std::uint64_t>(place_of(at)) == part.little<std::uint64_t>(at);
    found += recurs ? 1 : 0;
  }
  return found >= enough;
}

PlaneProfile profile_of(const Kernels& kernels, Plane plane, std::size_t depth) noexcept {
  PlaneProfile profile;
  const ByteView bytes = plane.view();
  profile.packing = tightest_packing(kernels.bounds(plane.padded_with(bytes[0])));
  const std::size_t bits = profile.bits();
  if (bits == 0) return profile;
  profile.method = bits == 8 ? PlaneMethod::raw : PlaneMethod::packed;
  profile.cost = static_cast<std::uint16_t>(bits * profile_samples);
  if (bytes.size() < profile_samples) return profile;

  const std::size_t others = take_samples(bytes, profile);
  // Each further pass over a plane has to save most of a bit for each byte.
  const auto consider = [&](PlaneMethod method, std::size_t cost) {
    if (cost + std::min<std::size_t>(profile.cost / 2, 48) > profile.cost) return;
    profile.method = method;
    profile.cost = static_cast<std::uint16_t>(cost);
  };
  if (depth < max_plane_depth) consider(PlaneMethod::sparse, sparse_cost(others, bits));
  if (depth == 0 && profile.cost > profile_samples / 2)
    consider(PlaneMethod::differences, cost_of_differences(bytes));

  // The chance that two bytes are equal tells the entropy, roughly.
  const auto entropy = static_cast<std::size_t>(
      std::bit_width(pairs_among(profile_samples) / (profile.equal_pairs + 1U)));
  profile.is_uneven = profile.equal_pairs > 8 + (5 * (pairs_among(profile_samples) >> bits) / 4);
  profile.suits_codec = entropy + 3 <= bits && (bits - entropy) * bytes.size() >= 8 * 512;
  return profile;
}

SizeEstimate estimate_size(const TablePlanes& table) noexcept {
  std::size_t cost = 0;
  std::size_t costliest = 0;
  for (std::size_t i = 0; i < table.profiles.size(); ++i) {
    cost += table.profiles[i].cost;
    if (table.profiles[i].cost > table.profiles[costliest].cost) costliest = i;
  }
  const auto in_bytes = [&](std::uint64_t bits) {
    return static_cast<std::size_t>(bits * table.rows / (8 * profile_samples));
  };
  const std::size_t all = in_bytes(cost);
  // Too few rows to tell count as repeating, so that the codec is tried.
  if (table.rows < profile_samples) return {all, all, true};
  if (has_recurring_stretches(table[costliest].view()))
    return {all, all, table.profiles[costliest].equal_pairs > middling_planes.most_pairs};
  return {all, in_bytes(cost_of_recurring_values(table, cost))};
}

}  // namespace hitchless::detail

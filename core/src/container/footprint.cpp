#include <hitchless/core/footprint.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <algorithm>
#include <numeric>

#include "blocks/block_coding.hpp"
#include "blocks/byte_costs.hpp"

namespace hitchless {
namespace {

constexpr std::uint8_t shares_in_a_byte = 16;
constexpr std::size_t shares_between_sums = 32;

/// Deals out `stored` bytes in proportion to `bits`. What rounding leaves over goes to the next
/// byte, so that long stretches add up.
void deal_shares(std::span<const float> bits, std::size_t stored,
                 detail::View<std::uint8_t> shares) noexcept {
  // So that a block in which nothing costs anything is shared evenly.
  constexpr double least_bits = 1e-9;
  const double total = std::accumulate(bits.begin(), bits.end(), 0.0) +
                       (least_bits * static_cast<double>(bits.size()));
  const double scale = static_cast<double>(stored) * shares_in_a_byte / total;
  double due = 0.5;
  std::int64_t dealt = 0;
  std::size_t at = 0;
  for (const double each : bits) {
    due += (each + least_bits) * scale;
    dealt += shares[at++] = static_cast<std::uint8_t>(
        std::min<std::int64_t>(static_cast<std::int64_t>(due) - dealt, UINT8_MAX));
  }
  // The last bytes may have been due more than a share holds.
  for (std::int64_t left = static_cast<std::int64_t>(due) - dealt; left > 0 && at-- != 0;) {
    const std::int64_t more = std::min<std::int64_t>(left, UINT8_MAX - shares[at]);
    shares[at] = static_cast<std::uint8_t>(shares[at] + more);
    left -= more;
  }
}

}  // namespace

Result<Footprint> Footprint::of(const Section& section, const Document& document) {
  const auto blocks = detail::without_exceptions([&] { return data_of(section)->in_memory(); });
  HITCHLESS_TRY(blocks);
  const detail::SectionData& data = **blocks;
  const detail::ByteView raw(detail::bytes_of(document));
  if (raw.size() != data.raw_size()) {
    return Error(ErrorCode::invalid_argument, "the document is not that of the section");
  }
  Footprint made(document, data.allocator());
  made.index_ = place_of(document.root()).index;
  if (!made.shares_.resize(raw.size()) ||
      !made.sums_.resize((raw.size() / shares_between_sums) + 1)) {
    return detail::out_of_memory();
  }
  detail::ByteCosts costs(data.allocator());
  for (std::size_t index = 0, at = 0; index < data.block_count(); ++index) {
    const detail::BlockContent block = data.block(index);
    const auto shares = made.shares_.span().subspan(at, block.raw_size);
    if (block.codec == 0) {
      std::fill(shares.begin(), shares.end(), shares_in_a_byte);
    } else {
      if (!costs.estimate(raw.subview(at, block.raw_size), data.recipe(index)))
        return detail::out_of_memory();
      deal_shares(costs.bits(), block.payload.size(), shares);
    }
    at += block.raw_size;
  }
  made.sums_[0] = 0;
  for (std::size_t i = 1; i < made.sums_.size(); ++i) {
    const auto stride =
        made.shares_.span().subspan((i - 1) * shares_between_sums, shares_between_sums);
    made.sums_[i] = made.sums_[i - 1] + std::accumulate(stride.begin(), stride.end(), 0U);
  }
  return made;
}

Footprint::Size Footprint::size_between(std::size_t start, std::size_t end) const noexcept {
  const auto add = [&](std::size_t from, std::size_t to) {
    const auto some = shares_.span().subspan(from, to - from);
    return std::accumulate(some.begin(), some.end(), 0U);
  };
  const auto before = [&](std::size_t at) {
    return sums_[at / shares_between_sums] + add(at - (at % shares_between_sums), at);
  };
  const std::uint64_t shares =
      end - start <= shares_between_sums ? add(start, end) : before(end) - before(start);
  return {static_cast<double>(shares) / shares_in_a_byte, end - start};
}

Footprint::Size Footprint::size_of(const Value& value) const noexcept {
  const detail::Place& place = place_of(value);
  if (!value || place.index != index_) return {};
  const detail::Index& index = *place.index;
  // Only the root starts there.
  if (place.at.offset == 0) return size_between(0, shares_.size());
  if (!place.type->is_range) {
    return size_between(place.at.offset, detail::skip(index, *place.type, place.at).offset);
  }
  const detail::Node& leader = index.nodes[place.at.node];
  Size size;
  for (const detail::Position part : index.parts.subview(leader.table, leader.live_count).span()) {
    const Size own = size_between(part.offset, index.nodes[part.node].after.offset);
    size.stored += own.stored;
    size.decoded += own.decoded;
  }
  return size;
}

}  // namespace hitchless

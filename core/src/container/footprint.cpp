#include <hitchless/core/footprint.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <algorithm>
#include <numeric>

#include "blocks/block_coding.hpp"
#include "blocks/byte_costs.hpp"
#include "read/document_data.hpp"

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

/// Finds the objects that are stored apart, breadth first from the root.
class Footprint::ObjectFinder {
 public:
  struct Found {
    std::uint32_t start = 0;
    std::uint32_t end = 0;
    std::uint32_t number = 0;
    /// The index of the one whose reference counts it. The root is the first.
    std::size_t holder = 0;
    Size size = {};
  };

  explicit ObjectFinder(detail::Vector<std::uint32_t>& holders) noexcept
      : found(holders.allocator()), holders_(holders) {}

  [[nodiscard]] bool run(const detail::Place& root) noexcept {
    if (!found.reserve(holders_.size() + 1) || !found.push_back({})) return false;
    for (search(root); ++current_ < found.size();)
      search(detail::object_at(root, found[current_].number));
    return true;
  }

  detail::Vector<Found> found;

 private:
  // Recursion is as deep as the values, which the parser bounds.
  void search(const detail::Place& value) noexcept {
    if (value.type == nullptr || (value.kind() != Kind::scope && !value.type->has_references))
      return;
    if (value.has_members()) {
      for (detail::MemberWalk walk(value); walk.next();) search(walk.place());
    } else if (value.kind() != Kind::reference) {
      for (detail::ElementWalk walk(value); walk.next();) search(walk.place());
    } else if (detail::is_owner(*value.type)) {
      search(detail::target_of(value));
    } else if (const std::uint32_t number = detail::identity_of(value); number != 0) {
      const auto home = detail::DocumentData::of(*value.index).objects[number - 1].home;
      if (home != detail::StoredObject::Home::apart || holders_[number - 1] != 0) return;
      holders_[number - 1] = value.at.offset;
      const detail::Place object = detail::target_of(value);
      const std::uint32_t end = detail::skip(*object.index, *object.type, object.at).offset;
      static_cast<void>(found.push_back({object.at.offset, end, number, current_}));  // Reserved.
    }
  }

  detail::Vector<std::uint32_t>& holders_;
  std::size_t current_ = 0;
};

bool Footprint::transfer_objects() noexcept {
  if (!holders_.resize(detail::object_count(*index_))) return false;
  if (holders_.empty()) return true;
  std::fill(holders_.begin(), holders_.end(), 0U);
  ObjectFinder finder(holders_);
  if (!finder.run(place_of(document_.root()))) return false;
  auto& found = finder.found;

  // An object may be stored inside another, whose own size it is no part of.
  detail::Vector<ObjectFinder::Found*> by_start(holders_.allocator());
  detail::Vector<ObjectFinder::Found*> around(holders_.allocator());
  for (ObjectFinder::Found& each : found.span().subspan(1)) {
    if (!by_start.push_back(&each)) return false;
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): not by address
  std::sort(by_start.begin(), by_start.end(),
            [](const auto* a, const auto* b) { return a->start < b->start; });
  for (ObjectFinder::Found* each : by_start) {
    each->size = size_between(each->start, each->end);
    while (!around.empty() && around.back()->end <= each->start) around.truncate(around.size() - 1);
    if (!around.empty()) {
      around.back()->size.stored -= each->size.stored;
      around.back()->size.decoded -= each->size.decoded;
    }
    if (!around.push_back(each)) return false;
  }

  for (std::size_t i = found.size() - 1; i != 0; --i) {
    const Size size = found[i].size;
    found[found[i].holder].size.stored += size.stored;
    found[found[i].holder].size.decoded += size.decoded;
    const auto decoded = static_cast<std::int64_t>(size.decoded);
    // It leaves from just before its start, so that it keeps its own size.
    if (!transfers_.push_back({found[i].start - 1, -size.stored, -decoded}) ||
        !transfers_.push_back({holders_[found[i].number - 1], size.stored, decoded})) {
      return false;
    }
  }
  std::sort(transfers_.begin(), transfers_.end(),
            [](const Transfer& a, const Transfer& b) { return a.offset < b.offset; });
  for (std::size_t i = 1; i < transfers_.size(); ++i) {
    transfers_[i].stored += transfers_[i - 1].stored;
    transfers_[i].decoded += transfers_[i - 1].decoded;
  }
  return true;
}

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
  if (!made.transfer_objects()) return detail::out_of_memory();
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
  const Size size{static_cast<double>(shares) / shares_in_a_byte, end - start};
  if (transfers_.empty()) return size;
  const auto transferred_before = [&](std::size_t at) {
    const auto all = transfers_.span();
    const auto next = std::partition_point(all.begin(), all.end(),
                                           [&](const Transfer& each) { return each.offset < at; });
    return next == all.begin() ? Transfer() : *std::prev(next);
  };
  const Transfer first = transferred_before(start);
  const Transfer last = transferred_before(end);
  return {size.stored + last.stored - first.stored,
          static_cast<std::size_t>(static_cast<std::int64_t>(size.decoded) + last.decoded -
                                   first.decoded)};
}

bool Footprint::counts_target_of(const Value& reference) const noexcept {
  const detail::Place& place = place_of(reference);
  const std::uint32_t number = place.index == index_ ? detail::identity_of(place) : 0;
  return number != 0 && (detail::is_owner(*place.type) || holders_[number - 1] == place.at.offset);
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

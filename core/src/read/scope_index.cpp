// The keys of a scope, once the parser has reached its end.
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "base/key_text.hpp"
#include "read/parser.hpp"

namespace hitchless::detail {
namespace {

// Up to this many keys, comparing them all is quicker than hashing.
constexpr std::uint32_t max_scanned_keys = 16;

bool repeats_a_key(const DocumentData& document, View<const Entry> entries) {
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const KeyId key = document.key_of(entries[i]);
    const std::uint64_t bit = std::uint64_t{1} << (key.value % 64);
    for (std::size_t earlier = 0; (seen & bit) != 0 && earlier < i; ++earlier) {
      if (document.key_of(entries[earlier]) == key) return true;
    }
    seen |= bit;
  }
  return false;
}

bool counts_up(const DocumentData& document, View<const Entry> entries) {
  KeyId next{document.key_of(entries[0]).value, true};
  for (const Entry& entry : entries.span()) {
    if (document.key_of(entry) != next) return false;
    ++next.value;
  }
  return true;
}

std::uint32_t part_field(const DocumentData& document, const Entry& entry, std::uint32_t field) {
  return document.u32_at(entry.at.offset + (4 * field));
}

/// A part of a range always has one.
Node& node_of(DocumentData& document, const Entry& part) {
  Node& node = document.node_list[part.at.node];
  HITCHLESS_ASSERT(node.start == part.at.offset);
  return node;
}

Error broken_range(const DocumentData& document, const Entry& entry) {
  return {ErrorCode::damaged,
          {"the parts of range ", KeyText(document.key_of(entry)), " do not add up"}};
}

Result<void> join_parts(DocumentData& document, View<const Entry> entries,
                        Vector<RangePart>& parts) {
  std::sort(parts.begin(), parts.end(), [](const RangePart& a, const RangePart& b) {
    return a.leader != b.leader ? a.leader < b.leader : a.first < b.first;
  });
  for (std::size_t i = 0; i < parts.size();) {
    const std::uint32_t leader = parts[i].leader;
    Node& node = node_of(document, entries[leader]);
    node.table = static_cast<std::uint32_t>(document.part_list.size());
    node.live_count = 0;
    std::uint64_t covered = 0;
    for (; i < parts.size() && parts[i].leader == leader; ++i, ++node.live_count) {
      if (parts[i].first != covered) return broken_range(document, entries[leader]);
      covered += parts[i].count;
      if (!document.part_list.push_back(parts[i].at)) return out_of_memory();
    }
    if (covered != part_field(document, entries[leader], 0))
      return broken_range(document, entries[leader]);
  }
  return {};
}

/// Fills the scope's empty table, and lists the parts of its ranges. False if the keys collide far
/// more than chance would have it.
Result<bool> fill_table(DocumentData& document, Node& scope, View<Entry> entries, bool has_parts,
                        Vector<RangePart>& parts) {
  // Until the parts are joined, a leader's `live_count` counts the elements that have arrived.
  const auto arrived = [&](const Entry& leader) -> std::uint32_t& {
    return node_of(document, leader).live_count;
  };
  const auto is_part = [&](const Entry& entry) {
    return document.stored_types.find(entry.tag & wire::last_type)->is_range;
  };
  auto& tables = document.tables;
  const std::uint64_t seed = document.seed_of(scope);
  const std::uint64_t most_passed = (std::uint64_t{4} * scope.entry_count) + 64;
  const std::uint32_t mask = DocumentData::ordinal_mask(scope);
  std::uint64_t passed = 0;
  for (std::uint32_t ordinal = 0; ordinal < scope.entry_count; ++ordinal) {
    constexpr std::uint32_t ahead = 8;
    if (ordinal + (3 * ahead) < scope.entry_count)
      Backend::prefetch(&document.bytes[entries[ordinal + (3 * ahead)].at.offset - 8], 1);
    if (ordinal + ahead < scope.entry_count) {
      const KeyId soon = document.key_of(entries[ordinal + ahead]);
      Backend::prefetch(
          &tables[std::size_t{scope.table} + DocumentData::home_of(scope, seed, soon)], 1);
    }
    Entry& entry = entries[ordinal];
    const KeyId key = document.key_of(entry);
    std::uint32_t& held = tables[document.slot_of(scope, seed, key, passed)];
    if (passed > most_passed) return false;
    if (held != 0) {
      --scope.live_count;
      Entry& earlier = entries[(held & mask) - 1];
      if (is_part(earlier) && arrived(earlier) < part_field(document, earlier, 0)) {
        if (entry.tag != earlier.tag ||
            part_field(document, entry, 0) != part_field(document, earlier, 0)) {
          return broken_range(document, entry);
        }
        entry.state = Entry::State::later_part;
      } else {
        earlier.state = Entry::State::replaced;
      }
    }
    if (entry.state == Entry::State::live)
      held = DocumentData::print_of(scope, seed, key) | (ordinal + 1);
    if (!has_parts || !is_part(entry)) continue;
    const RangePart part{(held & mask) - 1, part_field(document, entry, 1),
                         part_field(document, entry, 2), entry.at};
    arrived(entries[part.leader]) += part.count;
    if (!parts.push_back(part)) return out_of_memory();
  }
  return true;
}

}  // namespace

Result<void> settle_scope(DocumentData& document, Node& scope, bool has_parts,
                          Vector<RangePart>& parts) noexcept {
  const auto entries =
      View<Entry>(document.entry_list.span()).subview(scope.first_entry, scope.entry_count);
  const View<const Entry> settled(entries.span());
  scope.live_count = scope.entry_count;
  if (!has_parts && counts_up(document, settled)) {
    scope.table = Node::counted_keys;
    return {};
  }
  if (!has_parts && entries.size() <= max_scanned_keys && !repeats_a_key(document, settled))
    return {};

  auto& tables = document.tables;
  scope.table = static_cast<std::uint32_t>(tables.size() + 1);
  if (!tables.resize(std::size_t{scope.table} + DocumentData::table_size(scope)))
    return out_of_memory();
  // Where addresses are predictable, as in WebAssembly, so is the seed. But each further seed that
  // the keys must collide under multiplies the work of choosing them, and only adds to ours.
  for (std::uint32_t seeds_given_up = 0;; ++seeds_given_up) {
    parts.truncate(0);
    tables[scope.table - 1] = seeds_given_up;
    const auto slots = tables.span().subspan(scope.table);
    std::fill(slots.begin(), slots.end(), 0);
    const auto filled = fill_table(document, scope, entries, has_parts, parts);
    HITCHLESS_TRY(filled);
    if (*filled) return join_parts(document, settled, parts);

    scope.live_count = scope.entry_count;
    for (Entry& entry : entries.span()) entry.state = Entry::State::live;
    for (const RangePart& part : parts) node_of(document, entries[part.leader]).live_count = 0;
  }
}

}  // namespace hitchless::detail

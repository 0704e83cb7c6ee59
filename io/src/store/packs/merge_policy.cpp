#include "store/packs/merge_policy.hpp"

#include <algorithm>

namespace hitchless::detail::store {
namespace {

/// Packs are joined once the result is this many times the largest of them, so a section is
/// rewritten about once for each factor of this between a save's size and a full pack's.
constexpr std::uint64_t joining_factor = 9;
/// Less will do where the result is a full pack, which is not joined again.
constexpr std::uint64_t filling_factor = 4;
constexpr std::size_t fewest_joined = 4;
/// Packs of this size are worth joining only to keep the open files to about that many.
constexpr std::uint64_t smallest_full_pack = std::uint64_t{2} << 20;
constexpr std::size_t many_packs = 64;
/// Packs are cleaned when they weigh this much of what is live, in percent.
constexpr std::uint64_t most_weight_percent = 170;
constexpr std::uint64_t garbage_ignored = std::uint64_t{16} << 10;
/// Loose sections are written again by the next save, unless they weigh more than this.
constexpr std::uint64_t most_written_twice = std::uint64_t{64} << 10;

std::uint64_t loose_size_of(const PackStack& stack) noexcept {
  std::uint64_t size = 0;
  for (const Location& each : stack.loose) size += weight_of(each);
  return size;
}

/// Faulty packs stay as they are, and so does all below an opaque one, which may hide any of it.
std::vector<std::size_t> mergeable_layers(const PackStack& stack) {
  std::vector<std::size_t> layers;
  for (std::size_t index = 0; index < stack.layers.size(); ++index) {
    const PackStack::Layer& layer = stack.layers[index];
    if (layer.pack->is_opaque()) layers.clear();
    if (!layer.is_faulty && !layer.pack->loss()) layers.push_back(index);
  }
  return layers;
}

}  // namespace

std::uint64_t weight_of(const Location& section) noexcept {
  if (section.entry != nullptr) return section.entry->weight();
  PackEntry entry;
  if (section.loose) {
    entry.payload_size = static_cast<std::uint32_t>(section.loose->payloads().size());
    entry.block_count = static_cast<std::uint32_t>(section.loose->block_count());
  }
  return entry.weight();
}

std::uint64_t live_size_of(const PackStack& stack) noexcept {
  std::uint64_t size = 0;
  for (const PackStack::Layer& layer : stack.layers) size += layer.live_size;
  return size;
}

std::uint64_t full_pack_size(std::uint64_t world_size) noexcept {
  return std::clamp<std::uint64_t>(world_size / 8, smallest_full_pack, 64U << 20U);
}

MergePlan plan_overflow(const Contents& contents, const Limits& limits) {
  const PackStack& stack = contents.stack;
  const std::uint64_t world_size = live_size_of(stack);
  // A small part of the world, since no other save can share it.
  const std::uint64_t room = std::min(
      std::clamp<std::uint64_t>(world_size / 32, 1U << 10U, 256U << 10U), limits.max_file_size / 4);
  std::uint64_t raw_size = contents.root ? contents.root->raw_size() : 0;
  bool is_in_memory = true;
  for (const Location& each : stack.loose) {
    if (each.loose) raw_size += each.loose->raw_size();
    is_in_memory = is_in_memory && !each.pack;
  }
  MergePlan plan;
  if (is_in_memory && loose_size_of(stack) <= room && raw_size <= limits.max_decoded_size)
    return plan;
  std::uint64_t size = 0;
  for (const Location& each : stack.loose) {
    if (size >= full_pack_size(world_size)) break;
    size += weight_of(each);
    plan.loose.push_back(each);
  }
  return plan;
}

MergePlan plan_joining(const PackStack& stack, bool stale) {
  MergePlan plan;
  std::uint64_t size = loose_size_of(stack);
  if (stale || size > most_written_twice) {
    plan.loose = stack.loose;
  } else {
    size = 0;
  }
  std::vector<std::size_t> layers = mergeable_layers(stack);
  std::stable_sort(layers.begin(), layers.end(), [&](std::size_t a, std::size_t b) {
    return stack.layers[a].live_size < stack.layers[b].live_size;
  });
  const std::uint64_t full = full_pack_size(live_size_of(stack));
  std::size_t joined = 0;
  for (std::size_t count = 1; count <= layers.size(); ++count) {
    const std::uint64_t largest = stack.layers[layers[count - 1]].live_size;
    if (largest >= smallest_full_pack && stack.layers.size() <= many_packs) break;
    size += largest;
    const bool fills_one = size >= full;
    if (count >= fewest_joined && size >= (fills_one ? filling_factor : joining_factor) * largest)
      joined = count;
    if (fills_one) break;
  }
  layers.resize(joined);
  plan.layers = std::move(layers);
  return plan;
}

MergePlan plan_cleaning(const PackStack& stack) {
  std::vector<std::size_t> layers = mergeable_layers(stack);
  const auto is_wasteful = [](std::uint64_t weight, std::uint64_t live_size) {
    return weight * 100 > live_size * most_weight_percent;
  };
  std::uint64_t weight = 0;
  std::uint64_t live_size = garbage_ignored;
  for (const std::size_t index : layers) {
    weight += stack.layers[index].pack->weight();
    live_size += stack.layers[index].live_size;
  }
  MergePlan plan;
  if (!is_wasteful(weight, live_size)) return plan;

  const auto fullness = [&](std::size_t index) {
    const PackStack::Layer& layer = stack.layers[index];
    return layer.live_size * 1024 / (layer.pack->weight() + 1);
  };
  std::stable_sort(layers.begin(), layers.end(),
                   [&](std::size_t a, std::size_t b) { return fullness(a) < fullness(b); });
  std::uint64_t size = 0;
  for (const std::size_t index : layers) {
    const PackStack::Layer& layer = stack.layers[index];
    size += layer.live_size;
    if (!is_wasteful(layer.pack->weight(), layer.live_size) ||
        (!plan.is_empty() && size > full_pack_size(live_size))) {
      break;
    }
    plan.layers.push_back(index);
  }
  return plan;
}

// Each manifest pays for its own rosters, and each roster pack for all. The sum is least when the
// first grow with the square root of the second.
bool needs_roster_pack(const PackStack& stack, std::size_t slack) noexcept {
  std::uint64_t all = 0;
  std::uint64_t in_manifest = 0;
  for (const PackStack::Layer& layer : stack.layers) {
    all += layer.pack->entries().size();
    if (!layer.is_in_roster_pack) in_manifest += layer.pack->entries().size();
  }
  in_manifest /= slack;
  return in_manifest > 256 && in_manifest * in_manifest > 10 * all;
}

}  // namespace hitchless::detail::store

#include "report/value_trail.hpp"

#include <algorithm>

namespace hitchless::detail {
namespace {

// A scope with more keys than this is a table, whose keys are data rather than names in code.
constexpr std::uint32_t max_uncrowded_keys = 256;

std::span<const Entry> entries_of_node(const Index& index, Position at) {
  return index.entries_of(index.node_at(at)).span();
}

/// How many of the entries start at or before `offset`.
std::uint32_t entries_up_to(std::span<const Entry> entries, std::uint32_t offset) {
  const auto after = std::upper_bound(
      entries.begin(), entries.end(), offset,
      [](std::uint32_t wanted, const Entry& entry) { return wanted < entry.at.offset; });
  return static_cast<std::uint32_t>(after - entries.begin());
}

Hop hop_to(const Place& owner, KeyId key, std::string_view name, const Type* type, Position at) {
  return {via_of(owner), key, name, owner.inner(type, at), skip(*owner.index, *type, at).offset};
}

Hop hop_to_entry(const Place& scope, std::uint32_t offset) {
  const Index& index = *scope.index;
  const auto entries = entries_of_node(index, scope.at);
  const Entry& entry = entries[entries_up_to(entries, offset) - 1];
  return hop_to(scope, index.key_of(entry), {}, index.type_of(entry), entry.at);
}

/// Of a record or a row.
Hop hop_to_field(const Place& owner, std::uint32_t offset) {
  Hop hop;
  for (MemberWalk walk(owner); walk.next() && walk.place().at.offset <= offset;) {
    const std::string_view name = owner.kind() == Kind::record ? walk.name() : std::string_view();
    hop = hop_to(owner, walk.key(), name, walk.place().type, walk.place().at);
  }
  return hop;
}

/// Of a range, `list` is the one part that holds the offset. `last` may be an element of it too.
Hop hop_to_element(const Place& list, std::uint32_t offset, const Hop& last) {
  const Type* element = list.type->element;
  const bool is_part = list.type->is_range;
  Position at = is_part ? Position{list.at.offset + 12, list.at.node + 1} : run_at(list, 0).at;
  std::uint32_t index = is_part ? list.index->u32_at(list.at.offset + 4) : 0;
  if (element->fixed_size != 0) {
    const std::uint32_t passed = (offset - at.offset) / element->fixed_size;
    at.offset += passed * element->fixed_size;
    return hop_to(list, {index + passed, true}, {}, element, at);
  }
  if (list.kind() == Kind::array) {
    const auto checkpoints = entries_of_node(*list.index, list.at);
    if (const std::uint32_t passed = entries_up_to(checkpoints, offset); passed != 0) {
      at = checkpoints[passed - 1].at;
      index += passed * checkpoint_interval;
    }
  }
  if (last.place.type == element && last.place.at.offset > at.offset &&
      last.place.at.offset <= offset) {
    at = last.place.at;
    index = static_cast<std::uint32_t>(last.key.value);
  }
  for (Position next = skip(*list.index, *element, at); next.offset <= offset; ++index) {
    at = next;
    next = skip(*list.index, *element, at);
  }
  return hop_to(list, {index, true}, {}, element, at);
}

// An object may have any number of holders, so its path is its type's name and its number.
void add_hops_to_object(std::vector<Hop>& hops, const Place& target, std::uint32_t object) {
  const Place place = object_at(target, object);
  const std::string_view name = place.type->name.empty() ? "object" : place.type->name;
  hops.push_back(
      {Hop::Via::field, id_of(Key::from(name)), name, target.inner(nullptr, {}), UINT32_MAX});
  hops.push_back({Hop::Via::index, {object, true}, {}, place, UINT32_MAX});
}

}  // namespace

Hop::Via via_of(const Place& owner) noexcept {
  if (owner.kind() == Kind::record) return Hop::Via::field;
  if (owner.kind() == Kind::optional || owner.kind() == Kind::reference) return Hop::Via::optional;
  if (owner.kind() != Kind::scope) return Hop::Via::index;
  return size_of(owner) > max_uncrowded_keys ? Hop::Via::crowded_entry : Hop::Via::entry;
}

std::size_t ValueTrail::move_to(const Place& target) {
  if (!hops_.empty() && hops_.front().place.index != target.index) hops_.clear();
  const std::uint32_t offset = target.at.offset;
  // The scope that an object happens to lie in is not on the way to it.
  const std::uint32_t object = object_around(target);
  if (std::exchange(object_, object) != object) hops_.clear();
  // A struct starts where its first field does, so it takes the type to tell them apart.
  const auto is_target = [&](const Hop& hop) {
    return hop.place.at.offset == offset && hop.place.type == target.type;
  };
  std::size_t kept = 0;
  while (kept != hops_.size() && hops_[kept].place.at.offset <= offset &&
         offset < hops_[kept].end) {
    if (is_target(hops_[kept++])) break;
  }
  const Hop sibling = kept < hops_.size() ? hops_[kept] : Hop{};
  hops_.resize(kept);
  if (hops_.empty()) {
    hops_.push_back(
        {Hop::Via::root, {}, {}, target.inner(builtin_type(Kind::scope), {}), UINT32_MAX});
  }
  if (object != 0 && hops_.size() == 1) add_hops_to_object(hops_, target, object);
  while (!is_target(hops_.back())) {
    const Place owner = hops_.back().place;
    if (owner.kind() == Kind::scope && table_of(owner) == nullptr) {
      hops_.push_back(hop_to_entry(owner, offset));
    } else if (owner.has_members()) {
      const bool is_pair_of_map = hops_.size() > 1 && is_map(hops_[hops_.size() - 2].place);
      Hop& field = hops_.emplace_back(hop_to_field(owner, offset));
      if (is_pair_of_map && field.key.value == 1) field.via = Hop::Via::map_value;
    } else if (owner.has_elements() || owner.kind() == Kind::optional) {
      hops_.push_back(hop_to_element(owner, offset, hops_.size() == kept ? sibling : Hop{}));
    } else if (is_owner(*owner.type)) {
      const Place owned = target_of(owner);
      hops_.push_back(hop_to(owner, {}, {}, owned.type, owned.at));
    } else {
      break;  // The ticks of a duration.
    }
  }
  return kept;
}

}  // namespace hitchless::detail

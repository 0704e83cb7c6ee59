#include "world/rules.hpp"

#include "world/world_data.hpp"

namespace hitchless::detail {

const SaveRules& Rules::of(SaveMode mode) const noexcept {
  for (const ModeRules& given : by_mode_) {
    if (given.mode == mode) return given.rules;
  }
  return defaults_;
}

const SaveRules& Rules::of(std::uint32_t slot, SaveMode mode,
                           const SaveRules& fallback) const noexcept {
  const SaveRules* chosen = &fallback;
  if (!world_.objects[slot].has_extras || !world_.objects[slot].details) return *chosen;
  for (const ModeRules& given : world_.objects[slot].details->rules) {
    if (given.mode == mode) return given.rules;
    if (!given.mode) chosen = &given.rules;
  }
  return *chosen;
}

bool Rules::passes_parent(std::uint32_t slot, SaveMode mode) const {
  const Filter& filter = of(world_.tree[slot].parent, mode).children;
  return filter.passes_all() ||
         filter.passes({world_.objects[slot].id, true}, id_of(Key::from(world_.name_of(slot))));
}

bool put_rules(Vector<ModeRules>& list, ModeRules rules) noexcept {
  for (ModeRules& earlier : list) {
    if (earlier.mode != rules.mode) continue;
    earlier = std::move(rules);
    return true;
  }
  return list.push_back(std::move(rules));
}

}  // namespace hitchless::detail

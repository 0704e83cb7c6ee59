#include "store/packs/changes.hpp"

#include <algorithm>

namespace hitchless::detail::store {
namespace {

/// Adds the weight of the id's highest entry to its layer, or takes it away.
void weigh(PackStack& stack, const KeyId& id, bool adds) noexcept {
  const auto index = stack.layer_of(id, stack.layers.size());
  if (!index) return;
  PackStack::Layer& layer = stack.layers[*index];
  const PackEntry* entry = layer.pack->find(id);
  if (entry == nullptr) return;
  const std::uint64_t weight = entry->weight();
  layer.live_size = adds ? layer.live_size + weight : std::max(layer.live_size, weight) - weight;
}

/// A loose section is never taken for one in a pack, since nobody has verified that copy.
bool stands_for(const Location& packed, const Location& wanted) noexcept {
  if (!packed || !wanted) return !packed && !wanted;
  if (!wanted.pack) return false;
  return packed.pack->id() == wanted.pack->id() ||
         (packed.version() && packed.version() == wanted.version());
}

// The weights only say where to look. No pack goes before each of its entries was found dead.
void drop_dead_layers(PackStack& stack) {
  bool has_dropped = false;
  for (std::size_t index = 0; index < stack.layers.size();) {
    PackStack::Layer& layer = stack.layers[index];
    const auto entries = layer.pack->entries();
    // Removals are dead once the packs are gone whose sections they hid.
    const std::uint64_t negligible = has_dropped ? entries.size() * PackEntry().weight() : 0;
    const bool is_in_doubt = layer.live_size <= negligible || layer.is_faulty || layer.pack->loss();
    if (!is_in_doubt || layer.pack->is_opaque() ||
        std::any_of(entries.begin(), entries.end(),
                    [&](const PackEntry& entry) { return is_live(stack, index, entry); })) {
      ++index;
    } else {
      stack.layers.erase(stack.layers.begin() + static_cast<std::ptrdiff_t>(index));
      has_dropped = true;
    }
  }
  if (std::none_of(stack.layers.begin(), stack.layers.end(),
                   [](const PackStack::Layer& layer) { return layer.is_in_roster_pack; })) {
    stack.roster_pack = 0;
  }
}

}  // namespace

void Changes::then(const Changes& later) {
  if (later.is_whole) {
    *this = later;
    return;
  }
  for (const auto& [id, location] : later.sections) {
    sections[id] = location;
    owed.erase(id);
  }
  packs.insert(packs.end(), later.packs.begin(), later.packs.end());
  if (later.root) root = later.root;
  if (later.game_data) game_data = later.game_data;
  owed.insert(later.owed.begin(), later.owed.end());
  owes_root = later.owes_root || (owes_root && !later.root);
  owes_everything = owes_everything || later.owes_everything;
}

void Changes::turn_into_debt() {
  Changes debt{
      .owed = std::move(owed), .owes_root = owes_root || root, .owes_everything = owes_everything};
  for (const auto& [id, location] : sections) debt.owed.insert(id);
  *this = std::move(debt);
}

Result<void> Changes::check_debt() const {
  constexpr std::string_view cause = "an earlier save failed and could not keep its changes: ";
  if (owes_everything) {
    return Error(ErrorCode::invalid_argument, {cause, "save everything, or load a save"});
  }
  if (owes_root) return Error(ErrorCode::invalid_argument, {cause, "write the root again"});
  if (owed.empty()) return {};
  return Error(ErrorCode::invalid_argument,
               {cause, "write its sections again (", owed.size(), " left, such as ",
                name_of({StreamRole::section, *owed.begin()}).message(), ")"});
}

bool is_live(const PackStack& stack, std::size_t layer, const PackEntry& entry) noexcept {
  if (stack.find_loose(entry.id) != nullptr) return false;
  // An opaque pack may turn out not to have it.
  for (const PackStack::Layer& above : std::span(stack.layers).subspan(layer + 1)) {
    if (above.pack->find(entry.id) != nullptr) return false;
  }
  return !entry.is_removal || stack.layer_of(entry.id, layer).has_value();
}

void apply(const Changes& changes, PackStack& stack) {
  std::vector<Location> wanted;
  wanted.reserve(changes.sections.size());
  for (const auto& [id, location] : changes.sections) wanted.push_back(location);
  if (changes.is_whole) {
    for (const Location& old : stack.list()) {
      if (!changes.sections.contains(old.id)) wanted.push_back({old.id});
    }
  }
  for (const Location& each : wanted) {
    if (stack.find_loose(each.id) == nullptr) weigh(stack, each.id, false);
  }

  std::vector<Location> loose = std::exchange(stack.loose, {});
  std::erase_if(loose, [&](const Location& old) {
    return changes.sections.contains(old.id) || (changes.is_whole && old);
  });
  for (const Shared<Pack>& pack : changes.packs) stack.layers.push_back({pack});
  for (Location& each : wanted) {
    if (stands_for(stack.find(each.id), each)) {
      weigh(stack, each.id, true);
    } else {
      loose.push_back(std::move(each));
    }
  }
  std::sort(loose.begin(), loose.end(),
            [](const Location& a, const Location& b) { return a.id < b.id; });
  stack.loose = std::move(loose);

  drop_dead_layers(stack);
  std::erase_if(stack.loose, [&](const Location& each) {
    return !each && !stack.layer_of(each.id, stack.layers.size());
  });
}

}  // namespace hitchless::detail::store

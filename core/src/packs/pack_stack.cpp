#include <hitchless/core/detail/container/pack_stack.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "container/directory.hpp"

namespace hitchless::detail {
namespace {

bool has_lower_id(const Location& a, const Location& b) noexcept { return a.id < b.id; }

Location location_in(const PackStack& stack, const KeyId& id, std::size_t layer_count) noexcept {
  const auto layer = stack.layer_of(id, layer_count);
  if (!layer) return {id};
  const Shared<Pack>& pack = stack.layers[*layer].pack;
  const PackEntry* entry = pack->find(id);
  if (entry != nullptr && entry->is_removal) return {id};
  return {.id = id, .pack = pack, .entry = entry};
}

/// Empty if they cannot be read.
Result<std::vector<PackRef>> read_rosters(PackId id, const OpenPack& open,
                                          const ReadSettings& settings) {
  const auto pack = open(id);
  auto table = pack ? read_pack_table(*(*pack)->source(), settings) : pack.error();
  if (!table && table.error().code() == ErrorCode::out_of_memory) return table.error();
  return table && *table ? std::move((*table)->packs) : std::vector<PackRef>();
}

}  // namespace

std::optional<SectionVersion> Location::version() const noexcept {
  if (loose) {
    return SectionVersion{loose->info().data_version, static_cast<std::uint32_t>(loose->raw_size()),
                          digest};
  }
  return pack && !pack->loss() ? std::optional(entry->version) : std::nullopt;
}

Result<Shared<SectionData>> Location::read() const {
  HITCHLESS_ASSERT(*this);
  if (loose) return loose;
  if (entry != nullptr) return pack->read(*entry);
  return pack->loss()->within({name_of({StreamRole::section, id}).message(), " may be lost"});
}

std::optional<std::size_t> PackStack::layer_of(const KeyId& id, std::size_t count) const noexcept {
  while (count-- != 0) {
    const Pack& pack = *layers[count].pack;
    if (pack.is_opaque() || pack.find(id) != nullptr) return count;
  }
  return std::nullopt;
}

const Location* PackStack::find_loose(const KeyId& id) const noexcept {
  const auto found = std::partition_point(loose.begin(), loose.end(),
                                          [&](const Location& each) { return each.id < id; });
  return found != loose.end() && found->id == id ? &*found : nullptr;
}

Location PackStack::find(const KeyId& id) const noexcept {
  const Location* own = find_loose(id);
  return own != nullptr ? *own : location_in(*this, id, layers.size());
}

Location PackStack::find_below(const Location& above) const noexcept {
  const auto layer = std::find_if(layers.begin(), layers.end(), [&](const Layer& each) {
    return each.pack.get() == above.pack.get();
  });
  return location_in(*this, above.id, static_cast<std::size_t>(layer - layers.begin()));
}

std::vector<Location> PackStack::list() const {
  std::vector<KeyId> ids;
  ids.reserve(loose.size());
  for (const Location& each : loose) ids.push_back(each.id);
  for (const Layer& layer : layers) {
    for (const PackEntry& entry : layer.pack->entries()) ids.push_back(entry.id);
  }
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::vector<Location> all;
  all.reserve(ids.size());
  for (const KeyId& id : ids) {
    if (Location found = find(id)) all.push_back(std::move(found));
  }
  return all;
}

const Error* PackStack::new_loss() const noexcept {
  for (const Layer& layer : layers) {
    if (layer.pack->loss() && !layer.is_faulty) return &*layer.pack->loss();
  }
  return nullptr;
}

Result<PackStack> open_stack(const PackTable& table, std::vector<Shared<SectionData>> sections,
                             const OpenPack& open, const ReadSettings& settings) {
  HITCHLESS_ASSERT(sections.size() == table.digests.size());
  PackStack stack{.roster_pack = table.roster_pack};
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const KeyId id = sections[i]->info().id;
    stack.loose.push_back({id, std::move(sections[i]), table.digests[i]});
  }
  for (const KeyId& id : table.removed) stack.loose.push_back({id});
  std::sort(stack.loose.begin(), stack.loose.end(), has_lower_id);

  std::optional<std::vector<PackRef>> rosters;
  for (const PackRef& ref : table.packs) {
    auto pack = open(ref.id);
    if (!pack) {
      const Error cause = pack.error();
      if (cause.code() == ErrorCode::out_of_memory || cause.code() == ErrorCode::limit_exceeded)
        return cause;
      PackRef known = ref;
      if (!known.roster && table.roster_pack != 0) {
        if (!rosters) {
          auto read = read_rosters(table.roster_pack, open, settings);
          HITCHLESS_TRY(read);
          rosters = std::move(*read);
        }
        for (PackRef& listed : *rosters) {
          if (listed.id == ref.id) known.roster = std::move(listed.roster);
        }
      }
      pack = Pack::lost(known, cause, settings.allocator);
      HITCHLESS_TRY(pack);
    }
    stack.layers.push_back({std::move(*pack), ref.live_size, ref.is_faulty, !ref.roster});
  }
  return stack;
}

}  // namespace hitchless::detail

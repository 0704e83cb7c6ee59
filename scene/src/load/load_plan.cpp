#include "load/load_plan.hpp"

#include <algorithm>
#include <tuple>

namespace hitchless::detail {

const LoadTarget* LoadPlan::whole_target(const SceneData& scene) const noexcept {
  const bool is_whole = scene.load_target != no_index && targets[scene.load_target].whole;
  return is_whole ? &targets[scene.load_target] : nullptr;
}

void LoadPlan::sort_siblings() {
  const std::span<LoadRecord> all = records.span();
  const auto place = [&](std::uint32_t index) {
    return std::tuple(all[index].stored.parent, all[index].stored.order, all[index].id);
  };
  std::sort(siblings.begin(), siblings.end(),
            [&](std::uint32_t a, std::uint32_t b) { return place(a) < place(b); });
  for (std::size_t i = 1; i < siblings.size(); ++i) {
    const LoadRecord& previous = all[siblings[i - 1]];
    LoadRecord& record = all[siblings[i]];
    if (previous.stored.parent == record.stored.parent)
      record.made_after = previous.spawn ? siblings[i - 1] : previous.made_after;
  }
}

bool LoadPlan::list_what_to_make() {
  for (const std::uint32_t record : index().involved()) {
    const std::uint64_t id = records[record].id;
    if (records[record].spawn &&
        !to_make.push_back({id >= ObjectId::first_runtime ? id : 0, record}))
      return false;
  }
  if (!std::is_sorted(to_make.begin(), to_make.end())) std::sort(to_make.begin(), to_make.end());
  return true;
}

HITCHLESS_INLINE bool LoadPlan::is_plain(const LoadRecord& record) noexcept {
  if (record.slot == no_index || !record.stored.stands_alone()) return false;
  const ObjectData& live = world.objects[record.slot];
  const LoadTarget& target = target_of(record);
  return target.whole && live.scene == target.scene && live.prefab == record.stored.prefab &&
         (live.parent | live.order) == 0 && !live.has_extras && !live.awaits_restore;
}

bool LoadPlan::add(std::uint64_t id, const Place& stored, std::uint32_t source,
                   std::uint32_t slot) {
  // One section never has an id twice.
  if (LoadRecord* earlier = source != 0 ? find(id) : nullptr) {
    if (slot != no_index) index().involve(slot, id);
    *earlier = LoadRecord();
    earlier->id = id;
    earlier->stored.read(stored);
    earlier->source = source;
    return true;
  }
  LoadRecord* added = records.add();
  if (added == nullptr) return false;
  added->id = id;
  added->stored.read(stored);
  added->source = source;
  added->slot = slot;
  return is_plain(*added) ? index().add_plain(slot) : index().add_involved(id);
}

LoadRecord* LoadPlan::find(std::uint64_t id) noexcept {
  std::uint32_t record = index().find_involved(id);
  if (record == no_index) {
    if (const std::uint32_t slot = world.slots.find(id); slot != no_index)
      record = index().plain_at(slot);
  }
  return record != no_index ? &records[record] : nullptr;
}

std::uint32_t LoadPlan::slot_of(LoadRecord& record) noexcept {
  const bool is_there = record.slot != no_index && world.objects[record.slot].id == record.id &&
                        !world.objects[record.slot].stand_in;
  if (!is_there) record.slot = world.slots.find(record.id);
  if (record.slot != no_index)
    index().hint(record.slot, static_cast<std::uint32_t>(&record - records.begin()));
  return record.slot;
}

LoadRecord* LoadPlan::record_at(std::uint32_t slot) noexcept {
  const std::uint64_t id = world.objects[slot].id;
  const std::uint32_t hint = index().hinted(slot);
  return hint < records.size() && records[hint].id == id ? &records[hint] : find(id);
}

bool LoadPlan::can_make(const LoadRecord& record) {
  return world.catalog.factory_of(*target_of(record).scene, record.stored.prefab) != nullptr;
}

bool LoadPlan::vanished(const LoadRecord& record) {
  SceneData& scene = *target_of(record).scene;
  const UnclaimedObject* kept = scene.unclaimed.find(record.id);
  return scene.state == SceneData::State::ready && (kept == nullptr || !kept->data);
}

Result<void> LoadPlan::cannot_make(const LoadRecord& record) {
  if (!restores_save || sources[record.source].is_arrival) return {};
  return Error(ErrorCode::not_found,
               {"object ", record.id, " of scene '", target_of(record).scene->name,
                "' was destroyed since the save, and no prefab can make it again"});
}

bool LoadPlan::is_remade_elsewhere(const LoadRecord& record, std::uint32_t slot) {
  const ObjectData& live = world.objects[slot];
  return live.scene != target_of(record).scene && !live.changes_scenes &&
         whole_target(*live.scene) != nullptr && can_make(record);
}

Result<void> LoadPlan::decide_object(LoadRecord& record) {
  const ObjectRecord& stored = record.stored;
  if (stored.part_of != 0) return {};
  if (const std::uint32_t slot = slot_of(record); slot != no_index) {
    // Two playthroughs give out the same run-time ids.
    const ObjectData& live = world.objects[slot];
    const bool is_another = live.origin == Origin::spawned && live.prefab != stored.prefab &&
                            stored.prefab != 0 && whole_target(*live.scene) != nullptr;
    record.replace = is_another || is_remade_elsewhere(record, slot);
    record.spawn = record.replace && can_make(record);
    return {};
  }
  // An authored object that is merely absent may appear later, or an update has removed it.
  const bool destroyed = target_of(record).scene->destroyed.contains(record.id);
  record.spawn = (destroyed || stored.origin != Origin::authored) && can_make(record);
  const bool lost = stored.origin == Origin::spawned && stored.prefab == 0 && vanished(record);
  return !record.spawn && (destroyed || lost) ? cannot_make(record) : Result<void>();
}

Result<void> LoadPlan::decide_part(LoadRecord& record) {
  const std::uint64_t owner_id = record.stored.part_of;
  if (owner_id == 0 || maker_of(owner_id) != nullptr) return {};
  LoadRecord* owner_record = find(owner_id);
  if (const std::uint32_t slot = world.slots.find(record.id); slot != no_index) {
    // One that has outlived its owner changes scenes by itself.
    record.spawn = record.replace = owner_record == nullptr && is_remade_elsewhere(record, slot);
    return {};
  }
  const std::uint32_t owner = world.slots.find(owner_id);
  if (owner == no_index) {
    if (owner_record != nullptr) return {};
    // It has outlived its owner.
    record.spawn = can_make(record);
    return !record.spawn && record.stored.prefab == 0 && vanished(record) ? cannot_make(record)
                                                                          : Result<void>();
  }
  const Shared<Details>& details = world.objects[owner].details;
  if (!details || !details->lost_parts.contains(record.id)) return {};
  record.spawn = can_make(record);
  if (record.spawn) return {};
  if (owner_record == nullptr || !can_make(*owner_record)) return cannot_make(record);
  // Only the owner's factory can bring the part back.
  owner_record->spawn = owner_record->replace = true;
  return {};
}

LoadRecord* LoadPlan::maker_of(std::uint64_t id) {
  LoadRecord* maker = nullptr;
  LoadRecord* record = find(id);
  for (int depth = 0; record != nullptr && depth < max_nesting; ++depth) {
    if (record->spawn) maker = record;
    record = record->stored.part_of != 0 ? find(record->stored.part_of) : nullptr;
  }
  return maker;
}

bool LoadPlan::must_go(std::uint32_t slot, const LoadTarget& target) {
  for (int depth = 0; slot != no_index && depth < max_nesting; ++depth) {
    const ObjectData& object = world.objects[slot];
    const LoadRecord* record = record_at(slot);
    if (object.stand_in || (record != nullptr && record->replace)) return true;
    if (object.part_of() != 0 && maker_of(object.part_of()) != nullptr) return true;
    if (record != nullptr) return false;
    if (object.part_of() == 0) {
      return target.destroyed.contains(object.id) ||
             (target.replaces && object.origin != Origin::authored && !spared.contains(object.id) &&
              world.rules.of(slot, target.saved_at.mode).saved);
    }
    // A part that the save does not know shares the fate of its owner.
    slot = world.slots.find(object.part_of());
  }
  return target.replaces;
}

bool LoadPlan::keeps_played_state(std::uint32_t slot, const LoadTarget& target) {
  const ObjectData& object = world.objects[slot];
  return (target.scene->was_played || object.had_data) && record_at(slot) == nullptr &&
         !spared.contains(object.id) && world.rules.of(slot, target.saved_at.mode).saved;
}

}  // namespace hitchless::detail

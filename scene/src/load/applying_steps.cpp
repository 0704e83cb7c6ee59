// The steps of a load that change the world. It may be abandoned between any two.
#include <algorithm>

#include "load/scene_loader.hpp"
#include "world/lifecycle.hpp"

namespace hitchless::detail {

void SceneLoader::commit(std::size_t /*once*/) {
  committed_ = world_->loading->has_committed = true;
  if (index_) index_->install(*world_);
  counted_ = world_->ids_used + world_->departures;
  for (LoadSource& source : plan_.sources) {
    const Timestamp* time = world_->written_at.find(source.section);
    if (time != nullptr && !source.saved_at.wall_time && !source.saved_at.as_authored)
      source.saved_at.wall_time = *time;
    if (!source.is_arrival) plan_.targets[source.target].saved_at = source.saved_at;
    source.event = objects_.event_for(source.saved_at);
  }
  for (LoadTarget& target : plan_.targets) {
    SceneData& scene = *target.scene;
    target.event = objects_.event_for(target.whole ? target.saved_at : scene.saved_at);
    if (!target.whole) continue;
    scene.state = SceneData::State::loading;
    scene.saved_at = target.saved_at;
    scene.unclaimed = IdMap<UnclaimedObject>(world_->options.allocator);
    scene.waiting_children = WaitingChildren(world_->options.allocator);
    scene.passed_siblings.clear();
    scene.destroyed_known = true;
    if (target.replaces) replace_records(target);
    for (const std::uint64_t id : target.destroyed.ids()) check(scene.destroyed.insert(id));
  }
}

void SceneLoader::replace_records(LoadTarget& target) {
  SceneData& scene = *target.scene;
  scene.half_replaced = true;
  // The save's own come first, so that they keep their order when the others are taken out.
  IdSet destroyed = take_set();
  for (const std::uint64_t id : target.destroyed.ids()) check(destroyed.insert(id));
  // What is to be made again counts as destroyed until it is, in case the load is abandoned.
  for (const std::uint64_t id : scene.destroyed.ids()) {
    if (plan_.find(id) != nullptr) {
      check(destroyed.insert(id));
    } else if (!target.destroyed.contains(id) && !world_->emigrants.contains(id) &&
               world_->find_from(scene, id) == no_index) {
      // The save does not know it, so it should be there, and only its level can make it.
      objects_.note(SceneFinding::Kind::absent_object, {id});
    }
  }
  std::swap(scene.destroyed, destroyed);
  give_set(destroyed);
  if (is_exact()) std::swap(scene.gone_in_play, target.gone_in_play);
  scene.gone_in_play.clear();
  scene.broken = false;
  world_->mark_filtered(scene, target.saved_at.mode, [&](std::uint32_t slot) {
    const std::uint64_t id = world_->objects[slot].id;
    if (plan_.spared.contains(id)) return false;
    check(plan_.spared.set(id, slot));
    return true;
  });
}

void SceneLoader::take_from_other_scene(std::size_t record) {
  LoadRecord& taken = involved(record);
  const std::uint32_t slot = plan_.slot_of(taken);
  SceneData& scene = *plan_.target_of(taken).scene;
  if (slot == no_index) return;
  if (world_->objects[slot].scene == &scene) {
    if (taken.replace) return;
    // A scene that only receives is not gone through, so its object is listed here.
    if (!plan_.target_of(taken).whole) list_member(taken);
    return;
  }
  const LoadTarget* from = plan_.whole_target(*world_->objects[slot].scene);
  if (from == nullptr) {
    taken.settled = true;
    objects_.note(SceneFinding::Kind::in_another_scene, {taken.id});
    return;
  }
  if (taken.replace || plan_.maker_of(taken.stored.part_of) != nullptr) {
    // Its own host destroys it. Where it is authored, it is absent until a factory has made it.
    const ObjectData& live = world_->objects[slot];
    if (live.origin == Origin::authored && live.part_of() == 0)
      check(live.scene->destroyed.insert(taken.id));
    if (taken.stored.origin == Origin::authored && taken.stored.part_of == 0)
      check(scene.destroyed.insert(taken.id));
    return;
  }
  const Object object = world_->object_at(slot);
  while (const Object child = object.first_child()) attach_object(*world_, child, {}, {});
  if (!object) return;
  // The level that it is taken from makes it again at every visit.
  if (world_->objects[slot].origin == Origin::authored && world_->objects[slot].part_of() == 0)
    record_absence(*world_, slot);
  world_->link(slot, no_index);
  world_->objects[slot].origin = taken.stored.origin;
  check(world_->change_scene(slot, scene));
  if (!plan_.target_of(taken).whole) list_member(taken);
  attach_object(*world_, object, {}, {});
}

void SceneLoader::list_member(const LoadRecord& record) {
  const auto target = static_cast<std::uint32_t>(plan_.sources[record.source].target);
  check(members_.push_back({target, world_->position_of(record.slot)}));
}

void SceneLoader::list_members(std::size_t target) {
  if (!plan_.targets[target].whole) return;
  const std::size_t count = plan_.targets[target].scene->members.size();
  const std::size_t first = members_.size();
  check(members_.resize(first + count));
  for (std::uint32_t i = 0; status_ && i < count; ++i)
    members_[first + i] = {static_cast<std::uint32_t>(target), i};
}

void SceneLoader::doom(std::size_t member) {
  const std::uint32_t slot = slot_of_member(member);
  if (slot == no_index || plan_.index().plain_at(slot) != no_index) return;
  ObjectData& data = world_->objects[slot];
  const LoadTarget* target = plan_.whole_target(*data.scene);
  if (target == nullptr) return;
  // What it was waiting for belongs to the state that is being replaced.
  data.awaits_restore = false;
  if (data.details) data.details->record.reset();
  const bool stays = !plan_.must_go(slot, *target);
  if (is_exact()) note_for_rewinding(slot, stays);
  if (stays) return;
  data.doomed = true;
  check(doomed_.push_back(world_->object_at(slot)));
  // An abandoned load must leave a trace of an authored object that it meant to make anew.
  if (data.origin != Origin::spawned && data.part_of() == 0 && !data.stand_in &&
      record_of(slot) != nullptr) {
    check(data.scene->destroyed.insert(data.id));
  }
}

void SceneLoader::rescue_children(std::size_t doomed) {
  std::vector<Object> survivors;
  for (Object child = doomed_[doomed].first_child(); child; child = child.next_sibling()) {
    if (!world_->objects[WorldData::slot_of(child)].doomed) survivors.push_back(child);
  }
  for (const Object& survivor : survivors) attach_object(*world_, survivor, {}, {});
}

void SceneLoader::destroy(std::size_t doomed) {
  const Object object = doomed_[doomed];
  // An owner goes before its parts, which may be its members.
  Object first = object;
  for (int depth = 0; first && depth < LoadPlan::max_nesting; ++depth) {
    const std::uint32_t slot = WorldData::slot_of(first);
    const auto owner =
        world_->find_from(*world_->objects[slot].scene, world_->objects[slot].part_of());
    if (owner == no_index || !world_->objects[owner].doomed) break;
    first = world_->object_at(owner);
  }
  destroy_object(*world_, first);
  if (object) {
    --next_;
  } else {
    ++report_.destroyed;
  }
}

void SceneLoader::spawn(std::size_t index) {
  const auto queue = [&](LoadRecord* maker) {
    if (maker == nullptr || maker->spawn_begun) return false;
    maker->spawn_begun = true;
    spawning_.push_back(maker);
    return true;
  };
  const LoadRecord& own = plan_.records[plan_.to_make[index].second];
  if (spawning_.empty() && !queue(plan_.maker_of(own.id))) return;
  LoadRecord& next = *spawning_.back();
  const std::uint64_t sibling = next.made_after != no_index ? plan_.records[next.made_after].id : 0;
  if (!queue(plan_.maker_of(next.stored.parent)) && !queue(plan_.maker_of(sibling))) {
    spawning_.pop_back();
    make(next);
  }
  if (!spawning_.empty()) --next_;
}

void SceneLoader::make(LoadRecord& record) {
  SceneData& scene = *plan_.target_of(record).scene;
  const ObjectRecord& stored = record.stored;
  const std::shared_ptr<Factory> factory = world_->catalog.factory_of(scene, stored.prefab);
  if (factory == nullptr || world_->slots.contains(record.id)) return;
  const std::uint32_t parent = world_->slots.find(stored.parent);
  const bool has_parent = parent != no_index && world_->objects[parent].scene == &scene;
  const Result<void> outcome =
      factory->make(*scene.handle, {.id = {record.id},
                                    .parent = {has_parent ? stored.parent : 0},
                                    .socket = has_parent ? stored.socket() : std::string_view(),
                                    .prefab = world_->catalog.named({stored.prefab, false}),
                                    .spawned = stored.origin == Origin::spawned,
                                    .part_of = {stored.part_of}});
  if (!outcome) {
    record.failed = true;
    objects_.note(SceneFinding::Kind::failed_factory, {record.id}, {stored.prefab, false});
    report_.findings.back().detail = outcome.error().message();
  }
  if (const Object made = object_of(record)) {
    world_->objects[WorldData::slot_of(made)].origin = stored.origin;
    ++report_.spawned;
  }
}

void SceneLoader::match_makeup(std::size_t record) {
  LoadRecord& owner = involved(record);
  const Object object = object_of(owner);
  owner.missed_steps = WorldData::of(object) == nullptr;
  objects_.match_makeup(object, owner.stored);
}

// All objects leave their wrong parents first, so that the new hierarchy meets no cycle.
void SceneLoader::detach(std::size_t record) {
  LoadRecord& own = involved(record);
  const Object object = object_of(own);
  if (const Object parent = object.parent(); parent && parent.id().value != own.stored.parent)
    attach_object(*world_, object, {}, {});
}

void SceneLoader::attach(std::size_t record) {
  LoadRecord& own = involved(record);
  if (!plan_.is_ordered(own)) objects_.attach(object_of(own), own.stored);
}

// Attaching makes an object the last child. So once one is out of place, so are all that follow.
void SceneLoader::attach_in_order(std::size_t sibling) {
  const std::span<LoadRecord> records = plan_.records.span();
  LoadRecord& own = records[plan_.siblings[sibling]];
  if (const Object object = object_of(own)) {
    const auto rank_of = [&](Object child) {
      return world_->objects[WorldData::slot_of(child)].rank();
    };
    const bool is_early = previous_sibling_ && rank_of(object) < rank_of(previous_sibling_);
    objects_.attach(object, own.stored, is_early);
    if (object.parent()) previous_sibling_ = object;
  }
  const bool is_last = sibling + 1 == plan_.siblings.size() ||
                       records[plan_.siblings[sibling + 1]].stored.parent != own.stored.parent;
  if (is_last) renumber_children(std::exchange(previous_sibling_, {}).parent());
}

void SceneLoader::renumber_children(Object parent) {
  if (!parent) return;
  const Hierarchy& tree = world_->tree;
  for (auto at = tree[WorldData::slot_of(parent)].first_child; at != no_index; at = tree[at].next) {
    const LoadRecord* record = record_of(at);
    std::uint64_t& order = world_->objects[at].order;
    if (record != nullptr && plan_.is_ordered(*record)) order = record->stored.order;
    order = std::max(order, world_->least_order(at));
  }
}

void SceneLoader::gather_member(std::size_t member) {
  if (member == 0) check(subjects_.reserve(members_.size()));
  const std::uint32_t slot = slot_of_member(member);
  if (slot == no_index) return;
  if (plan_.index().plain_at(slot) != no_index) {
    ObjectData& data = world_->objects[slot];
    data.in_play = data.unread = true;
    check(subjects_.push_back({slot, data.generation}));
    return;
  }
  const Object object = world_->object_at(slot);
  const LoadTarget* target = plan_.whole_target(*world_->objects[slot].scene);
  if (target != nullptr && plan_.keeps_played_state(slot, *target))
    objects_.note(SceneFinding::Kind::not_in_save, object.id());
  gather(object);
}

void SceneLoader::gather_newcomer(std::size_t newcomer) {
  gather(world_->loading->newcomers[newcomer]);
}

void SceneLoader::gather(Object object) {
  if (WorldData::of(object) == nullptr) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  ObjectData& data = world_->objects[slot];
  if (data.scene->load_target == no_index || data.unread) return;
  // These are left to `read_latecomer`: one that has missed a step, and in a scene that only
  // receives, one that waits for data of an earlier load.
  const LoadRecord* record = record_of(slot);
  if (record != nullptr ? record->missed_steps : data.awaits_restore && !data.revenant) return;
  data.unread = true;
  check(subjects_.push_back(WorldData::key_of(object)));
}

bool SceneLoader::destroy_if_gone(Object object) {
  const std::uint32_t slot = WorldData::slot_of(object);
  if (!is_recorded_as_gone(*world_, slot)) return false;
  world_->objects[slot].doomed = true;
  destroy_object(*world_, object);
  ++report_.destroyed;
  return true;
}

// Parents first, so that a transform in world space is set once its parent's is.
void SceneLoader::read(std::size_t subject) {
  const auto claim = [&](std::uint32_t slot) {
    if (slot == no_index || !world_->objects[slot].unread) return false;
    world_->objects[slot].unread = false;
    return true;
  };
  Object object;
  if (reading_.empty()) {
    if (constexpr std::size_t ahead = 8; subject + ahead < subjects_.size()) {
      const ObjectData& soon = world_->objects[subjects_[subject + ahead].slot];
      if (soon.self != nullptr) Backend::prefetch(soon.self, soon.operations->size);
    }
    if (!claim(world_->slot_of(subjects_[subject]))) return;
    object = world_->object_at(subjects_[subject].slot);
    for (auto at = WorldData::slot_of(object);
         world_->objects[at].parent != 0 && claim(world_->tree[at].parent);) {
      at = world_->tree[at].parent;
      reading_.push_back(std::exchange(object, world_->object_at(at)));
    }
  } else {
    object = reading_.back();
    reading_.pop_back();
  }
  if (!reading_.empty()) --next_;
  if (WorldData::of(object) == nullptr) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  const std::uint32_t plain = plan_.index().plain_at(slot);
  LoadRecord* record = plain != no_index ? &plan_.records[plain] : record_of(slot);
  if (record == nullptr) {
    // It may have been registered after the load destroyed the others.
    if (!destroy_if_gone(object)) objects_.read(object, nullptr, nullptr, event_of(slot));
    return;
  }
  const LoadSource& source = plan_.sources[record->source];
  record->settled = true;
  ++report_.loaded;
  world_->objects[slot].scene->last_save.departed.erase(record->id);
  objects_.read(object, &record->stored, &source.document, source.event);
}

void SceneLoader::keep_unclaimed(std::size_t record) {
  LoadRecord& own = involved(record);
  if (own.settled) return;
  SceneData& scene = *plan_.target_of(own).scene;
  Unclaimed data{{own.id, true}, plan_.sources[own.source].document, own.stored.place()};
  scene.destroyed.erase(own.id);
  scene.last_save.departed.erase(own.id);
  if (const Object late = object_of(own)) {
    world_->objects[WorldData::slot_of(late)].revenant = false;
    check(await_restore(*world_, WorldData::slot_of(late), data));
    return;
  }
  check(scene.unclaimed.set(own.id, {std::move(data)}));
  if (own.failed) return;
  const bool unknown =
      own.stored.prefab != 0 && !world_->catalog.factory_of(scene, own.stored.prefab);
  objects_.note(unknown ? SceneFinding::Kind::unknown_prefab : SceneFinding::Kind::absent_object,
                {own.id}, {own.stored.prefab, own.stored.prefab == 0});
}

// Objects that were registered while the others were read, as by their `load`.
void SceneLoader::read_latecomer(std::size_t newcomer) {
  const Object object = world_->loading->newcomers[newcomer];
  if (WorldData::of(object) == nullptr) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  const ObjectData& data = world_->objects[slot];
  if (!data.awaits_restore || data.scene->load_target == no_index) return;
  if (data.revenant && destroy_if_gone(object)) return;
  ++report_.loaded;
  check(subjects_.push_back(WorldData::key_of(object)));
  objects_.read_late(object, event_of(slot));
}

void SceneLoader::make_ready(std::size_t /*once*/) {
  for (const LoadTarget& target : plan_.targets) {
    SceneData& scene = *target.scene;
    // More may have been sent since the load began.
    std::vector<Section>& waiting = scene.stored.arrivals;
    const auto count = std::min(std::ssize(waiting), std::ssize(target.stored.arrivals));
    std::vector<Section>& arrived = scene.last_save.arrived;
    arrived.insert(arrived.end(), waiting.begin(), waiting.begin() + count);
    waiting.erase(waiting.begin(), waiting.begin() + count);
    scene.state = SceneData::State::ready;
    scene.half_replaced = scene.stored.is_missing = false;
    scene.was_played = true;
    scene.stored.drop_fetched();
  }
  is_ready_ = true;
  if (!objects_.owes_post_load()) subjects_.truncate(0);
  check(subjects_.append(world_->unfinished.span()));
  world_->unfinished.truncate(0);
  objects_.report_broken_references();
}

void SceneLoader::post_load(std::size_t subject) {
  const std::uint32_t slot = world_->slot_of(subjects_[subject]);
  if (slot != no_index && world_->objects[slot].owed_post_load)
    objects_.post_load(world_->object_at(slot), event_of(slot));
}

}  // namespace hitchless::detail

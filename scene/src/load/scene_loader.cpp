#include "load/scene_loader.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "world/lifecycle.hpp"

namespace hitchless::detail {

using Found = SceneFinding::Kind;

std::span<const SceneLoader::Phase> SceneLoader::phases() noexcept {
  using L = SceneLoader;
  static constexpr std::array all{
      Phase{&L::target_count, &L::decode},
      Phase{&L::stored_count, &L::index},
      Phase{&L::record_count, &L::decide_object},
      Phase{&L::record_count, &L::decide_part},
      Phase{&L::once, &L::commit},
      Phase{&L::record_count, &L::take_from_other_scene},
      Phase{&L::slot_count, &L::doom},
      Phase{&L::doomed_count, &L::rescue_children},
      Phase{&L::doomed_count, &L::destroy},
      Phase{&L::record_count, &L::spawn},
      Phase{&L::record_count, &L::remove_lost_parts},
      Phase{&L::record_count, &L::detach},
      Phase{&L::record_count, &L::attach},
      Phase{&L::slot_count, &L::gather},
      Phase{&L::subject_count, &L::read},
      Phase{&L::record_count, &L::keep_unclaimed},
      Phase{&L::once, &L::make_ready},
      Phase{&L::subject_count, &L::post_load},
  };
  return all;
}

SceneLoader::SceneLoader(WorldData& world, const Save* save)
    : world_(Shared<WorldData>::share(&world)),
      plan_(world),
      objects_(world, report_),
      doomed_(world.options.allocator),
      subjects_(world.options.allocator) {
  if (world.loading) check(Error(ErrorCode::invalid_argument, "another load is running"));
  if (save != nullptr) {
    Result<WorldIndex> read = WorldIndex::read(*save);
    if (read) {
      index_ = std::move(*read);
    } else {
      check(read.error());
    }
  }
  if (!status_) return;
  plan_.restores_save = index_.has_value();
  for (const auto& scene : world.scenes) {
    if (scene->state == SceneData::State::closed) continue;
    const bool ready = scene->state == SceneData::State::ready;
    StoredScene stored = index_ ? index_->stored(scene->name) : scene->stored;
    const bool whole = index_ || !ready;
    if (!whole && (stored.arrivals.empty() || stored.arrivals.back().delivered)) continue;
    const bool replaces = whole && (stored.section || ready || scene->stored.section);
    plan_.targets.push_back({scene.get(), scene->times_closed, whole, replaces, std::move(stored),
                             IdSet(world.options.allocator)});
  }
  running_ = world.loading = true;
  ++world.pins;
}

void SceneLoader::check(const Result<void>& outcome) {
  if (status_ && !outcome) status_ = outcome;
}

void SceneLoader::check(bool had_memory) {
  if (!had_memory) check(out_of_memory());
}

void SceneLoader::end() noexcept {
  if (!std::exchange(running_, false)) return;
  world_->loading = false;
  --world_->pins;
  if (phase_ == phases().size()) return;
  for (ObjectData& object : world_->objects) object.doomed = object.unread = false;
  for (const LoadTarget& target : plan_.targets) {
    if (target.scene->state == SceneData::State::loading)
      target.scene->state = SceneData::State::waiting;
  }
}

bool SceneLoader::step(std::chrono::nanoseconds budget) {
  if (!running_ || stepping_) return !running_;
  // Also runs if the game throws.
  struct Stepping {
    SceneLoader& loader;
    bool returned = false;
    ~Stepping() {
      loader.stepping_ = false;
      if (!returned) loader.check(Error(ErrorCode::cancelled, "an exception ended the load"));
      if (!loader.status_ || loader.phase_ == phases().size()) loader.end();
    }
  };
  {
    Stepping stepping{*this};
    stepping_ = true;
    check(world_->capturer.make_idle());
    work_for(budget);
    stepping.returned = true;
  }
  if (running_) {
    const std::size_t count = std::max<std::size_t>((this->*phases()[phase_].count)(), 1);
    const float within = static_cast<float>(next_) / static_cast<float>(count);
    progress_ = std::max(progress_, (static_cast<float>(phase_) + std::min(within, 1.0F)) /
                                        static_cast<float>(phases().size()));
  }
  return !running_;
}

void SceneLoader::work_for(std::chrono::nanoseconds budget) {
  const Clock& clock = clock_or_system(world_->options.clock);
  const auto start = clock.steady();
  // Each phase has its own pacer, since their work differs so much in cost.
  for (auto left = budget; status_ && phase_ != phases().size();) {
    Pacer pacer(&clock, left);
    const std::size_t phase = phase_;
    while (status_ && phase_ == phase) {
      std::size_t batch = pacer.next_batch();
      if (batch == 0) return;
      for (; batch != 0 && status_ && phase_ == phase; --batch) work_once();
    }
    left = budget - (clock.steady() - start);
    if (left.count() <= 0) return;
  }
}

Result<SceneReport> SceneLoader::finish() {
  if (!step(std::chrono::nanoseconds::max()))
    return Error(ErrorCode::invalid_argument, "a load cannot be finished from its own callback");
  HITCHLESS_TRY(status_);
  return report_;
}

void SceneLoader::work_once() {
  const Phase& phase = phases()[phase_];
  // Once the scenes are ready, a hook is free to close one.
  for (std::size_t i = 0; i < plan_.targets.size() && phase_ + 1 != phases().size(); ++i) {
    const LoadTarget& target = plan_.targets[i];
    if (target.scene->times_closed == target.times_closed) continue;
    check(
        Error(ErrorCode::cancelled, {"scene '", target.scene->name, "' was closed as it loaded"}));
    return;
  }
  if (next_ < (this->*phase.count)()) {
    (this->*phase.work)(next_++);
    check(!objects_.ran_out_of_memory());
  } else {
    ++phase_;
    next_ = 0;
  }
}

Object SceneLoader::object_of(LoadRecord& record) {
  const std::uint32_t slot = plan_.slot_of(record);
  const bool here =
      slot != no_index && world_->objects[slot].scene == plan_.target_of(record).scene;
  return here ? world_->object_at(slot) : Object();
}

LoadRecord* SceneLoader::record_of(std::uint32_t slot) {
  LoadRecord* record = plan_.record_at(slot);
  const bool here =
      record != nullptr && plan_.target_of(*record).scene == world_->objects[slot].scene;
  return here ? record : nullptr;
}

LoadEvent SceneLoader::event_of(std::uint32_t slot) {
  if (const LoadRecord* record = record_of(slot)) return plan_.sources[record->source].event;
  for (std::size_t i = 0; i < plan_.targets.size(); ++i) {
    if (plan_.targets[i].scene == world_->objects[slot].scene) return events_[i];
  }
  return {};
}

void SceneLoader::add_source(std::size_t target, const Result<Document>& document,
                             bool is_arrival) {
  if (!document) {
    check(document.error().within({"scene '", plan_.targets[target].scene->name, "'"}));
    return;
  }
  plan_.sources.push_back({target, *document, is_arrival});
  stored_count_ += document->root().size();
}

void SceneLoader::decode(std::size_t target) {
  LoadTarget& loaded = plan_.targets[target];
  if (loaded.whole && loaded.stored.section) {
    add_source(target, loaded.stored.decode(), false);
    if (!status_) return;
    const Reader in = plan_.sources.back().document.root();
    loaded.saved_at = read_saved_at(in);
    check(read_destroyed(in, loaded.destroyed));
  } else if (loaded.replaces && !loaded.scene->destroyed.ids().empty()) {
    check(
        Error(ErrorCode::not_found, {"the save is from before scene '", loaded.scene->name,
                                     "', whose destroyed objects only the level can make again"}));
  }
  for (const Arrival& arrival : loaded.stored.arrivals) {
    if (loaded.whole || !arrival.delivered) add_source(target, arrival.section.decode(), true);
  }
}

void SceneLoader::index(std::size_t entry) {
  if (entry == 0) check(plan_.records.reserve(stored_count_));
  while (!walk_ || !walk_->next())
    walk_.emplace(place_of(plan_.sources[next_source_++].document.root()));
  const KeyId key = walk_->key();
  if (!key.is_number || key.value == 0 || !walk_->place().has_members()) return;
  const auto source = static_cast<std::uint32_t>(next_source_ - 1);
  check(plan_.records.set(key.value, {key.value, StoredObject(walk_->place()), source}));
}

void SceneLoader::decide_object(std::size_t record) {
  check(plan_.decide_object(plan_.records.values()[record]));
}

void SceneLoader::decide_part(std::size_t record) {
  check(plan_.decide_part(plan_.records.values()[record]));
}

void SceneLoader::commit(std::size_t /*once*/) {
  if (index_) index_->install(*world_);
  for (LoadSource& source : plan_.sources)
    source.event = objects_.event_for(read_saved_at(source.document.root()));
  for (LoadTarget& target : plan_.targets) {
    SceneData& scene = *target.scene;
    target.earlier_members = scene.members.size();
    events_.push_back(objects_.event_for(target.whole ? target.saved_at : scene.saved_at));
    if (!target.whole) continue;
    scene.state = SceneData::State::loading;
    scene.saved_at = target.saved_at;
    scene.unclaimed = IdMap<UnclaimedObject>(world_->options.allocator);
    scene.orphans.truncate(0);
    scene.destroyed_known = true;
    if (!target.replaces) continue;

    // What is to be made again counts as destroyed until it is, in case the load is abandoned.
    IdSet destroyed(world_->options.allocator);
    for (const std::uint64_t id : scene.destroyed.ids()) {
      if (plan_.records.find(id) != nullptr) check(destroyed.insert(id));
    }
    for (const std::uint64_t id : target.destroyed.ids()) check(destroyed.insert(id));
    scene.destroyed = std::move(destroyed);
    scene.broken = false;
    world_->mark_filtered(scene, target.saved_at.mode, [&](std::uint32_t slot) {
      const std::uint64_t id = world_->objects[slot].id;
      if (plan_.spared.contains(id)) return false;
      check(plan_.spared.set(id, slot));
      return true;
    });
  }
}

void SceneLoader::take_from_other_scene(std::size_t record) {
  LoadRecord& taken = plan_.records.values()[record];
  const std::uint32_t slot = plan_.slot_of(taken);
  SceneData& scene = *plan_.target_of(taken).scene;
  if (slot == no_index || taken.replace || world_->objects[slot].scene == &scene) return;
  const LoadTarget* from = plan_.whole_target(*world_->objects[slot].scene);
  if (from == nullptr) {
    taken.settled = true;
    objects_.note(Found::in_another_scene, {taken.id});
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
  attach_object(*world_, object, {}, {});
}

void SceneLoader::doom(std::size_t slot) {
  const auto at = static_cast<std::uint32_t>(slot);
  if (world_->objects[at].self == nullptr) return;
  const LoadTarget* target = plan_.whole_target(*world_->objects[at].scene);
  if (target == nullptr || !plan_.must_go(at, *target)) return;
  world_->objects[at].doomed = true;
  check(doomed_.push_back(world_->object_at(at)));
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

void SceneLoader::spawn(std::size_t record) {
  const auto queue = [&](LoadRecord* maker) {
    if (maker == nullptr || std::exchange(maker->spawn_begun, true)) return false;
    spawning_.push_back(maker);
    return true;
  };
  LoadRecord& own = plan_.records.values()[record];
  if (spawning_.empty() && (!own.spawn || !queue(plan_.maker_of(own.id)))) return;
  LoadRecord& next = *spawning_.back();
  if (!queue(plan_.maker_of(next.stored.parent))) {
    spawning_.pop_back();
    make(next);
  }
  if (!spawning_.empty()) --next_;
}

void SceneLoader::make(LoadRecord& record) {
  SceneData& scene = *plan_.target_of(record).scene;
  const StoredObject& stored = record.stored;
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
    objects_.note(Found::failed_factory, {record.id}, {stored.prefab, false});
    report_.findings.back().detail = outcome.error().message();
  }
  if (const Object made = object_of(record)) {
    world_->objects[WorldData::slot_of(made)].origin = stored.origin;
    ++report_.spawned;
  }
}

void SceneLoader::remove_lost_parts(std::size_t record) {
  LoadRecord& owner = plan_.records.values()[record];
  objects_.remove_lost_parts(object_of(owner), owner.stored);
}

// All objects leave their wrong parents first, so that the new hierarchy meets no cycle.
void SceneLoader::detach(std::size_t record) {
  LoadRecord& own = plan_.records.values()[record];
  const Object object = object_of(own);
  if (const Object parent = object.parent(); parent && parent.id().value != own.stored.parent)
    attach_object(*world_, object, {}, {});
}

void SceneLoader::attach(std::size_t record) {
  LoadRecord& own = plan_.records.values()[record];
  objects_.attach(object_of(own), own.stored);
}

void SceneLoader::gather(std::size_t slot) {
  const auto at = static_cast<std::uint32_t>(slot);
  if (world_->objects[at].self == nullptr) return;
  for (const LoadTarget& target : plan_.targets) {
    if (target.scene != world_->objects[at].scene) continue;
    if (!target.whole && world_->position_of(at) < target.earlier_members &&
        record_of(at) == nullptr)
      return;
    world_->objects[at].unread = true;
    check(subjects_.push_back(world_->object_at(at)));
  }
}

// Parents first, so that a transform in world space is set once its parent's is.
void SceneLoader::read(std::size_t subject) {
  const auto claim = [&](Object object) {
    return object && std::exchange(world_->objects[WorldData::slot_of(object)].unread, false);
  };
  if (reading_.empty()) {
    for (Object at = subjects_[subject]; claim(at); at = at.parent()) reading_.push_back(at);
    if (reading_.empty()) return;
  }
  const Object object = reading_.back();
  reading_.pop_back();
  if (!reading_.empty()) --next_;
  if (!object) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  LoadRecord* record = record_of(slot);
  if (record == nullptr) {
    objects_.read(object, nullptr, nullptr, event_of(slot));
    return;
  }
  const LoadSource& source = plan_.sources[record->source];
  record->settled = true;
  ++report_.loaded;
  world_->objects[slot].scene->destroyed.erase(record->id);
  objects_.read(object, &record->stored, &source.document, source.event);
}

void SceneLoader::keep_unclaimed(std::size_t record) {
  LoadRecord& own = plan_.records.values()[record];
  if (own.settled) return;
  SceneData& scene = *plan_.target_of(own).scene;
  Unclaimed data{{own.id, true}, plan_.sources[own.source].document, own.stored.place};
  scene.destroyed.erase(own.id);
  if (const Object late = object_of(own)) {
    Details* details = world_->details_of(WorldData::slot_of(late));
    check(details != nullptr);
    if (details != nullptr) details->record = std::move(data);
    return;
  }
  check(scene.unclaimed.set(own.id, {std::move(data)}));
  if (own.failed) return;
  const bool unknown =
      own.stored.prefab != 0 && !world_->catalog.factory_of(scene, own.stored.prefab);
  objects_.note(unknown ? Found::unknown_prefab : Found::absent_object, {own.id},
                {own.stored.prefab, own.stored.prefab == 0});
}

void SceneLoader::make_ready(std::size_t /*once*/) {
  for (const LoadTarget& target : plan_.targets) {
    target.scene->state = SceneData::State::ready;
    std::vector<Arrival>& arrivals = target.scene->stored.arrivals;
    const std::size_t count = std::min(arrivals.size(), target.stored.arrivals.size());
    for (std::size_t i = 0; i < count; ++i) arrivals[i].delivered = true;
  }
}

void SceneLoader::post_load(std::size_t subject) {
  const Object object = subjects_[subject];
  if (object) objects_.post_load(object, event_of(WorldData::slot_of(object)));
}

}  // namespace hitchless::detail

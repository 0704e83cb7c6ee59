#include "load/scene_loader.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

namespace hitchless::detail {

template <SceneLoader::Count CountOf, SceneLoader::Work WorkOn>
void SceneLoader::run(std::size_t turns) {
  for (; turns != 0; --turns) {
    if (world_->loading->closed != nullptr || world_->capturing_over_frames) [[unlikely]]
      catch_up();
    check(plan_.index().is_complete());
    if (!status_) return;
    if (next_ >= (this->*CountOf)()) {
      ++phase_;
      next_ = 0;
      return;
    }
    (this->*WorkOn)(next_++);
    check(!objects_.ran_out_of_memory());
  }
}

std::span<const SceneLoader::Phase> SceneLoader::phases() noexcept {
  using L = SceneLoader;
  static constexpr std::array all{
      phase<&L::target_count, &L::fetch>(),
      phase<&L::target_count, &L::decode>(),
      phase<&L::stored_count, &L::index>(),
      phase<&L::record_count, &L::decide_object>(),
      phase<&L::record_count, &L::decide_part>(),
      phase<&L::target_count, &L::check_as_built>(),
      phase<&L::once, &L::sort>(),
      phase<&L::once, &L::commit>(),
      phase<&L::record_count, &L::take_from_other_scene>(),
      phase<&L::target_count, &L::list_members>(),
      phase<&L::member_count, &L::doom>(),
      phase<&L::doomed_count, &L::rescue_children>(),
      phase<&L::doomed_count, &L::destroy>(),
      phase<&L::once_if_exact, &L::rewind_counters>(),
      phase<&L::spawn_count, &L::spawn>(),
      phase<&L::record_count, &L::match_makeup>(),
      phase<&L::record_count, &L::detach>(),
      phase<&L::record_count, &L::attach>(),
      phase<&L::sibling_count, &L::attach_in_order>(),
      phase<&L::member_count, &L::gather_member>(),
      phase<&L::newcomer_count, &L::gather_newcomer>(),
      phase<&L::subject_count, &L::read>(),
      phase<&L::record_count, &L::keep_unclaimed>(),
      phase<&L::newcomer_count, &L::read_latecomer>(),
      phase<&L::exact_record_count, &L::arrange_member>(),
      phase<&L::once_if_exact, &L::finish_rewinding>(),
      phase<&L::once, &L::make_ready>(),
      phase<&L::subject_count, &L::post_load>(),
  };
  return all;
}

SceneLoader::SceneLoader(WorldData& world, const Save* save)
    : world_(Shared<WorldData>::share(&world)),
      plan_(world),
      objects_(world, report_),
      members_(world.options.allocator),
      doomed_(world.options.allocator),
      subjects_(world.options.allocator) {
  if (world.loading) check(Error(ErrorCode::invalid_argument, "another load is running"));
  if (status_ && save != nullptr && data_of(*save)->is_snapshot) {
    memory_ = Shared<Memory>::adopt(static_cast<Memory*>(world.load_memory.detach()));
    if (!memory_) memory_ = Counted::make<Memory>(world.options.allocator, world);
    check(is_exact());
    if (memory_) swap_memory();
  }
  if (save != nullptr) {
    Result<WorldIndex> read = WorldIndex::read(
        *save, world.scenes, memory_ ? std::move(memory_->scenes) : decltype(Memory::scenes)());
    if (read) {
      index_ = std::move(*read);
    } else {
      check(read.error());
    }
  }
  if (!status_) return;
  plan_.restores_save = index_.has_value();
  if (index_) {
    for (const auto& scene : world.scenes) add_target(*scene);
    for (const std::string_view name : index_->incomplete)
      note_scene(SceneFinding::Kind::missing_section, name);
    for (const auto& [name, cause] : index_->lost)
      note_scene(SceneFinding::Kind::lost_section, name, cause);
  } else {
    std::erase_if(world.to_load, [&](SceneData* scene) {
      const std::size_t before = plan_.targets.size();
      add_target(*scene);
      scene->is_queued = plan_.targets.size() != before;
      return !scene->is_queued;
    });
  }
  // Nothing below throws, and `end` undoes it.
  for (std::uint32_t i = 0; i < plan_.targets.size(); ++i) {
    plan_.targets[i].scene->load_target = i;
    plan_.targets[i].scene->load_was_tried = true;
  }
  world.loading.emplace(WorldData::Loading{Vector<Object>(world.options.allocator),
                                           {world.record_hints, world.options.allocator}});
  if (memory_) std::swap(*world.loading, memory_->loading);
  running_ = true;
  ++world.pins;
}

void SceneLoader::add_target(SceneData& scene) {
  if (scene.state == SceneData::State::closed) return;
  const bool ready = scene.state == SceneData::State::ready;
  StoredScene stored = index_ ? index_->stored(scene.name) : scene.stored;
  const bool whole = index_ || !ready;
  if (!whole && stored.arrivals.empty()) return;
  if (!index_ && stored.is_missing) note_scene(SceneFinding::Kind::missing_section, scene.name);
  // `decode` adds the scenes that have a stored state.
  const bool replaces =
      whole && (ready || scene.half_replaced || (!stored.section && scene.stored.section));
  plan_.targets.push_back({&scene, whole, replaces, std::move(stored), take_set(), take_set()});
  // It stays there until a later load finds that this one has ended.
  if (index_) world_->queue_load(scene);
}

void SceneLoader::note_scene(SceneFinding::Kind kind, std::string_view scene,
                             std::string_view cause) {
  objects_.note(kind, {});
  std::string& detail = report_.findings.back().detail;
  detail.append("scene '").append(scene).append(cause.empty() ? "'" : "': ").append(cause);
}

void SceneLoader::fail(const Error& error) {
  if (status_) status_ = error;
}

void SceneLoader::end() noexcept {
  if (!std::exchange(running_, false)) return;
  if (memory_) std::swap(*world_->loading, memory_->loading);
  world_->loading.reset();
  --world_->pins;
  for (const LoadTarget& target : plan_.targets) {
    target.scene->load_target = no_index;
    if (target.scene->state == SceneData::State::loading)
      target.scene->state = SceneData::State::waiting;
  }
  if (phase_ == phases().size()) {
    if (memory_) give_back_memory();
    return;
  }
  for (const Object& object : doomed_) {
    if (object) world_->objects[WorldData::slot_of(object)].doomed = false;
  }
  for (const ObjectKey subject : subjects_) {
    if (world_->slot_of(subject) != no_index) world_->objects[subject.slot].unread = false;
  }
  if (is_ready_) world_->unfinished = std::move(subjects_);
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

bool SceneLoader::awaits_storage() const noexcept {
  constexpr std::size_t decoding_phase = 1;
  return phase_ == decoding_phase && next_ == 0 &&
         std::any_of(plan_.targets.begin(), plan_.targets.end(),
                     [](const LoadTarget& target) { return !target.stored.is_fetched(); });
}

void SceneLoader::work_for(std::chrono::nanoseconds budget) {
  const Clock& clock = clock_or_system(world_->options.clock);
  const auto start = clock.steady();
  // Each phase has its own pacer, since their work differs so much in cost.
  for (auto left = budget; status_ && phase_ != phases().size();) {
    if (budget != std::chrono::nanoseconds::max() && awaits_storage()) return;
    Pacer pacer(&clock, left);
    const std::size_t phase = phase_;
    while (status_ && phase_ == phase) {
      const std::size_t batch = pacer.next_batch();
      if (batch == 0) return;
      (this->*phases()[phase].run)(batch);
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

void SceneLoader::catch_up() {
  // Once the scenes are ready, a hook is free to close one.
  if (const SceneData* closed = world_->loading->closed; closed != nullptr && !is_ready_) {
    check(Error(ErrorCode::cancelled, {"scene '", closed->name, "' was closed as it loaded"}));
    return;
  }
  // One of the load's own callbacks has begun a capture, which must not see what comes next.
  if (world_->capturing_over_frames) check(world_->capturer.make_idle());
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
  const SceneData& scene = *world_->objects[slot].scene;
  return scene.load_target != no_index ? plan_.targets[scene.load_target].event
                                       : objects_.event_for(scene.saved_at);
}

}  // namespace hitchless::detail

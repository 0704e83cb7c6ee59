#include "save/capturer.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <array>

#include "load/world_index.hpp"
#include "save/scene_format.hpp"

namespace hitchless::detail {
namespace {

/// Without a version of its own, a world takes the save's.
SectionWriter begin_world_section(Capture& capture, const WorldData& world, const Key& id) {
  const std::uint32_t version = world.options.data_version;
  SectionWriter section =
      version != 0 ? capture.begin_section(id, version) : capture.begin_section(id);
  world.with_context(section.writer());
  return section;
}

/// A world is mostly out of cache. Objects pass through this before they are written, and each
/// stage asks for what the next one will follow. One may have gone meanwhile.
class Lookahead {
 public:
  static constexpr std::size_t length = 16;

  /// Takes the object that is `length` members away, or null.
  HITCHLESS_INLINE void push(const ObjectData* coming) noexcept {
    if (coming != nullptr) Backend::prefetch(coming, sizeof *coming);
    ring_[++next_ % length] = coming;
    const ObjectData* object = taken(stage);
    if (object == nullptr || object->self == nullptr) return;
    prefetch_scene_object(*object);
    if (object->details) details_until_ = next_ + (2 * stage);
    if (next_ > details_until_) return;
    if (object = taken(2 * stage); object != nullptr && object->details)
      Backend::prefetch(object->details->components.begin(), 2 * sizeof(Component));
    if (object = taken(3 * stage); object != nullptr && object->details) {
      for (const Component& component : object->details->components) {
        if (component.self != nullptr)
          Backend::prefetch(component.self, component.operations->size);
      }
    }
  }

 private:
  static constexpr std::size_t stage = length / 4;

  [[nodiscard]] const ObjectData* taken(std::size_t ago) const noexcept {
    return ring_[(next_ - ago) % length];
  }

  std::array<const ObjectData*, length> ring_{};
  std::size_t next_ = 0;
  std::size_t details_until_ = 0;
};

}  // namespace

Result<void> Capturer::check_idle() const {
  if (!working_) return {};
  return Error(ErrorCode::invalid_argument, "this cannot be done from a callback of a save");
}

Result<void> Capturer::make_idle() {
  HITCHLESS_TRY(check_idle());
  step(std::chrono::nanoseconds::max());
  return {};
}

bool Capturer::start(Capture& capture, SaveMode mode, SceneData* only) {
  if (const auto idle = make_idle(); !idle) {
    capture.fail(idle.error());
    return false;
  }
  mode_ = mode;
  running_ = true;
  ++world_.pins;
  total_ = done_ = 0;

  Working working(*this);
  // By index, since the game's code may open another scene.
  for (std::size_t i = 0; only == nullptr && i < world_.to_load.size(); ++i) {
    if (const auto checked = check_unloaded(*world_.to_load[i]); !checked)
      capture.fail(checked.error());
  }
  include_live(only);
  skip_filtered();
  bool has_hooks = false;
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    // A hook may add to the list, or close the scene and so empty it.
    for (std::size_t i = 0, count = scene->watched.size(); i < count && i < scene->watched.size();
         ++i) {
      has_hooks = true;
      const Object object = scene->watched[i];
      if (!object) continue;
      const ObjectData& data = world_.objects[WorldData::slot_of(object)];
      if (data.scene == scene && data.captured_in != number_) before_save(object);
    }
  }
  // What the hooks added or changed belongs to the save.
  if (has_hooks) {
    include_live(only);
    skip_filtered();
  }
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    if (scene->is_live()) scene->part = SceneData::Part::due;
  }
  current_ = first_;
  earlier_moves_ = world_.moves.size();
  keeps_ = only == nullptr && is_worth_keeping();
  keeps_order_ = only == nullptr && capture.is_snapshot();
  started_at_ = world_.now();
  if (only == nullptr) write_world_index(capture, world_, started_at_);
  working.keep_running();
  return true;
}

void Capturer::include(SceneData& scene) noexcept {
  HITCHLESS_ASSERT(running_);
  if (std::exchange(scene.in_capture, true)) return;
  scene.next_in_capture = nullptr;
  (first_ != nullptr ? last_->next_in_capture : first_) = &scene;
  last_ = &scene;
}

void Capturer::include_live(SceneData* only) noexcept {
  if (only != nullptr) {
    include(*only);
    return;
  }
  for (const auto& scene : world_.scenes) {
    if (scene->is_live()) include(*scene);
  }
}

// A new number makes every object due. Those that filters leave out then count as captured.
void Capturer::skip_filtered() {
  ++number_;
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    world_.mark_filtered(*scene, mode_, [&](std::uint32_t slot) {
      return std::exchange(world_.objects[slot].captured_in, number_) != number_;
    });
  }
}

// Another mode may leave things out, so it never takes the place of a whole state.
bool Capturer::is_worth_keeping() const noexcept {
  if (mode_ == SaveMode::normal) return true;
  for (const SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    const bool has_state = scene->last_save.mode || scene->stored.section;
    if (has_state && scene->last_save.mode.value_or(scene->saved_at.mode) == SaveMode::normal)
      return false;
  }
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the world
void Capturer::keep(SceneData& scene) noexcept {
  LastSave& last = scene.last_save;
  std::swap(last.copy, last.next);
  last.copy.prepare_like(last.copy);
  last.next.prepare_like(last.copy);
  scene.stored.replace({});
  world_.note_written(scene.section_id, started_at_);
  last.mode = mode_;
  last.arrived.clear();
}

// All at once, since an object that has changed scenes must be in exactly one of the copies.
void Capturer::keep_all() noexcept {
  if (!std::exchange(keeps_, false)) return;
  const bool moved_since = world_.moves.size() != earlier_moves_;
  world_.moves.erase(world_.moves.begin(),
                     world_.moves.begin() + static_cast<std::ptrdiff_t>(earlier_moves_));
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    if (scene->part != SceneData::Part::finished) continue;
    keep(*scene);
    if (moved_since) continue;
    scene->last_save.departed.clear();
    scene->last_save.has_moves = false;
  }
}

void Capturer::before_save(Object object) {
  const std::uint32_t slot = WorldData::slot_of(object);
  ObjectData& data = world_.objects[slot];
  if (!data.watched || data.saving || data.awaits_restore || !world_.rules.of(slot, mode_).saved)
    return;
  data.saving = true;
  run_hooks(object, &Operations::before_save);
}

void Capturer::after_save(Object object) {
  if (!object || !world_.objects[WorldData::slot_of(object)].saving) return;
  world_.objects[WorldData::slot_of(object)].saving = false;
  run_hooks(object, &Operations::after_save);
}

void Capturer::run_hooks(Object object, void (*Operations::*hook)(void*, const SaveEvent&)) {
  const std::uint32_t slot = WorldData::slot_of(object);
  const SaveEvent event{object, mode_};
  if (const auto call = world_.objects[slot].operations->*hook)
    call(world_.objects[slot].self, event);
  if (!object) return;
  const Shared<Details> details = world_.objects[slot].details;
  for (std::size_t i = 0; object && details && i < details->components.size(); ++i) {
    const Component component = details->components[i];
    const Filter& filter = world_.rules.of(slot, mode_).components;
    if (component.self == nullptr || component.awaits_restore ||
        !Rules::passes(filter, component.key))
      continue;
    if (const auto call = component.operations->*hook) call(component.self, event);
  }
}

void Capturer::fail_open_sections(const Error& error) noexcept {
  keeps_ = false;
  world_.capturing_over_frames = false;
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    if (!scene->sweep) continue;
    scene->sweep->section.writer().fail(error);
    // Otherwise a writer is in use further up the stack, and must stay until that returns.
    if (!working_) scene->sweep.reset();
  }
  if (!working_) release_all_held();
}

void Capturer::cancel() noexcept {
  fail_open_sections({ErrorCode::cancelled, "the capture was cancelled"});
  end();
}

void Capturer::end() noexcept {
  if (!running_) return;
  owner_ = nullptr;
  keeps_ = false;
  world_.capturing_over_frames = false;
  if (working_) {
    fail_open_sections({ErrorCode::cancelled, "the capture was ended from one of its callbacks"});
    return;
  }
  release_all_held();
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    scene->sweep.reset();
    scene->part = SceneData::Part::none;
  }
  working_ = true;
  for (const Object& traveller : std::exchange(travellers_, {})) after_save(traveller);
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    // NOLINTNEXTLINE(modernize-loop-convert): the game's hooks may change the list
    for (std::size_t i = 0; i < scene->watched.size(); ++i) {
      after_save(scene->watched[i]);
    }
  }
  for (; first_ != nullptr; first_ = first_->next_in_capture) first_->in_capture = false;
  closed_ = current_ = nullptr;
  working_ = running_ = checks_ = false;
  --world_.pins;
}

void Capturer::open(Capture& capture, SceneData& scene) {
  SceneData::Sweep& at =
      scene.sweep.emplace(begin_world_section(capture, world_, scene.section_id));
  at.member_count = scene.members.size();
  at.end = at.member_count + scene.unclaimed.size();
  total_ += at.end;
  Writer& out = at.section.writer();
  if (scene.broken) {
    out.fail({ErrorCode::out_of_memory,
              {"memory ran out while scene '", scene.name, "' recorded a change"}});
  }
  if (keeps_ && !out.failed())
    at.tap.attach(encoder_of(out), scene.section_id, scene.last_save.next);
  write_saved_at(out, saved_now(world_, mode_));
}

bool Capturer::finish(SceneData& scene) {
  const bool is_whole = !scene.sweep->section.writer().failed();
  scene.sweep->section.finish();
  scene.sweep.reset();
  if (is_whole) scene.part = SceneData::Part::finished;
  return is_whole;
}

void Capturer::write_now(Capture& capture, SaveMode mode, SceneData* only) {
  if (!start(capture, mode, only)) return;
  const Working working(*this);
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    if (scene->part != SceneData::Part::due) continue;
    open(capture, *scene);
    sweep(*scene, SIZE_MAX);
    // Last, since one object's `save` may have destroyed another.
    write_destroyed(scene->sweep->section.writer(), scene->destroyed);
    if (!finish(*scene)) keeps_ = false;
  }
  if (closed_ != nullptr) capture.fail(closed_during_save(*closed_));
  keep_all();
}

void Capturer::write_travellers(Capture& capture, const Key& section,
                                std::span<const Object> travellers) {
  mode_ = SaveMode::travel;
  running_ = true;
  ++world_.pins;
  travellers_ = travellers;
  const Working working(*this);
  for (const Object& object : travellers) {
    if (object) before_save(object);
  }
  SectionWriter writer = begin_world_section(capture, world_, section);
  write_saved_at(writer.writer(), saved_now(world_, mode_));
  for (const Object& object : travellers) {
    if (!object) continue;
    const bool leads = object == travellers.front();
    write_object(writer.writer(), world_, WorldData::slot_of(object), mode_, world_.rules.of(mode_),
                 leads ? Journey::leads : Journey::follows);
  }
  writer.finish();
}

void Capturer::begin(Capture& capture, SaveMode mode, const BudgetedOptions& options,
                     const void* owner) {
  if (!start(capture, mode, nullptr)) return;
  Working working(*this);
  clock_ = options.clock != nullptr ? options.clock : world_.options.clock;
  checks_ = checks_announcements(options);
  owner_ = owner;
  if (checks_ && !prints_.resize(world_.objects.size())) {
    capture.fail(out_of_memory());
    return;
  }
  for (SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    if (scene->part != SceneData::Part::due) continue;
    open(capture, *scene);
    Writer& out = scene->sweep->section.writer();
    write_destroyed(out, scene->destroyed);
    for (std::size_t i = 0; checks_ && i < scene->members.size(); ++i) {
      const std::uint32_t slot = scene->members[i];
      if (slot != no_index && world_.objects[slot].captured_in != number_)
        prints_[slot] = print_of(out, slot);
    }
  }
  if (closed_ != nullptr) {
    capture.fail(closed_during_save(*closed_));
    return;
  }
  world_.capturing_over_frames = true;
  working.keep_running();
}

bool Capturer::step(std::chrono::nanoseconds budget) {
  if (!running_) return true;
  if (working_) return false;
  Working working(*this);
  Pacer pacer(clock_, budget);
  for (std::size_t batch = pacer.next_batch(); batch != 0; batch = pacer.next_batch()) {
    for (; current_ != nullptr; current_ = current_->next_in_capture) {
      if (!current_->sweep) continue;
      batch = sweep(*current_, batch);
      if (batch == 0) break;
      if (!finish(*current_)) return true;
    }
    if (current_ == nullptr) {
      keep_all();
      return true;
    }
  }
  if (owner_ != nullptr) working.keep_running();
  return owner_ == nullptr;
}

float Capturer::progress() const noexcept {
  return total_ == 0 ? 0.0F : static_cast<float>(done_) / static_cast<float>(total_);
}

std::size_t Capturer::sweep(SceneData& scene, std::size_t count) {
  SceneData::Sweep& at = *scene.sweep;
  Writer& out = at.section.writer();
  const SaveRules& mode_rules = world_.rules.of(mode_);
  Lookahead lookahead;
  // A scene that is closed meanwhile fails the section, which ends the loop.
  for (; count != 0 && at.next != at.end && !out.failed(); --count, ++done_) {
    const std::size_t index = at.next++;
    if (index < at.member_count) {
      if (index % WriteOrder::window_size == 0) [[unlikely]]
        order_.arrange(world_.objects, scene.members, index,
                       keeps_order_ ? index : at.member_count);
      if (index + Lookahead::length < at.member_count) {
        const std::uint32_t coming = scene.members[order_.at(index + Lookahead::length)];
        lookahead.push(coming != no_index ? &world_.objects[coming] : nullptr);
      }
      const std::uint32_t slot = scene.members[order_.at(index)];
      if (slot == no_index) continue;
      if (checks_ || has_held_) [[unlikely]] {
        capture_object(scene, slot, mode_rules);
      } else if (ObjectData& object = world_.objects[slot];
                 std::exchange(object.captured_in, number_) != number_ &&
                 !try_write_value_object(out, object, mode_rules)) {
        write_object(out, world_, slot, mode_, mode_rules, Journey::none);
      }
    } else if (UnclaimedObject& kept = scene.unclaimed.values()[index - at.member_count];
               kept.data && std::exchange(kept.captured_in, number_) != number_) {
      write_stored_object(out, kept.data->key, kept.data->place);
    }
  }
  return count;
}

void Capturer::capture_object(SceneData& scene, std::uint32_t slot, const SaveRules& mode_rules) {
  if (std::exchange(world_.objects[slot].captured_in, number_) == number_) return;
  Writer& out = scene.sweep->section.writer();
  if (checks_ && prints_[slot] != print_of(out, slot)) [[unlikely]] {
    out.fail(world_.describe(slot, ErrorCode::invalid_argument,
                             "changed during the capture without being announced"));
  } else if (!try_write_value_object(out, world_.objects[slot], mode_rules)) {
    write_object(out, world_, slot, mode_, mode_rules, Journey::none);
  }
  if (has_held_ && world_.objects[slot].holds_back) [[unlikely]]
    release_held(slot);
}

std::uint64_t Capturer::print_of(Writer& out, std::uint32_t slot) {
  const auto print = fingerprinter_.of(encoder_of(out).settings(), [&](Writer& hashed) {
    write_object(hashed, world_, slot, mode_, world_.rules.of(mode_), Journey::none);
  });
  if (!print) out.fail(print.error());
  return print ? *print : 0;
}

}  // namespace hitchless::detail

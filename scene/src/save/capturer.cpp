#include "save/capturer.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "load/world_index.hpp"
#include "save/scene_format.hpp"

namespace hitchless::detail {
namespace {

// Inlined by force: a compiler drops a call that has no effect but to prefetch.
HITCHLESS_INLINE void prefetch_object(const ObjectData& object) noexcept {
  Backend::prefetch(object.self, object.operations->size);
  if (!object.details) return;
  Backend::prefetch(&object.details->components, 1);
  Backend::prefetch(&object.details->rules, object.has_extras ? sizeof(Details) : 1);
}

}  // namespace

/// Marks the time in which the capture calls the game, and ends the capture if the game throws.
class Capturer::Working {
 public:
  explicit Working(Capturer& capturer) noexcept : capturer_(capturer) { capturer_.working_ = true; }
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;
  ~Working() {
    capturer_.working_ = false;
    if (!keeps_running_) capturer_.end();
  }
  void keep_running() noexcept { keeps_running_ = true; }

 private:
  Capturer& capturer_;
  bool keeps_running_ = false;
};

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
  options_ = {};
  total_ = done_ = 0;

  Working working(*this);
  skip_filtered(only);
  const std::size_t watched = world_.watched.size();
  for (std::size_t i = 0; i < watched; ++i) {
    const Object object = world_.watched[i];
    if (!object || world_.objects[WorldData::slot_of(object)].captured_in == number_) continue;
    const SceneData* scene = world_.objects[WorldData::slot_of(object)].scene;
    if (scene->is_live() && (only == nullptr || only == scene)) before_save(object);
  }
  // What the hooks added or changed belongs to the save.
  if (watched != 0) skip_filtered(only);
  if (only == nullptr) write_world_index(capture, world_);
  working.keep_running();
  return true;
}

void Capturer::skip_filtered(const SceneData* only) {
  ++number_;
  for (const auto& scene : world_.scenes) {
    if (!scene->is_live() || (only != nullptr && only != scene.get())) continue;
    world_.mark_filtered(*scene, mode_, [&](std::uint32_t slot) {
      return std::exchange(world_.objects[slot].captured_in, number_) != number_;
    });
  }
}

void Capturer::before_save(Object object) {
  const std::uint32_t slot = WorldData::slot_of(object);
  if (!world_.objects[slot].watched || !world_.rules.of(slot, mode_).saved) return;
  world_.objects[slot].saving = true;
  run_hooks(object, &Operations::before_save);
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
    if (component.self == nullptr || !Rules::passes(filter, component.key)) continue;
    if (const auto call = component.operations->*hook) call(component.self, event);
  }
}

void Capturer::end() noexcept {
  if (!running_) return;
  owner_ = nullptr;
  world_.capturing_over_frames = false;
  if (working_) {
    // A writer is in use further up the stack, so the section must stay until that returns.
    for (const auto& scene : world_.scenes) {
      if (scene->sweep) scene->sweep->section.writer().fail({ErrorCode::cancelled, "cancelled"});
    }
    return;
  }
  for (const auto& scene : world_.scenes) scene->sweep.reset();
  working_ = true;
  // NOLINTNEXTLINE(modernize-loop-convert): the game's hooks may grow the list
  for (std::size_t i = 0; i < world_.watched.size(); ++i) {
    const Object object = world_.watched[i];
    if (object && std::exchange(world_.objects[WorldData::slot_of(object)].saving, false))
      run_hooks(object, &Operations::after_save);
  }
  working_ = running_ = false;
  --world_.pins;
}

void Capturer::open(Capture& capture, SceneData& scene) {
  const std::size_t members = scene.members.size();
  const std::size_t end = members + scene.unclaimed.values().size();
  scene.sweep = {capture.begin_section(scene.section_id, world_.options.data_version), 0, members,
                 end};
  total_ += end;
  Writer& out = world_.with_context(scene.sweep->section.writer());
  if (scene.broken) {
    out.fail({ErrorCode::out_of_memory,
              {"memory ran out while scene '", scene.name, "' recorded a change"}});
  }
  write_saved_at(out, world_, mode_);
}

void Capturer::write_now(Capture& capture, SaveMode mode, SceneData* only) {
  if (!start(capture, mode, only)) return;
  const Working working(*this);
  // NOLINTNEXTLINE(modernize-loop-convert): the game's code may add a scene
  for (std::size_t i = 0, count = world_.scenes.size(); i < count; ++i) {
    SceneData& scene = world_.scenes[i];
    if (!scene.is_live() || (only != nullptr && only != &scene)) continue;
    open(capture, scene);
    sweep(scene, SIZE_MAX);
    // Last, since one object's `save` may have destroyed another.
    write_destroyed(scene.sweep->section.writer(), scene);
    scene.sweep->section.finish();
    scene.sweep.reset();
  }
}

void Capturer::write_travellers(Capture& capture, const Key& section,
                                std::span<const Object> travellers) {
  mode_ = SaveMode::travel;
  running_ = true;
  ++world_.pins;
  const Working working(*this);
  for (const Object& object : travellers) {
    if (object) before_save(object);
  }
  capture.section(section, world_.options.data_version, [&](Writer& out) {
    write_saved_at(world_.with_context(out), world_, mode_);
    for (const Object& object : travellers) {
      if (!object) continue;
      const bool leads = object == travellers.front();
      write_object(out, world_, WorldData::slot_of(object), mode_, world_.rules.of(mode_),
                   leads ? Journey::leads : Journey::follows);
    }
  });
}

void Capturer::begin(Capture& capture, SaveMode mode, const BudgetedOptions& options,
                     const void* owner) {
  if (!start(capture, mode, nullptr)) return;
  Working working(*this);
  options_ = options;
  owner_ = owner;
  if (options.check_announcements && !prints_.resize(world_.objects.size())) {
    capture.fail(out_of_memory());
    return;
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the game's code may add a scene
  for (std::size_t i = 0, count = world_.scenes.size(); i < count; ++i) {
    SceneData& scene = world_.scenes[i];
    if (!scene.is_live()) continue;
    open(capture, scene);
    Writer& out = scene.sweep->section.writer();
    write_destroyed(out, scene);
    for (std::size_t member = 0; options.check_announcements && member < scene.members.size();
         ++member) {
      const std::uint32_t slot = scene.members[member];
      if (slot != no_index && world_.objects[slot].captured_in != number_)
        prints_[slot] = print_of(out, slot);
    }
  }
  world_.capturing_over_frames = true;
  working.keep_running();
}

bool Capturer::step(std::chrono::nanoseconds budget) {
  if (!running_) return true;
  if (working_) return false;
  Working working(*this);
  Pacer pacer(options_.clock != nullptr ? options_.clock : world_.options.clock, budget);
  for (std::size_t batch = pacer.next_batch(); batch != 0; batch = pacer.next_batch()) {
    for (std::size_t i = 0; i < world_.scenes.size() && batch != 0; ++i) {
      SceneData& scene = world_.scenes[i];
      if (!scene.sweep) continue;
      batch = sweep(scene, batch);
      if (batch == 0) break;
      const bool failed = scene.sweep->section.writer().failed();
      scene.sweep->section.finish();
      scene.sweep.reset();
      if (failed) return true;
    }
    if (batch != 0) return true;
  }
  if (owner_ != nullptr) working.keep_running();
  return owner_ == nullptr;
}

float Capturer::progress() const noexcept {
  return total_ == 0 ? 0.0F : static_cast<float>(done_) / static_cast<float>(total_);
}

// A world is mostly out of cache. Each stage asks for what the next one will follow.
HITCHLESS_INLINE void Capturer::prefetch(const SceneData& scene,
                                         std::size_t member) const noexcept {
  constexpr std::size_t stage = 4;
  if (member + (4 * stage) >= scene.members.size()) return;
  const auto ahead = [&](std::size_t stages) {
    const std::uint32_t slot = scene.members[member + (stages * stage)];
    return slot != no_index ? &world_.objects[slot] : nullptr;
  };
  Backend::prefetch(ahead(4), 1);
  if (const ObjectData* object = ahead(3)) prefetch_object(*object);
  if (const ObjectData* object = ahead(2); object != nullptr && object->details)
    Backend::prefetch(object->details->components.begin(), 2 * sizeof(Component));
  if (const ObjectData* object = ahead(1); object != nullptr && object->details) {
    for (const Component& component : object->details->components) {
      if (component.self != nullptr) Backend::prefetch(component.self, component.operations->size);
    }
  }
}

std::size_t Capturer::sweep(SceneData& scene, std::size_t count) {
  SceneData::Sweep& at = *scene.sweep;
  Writer& out = at.section.writer();
  const SaveRules& mode_rules = world_.rules.of(mode_);
  // A scene that is closed meanwhile fails the section, which ends the loop.
  for (; count != 0 && at.next != at.end && !out.failed(); --count, ++done_) {
    const std::size_t index = at.next++;
    if (index < at.member_count) {
      prefetch(scene, index);
      if (const std::uint32_t slot = scene.members[index]; slot != no_index)
        capture_object(scene, slot, mode_rules);
    } else if (UnclaimedObject& kept = scene.unclaimed.values()[index - at.member_count];
               kept.data && std::exchange(kept.captured_in, number_) != number_) {
      write_unclaimed_object(out, *kept.data);
    }
  }
  return count;
}

void Capturer::capture_object(SceneData& scene, std::uint32_t slot, const SaveRules& mode_rules) {
  if (std::exchange(world_.objects[slot].captured_in, number_) == number_) return;
  Writer& out = scene.sweep->section.writer();
  if (options_.check_announcements && prints_[slot] != print_of(out, slot)) [[unlikely]] {
    out.fail(world_.describe(slot, ErrorCode::invalid_argument,
                             "changed during the capture without being announced"));
    return;
  }
  write_object(out, world_, slot, mode_, mode_rules, Journey::none);
}

std::uint64_t Capturer::print_of(Writer& out, std::uint32_t slot) {
  const auto print = fingerprinter_.of(encoder_of(out).settings(), [&](Writer& hashed) {
    write_object(hashed, world_, slot, mode_, world_.rules.of(mode_), Journey::none);
  });
  if (!print) out.fail(print.error());
  return print ? *print : 0;
}

bool Capturer::may_write(SceneData& scene) {
  if (!world_.capturing_over_frames || !scene.sweep) return false;
  if (!working_) return true;
  scene.sweep->section.writer().fail(
      {ErrorCode::invalid_argument,
       {"while one object of scene '", scene.name, "' was being saved, it changed another"}});
  return false;
}

void Capturer::announce(std::uint32_t slot) {
  if (world_.objects[slot].captured_in == number_) return;
  prefetch_object(world_.objects[slot]);
  SceneData& scene = *world_.objects[slot].scene;
  if (!may_write(scene)) return;
  Working working(*this);
  capture_object(scene, slot, world_.rules.of(mode_));
  if (owner_ != nullptr) working.keep_running();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it writes to the capture
void Capturer::announce(SceneData& scene, UnclaimedObject& object) {
  if (!scene.sweep || object.captured_in == number_) return;
  if (working_) {
    scene.sweep->section.writer().fail(
        {ErrorCode::invalid_argument, "an object with saved data was registered inside a save"});
    return;
  }
  object.captured_in = number_;
  write_unclaimed_object(scene.sweep->section.writer(), *object.data);
}

void Capturer::note_removal(std::uint32_t slot) noexcept {
  SceneData& scene = *world_.objects[slot].scene;
  ObjectData& object = world_.objects[slot];
  if (!world_.capturing_over_frames || !scene.sweep || object.captured_in == number_) return;
  if (!world_.rules.of(slot, mode_).saved) return;
  // The game's object may be gone already, so it is not asked for its name.
  const std::string_view name = object.details ? text_of(object.details->name) : "";
  scene.sweep->section.writer().fail(
      {ErrorCode::invalid_argument,
       {"object ", object.id, name.empty() ? "" : ", ", name, name.empty() ? "" : ",",
        " of scene '", scene.name, "' was destroyed during the capture without being announced"}});
}

void Capturer::note_closing(SceneData& scene) noexcept {
  if (!scene.sweep) return;
  scene.sweep->section.writer().fail(
      {ErrorCode::cancelled, {"scene '", scene.name, "' was closed while it was being saved"}});
  if (working_) return;
  scene.sweep->section.finish();
  end();
}

}  // namespace hitchless::detail

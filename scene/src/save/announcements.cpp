// What a running capture does about the changes that the game makes meanwhile.
#include "save/scene_format.hpp"

namespace hitchless::detail {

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
  prefetch_scene_object(world_.objects[slot]);
  SceneData& scene = *world_.objects[slot].scene;
  if (!may_write(scene)) return;
  prefetch_scene_contents(world_.objects[slot]);
  Working working(*this);
  capture_object(scene, slot, world_.rules.of(mode_));
  if (owner_ != nullptr) working.keep_running();
}

void Capturer::announce(std::span<const Object> objects) {
  constexpr std::size_t ahead = 8;
  for (std::size_t i = 0; i < objects.size() && world_.capturing_over_frames; ++i) {
    if (i + (2 * ahead) < objects.size()) WorldData::prefetch(objects[i + (2 * ahead)]);
    if (i + ahead < objects.size() && WorldData::of(objects[i + ahead]) == &world_) {
      if (const std::uint32_t soon = WorldData::slot_of(objects[i + ahead]); is_due(soon)) {
        prefetch_scene_object(world_.objects[soon]);
        prefetch_scene_contents(world_.objects[soon]);
      }
    }
    if (WorldData::of(objects[i]) == &world_) announce(WorldData::slot_of(objects[i]));
  }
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
  write_stored_object(scene.sweep->section.writer(), object.data->key, object.data->place);
}

bool Capturer::is_due(std::uint32_t slot) const noexcept {
  const ObjectData& object = world_.objects[slot];
  return world_.capturing_over_frames && object.scene->sweep && object.captured_in != number_;
}

bool Capturer::hold_back(std::uint32_t slot) noexcept {
  if (!is_due(slot)) return false;
  world_.objects[slot].holds_back = has_held_ = true;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the world
void Capturer::release_held(std::uint32_t slot) noexcept {
  ObjectData& object = world_.objects[slot];
  object.holds_back = false;
  if (object.details) object.details->lost_later = 0;
  if (!object.parent_gone) return;
  world_.link(slot, no_index);
  if (object.details) object.details->socket.truncate(0);
}

void Capturer::release_all_held() noexcept {
  if (!std::exchange(has_held_, false)) return;
  for (const SceneData* scene = first_; scene != nullptr; scene = scene->next_in_capture) {
    if (scene->part == SceneData::Part::finished) continue;
    for (const std::uint32_t slot : scene->members) {
      if (slot != no_index && world_.objects[slot].holds_back) release_held(slot);
    }
  }
}

void Capturer::note_removal(std::uint32_t slot) noexcept {
  if (!is_due(slot) || !world_.rules.of(slot, mode_).saved) return;
  const ObjectData& object = world_.objects[slot];
  SceneData& scene = *object.scene;
  // The game's object may be gone already, so it is not asked for its name.
  const std::string_view name = object.details ? text_of(object.details->name) : "";
  scene.sweep->section.writer().fail(
      {ErrorCode::invalid_argument,
       {"object ", object.id, name.empty() ? "" : ", ", name, name.empty() ? "" : ",",
        " of scene '", scene.name, "' was destroyed during the capture without being announced"}});
}

void Capturer::note_closing(SceneData& scene) noexcept {
  const SceneData::Part part = std::exchange(scene.part, {});
  // A move ties this scene's last save to another's, and the capture would replace only that one.
  if (part == SceneData::Part::due || (keeps_ && scene.last_save.has_moves)) {
    closed_ = &scene;
    fail_open_sections(closed_during_save(scene));
  } else if (part == SceneData::Part::finished && keeps_) {
    keep(scene);
  }
}

Error Capturer::closed_during_save(const SceneData& scene) noexcept {
  return {ErrorCode::invalid_argument,
          {"scene '", scene.name, "' was closed while it was being saved"}};
}

}  // namespace hitchless::detail

// What a world holds for each registered object.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/scene/object.hpp>

#include "world/id_table.hpp"

namespace hitchless::detail {

struct SceneData;

/// Who makes the object. The numbers are those of the format.
enum class Origin : std::uint8_t {
  authored = 0,
  spawned = 1,
  /// Authored, but it has changed scenes, so its prefab may have to make it.
  moved = 2,
};

/// What a record without "origin" means.
constexpr Origin usual_origin(std::uint64_t prefab) noexcept {
  return prefab != 0 ? Origin::spawned : Origin::authored;
}

/// Loaded data that nothing has claimed. `place` has the version that the data was written with.
struct Unclaimed {
  /// The component's key, or the object's id as a number.
  KeyId key;
  Document document;
  Place place;
};

struct Component {
  /// Null once it is removed. The entry stays, so that a walk over the others is not disturbed.
  void* self = nullptr;
  const Operations* operations = nullptr;
  KeyId key;
  bool loaded = false;
  bool had_data = false;
};

struct ModeRules {
  /// None stands for every mode.
  std::optional<SaveMode> mode;
  SaveRules rules;
};

/// What the plainest objects do without.
struct Details final : Counted {
  explicit Details(Allocator* allocator) noexcept
      : components(allocator),
        rules(allocator),
        socket(allocator),
        lost_parts(allocator),
        unclaimed(allocator),
        name(allocator) {}

  Vector<Component> components;
  Vector<ModeRules> rules;
  std::uint64_t part_of = 0;
  Vector<char> socket;
  /// Parts that its factory makes, and that were destroyed.
  Vector<std::uint64_t> lost_parts;
  Vector<Unclaimed> unclaimed;
  Vector<char> name;
  /// The whole object's data, until `Object::restore`.
  std::optional<Unclaimed> record;
};

/// All that a save or an announcement reads of an object, side by side.
struct ObjectData {
  std::uint64_t id = 0;
  /// Null while the slot is free.
  void* self = nullptr;
  const Operations* operations = nullptr;
  SceneData* scene = nullptr;
  /// May name an object that is not there, whose data is kept.
  std::uint64_t parent = 0;
  std::uint64_t prefab = 0;
  Shared<Details> details;
  std::uint32_t generation = 1;
  /// The last capture that has no more use for it.
  std::uint32_t captured_in = 0;
  Origin origin = Origin::authored;

  /// False promises that a save needs nothing of `details` but the components.
  bool has_extras = false;
  /// It is among the world's `watched`.
  bool watched = false;
  /// It had `before_save`, and is owed `after_save`.
  bool saving = false;
  /// A load is about to destroy it, which no save is to record.
  bool doomed = false;
  /// A load has yet to read it.
  bool unread = false;
  /// A load or `restore` has read it.
  bool loaded = false;
  bool had_data = false;
  /// It was registered although it is known to be destroyed.
  bool revenant = false;
  /// The level's copy of an object that lives in another scene now. The load destroys it.
  bool stand_in = false;

  [[nodiscard]] std::uint64_t part_of() const noexcept { return details ? details->part_of : 0; }
};

inline std::string_view text_of(const Vector<char>& text) noexcept {
  return {text.begin(), text.size()};
}

}  // namespace hitchless::detail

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
  /// It is to a component what a spawned object is to an object: a save that lacks it removes it,
  /// and its own removal is not recorded.
  bool added_in_play = false;
  /// Data is kept for it, which saves write in its place.
  bool awaits_restore = false;
};

/// One that the object is made with, and that the game removed.
struct RemovedComponent {
  KeyId key;
  /// False while the scene keeps data for it, from a save in which it was still there.
  bool is_saved = true;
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
        lost_in_play(allocator),
        removed(allocator),
        unclaimed(allocator),
        name(allocator) {}

  Vector<Component> components;
  Vector<ModeRules> rules;
  std::uint64_t part_of = 0;
  Vector<char> socket;
  /// Parts that its factory makes, and that were destroyed.
  IdSet lost_parts;
  /// Those that went since the load. See `OpenScene::gone_in_play`.
  Vector<std::uint64_t> lost_in_play;
  /// How many lost parts, at the end, were lost after the instant that a running capture saves.
  std::size_t lost_later = 0;
  Vector<RemovedComponent> removed;
  Vector<Unclaimed> unclaimed;
  Vector<char> name;
  /// The whole object's data, until `Object::restore`.
  std::optional<Unclaimed> record;
};

/// Siblings are sorted by it.
using Rank = std::pair<std::uint64_t, std::uint64_t>;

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
  /// Siblings are sorted by this and then by id. So it stays 0, which is not written, for as long
  /// as their ids rise.
  std::uint64_t order = 0;
  Shared<Details> details;
  std::uint32_t generation = 1;
  /// The last capture that has no more use for it.
  std::uint32_t captured_in = 0;
  /// A hash of its components' keys.
  std::uint16_t makeup = 0;
  Origin origin = Origin::authored;

  /// False promises that a save needs nothing of `details` but the components.
  bool has_extras = false;
  /// It was spawned, saved or loaded, so components that come now are not those it is made with.
  bool in_play = false;
  /// It is among its scene's `watched`.
  bool watched : 1 = false;
  /// It had `before_save`, and is owed `after_save`.
  bool saving : 1 = false;
  /// A load is about to destroy it, which no save is to record.
  bool doomed : 1 = false;
  /// A load has yet to read it.
  bool unread : 1 = false;
  /// A load or `restore` has read it.
  bool loaded : 1 = false;
  bool had_data : 1 = false;
  /// It was registered although it is known to be destroyed.
  bool revenant : 1 = false;
  /// The level's copy of an object that lives in another scene now. The load destroys it.
  bool stand_in : 1 = false;
  /// The game has moved this very instance between scenes, so a load may too.
  bool changes_scenes : 1 = false;
  /// It came after its scene's load, which had a record of it or of its end. Saves hold that.
  bool awaits_restore : 1 = false;
  /// A load has read it, and is yet to call `post_load`.
  bool owed_post_load : 1 = false;
  /// It has lost its parent. `parent`, `order` and the socket stay until the running capture has
  /// them.
  bool parent_gone : 1 = false;
  /// That, or `Details::lost_later`, is to be cleared once it is captured.
  bool holds_back : 1 = false;

  [[nodiscard]] Rank rank() const noexcept { return {order, id}; }
  [[nodiscard]] std::uint64_t part_of() const noexcept { return details ? details->part_of : 0; }
};

/// By slot. It grows a page at a time, so that registering an object never copies the others.
class ObjectTable {
 public:
  explicit ObjectTable(Allocator* allocator) noexcept : pages_(allocator) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  HITCHLESS_INLINE ObjectData& operator[](std::uint32_t slot) noexcept {
    return pages_[slot / page_size][slot % page_size];
  }
  HITCHLESS_INLINE const ObjectData& operator[](std::uint32_t slot) const noexcept {
    return pages_[slot / page_size][slot % page_size];
  }

  /// Adds a free slot. False if memory ran out.
  [[nodiscard]] bool add() noexcept {
    if (size_ % page_size == 0) {
      Vector<ObjectData> page(pages_.allocator());
      if (!page.reserve(page_size) || !pages_.push_back(std::move(page))) return false;
    }
    ++size_;
    return pages_.back().add() != nullptr;
  }

 private:
  static constexpr std::uint32_t page_size = 1024;

  Vector<Vector<ObjectData>> pages_;
  std::size_t size_ = 0;
};

/// A number and a hash with the same bits are one key here, as `ComponentRef` stores only those.
inline Component* component_of(Details& details, std::uint64_t key) noexcept {
  for (Component& component : details.components) {
    if (component.self != nullptr && component.key.value == key) return &component;
  }
  return nullptr;
}

inline std::string_view text_of(const Vector<char>& text) noexcept {
  return {text.begin(), text.size()};
}

}  // namespace hitchless::detail

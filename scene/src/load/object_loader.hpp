// The steps of a load that concern one object, for a whole load and for `Object::restore`.
#pragma once

#include "save/scene_format.hpp"

namespace hitchless::detail {

/// Every call does nothing for an object whose registration has ended, as the game may end one in
/// any callback.
class ObjectLoader {
 public:
  ObjectLoader(WorldData& world, SceneReport& report) noexcept : world_(world), report_(report) {}

  /// For data that was written then.
  [[nodiscard]] LoadEvent event_for(const SavedAt& saved) const;

  void remove_lost_parts(Object object, const StoredObject& stored);
  void attach(Object object, const StoredObject& stored);
  /// Without `stored` and its `document`, tells the object that it has no data.
  void read(Object object, const StoredObject* stored, const Document* document, LoadEvent event);
  void post_load(Object object, LoadEvent event);
  /// Both steps, for the components that were added since the object was read.
  void load_new_components(Object object, LoadEvent event);

  void note(SceneFinding::Kind kind, ObjectId object, KeyId key = {0, true});
  [[nodiscard]] bool ran_out_of_memory() const noexcept { return out_of_memory_; }

 private:
  /// The value as the game is to see it.
  [[nodiscard]] Value offered(Place place) const;
  void read_component(Details& details, std::size_t index, const Place& place, LoadEvent event);

  WorldData& world_;
  SceneReport& report_;
  bool out_of_memory_ = false;
};

}  // namespace hitchless::detail

// The steps of a load that concern one object, for a whole load and for `Object::restore`.
#pragma once

#include "load/reference_check.hpp"
#include "save/scene_format.hpp"

namespace hitchless::detail {

/// Every call does nothing for an object whose registration has ended, as the game may end one in
/// any callback.
class ObjectLoader {
 public:
  ObjectLoader(WorldData& world, SceneReport& report) noexcept
      : world_(world), report_(report), references_(world) {}

  /// For a finding about the object itself.
  static constexpr KeyId no_key{0, true};

  /// For data that was written then.
  [[nodiscard]] LoadEvent event_for(const SavedAt& saved) const;

  /// Destroys the parts that the record has as lost, and has the host make the components that
  /// the object lacks.
  void match_makeup(Object object, const ObjectRecord& stored);
  /// `again` attaches it even if it has that parent and socket, which makes it the last child.
  void attach(Object object, const ObjectRecord& stored, bool again = false);
  /// Without `stored` and its `document`, tells the object that it has no data.
  void read(const Object& object, const ObjectRecord* stored, const Document* document,
            const LoadEvent& of_load);
  void post_load(Object object, LoadEvent event);
  /// All the steps before `post_load`, for an object that was registered too late for them.
  void read_late(Object object, const LoadEvent& event);
  /// `read` and `post_load` for the components that were added since the object was read.
  void load_new_components(Object object, LoadEvent event);

  void report_broken_references() { references_.report(); }
  void note(SceneFinding::Kind kind, ObjectId object, KeyId key = no_key);
  /// False if nothing that it has read has a `post_load`.
  [[nodiscard]] bool owes_post_load() const noexcept { return owes_post_load_; }
  [[nodiscard]] bool ran_out_of_memory() const noexcept { return out_of_memory_; }

 private:
  /// The value as the game is to see it.
  [[nodiscard]] Value offered(const Place& place) const;
  void remove_lost_parts(Object object, const ObjectRecord& stored);
  void remove_components(Object object, const ObjectRecord& stored, SaveMode mode);
  /// Runs `read`, which reads `source` into the object or its component `key`, and notes a refusal.
  template <std::predicate Read>
  void watch_read(ObjectId object, KeyId key, const Place& source, Read&& read);
  void read_components(Object object, const ObjectRecord* stored, const Document* document,
                       const LoadEvent& event);
  void read_component(Details& details, std::size_t index, const Place& place, LoadEvent event);

  WorldData& world_;
  SceneReport& report_;
  ReferenceCheck references_;
  bool out_of_memory_ = false;
  bool owes_post_load_ = false;
};

}  // namespace hitchless::detail

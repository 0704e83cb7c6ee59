// Tells a `LoadReport` of the references that a load read, and whose targets are not there.
#pragma once

#include <hitchless/scene/references.hpp>

#include "world/world_data.hpp"

namespace hitchless::detail {

class ReferenceCheck {
 public:
  explicit ReferenceCheck(WorldData& world) noexcept
      : world_(world), found_(world.options.allocator) {}

  /// While it lives, the references that this thread loads are `holder`'s. They come through the
  /// thread, since a formatter that asked for a context would put every load on the slow path.
  class Reading {
   public:
    Reading(ReferenceCheck& check, ObjectId holder) noexcept;
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;
    ~Reading();

   private:
    friend void note_loaded_reference(Target target) noexcept;

    ReferenceCheck& check_;
    ObjectId holder_;
    const Reading* outer_;
  };

  /// For when every object of the load is in place.
  void report();

 private:
  friend void note_loaded_reference(Target target) noexcept;

  struct Reference {
    ObjectId holder;
    Target target;
  };

  /// Empty if it is there.
  std::string_view problem_with(Target target);

  WorldData& world_;
  Vector<Reference> found_;
  bool is_complete_ = true;
};

}  // namespace hitchless::detail

#pragma once

#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/read/objects.hpp>

#include <vector>

namespace hitchless::detail {

/// The C++ objects that have been made for a section's numbers, and who keeps them alive.
///
/// During a read it holds a share of every shared object that the read meets. Afterwards it holds
/// only *orphans*: objects that no smart pointer has taken, though a later read may. When orphans
/// are forgotten they are destroyed, one by one so that a chain takes no stack. But one that a raw
/// pointer was given is kept for good, since that pointer would dangle.
class MadeObjects {
 public:
  /// Counted from 1, in the order of making. Ids change only in `forget_up_to`.
  using Id = std::uint32_t;

  enum class Owner : std::uint8_t {
    none,  ///< It was made with `new`, and either kind of smart pointer may take it.
    shared,
    unique,
  };
  enum class Progress : std::uint8_t { waiting, loading, loaded, refused };

  struct Object {
    void* address = nullptr;
    const ObjectMaker* maker = nullptr;
    std::shared_ptr<void> share;
    std::weak_ptr<void> life;
    std::uint32_t number = 0;
    /// The one made before it for that number, as another type or in an earlier load.
    Id earlier = 0;
    /// The last of its smart pointers, in `holds_`.
    std::uint32_t last_hold = 0;
    /// Of a unique one: the object that holds it, or one further up. Also where its pointer lies.
    Id above = 0;
    std::uint32_t taken_at = 0;
    Owner owner = Owner::none;
    Progress progress = Progress::waiting;
    bool is_observed = false;
    /// It is in `met_`.
    bool is_met = false;
  };

  /// With `keeps_all`, no orphan goes before this does, and then all do.
  MadeObjects(std::uint32_t numbers, bool keeps_all);
  MadeObjects(const MadeObjects&) = delete;
  MadeObjects& operator=(const MadeObjects&) = delete;
  ~MadeObjects() { release(last()); }

  Object& operator[](Id id) noexcept { return objects_[id - 1]; }
  [[nodiscard]] Id last() const noexcept { return static_cast<Id>(objects_.size()); }

  /// 0 if there is none, or if it has died.
  Id find(std::uint32_t number, const ObjectMaker& maker);
  /// `present` is an object to use instead, which a unique pointer holds.
  Id make(std::uint32_t number, const ObjectMaker& maker, bool is_shared, void* present);
  /// Gives one without an owner its first share.
  void share(Id id, const ObjectMaker& maker);
  /// Notes that an object has a smart pointer to another.
  void add_hold(Id holder, Id held);
  /// The outermost of the objects that hold this one through unique pointers, or itself.
  Id top_of(Id id) noexcept;

  void end_read() noexcept;
  /// They are not found any more. Returns by how much the ids of the others have gone down.
  Id forget_up_to(Id id) noexcept;

 private:
  struct HoldOf {
    Id held = 0;
    /// The holder's hold before this one.
    std::uint32_t earlier = 0;
  };

  void meet(Id id);
  /// Lets go of the objects up to `end`.
  void release(Id end) noexcept;
  void release_orphan(Id id, Id end, Vector<Id>& unchecked) noexcept;

  std::vector<Object> objects_;
  /// By number less one.
  std::vector<Id> latest_;
  std::vector<HoldOf> holds_;
  /// The shared objects that this read has met.
  std::vector<Id> met_;
  Id forgotten_ = 0;
  bool keeps_all_;
};

}  // namespace hitchless::detail

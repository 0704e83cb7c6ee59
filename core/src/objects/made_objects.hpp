#pragma once

#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/read/objects.hpp>

#include <vector>

#include "objects/prefetch.hpp"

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
  /// Whether a raw pointer was given the object, and it is on the list of orphans.hpp.
  enum class Observed : std::uint8_t { no, yes, listed };

  /// A share of an object, or else a weak pointer to it. Most of a load's own time goes into memory
  /// that is new, so the two have one place.
  class Grip {
   public:
    Grip() noexcept : life_() {}
    Grip(Grip&& other) noexcept : Grip() { *this = std::move(other); }
    Grip& operator=(Grip&& other) noexcept;
    ~Grip() { is_firm_ ? std::destroy_at(&share_) : std::destroy_at(&life_); }

    /// Null unless it has one.
    [[nodiscard]] const std::shared_ptr<void>* share() const noexcept {
      return is_firm_ ? &share_ : nullptr;
    }
    void hold(std::shared_ptr<void> share) noexcept;
    /// False if the object has died.
    bool tighten() noexcept;
    void loosen() noexcept;

   private:
    union {
      std::shared_ptr<void> share_;  // NOLINT(*-identifier-naming): it is private
      std::weak_ptr<void> life_;     // NOLINT(*-identifier-naming): it is private
    };
    bool is_firm_ = false;
  };

  /// Its small members lie in the padding of its base.
  struct Object : Grip {
    Owner owner = Owner::none;
    Progress progress = Progress::waiting;
    Observed observed = Observed::no;
    std::uint32_t number = 0;
    void* address = nullptr;
    const ObjectMaker* maker = nullptr;
    /// The one made before it for that number, as another type or in an earlier load.
    Id earlier = 0;
    /// The last of its smart pointers, in `holds_`.
    std::uint32_t last_hold = 0;
    /// Of a unique one: the object that holds it, or one further up. Also where its pointer lies.
    Id above = 0;
    std::uint32_t taken_at = 0;

    [[nodiscard]] bool is_orphan() const noexcept {
      return owner == Owner::none || (share() != nullptr && share()->use_count() == 1);
    }
    /// Does nothing unless it is observed.
    void set_listed(bool is_listed) noexcept;
  };

  /// With `keeps_all`, no orphan goes before this does, and then all do.
  MadeObjects(std::uint32_t numbers, bool keeps_all);
  MadeObjects(const MadeObjects&) = delete;
  MadeObjects& operator=(const MadeObjects&) = delete;
  ~MadeObjects();

  Object& operator[](Id id) noexcept { return objects_[id - 1]; }
  [[nodiscard]] Id last() const noexcept { return static_cast<Id>(objects_.size()); }

  /// The highest of the section.
  [[nodiscard]] std::size_t numbers() const noexcept { return latest_.size(); }

  /// 0 if there is none, or if it has died.
  HITCHLESS_INLINE Id find(std::uint32_t number, const ObjectMaker& maker) {
    for (Id id = latest_[number - 1]; id > forgotten_; id = (*this)[id].earlier) {
      const Object& object = (*this)[id];
      if (object.maker != &maker && object.maker->id != maker.id) continue;
      return object.owner != Owner::shared || object.share() != nullptr || meet_again(id) ? id : 0;
    }
    return 0;
  }
  /// Fetches what `find` will need for the numbers that come after so many other pointers.
  HITCHLESS_INLINE void foresee(std::uint32_t after_24, std::uint32_t after_16,
                                std::uint32_t after_8) const noexcept {
    const auto latest = [&](std::uint32_t number) {
      return number - 1 < latest_.size() ? latest_[number - 1] : 0;
    };
    if (after_24 - 1 < latest_.size()) HITCHLESS_PREFETCH(&latest_[after_24 - 1]);
    if (const Id id = latest(after_16); id != 0) {
      HITCHLESS_PREFETCH(&objects_[id - 1]);
      HITCHLESS_PREFETCH(&objects_[id - 1].earlier);
    }
    if (const Id id = latest(after_8); id != 0) prefetch_counts(objects_[id - 1].address);
  }
  /// `present` is an object to use instead, which a unique pointer holds.
  Id make(std::uint32_t number, const ObjectMaker& maker, bool is_shared, void* present);
  /// Gives one without an owner its first share.
  void share(Id id, const ObjectMaker& maker);
  /// Notes that an object has a smart pointer to another.
  void add_hold(Id holder, Id held) {
    holds_.push_back({held, (*this)[holder].last_hold});
    (*this)[holder].last_hold = static_cast<std::uint32_t>(holds_.size());
  }
  /// The outermost of the objects that hold this one through unique pointers, or itself.
  Id top_of(Id id) noexcept;

  /// A pointer is about to take this object, which may have been an orphan.
  void meet(Id id) {
    if (id <= last_earlier_) met_.push_back(id);
  }
  void end_read() noexcept;
  /// They are not found any more. Returns by how much the ids of the others have gone down.
  Id forget_up_to(Id id) noexcept;

 private:
  struct HoldOf {
    Id held = 0;
    /// The holder's hold before this one.
    std::uint32_t earlier = 0;
  };

  /// For a shared object of an earlier read. False if it has died.
  bool meet_again(Id id);
  /// Lets go of the objects up to `end`.
  void release(Id end) noexcept;
  void release_orphan(Id id, Id end, Vector<Id>& unchecked) noexcept;

  std::vector<Object> objects_;
  /// By number less one.
  std::vector<Id> latest_;
  std::vector<HoldOf> holds_;
  /// The last that an earlier read made, and those of them that this read may have a share of.
  Id last_earlier_ = 0;
  std::vector<Id> met_;
  Id forgotten_ = 0;
  bool keeps_all_;
};

}  // namespace hitchless::detail

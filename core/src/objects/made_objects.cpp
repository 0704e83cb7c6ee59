#include "objects/made_objects.hpp"

#include <algorithm>

#include "objects/orphans.hpp"

namespace hitchless::detail {

MadeObjects::MadeObjects(std::uint32_t numbers, bool keeps_all)
    : latest_(numbers), keeps_all_(keeps_all) {}

MadeObjects::~MadeObjects() {
  release(last());
  for (; !objects_.empty(); objects_.pop_back()) {
    if (last() > lookahead) prefetch_counts((*this)[last() - lookahead].address);
  }
}

MadeObjects::Grip& MadeObjects::Grip::operator=(Grip&& other) noexcept {
  if (other.is_firm_) {
    hold(std::move(other.share_));
  } else {
    loosen();
    life_ = std::move(other.life_);
  }
  return *this;
}

HITCHLESS_INLINE void MadeObjects::Grip::hold(std::shared_ptr<void> share) noexcept {
  std::exchange(is_firm_, true) ? std::destroy_at(&share_) : std::destroy_at(&life_);
  new (&share_) std::shared_ptr<void>(std::move(share));
}

bool MadeObjects::Grip::tighten() noexcept {
  if (is_firm_) return true;
  if (auto locked = life_.lock()) hold(std::move(locked));
  return is_firm_;
}

HITCHLESS_INLINE void MadeObjects::Grip::loosen() noexcept {
  if (!std::exchange(is_firm_, false)) return;
  const std::shared_ptr<void> share = std::move(share_);
  std::destroy_at(&share_);
  new (&life_) std::weak_ptr<void>(share);
}

bool MadeObjects::meet_again(Id id) {
  meet(id);
  return (*this)[id].tighten();
}

MadeObjects::Id MadeObjects::make(std::uint32_t number, const ObjectMaker& maker, bool is_shared,
                                  void* present) {
  // Most loads make all the objects or few.
  if (objects_.size() == 1024) objects_.reserve(latest_.size());
  Object& object = objects_.emplace_back();
  const Id id = last();
  object.maker = &maker;
  object.number = number;
  // If making it throws, nothing is there to find or to free.
  object.owner = Owner::unique;
  if (present != nullptr) {
    object.address = present;
  } else if (is_shared && maker.create_shared != nullptr) {
    object.hold(maker.create_shared());
    object.address = object.share()->get();
    object.owner = Owner::shared;
  } else {
    object.address = maker.create();
    object.owner = Owner::none;
    if (is_shared) share(id, maker);
  }
  object.earlier = std::exchange(latest_[number - 1], id);
  return id;
}

void MadeObjects::share(Id id, const ObjectMaker& maker) {
  meet(id);
  Object& object = (*this)[id];
  // If sharing throws, it has freed the object, which then counts as one that died.
  object.owner = Owner::shared;
  object.hold(maker.share(object.address));
}

MadeObjects::Id MadeObjects::top_of(Id id) noexcept {
  Id top = id;
  while ((*this)[top].above != 0) top = (*this)[top].above;
  while (id != top) id = std::exchange((*this)[id].above, top);
  return top;
}

void MadeObjects::Object::set_listed(bool is_listed) noexcept {
  if (observed != (is_listed ? Observed::yes : Observed::listed)) return;
  observed = is_listed ? Observed::listed : Observed::yes;
  is_listed ? list_orphan({maker->id, address}) : unlist_orphan(address);
}

void MadeObjects::end_read() noexcept {
  const auto let_go = [](Object& object) {
    const bool is_orphan = object.is_orphan();
    if (object.observed != Observed::no) object.set_listed(is_orphan);
    if (!is_orphan) object.loosen();
  };
  for (const Id id : met_) let_go((*this)[id]);
  while (last_earlier_ != last()) {
    if (last() - last_earlier_ > lookahead)
      prefetch_counts((*this)[last_earlier_ + lookahead].address);
    let_go((*this)[++last_earlier_]);
  }
  met_.clear();
}

void MadeObjects::release_orphan(Id id, Id end, Vector<Id>& unchecked) noexcept {
  Object& orphan = (*this)[id];
  if (!orphan.is_orphan()) {
    orphan.set_listed(false);
    return;
  }

  // What it holds through unique pointers goes with it, and what those share may be orphans next.
  bool is_observed = false;
  Vector<Id> parts;
  for (Id part = id; part != 0;) {
    is_observed = is_observed || (*this)[part].observed != Observed::no;
    for (auto at = std::exchange((*this)[part].last_hold, 0); at != 0;
         at = holds_[at - 1].earlier) {
      const Id held = holds_[at - 1].held;
      if (held == 0) continue;
      if ((*this)[held].owner == Owner::unique) {
        is_observed = !parts.push_back(held) || is_observed;
      } else if (held <= end) {
        static_cast<void>(unchecked.push_back(held));
      }
    }
    part = parts.empty() ? 0 : parts.back();
    if (part != 0) parts.truncate(parts.size() - 1);
  }
  if (is_observed && !keeps_all_) {
    list_orphan({orphan.maker->id, orphan.address},
                orphan.share() != nullptr ? *orphan.share() : nullptr);
  } else {
    orphan.set_listed(false);
    if (orphan.owner == Owner::none) orphan.maker->destroy(orphan.address);
  }
  // What is kept for good is no longer this load's to take off the list.
  orphan.observed = Observed::no;
  orphan.owner = Owner::shared;
  orphan.loosen();
}

void MadeObjects::release(Id end) noexcept {
  const auto objects = std::span(objects_).first(end);
  const auto is_held = [](const Object& one) {
    return one.share() != nullptr || one.owner == Owner::none;
  };
  if (std::none_of(objects.begin(), objects.end(), is_held)) return;

  // With a share of each, destroying one destroys no other.
  for (Object& object : objects) object.tighten();
  Vector<Id> unchecked;
  for (Id id = 1; id <= end; ++id) {
    release_orphan(id, end, unchecked);
    while (!unchecked.empty()) {
      const Id next = unchecked.back();
      unchecked.truncate(unchecked.size() - 1);
      release_orphan(next, end, unchecked);
    }
  }
  for (Object& object : objects) object.loosen();
}

MadeObjects::Id MadeObjects::forget_up_to(Id id) noexcept {
  HITCHLESS_ASSERT(met_.empty());
  forgotten_ = std::max(forgotten_, id);
  // Moving the others takes no longer than making the forgotten ones did.
  if (keeps_all_ || forgotten_ < last() - forgotten_) return 0;
  const Id gone = std::exchange(forgotten_, 0);
  release(gone);
  last_earlier_ -= gone;
  for (const Object& object : objects_) latest_[object.number - 1] = 0;
  objects_.erase(objects_.begin(), std::next(objects_.begin(), static_cast<std::ptrdiff_t>(gone)));

  const auto moved = [&](Id old) { return old > gone ? old - gone : 0; };
  // Holds were added in the order of the reads, so those of the remaining objects come last.
  std::size_t old_holds = holds_.size();
  for (const Object& object : objects_) {
    for (auto at = object.last_hold; at != 0; at = holds_[at - 1].earlier)
      old_holds = std::min<std::size_t>(old_holds, at - 1);
  }
  holds_.erase(holds_.begin(), std::next(holds_.begin(), static_cast<std::ptrdiff_t>(old_holds)));
  const auto moved_hold = [&](std::uint32_t old) {
    return old > old_holds ? static_cast<std::uint32_t>(old - old_holds) : 0;
  };
  for (HoldOf& hold : holds_) hold = {moved(hold.held), moved_hold(hold.earlier)};
  for (Id one = 1; one <= last(); ++one) {
    Object& object = (*this)[one];
    object.earlier = std::exchange(latest_[object.number - 1], one);
    object.above = moved(object.above);
    object.last_hold = moved_hold(object.last_hold);
  }
  return gone;
}

}  // namespace hitchless::detail

#include "objects/object_queue.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "objects/prefetch.hpp"
#include "read/document_data.hpp"
#include "write/buffer_runs.hpp"
#include "write/copy_entry.hpp"

namespace hitchless::detail {
namespace {

constinit std::atomic<std::uint32_t> observed_type_count{0};

/// Objects within so many bytes have one hash.
constexpr std::uintptr_t granule = 64;
/// No section has an object with this number.
constexpr std::uint32_t lost_number = UINT32_MAX;

std::uintptr_t address_of(Identity identity) noexcept {
  return detail::bit_cast<std::uintptr_t>(identity.address);
}

HITCHLESS_INLINE void put_object_number(Encoder& out, std::uint32_t number) {
  if (out.room() < sizeof number) [[unlikely]] {
    out.put_number(number, sizeof number);
    return;
  }
  const Encoder::Mark end = out.mark_after(sizeof number);
  Backend::Cursor(out.bytes(), out.used()).put(number);
  out.advance_to(end);
}

/// Null if the pointer needs no number, and is written.
HITCHLESS_INLINE ObjectQueue* queue_for(Encoder& out, const void* address) {
  if (address != nullptr && out.settings().follows_pointers) [[likely]]
    return ObjectQueue::of(out);
  put_object_number(out, scatter(detail::bit_cast<std::uintptr_t>(address), 0));
  return nullptr;
}
static_assert(scatter(0, 0) == 0);

TypeTable::Versioned versioned(const Encoder& out, const Type& type, std::uint32_t written_at) {
  return {&type, written_at == out.settings().data_version ? section_version : written_at};
}

}  // namespace

bool mark_as_observed(ObservedMark& mark) noexcept {
  // Each library of the program may come here for one type. Libraries start one at a time.
  if (mark == 0) {
    mark = observed_type_count + 1;
    ++observed_type_count;
  }
  return true;
}

std::uint32_t count_observed_types() noexcept { return observed_type_count; }

ObjectQueue::ObjectQueue(Allocator* allocator) noexcept
    : objects_(allocator),
      latest_(allocator),
      queued_(allocator),
      groups_(allocator),
      types_(allocator),
      shared_more_(allocator),
      copies_(allocator),
      unowned_copies_(allocator),
      sources_(allocator),
      paths_(allocator) {}

bool ObjectQueue::make_for(Encoder& out) {
  auto made = Counted::make<ObjectQueue>(out.allocator_, out.allocator_);
  if (made && made->grow()) {
    out.objects_ = std::move(made);
  } else {
    out.fail(out_of_memory());
  }
  return !out.failed();
}

void ObjectQueue::clear() noexcept {
  if (objects_.size() < latest_.size() / 16) {
    for (const Object& object : objects_) latest_[home_of(address_of(object.identity))] = 0;
  } else {
    std::fill(latest_.begin(), latest_.end(), 0);
  }
  queued_.truncate(0);
  for (std::size_t left = objects_.size(); left != 0; objects_.truncate(--left)) {
    if (left <= std::size_t{8} * lookahead) continue;
    Backend::prefetch(&objects_[left - (std::size_t{8} * lookahead)], 1);
    prefetch_counts(objects_[left - (std::size_t{3} * lookahead)].identity.address);
  }
  copies_.truncate(0);
  unowned_copies_.truncate(0);
  sources_.truncate(0);
  types_.truncate(0);
  shared_more_.truncate(0);
  paths_.clear();
  holder_ = {};
  unowned_count_ = 0;
  first_type_ = {};
  has_several_types_ = is_in_object_ = false;
}

// Neighbours in memory are neighbours in the table. Objects are mostly met in about the order in
// which they were made, so that spares most cache misses.
HITCHLESS_INLINE std::size_t ObjectQueue::home_of(std::uintptr_t address) const noexcept {
  const std::uint64_t region = std::uint64_t{address >> 24} * 0x9E3779B97F4A7C15ULL;
  // Without the page, objects at the starts of pages would use few cells.
  const std::uintptr_t nearby = (address / granule) + (address / 4096);
  return (nearby + static_cast<std::size_t>(region >> 32)) & (latest_.size() - 1);
}

bool ObjectQueue::grow() noexcept {
  if (!latest_.resize(std::max<std::size_t>(4 * latest_.size(), 256))) return false;
  std::fill(latest_.begin(), latest_.end(), 0);
  std::uint32_t number = 0;
  for (Object& object : objects_)
    object.next = std::exchange(latest_[home_of(address_of(object.identity))], ++number);
  return true;
}

HITCHLESS_INLINE std::uint32_t ObjectQueue::find(Identity identity) const noexcept {
  for (std::uint32_t number = latest_[home_of(address_of(identity))]; number != 0;) {
    const Object& object = objects_[number - 1];
    if (object.identity.address == identity.address && object.identity.type == identity.type)
      return object.has_died() ? 0 : number;
    number = object.next;
  }
  return 0;
}

HITCHLESS_INLINE void ObjectQueue::foresee(const void* later, const void* sooner) const noexcept {
  HITCHLESS_PREFETCH(&latest_[home_of(address_of({{}, later}))]);
  prefetch_counts(sooner);
  if (const std::uint32_t number = latest_[home_of(address_of({{}, sooner}))]; number != 0) {
    HITCHLESS_PREFETCH(&objects_[number - 1]);
    HITCHLESS_PREFETCH(&objects_[number - 1].has_life);
  }
}

HITCHLESS_INLINE std::uint32_t ObjectQueue::add(Encoder& out, Identity identity) {
  Object* object = 2 * objects_.size() < latest_.size() || grow() ? objects_.add() : nullptr;
  if (object == nullptr) [[unlikely]] {
    out.fail(out_of_memory());
    return 0;
  }
  const auto number = static_cast<std::uint32_t>(objects_.size());
  prefetch_past(object);
  object->identity = identity;
  object->next = std::exchange(latest_[home_of(address_of(identity))], number);
  ++unowned_count_;
  if (number == 1) first_type_ = identity.type;
  has_several_types_ = has_several_types_ || identity.type != first_type_;
  return number;
}

HITCHLESS_INLINE std::uint32_t ObjectQueue::number_for(Encoder& out, Identity identity) {
  const std::uint32_t known = find(identity);
  return known != 0 ? known : add(out, identity);
}

HITCHLESS_INLINE void ObjectQueue::set_state(Object& object, State state) noexcept {
  HITCHLESS_ASSERT(!object.is_owned());
  object.state = state;
  if (object.is_owned()) --unowned_count_;
}

HITCHLESS_INLINE void ObjectQueue::note_path(Encoder& out, Object& object) {
  out.pointer_depth_ = std::max(out.pointer_depth_, out.depth_ + 1);
  // A program that saves no raw pointer does not pay for paths.
  if (out.observed_types_ == 0) return;
  object.path = paths_.add(holder_, out.members_, out.depth_);
  if (object.path == 0) out.fail(out_of_memory());
}

HITCHLESS_INLINE std::shared_ptr<const void>* ObjectQueue::put_shared(Encoder& out,
                                                                      SavedObject object) {
  const Identity identity{object.type->id, object.address};
  std::uint32_t number = find(identity);
  // What a unique pointer owned may have died unnoticed.
  if (number == 0 || objects_[number - 1].state == State::unique) number = add(out, identity);
  put_object_number(out, number);
  if (number == 0 || objects_[number - 1].is_owned()) return nullptr;

  set_state(objects_[number - 1], State::shared);
  note_path(out, objects_[number - 1]);
  Queued* queued = queued_.add();
  if (queued == nullptr) {
    out.fail(out_of_memory());
    return nullptr;
  }
  prefetch_past(queued);
  queued->type = object.type;
  queued->number = number;
  return &queued->share;
}

HITCHLESS_INLINE void ObjectQueue::put_weak(Encoder& out, Identity object,
                                            const std::shared_ptr<const void>& locked) {
  const std::uint32_t known = find(object);
  const std::uint32_t number = known != 0 ? known : add(out, object);
  if (number != known) {
    objects_[number - 1].life = locked;
    objects_[number - 1].has_life = true;
    note_path(out, objects_[number - 1]);
  }
  put_object_number(out, number);
}

HITCHLESS_INLINE void ObjectQueue::put_observer(Encoder& out, Identity object) {
  const std::uint32_t number = number_for(out, object);
  put_object_number(out, number);
  if (number == 0 || objects_[number - 1].state != State::watched) return;
  set_state(objects_[number - 1], State::observed);
  note_path(out, objects_[number - 1]);
}

// An object that is written twice becomes two, as any other value does.
void ObjectQueue::put_owner(Encoder& out, Identity object) {
  std::uint32_t number = find(object);
  if (number == 0 || objects_[number - 1].is_owned()) number = add(out, object);
  put_object_number(out, number);
  if (number != 0) set_state(objects_[number - 1], State::unique);
}

Identity ObjectQueue::identity_of_copy(Encoder& out, const Index& index, std::uint32_t number) {
  const DocumentData& source = DocumentData::of(index);
  if ((sources_.empty() || sources_.back().get() != &source) &&
      !sources_.push_back(Shared<DocumentData>::share(const_cast<DocumentData*>(&source)))) {
    out.fail(out_of_memory());
  }
  return {type_id<StoredObject>, &source.objects[number - 1]};
}

void ObjectQueue::put_copied(Encoder& out, const Place& reference) {
  if (identity_of(reference) == 0) {
    put_object_number(out, is_lost(reference) ? lost_number : 0);
    return;
  }
  const Identity identity = identity_of_copy(out, *reference.index, identity_of(reference));
  if (is_owner(*reference.type)) {
    put_owner(out, identity);
    return;
  }
  if (const std::uint32_t known = find(identity); known != 0) {
    put_object_number(out, known);
    return;
  }

  const std::uint32_t number = add(out, identity);
  put_object_number(out, number);
  if (number == 0) return;
  const bool is_apart =
      static_cast<const StoredObject*>(identity.address)->home == StoredObject::Home::apart;
  set_state(objects_[number - 1], is_apart ? State::shared : State::observed);
  out.pointer_depth_ = std::max(out.pointer_depth_, out.depth_ + 1);
  if (!(is_apart ? copies_ : unowned_copies_).push_back({target_of(reference), number}))
    out.fail(out_of_memory());
}

std::uint32_t ObjectQueue::new_object(Encoder& out, const Index* source, std::uint32_t replaced) {
  // Without an address of its own, it gets one that no object has and that hashes well.
  const Identity identity =
      source != nullptr ? identity_of_copy(out, *source, replaced)
                        : Identity{{}, detail::bit_cast<const void*>(granule * objects_.size())};
  const std::uint32_t number = add(out, identity);
  if (number != 0) set_state(objects_[number - 1], State::observed);
  return number;
}

void ObjectQueue::begin_objects(Encoder& out, std::span<const std::uint32_t> numbers,
                                TypeTable::Versioned type) {
  out.put_objects_header(type, numbers.size());
  ElementRuns runs(out, *builtin_type(Kind::u32));
  for (const std::uint32_t number : numbers) {
    if (is_in_object_ || number == 0 || number > count() || objects_[number - 1].is_owned()) {
      out.fail({ErrorCode::invalid_argument,
                {"object ", number, " is unknown, is written twice, or lies inside another"}});
      return;
    }
    set_state(objects_[number - 1], State::shared);
    put_object_number(out, number);
    runs.add();
  }
  runs.finish();
  is_in_object_ = out.enter();
}

void ObjectQueue::end_objects(Encoder& out) {
  if (!std::exchange(is_in_object_, false)) return;
  out.leave();
  write_queued(out);
}

void ObjectQueue::end_entry(Encoder& out, KeyView key, const Type& type) {
  if (!paths_.end_entry(out.depth_, key, type)) out.fail(out_of_memory());
  if (!is_in_object_) write_queued(out);
}

// In waves: those that the last wave led to are sorted by type, so that they make columns.
void ObjectQueue::write_queued(Encoder& out) {
  is_in_object_ = true;
  for (std::size_t done = 0; !out.failed() && (done != queued_.size() || !copies_.empty());) {
    if (!group_wave(std::exchange(done, queued_.size()), queued_.size())) out.fail(out_of_memory());
    for (const Group& group : groups_) write_group(out, group);
    if (!copies_.empty()) write_copies(out);
  }
  queued_.truncate(0);
  holder_ = {};
  is_in_object_ = false;
}

bool ObjectQueue::group_wave(std::size_t first, std::size_t end) noexcept {
  groups_.truncate(0);
  for (auto at = static_cast<std::uint32_t>(first); at != end; ++at) {
    prefetch_past(&queued_[at]);
    const SavedType* type = queued_[at].type;
    auto* group = std::find_if(groups_.begin(), groups_.end(),
                               [&](const Group& one) { return one.type == type; });
    if (group == groups_.end()) {
      if (!groups_.push_back({type, at, at, 1})) return false;
    } else {
      queued_[std::exchange(group->last, at)].next = at;
      ++group->count;
    }
  }
  return true;
}

void ObjectQueue::write_group(Encoder& out, const Group& group) {
  const SavedType& type = *group.type;
  if (std::find(types_.begin(), types_.end(), &type) == types_.end() && !types_.push_back(&type))
    out.fail(out_of_memory());
  out.put_objects_header({type.stored}, group.count);
  // Values are noted a stretch at a time, since any of them may end the buffer.
  const auto put_each = [&](const Type* stored, const auto& put) HITCHLESS_INLINE_LAMBDA {
    std::uint64_t start = out.position();
    std::uint32_t noted = 0;
    for (std::uint32_t done = 1, at = group.first; done <= group.count && !out.failed(); ++done) {
      prefetch_past(&queued_[at]);
      Backend::prefetch(out.bytes().data(), 1, out.used() + 1024);
      put(at);
      at = queued_[at].next;
      if (out.position() - start >= min_run_size || (done == group.count && noted != 0)) {
        out.note_values(stored, start, done - std::exchange(noted, done));
        start = out.position();
      }
    }
  };
  put_each(builtin_type(Kind::u32),
           [&](std::uint32_t at) { put_object_number(out, queued_[at].number); });
  if (!out.enter()) return;
  std::uint32_t ahead = group.first;
  put_each(type.stored, [&](std::uint32_t at) {
    // Two at a time, until it is far enough ahead.
    for (int i = 0; i < 2 && ahead != group.last && ahead - at < lookahead; ++i) {
      ahead = queued_[ahead].next;
      prefetch_counts(queued_[ahead].share.get());
      Backend::prefetch(queued_[ahead].share.get(), std::min<std::size_t>(type.size + 63, 256));
      // What it holds was often made at the same time.
      prefetch_past(queued_[ahead].share.get());
    }
    Object& object = objects_[queued_[at].number - 1];
    prefetch_past(&object);
    const std::shared_ptr<const void> share = std::move(queued_[at].share);
    const long shares = share.use_count();
    if (!object.has_life && shares != 0) {
      object.life = share;
      object.has_life = true;
    }
    object.size = static_cast<std::uint32_t>(std::min<std::size_t>(type.size, UINT32_MAX));
    // Besides this share and the one that led here.
    if (shares > 2 && !shared_more_.push_back(queued_[at].number)) out.fail(out_of_memory());
    holder_ = {type.stored, object.path, out.depth_ + 1};
    type.write(out, type, object.identity.address);
  });
  out.leave();
}

void ObjectQueue::write_copies(Encoder& out) {
  std::size_t wave_end = 0;
  for (std::size_t first = 0, end = 0; first != copies_.size() && !out.failed(); first = end) {
    if (first == wave_end) {
      const auto wave = copies_.span().subspan(std::exchange(wave_end, copies_.size()));
      std::sort(wave.begin(), wave.end(), [](const Copy& a, const Copy& b) {
        return std::pair(a.value.type->id, a.number) < std::pair(b.value.type->id, b.number);
      });
    }
    const Place like = copies_[first].value;
    while (end != wave_end && copies_[end].value.type == like.type &&
           copies_[end].value.data_version == like.data_version) {
      ++end;
    }
    out.put_objects_header(
        versioned(out, *like.type, std::min(like.data_version, section_version - 1)), end - first);
    const auto put_each = [&](const Type& type, const auto& put) {
      ElementRuns runs(out, type);
      for (std::size_t i = first; i != end; ++i, runs.add()) put(i);
      runs.finish();
    };
    put_each(*builtin_type(Kind::u32),
             [&](std::size_t i) { put_object_number(out, copies_[i].number); });
    if (!out.enter()) break;
    // A copy may add others, and so move this one.
    put_each(*like.type, [&](std::size_t i) { copy_value(out, Place(copies_[i].value)); });
    out.leave();
  }
  copies_.truncate(0);
}

// A pointer to a member or a plain base of a saved object would come back as a second object.
void ObjectQueue::check_overlap(Encoder& out, const Object& outer) const {
  if (out.failed()) return;
  const std::uintptr_t start = address_of(outer.identity);
  for (std::uintptr_t at = start / granule * granule; at < start + outer.size; at += granule) {
    for (std::uint32_t number = latest_[home_of(at)]; number != 0;) {
      const Object& inner = objects_[number - 1];
      number = inner.next;
      if (address_of(inner.identity) - start >= outer.size || &inner == &outer || !inner.has_life ||
          inner.size > outer.size || inner.has_died() || outer.has_died()) [[likely]] {
        continue;
      }
      const auto has_type = [&](const SavedType* one) { return one->id == outer.identity.type; };
      const std::string_view name =
          (*std::find_if(types_.begin(), types_.end(), has_type))->stored->name;
      out.fail(paths_.within_path(
          inner.path, {ErrorCode::invalid_argument,
                       {"a shared or weak pointer points to a member of a saved ",
                        name.empty() ? "object" : name,
                        ", or to a base without virtual functions. Point to the whole object"}}));
      return;
    }
  }
}

void ObjectQueue::settle_unowned(Encoder& out) {
  // What a copied pointer observes is kept, even if its owner was not copied.
  for (std::size_t i = 0; i != unowned_copies_.size() && !out.failed(); ++i) {
    Object& object = objects_[unowned_copies_[i].number - 1];
    if (object.is_owned()) continue;
    set_state(object, State::shared);
    if (!copies_.push_back(unowned_copies_[i])) out.fail(out_of_memory());
    write_queued(out);
  }
  // A shared pointer into an object has a share of it. A weak one has none, and no owner either.
  if (has_several_types_ && unowned_count_ == 0) {
    for (const std::uint32_t number : shared_more_) {
      prefetch_past(&objects_[number - 1]);
      check_overlap(out, objects_[number - 1]);
    }
  } else if (has_several_types_) {
    for (const Object& object : objects_) check_overlap(out, object);
  }
  if (unowned_count_ == 0 || out.failed()) return;

  out.put_objects_header({}, unowned_count_);
  for (std::uint32_t number = 1; number <= objects_.size() && !out.failed(); ++number) {
    const Object& object = objects_[number - 1];
    if (object.state == State::watched) put_object_number(out, number);
    if (object.state != State::observed) continue;
    if (!object.identity.type || object.identity.type == type_id<StoredObject>) {
      out.fail({ErrorCode::invalid_argument, {"object ", number, " was never written"}});
      return;
    }
    out.fail(paths_.within_path(object.path,
                                {ErrorCode::invalid_argument,
                                 "a raw pointer's target is not in the save. A shared_ptr or "
                                 "unique_ptr to its type, in the same section, must own it"}));
  }
}

void ObjectQueue::finish(Encoder& out) noexcept {
  if (objects_.empty()) return;
  const auto settled = without_exceptions([&]() -> Result<void> {
    write_queued(out);
    settle_unowned(out);
    return {};
  });
  if (!settled) out.fail(settled.error());
  clear();
}

std::shared_ptr<const void>* put_shared(Encoder& out, SavedObject object) {
  ObjectQueue* queue = queue_for(out, object.address);
  return queue != nullptr ? queue->put_shared(out, object) : nullptr;
}

void foresee_objects(Encoder& out, const void* later, const void* sooner) {
  if (const ObjectQueue* queue = ObjectQueue::of(out)) queue->foresee(later, sooner);
}

void put_weak(Encoder& out, Identity object, const std::shared_ptr<const void>& locked) {
  if (ObjectQueue* queue = queue_for(out, object.address)) queue->put_weak(out, object, locked);
}

void put_observer(Encoder& out, Identity object) {
  if (ObjectQueue* queue = queue_for(out, object.address)) queue->put_observer(out, object);
}

void put_owner(Encoder& out, Identity object) {
  if (ObjectQueue* queue = queue_for(out, object.address)) queue->put_owner(out, object);
}

std::uint32_t new_object(Encoder& out) {
  ObjectQueue* queue = ObjectQueue::of(out);
  return queue != nullptr ? queue->new_object(out, nullptr, 0) : 0;
}

std::uint32_t replace_object(Encoder& out, const Place& in, std::uint32_t number) {
  ObjectQueue* queue = ObjectQueue::of(out);
  return queue != nullptr ? queue->new_object(out, in.index, number) : 0;
}

bool is_object(Encoder& out, std::uint32_t number) {
  const ObjectQueue* queue = ObjectQueue::of(out);
  return queue != nullptr && number != 0 && number <= queue->count();
}

void begin_objects(Encoder& out, std::span<const std::uint32_t> numbers, const Type& type,
                   std::uint32_t written_at) {
  if (ObjectQueue* queue = ObjectQueue::of(out))
    queue->begin_objects(out, numbers, versioned(out, type, written_at));
}

void end_objects(Encoder& out) {
  if (ObjectQueue* queue = ObjectQueue::of(out)) queue->end_objects(out);
}

}  // namespace hitchless::detail

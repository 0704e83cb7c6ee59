// Recursion here goes through the game's types, and is bounded as graph_load.hpp says.
// NOLINTBEGIN(misc-no-recursion)
#include "objects/graph_load.hpp"

#include <hitchless/core/detail/read/report_hooks.hpp>
#include <hitchless/core/object_graph.hpp>

#include <algorithm>
#include <map>

#include "read/document_data.hpp"
#include "report/loss_log.hpp"

namespace hitchless::detail {
namespace {

using Observed = MadeObjects::Observed;
using Owner = MadeObjects::Owner;
using Progress = MadeObjects::Progress;

// Objects inside one another. The sizes of stack only matter where each is deep in itself.
constexpr std::uint32_t max_plain_depth = 24;
constexpr std::size_t max_plain_stack = 96 << 10;
constexpr std::uint32_t max_graph_depth = 64;
constexpr std::size_t max_graph_stack = 256 << 10;

/// Each lesson walks the object, which may have any number of deep pointers.
constexpr std::uint32_t max_lessons = 8;
constexpr std::size_t max_links = 256;
/// What even the smallest copy counts as.
constexpr std::uint32_t min_copy_size = 256;

HITCHLESS_INLINE std::uintptr_t stack_position() noexcept {
#if defined(__GNUC__) || defined(__clang__)
  // A sanitizer may keep locals elsewhere.
  return detail::bit_cast<std::uintptr_t>(__builtin_frame_address(0));
#else
  const volatile char local = 0;
  return detail::bit_cast<std::uintptr_t>(&local);
#endif
}

/// Calls `visit(site, reference)`, without going into the objects of owners.
template <class Site, class Visit>
void for_each_reference(const Place& value, const Site& site, const Visit& visit) {
  if (!value.type->has_references) return;
  if (value.kind() == Kind::reference) {
    visit(site, value);
  } else if (value.has_members()) {
    for (MemberWalk walk(value); walk.next();) {
      if (!walk.place().type->has_references) continue;
      // All scopes are of one type, so only the way to them tells them apart.
      const std::uint64_t way = (std::rotl(site.way, 23) + 1) * 0x9E3779B97F4A7C15ULL;
      for_each_reference(walk.place(),
                         value.kind() == Kind::scope ? Site{site.record, way + walk.key().value}
                                                     : Site{value.type, walk.key().value},
                         visit);
    }
  } else {
    for (ElementWalk walk(value); walk.next();) for_each_reference(walk.place(), site, visit);
  }
}

bool follows_owner(const Place& in, std::uint32_t number) noexcept {
  return DocumentData::of(*in.index).objects[number - 1].home == StoredObject::Home::owner;
}

/// The caller reports the refusal. This gives the error its cause, which the types do not show.
LoadedObject refuse(const Place& in, std::string_view cause) noexcept {
  log_loss(in, {Loss::Cause::pointer, {{}, cause}});
  return {};
}

LoadedObject without_maker(const Place& in, const Choice& choice) noexcept {
  if (choice.lacks_registry)
    return refuse(in, "a pointer to a base class needs a TypeRegistry in the reader's context");
  if (choice.unknown) report_unknown(in, *choice.unknown);
  return {choice.unknown.has_value()};
}

/// For a pointer that was saved with its object inside it, and so shares it with no other.
LoadedObject load_unshared(const Place& in, const Place& stored, const PointerType& pointer,
                           const Pointee& present) {
  if (pointer.hold == Hold::weak || pointer.hold == Hold::observer) return {};
  const Choice choice = choose(stored, pointer, present);
  if (choice.maker == nullptr) return without_maker(in, choice);
  const ObjectMaker& maker = *choice.maker;
  if (choice.present != nullptr)
    return {maker.load(choice.value, choice.present), const_cast<void*>(present.object)};
  if (pointer.hold == Hold::shared) {
    std::shared_ptr<void> fresh = maker.share(maker.create());
    if (!maker.load(choice.value, fresh.get())) return {};
    void* address = choice.address_of(fresh.get());
    return {true, address, std::move(fresh)};
  }
  std::unique_ptr<void, void (*)(void*)> fresh(maker.create(), maker.destroy);
  if (!maker.load(choice.value, fresh.get())) return {};
  return {true, choice.address_of(fresh.release())};
}

}  // namespace

struct GraphLoads::Item {
  Item(const LossLog& log, const Index& section) : thread(&log), load(section, false) {}

  const LossLog* thread;
  GraphLoad load;
  Item* next = nullptr;
};

GraphLoad& GraphLoads::of(const LossLog& thread, const Index& section) {
  for (Item* item = first_; item != nullptr; item = item->next) {
    if (item->thread == &thread) return item->load;
  }
  auto* added = new Item(thread, section);
  while (!first_.compare_exchange_weak(added->next, added)) {
  }
  return added->load;
}

void GraphLoads::destroy_all() noexcept {
  for (Item* item = first_.exchange(nullptr); item != nullptr;)
    delete std::exchange(item, item->next);
}

/// What an `ObjectGraph` has.
struct KeptLoads final : Counted {
  struct Item {
    explicit Item(const Index& index)
        : section(Shared<DocumentData>::share(const_cast<DocumentData*>(&DocumentData::of(index)))),
          load(index, true) {}

    Shared<DocumentData> section;
    GraphLoad load;
  };

  std::map<const Index*, Item> by_section;

 private:
  void unreferenced() noexcept override { delete this; }
};

struct GraphLoad::Frame {
  Frame(GraphLoad& graph, Id object, const Place& stored) noexcept
      : load(&graph),
        outer(std::exchange(graph.frame_, this)),
        value(&stored),
        id(object),
        depth(outer != nullptr ? outer->depth + 1 : 1) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() {
    load->frame_ = outer;
    if (!is_done) load->was_interrupted_ = true;
  }

  GraphLoad* load;
  Frame* outer;
  const Place* value;
  Id id;
  std::uint32_t depth;
  /// The pointer that it is following, unless that has been learnt, and where that lies.
  const PointerType* pointer = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t lessons = 0;
  bool is_done = false;
};

GraphLoad::GraphLoad(const Index& section, bool keeps_all)
    : section_(&section),
      made_(object_count(section), keeps_all),
      met_pointers_((section.bytes.size() / 128) + 1) {}

GraphLoad* GraphLoad::open_for(const Place& in) noexcept {
  GraphLoad* load = open_graph_of(in.index->loss_log());
  while (load != nullptr && load->section_ != in.index) load = load->outer_;
  return load;
}

GraphLoad& GraphLoad::open(const Place& in) {
  LossLog& log = in.index->loss_log();
  GraphLoad* load = nullptr;
  if (auto* graph = in.context().find<ObjectGraph>()) {
    if (!graph->loads_) graph->loads_ = Shared<KeptLoads>::adopt(new KeptLoads());
    load = &graph->loads_->by_section.try_emplace(in.index, *in.index).first->second.load;
  } else {
    load = &DocumentData::of(*in.index).graph_loads.of(log, *in.index);
  }
  load->outer_ = std::exchange(open_graph_of(log), load);
  load->has_met_pointer_ = false;
  load->copied_size_ = 0;
  return *load;
}

void GraphLoad::end_read(GraphLoad*& open, const Index& section) noexcept {
  GraphLoad& load = *open;
  // A hook may have read another section, and from there this one again.
  if (load.section_ != &section || load.frame_ != nullptr || load.copy_depth_ != 0) return;
  open = load.outer_;
  load.made_.end_read();
  load.links_.clear();
  load.queued_.clear();
  if (load.has_met_pointer_) load.reads_.back().last_made = load.made_.last();
  // An exception has left objects half read, which no later read may take.
  if (std::exchange(load.was_interrupted_, false)) load.forget_reads(load.reads_.size());
}

void end_graph_read(GraphLoad*& open, const Index& section) noexcept {
  GraphLoad::end_read(open, section);
}

void GraphLoad::forget_reads(std::size_t end) noexcept {
  if (end == forgotten_reads_) return;
  for (; forgotten_reads_ != end; ++forgotten_reads_) {
    const Read& read = reads_[forgotten_reads_];
    for (std::uint32_t bit = read.first / 4; bit <= read.last / 4;) {
      const bool is_whole = bit % 32 == 0 && read.last / 4 - bit >= 31;
      met_pointers_[bit / 32] &= is_whole ? 0 : ~(1U << (bit % 32));
      bit += is_whole ? 32 : 1;
    }
  }
  const Id gone = made_.forget_up_to(reads_[end - 1].last_made);
  if (gone == 0 && 2 * end < reads_.size()) return;
  reads_.erase(reads_.begin(), std::next(reads_.begin(), static_cast<std::ptrdiff_t>(end)));
  forgotten_reads_ = 0;
  for (Read& read : reads_) read.last_made -= gone;
}

void GraphLoad::forget_read_of(std::uint32_t offset) noexcept {
  std::size_t read = forgotten_reads_;
  while (read != reads_.size() && (offset < reads_[read].first || offset > reads_[read].last))
    ++read;
  if (read != reads_.size()) forget_reads(read + 1);
}

HITCHLESS_INLINE void GraphLoad::note_outer_pointer(std::uint32_t offset) {
  const std::uint32_t bit = 1U << (offset / 4 % 32);
  if (!has_met_pointer_) {
    if ((met_pointers_[offset / 128] & bit) != 0) forget_read_of(offset);
    reads_.emplace_back();
    has_met_pointer_ = true;
  }
  // What lies inside an object is met again whenever another pointer to that is copied.
  if (copy_depth_ != 0) return;
  stack_start_ = stack_position();
  met_pointers_[offset / 128] |= bit;
  reads_.back().first = std::min(reads_.back().first, offset);
  reads_.back().last = std::max(reads_.back().last, offset);
}

HITCHLESS_INLINE bool GraphLoad::is_past(std::uint32_t depth, std::size_t stack) const noexcept {
  const std::uintptr_t here = stack_position();
  return (frame_ != nullptr && frame_->depth >= depth) ||
         std::max(here, stack_start_) - std::min(here, stack_start_) > stack;
}

bool GraphLoad::charge(const Place& object) noexcept {
  const std::uint32_t size = skip(*section_, *object.type, object.at).offset - object.at.offset;
  copied_size_ += std::max(size, min_copy_size);
  return copied_size_ <= DocumentData::of(*section_).max_copied_size;
}

bool GraphLoad::begin_copy(const Place& object) noexcept {
  if (frame_ == nullptr && copy_depth_ == 0) stack_start_ = stack_position();
  if (copy_depth_ == max_graph_depth || is_past(UINT32_MAX, max_graph_stack)) {
    // Probably a cycle, whose other ways are not worth trying.
    copied_size_ = DocumentData::of(*section_).max_copied_size;
  }
  if (!charge(object)) return false;
  ++copy_depth_;
  return true;
}

HITCHLESS_INLINE void GraphLoad::read_into(Id id, const Place& value) {
  Frame frame(*this, id, value);
  made_[id].progress = Progress::loading;
  const bool accepted = made_[id].maker->load(value, made_[id].address);
  made_[id].progress = accepted ? Progress::loaded : Progress::refused;
  frame.is_done = true;
}

void GraphLoad::learn_links() {
  for (Frame* frame = frame_; frame != nullptr && frame->pointer != nullptr; frame = frame->outer) {
    const PointerType& pointer = *std::exchange(frame->pointer, nullptr);
    if (frame->lessons++ >= max_lessons) continue;
    const ObjectMaker* holder = made_[frame->id].maker;
    for_each_reference(*frame->value, Site(), [&](const Site& site, const Place& reference) {
      const auto is_same = [&](const Link& one) {
        return one.holder == holder && one.site == site;
      };
      if (reference.at.offset == frame->offset && links_.size() < max_links &&
          std::none_of(links_.begin(), links_.end(), is_same)) {
        links_.push_back({holder, site, pointer});
      }
    });
  }
}

// A search in depth, with a stack of its own.
void GraphLoad::fill_from_the_end(Id id, const Place& value) {
  struct Visit {
    Id id;
    const Type* type;
    Position at;
    bool is_open;
  };
  learn_links();
  std::vector<Visit> visits{{id, value.type, value.at, false}};
  while (!visits.empty()) {
    const Visit visit = visits.back();
    const Place stored = value.inner(visit.type, visit.at);
    if (visit.is_open || made_[visit.id].progress != Progress::waiting) {
      visits.pop_back();
      if (visit.is_open) read_into(visit.id, stored);
      continue;
    }
    visits.back().is_open = true;
    made_[visit.id].progress = Progress::loading;
    const ObjectMaker* holder = made_[visit.id].maker;
    for_each_reference(stored, Site(), [&](const Site& site, const Place& reference) {
      const auto link = std::find_if(links_.begin(), links_.end(), [&](const Link& one) {
        return one.holder == holder && one.site == site;
      });
      const std::uint32_t number = link != links_.end() ? identity_of(reference) : 0;
      if (number == 0) return;
      const Choice choice = choose(object_at(reference, number), link->pointer, {});
      if (choice.maker == nullptr) return;
      const Id next = find_or_make(number, link->pointer, choice);
      if (made_[next].progress == Progress::waiting)
        visits.push_back({next, choice.value.type, choice.value.at, false});
    });
  }
}

// What a unique pointer takes cannot wait in the queue: it may be gone by then.
void GraphLoad::fill(Id id, const Place& value, bool is_urgent) {
  const bool is_deep = is_past(max_plain_depth, max_plain_stack);
  if (is_deep && !is_past(max_graph_depth, max_graph_stack)) {
    fill_from_the_end(id, value);
  } else if (is_deep && !is_urgent) {
    queued_.push_back({id, value});
  } else if (!is_deep || follows_owner(value, made_[id].number)) {
    // Owners lie inside one another, so `max_depth` bounds them.
    read_into(id, value);
  }
  while (frame_ == nullptr && !queued_.empty()) {
    const Waiting next = queued_.back();
    queued_.pop_back();
    if (made_[next.id].progress == Progress::waiting) read_into(next.id, next.value);
  }
}

HITCHLESS_INLINE GraphLoad::Id GraphLoad::find_or_make(std::uint32_t number,
                                                       const PointerType& pointer,
                                                       const Choice& choice) {
  if (const Id known = made_.find(number, *choice.maker); known != 0) return known;
  const bool is_shared = pointer.hold == Hold::shared || pointer.hold == Hold::weak ||
                         (pointer.shares_itself && !follows_owner(choice.value, number));
  return made_.make(number, *choice.maker, is_shared, choice.present);
}

// An object that came to own itself would never be freed.
bool GraphLoad::may_take(Id id, const Place& reference) {
  const MadeObjects::Object& object = made_[id];
  if (object.owner == Owner::shared || object.taken_at != 0) return false;
  if (frame_ != nullptr && made_.top_of(frame_->id) == id) return false;
  made_[id].taken_at = reference.at.offset;
  made_[id].above = frame_ != nullptr ? frame_->id : 0;
  return true;
}

// Pointers that lie side by side are probably a list, and what follows them more of it.
HITCHLESS_INLINE void GraphLoad::foresee(std::uint32_t offset) noexcept {
  if (offset - std::exchange(last_offset_, offset) != 4 || section_->bytes.size() - offset < 100)
    return;
  made_.foresee(section_->u32_at(offset + 96), section_->u32_at(offset + 64),
                section_->u32_at(offset + 32));
}

HITCHLESS_INLINE LoadedObject GraphLoad::hand_over(Id id, Hold hold, void* address) {
  if (hold == Hold::unique || hold == Hold::shared) {
    made_.meet(id);
    if (frame_ != nullptr) made_.add_hold(frame_->id, id);
  }
  MadeObjects::Object& object = made_[id];
  if (hold == Hold::shared || hold == Hold::weak) return {true, address, *object.share()};
  if (hold == Hold::unique) object.owner = Owner::unique;
  if (hold == Hold::observer && object.observed == Observed::no) {
    made_.meet(id);
    object.observed = Observed::yes;
  }
  return {true, address};
}

LoadedObject GraphLoad::load(const Place& reference, const PointerType& pointer,
                             const Pointee& present) {
  if (frame_ == nullptr) note_outer_pointer(reference.at.offset);
  foresee(reference.at.offset);
  // A further pointer to a shared object needs nothing of what is stored.
  const std::uint32_t number = section_->u32_at(reference.at.offset);
  if (pointer.maker != nullptr && pointer.hold != Hold::unique && number <= made_.numbers()) {
    const Id id = made_.find(number, *pointer.maker);
    if (id != 0 && made_[id].owner == Owner::shared && made_[id].progress == Progress::loaded)
      return hand_over(id, pointer.hold, made_[id].address);
  }
  return load_first(reference, pointer, present);
}

LoadedObject GraphLoad::load_first(const Place& reference, const PointerType& pointer,
                                   const Pointee& present) {
  const std::uint32_t number = identity_of(reference);
  if (number == 0)
    return is_lost(reference) ? refuse(reference, "its object is not in the save")
                              : LoadedObject{true};
  const Choice choice = choose(object_at(reference, number), pointer, present);
  if (choice.maker == nullptr) return without_maker(reference, choice);

  Id id = find_or_make(number, pointer, choice);
  if (pointer.hold == Hold::unique) {
    // The very same pointer is read again, as by a migration, and gets an object of its own.
    if (made_[id].taken_at == reference.at.offset && made_[id].progress != Progress::loading &&
        charge(choice.value)) {
      id = made_.make(number, *choice.maker, false, choice.present);
    }
    if (!may_take(id, reference))
      return refuse(reference, "a unique_ptr cannot take an object that has another owner");
  } else if (pointer.hold != Hold::observer && made_[id].owner != Owner::shared) {
    if (made_[id].owner == Owner::unique || made_[id].taken_at != 0)
      return refuse(reference, "a unique_ptr has taken its object");
    made_.share(id, *choice.maker);
  }

  if (made_[id].progress == Progress::waiting) {
    if (frame_ != nullptr) {
      frame_->pointer = &pointer;
      frame_->offset = reference.at.offset;
    }
    fill(id, choice.value, pointer.hold == Hold::unique);
  }
  if (made_[id].progress == Progress::refused) return {};
  if (pointer.hold == Hold::unique && made_[id].progress == Progress::waiting) return {};
  return hand_over(id, pointer.hold, choice.address_of(made_[id].address));
}

LoadedObject load_object(const Place& in, const PointerType& pointer, const Pointee& present) {
  if (in.kind() == Kind::reference) [[likely]] {
    if (in.index->u32_at(in.at.offset) == 0) return {true};
    if (GraphLoad* open = GraphLoad::open_for(in)) return open->load(in, pointer, present);
    const LossWatch watch(in);
    return GraphLoad::open(in).load(in, pointer, present);
  }
  Place stored = in;
  while (stored.kind() == Kind::optional) stored = find_element(stored, 0);
  if (stored.kind() == Kind::scope && pointer.maker == nullptr) {
    if (size_of(stored) == 0) return {true};
    if (const FoundMember owner = find_member(stored, owner_key);
        owner.place.kind() == Kind::reference) {
      report_taken(stored, owner.ordinal);
      stored = owner.place;
    }
  }
  if (stored.type == nullptr) return {true};
  return stored.kind() == Kind::reference ? load_object(stored, pointer, present)
                                          : load_unshared(in, stored, pointer, present);
}

CopiedValue::CopiedValue(const Place& in) : place_(unwrapped(in)) {
  if (place_.kind() != Kind::reference) return;
  GraphLoad* load = GraphLoad::open_for(in);
  if (load == nullptr) {
    watch_.emplace(in);
    load = &GraphLoad::open(in);
  }
  const Place object = target_of(place_);
  place_.type = nullptr;
  if (object.type == nullptr || !load->begin_copy(object)) return;
  load_ = load;
  place_ = unwrapped(object);
  if (place_.kind() == Kind::reference) place_.type = nullptr;
}

CopiedValue::~CopiedValue() {
  if (load_ != nullptr) load_->end_copy();
}

}  // namespace hitchless::detail
// NOLINTEND(misc-no-recursion)

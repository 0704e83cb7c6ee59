#include "compare/differ.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/path.hpp>

#include <algorithm>

#include "compare/value_text.hpp"

namespace hitchless::detail::comparing {
namespace {

/// A path through more than twice this many objects leaves out those in the middle.
constexpr std::uint32_t objects_at_path_end = 16;

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + '/' + second;
}

}  // namespace

void Differ::Side::look_into_objects() {
  if (root.type == nullptr || object_count(*root.index) == 0) return;
  const std::size_t room = std::size_t{object_count(*root.index)} + 1;
  words.resize(room);
  names.resize(room);
  paired_at.resize(room);
  for (std::uint32_t object = 1; object < room; ++object) {
    names[object] = graph.name_of(object);
    if (names[object] != 0) words[object] = digester.term_of(object_at(root, object));
  }
  digester.use_for_objects(words);
}

Result<void> Differ::run() {
  if (a_.graph.ran_out_of_memory() || b_.graph.ran_out_of_memory()) return out_of_memory();
  const auto word_of = [](Side& side) {
    return side.root.type != nullptr ? side.digester.word_of(side.root) : 0;
  };
  objects_differ_ = a_.graph.word() != b_.graph.word();
  if (is_done() || (!objects_differ_ && word_of(a_) == word_of(b_))) return {};
  meetings_.emplace_back();
  a_.look_into_objects();
  b_.look_into_objects();
  compare_members(a_.root, b_.root, {});
  compare_objects();
  // The walk has paired all that the roots reach, so it finds whatever the digests do.
  HITCHLESS_ASSERT(found_ != 0);
  return {};
}

void Differ::compare(const Place& a, const Place& b, const Way& way) {
  const Sort sort = sort_of(*a.type);
  if (sort != sort_of(*b.type)) {
    compare_unlike(a, b, way);
  } else if (sort == Sort::members) {
    const Place owner_in_a = owner_in(a);
    const Place owner_in_b = owner_in(b);
    if (owner_in_a.type == nullptr && owner_in_b.type == nullptr) {
      compare_members(a, b, way);
      return;
    }
    compare_held(owner_in_a.type != nullptr ? owner_in_a : a,
                 owner_in_b.type != nullptr ? owner_in_b : b, way);
  } else if (sort == Sort::elements) {
    compare_elements(Elements(a), Elements(b), way);
  } else if (sort == Sort::reference) {
    compare_references(a, b, way);
  } else if (sort == Sort::optional && content_of(a).type != nullptr &&
             content_of(b).type != nullptr) {
    compare_held(a, b, way);
  } else if (a_.digester.word_of(a) != b_.digester.word_of(b)) {
    report_changed(a, b, way);
  }
}

// Each is an optional or owner that holds something, or a scope, which stands for itself.
void Differ::compare_held(const Place& a, const Place& b, const Way& way) {
  const std::uint32_t in_a = identity_of(a);
  const std::uint32_t in_b = identity_of(b);
  if (objects_differ_ && in_a != 0 && in_b != 0) {
    // An observer has led there first.
    if (a_.paired_at[in_a] != 0 || b_.paired_at[in_b] != 0) {
      compare_references(a, b, way);
      return;
    }
    pair_objects(meet(in_a, in_b, way));
  }
  compare(a.has_members() ? a : content_of(a), b.has_members() ? b : content_of(b), way);
}

void Differ::compare_unlike(const Place& a, const Place& b, const Way& way) {
  report_retyped(*a.type, *b.type, way);
  const Place held_in_a = unwrapped(a);
  const Place held_in_b = unwrapped(b);
  if (held_in_a.type != nullptr && held_in_b.type != nullptr &&
      sort_of(*held_in_a.type) == sort_of(*held_in_b.type)) {
    compare(held_in_a, held_in_b, way);
  } else if (value_text(a, options_) != value_text(b, options_)) {
    report_changed(a, b, way);
  }
}

void Differ::compare_members(const Place& a, const Place& b, const Way& way) {
  std::uint32_t shared = 0;
  for (MemberWalk walk(a); walk.next() && !is_done();) {
    const Place& own = walk.place();
    const Place other = find_member(b, walk.key()).place;
    shared += other.type != nullptr ? 1 : 0;
    // Digesting what may nest deeply would be repeated at every level.
    if (other.type != nullptr && !own.type->has_references && !other.type->has_references &&
        a_.digester.term_of(own) == b_.digester.term_of(other)) {
      continue;
    }
    Way inner{.outer = &way, .key = {walk.key(), walk.name()}};
    if (other.type == nullptr) {
      report_lone(Change::removed, own, inner);
      continue;
    }
    if (inner.key.name.empty()) inner.key.name = recorded_name(*b.index, walk.key());
    compare(own, other, inner);
  }
  if (shared == size_of(b)) return;
  for (MemberWalk walk(b); walk.next() && !is_done();) {
    if (locate_member(a, walk.key()).type == nullptr)
      report_lone(Change::added, walk.place(), {.outer = &way, .key = {walk.key(), walk.name()}});
  }
}

void Differ::compare_references(const Place& a, const Place& b, const Way& way) {
  const std::uint32_t in_a = identity_of(a);
  const std::uint32_t in_b = identity_of(b);
  if ((in_a == 0) != (in_b == 0)) report_changed(a, b, way);
  if (in_a == 0 || in_b == 0 || !objects_differ_) return;
  if (a_.paired_at[in_a] != 0 && a_.paired_at[in_a] == b_.paired_at[in_b]) return;

  const std::uint32_t meeting = meet(in_a, in_b, way);
  // An owned object is best paired where its owner is.
  if (a_.words[in_a] == b_.words[in_b] && !a_.graph.is_owned(in_a)) {
    pair_objects(meeting);
    waiting_[0].push_back(meeting);
  } else {
    waiting_[way.elements != nullptr && !a_.graph.is_owned(in_a) ? 1 : 2].push_back(meeting);
  }
}

std::uint32_t Differ::meet(std::uint32_t in_a, std::uint32_t in_b, const Way& way) {
  const auto meeting = static_cast<std::uint32_t>(meetings_.size());
  const Meeting& outer = meetings_[current_];
  meetings_.push_back({in_a, in_b, current_, outer.depth + 1,
                       outer.depth < objects_at_path_end ? meeting : outer.head,
                       path_in_object(way)});
  return meeting;
}

void Differ::pair_objects(std::uint32_t meeting) {
  const Meeting& met = meetings_[meeting];
  a_.paired_at[met.a] = b_.paired_at[met.b] = meeting;
  a_.words[met.a] = b_.words[met.b] = mix(meeting);
}

void Differ::compare_objects() {
  const auto has_any = [](const std::deque<std::uint32_t>& queue) { return !queue.empty(); };
  while (!is_done() && std::any_of(waiting_.begin(), waiting_.end(), has_any)) {
    auto& queue = *std::find_if(waiting_.begin(), waiting_.end(), has_any);
    current_ = queue.front();
    queue.pop_front();
    const Meeting& met = meetings_[current_];
    const Place a = object_at(a_.root, met.a);
    const Place b = object_at(b_.root, met.b);
    if (a_.paired_at[met.a] == 0 && b_.paired_at[met.b] == 0) pair_objects(current_);
    const auto text = [&](const Place& object, std::uint32_t paired_at) {
      return paired_at != 0 ? "the object at " + path_of_meeting(paired_at)
                            : '&' + value_text(object, options_);
    };
    if (a_.paired_at[met.a] == current_) {
      compare(a, b, {});
    } else if (a_.paired_at[met.a] != b_.paired_at[met.b]) {
      report(Change::changed, {}, text(a, a_.paired_at[met.a]), text(b, b_.paired_at[met.b]));
    }
  }
}

std::string Differ::path_in_object(const Way& way) const {
  if (way.outer == nullptr) return {};
  std::string path = path_in_object(*way.outer);
  if (!path.empty()) path += '/';
  if (way.elements == nullptr) return path += step_text(way.key, options_);
  const Value list(way.elements->list());
  if (!way.is_by_key) return path += element_step(list, way.index);
  const std::string key = map_step(Value(find_member((*way.elements)[way.index], {0, true}).place));
  return path += key.empty() ? element_step(list, way.index) + "/#1" : key;
}

std::string Differ::path_of_meeting(std::uint32_t meeting) const {
  const bool is_long = meetings_[meeting].depth > 2 * objects_at_path_end;
  std::string path;
  for (std::uint32_t passed = 0; meeting != 0; ++passed) {
    if (is_long && passed == objects_at_path_end) {
      path = joined("...", path);
      meeting = meetings_[meeting].head;
    }
    path = joined(meetings_[meeting].path, path);
    meeting = meetings_[meeting].outer;
  }
  return path;
}

void Differ::report(Change change, const Way& way, std::string before, std::string after) {
  if (is_done()) return;
  ++found_;
  visit_({.change = change,
          .path = joined(path_of_meeting(current_), path_in_object(way)),
          .before = std::move(before),
          .after = std::move(after)});
}

void Differ::report_changed(const Place& a, const Place& b, const Way& way) {
  report(Change::changed, way, value_text(a, b, options_), value_text(b, a, options_));
}

void Differ::report_lone(Change change, const Place& value, const Way& way) {
  if (change == Change::removed) {
    report(change, way, value_text(value, options_), {});
  } else {
    report(change, way, {}, value_text(value, options_));
  }
}

void Differ::report_retyped(const Type& a, const Type& b, const Way& way) {
  const Way* member = &way;
  while (member->elements != nullptr) member = member->outer;
  // Numbers as keys are data, as indices are.
  if (retyped_.emplace(&a, &b, member->key.id.is_number ? no_key : member->key.id).second)
    report(Change::retyped, way, std::string(type_word(a)), std::string(type_word(b)));
}

}  // namespace hitchless::detail::comparing

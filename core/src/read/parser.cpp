#include "read/parser.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

constexpr std::string_view no_end = "a scope has no end";
constexpr std::string_view past_the_end = "a value reaches past the end of its section";

/// For the frame of an Objects item.
constexpr Type objects_item{};

}  // namespace

Parser::Parser(DocumentData& document, const Limits& limits, Memory&& memory) noexcept
    : document_(document),
      limits_(limits),
      in_({}),
      checker_(document, limits),
      frames_(std::move(memory.frames)),
      pending_(std::move(memory.pending)),
      parts_(std::move(memory.parts)) {
  frames_.truncate(0);
  pending_.truncate(0);
}

void Parser::give_back(Memory& memory) noexcept {
  memory.frames = std::move(frames_);
  memory.pending = std::move(pending_);
  memory.parts = std::move(parts_);
}

Position Parser::position() const noexcept {
  return {static_cast<std::uint32_t>(in_.offset()),
          static_cast<std::uint32_t>(document_.node_list.size())};
}

bool Parser::failed(const Error& error) noexcept {
  ran_out_ = ran_out_ || in_.overran();
  status_ = error.within({"at decoded byte ", in_.offset()});
  return false;
}

bool Parser::no_memory() noexcept { return failed(out_of_memory()); }

bool Parser::too_deep() noexcept {
  return failed({ErrorCode::limit_exceeded,
                 {"values are nested deeper than max_depth (", limits_.max_depth, ")"}});
}

bool Parser::damaged(std::string_view problem) noexcept {
  ran_out_ = problem == past_the_end;
  return check(Error(ErrorCode::damaged, problem));
}

bool Parser::undefined_type(std::uint16_t id) noexcept {
  if (is_reserved_type(id)) return failed(newer_type());
  return damaged("an entry is of a type that is not defined");
}

bool Parser::too_many(std::uint32_t count) noexcept {
  return check(Error(
      ErrorCode::limit_exceeded,
      {"a container of ", count, " elements is past max_elements (", limits_.max_elements, ")"}));
}

HITCHLESS_INLINE bool Parser::note(std::uint16_t tag) noexcept {
  Entry* entry = pending_.add();
  if (entry == nullptr) return no_memory();
  entry->at = position();
  entry->tag = tag;
  return true;
}

// Doubling would leave up to half of a large list unused, and hold it three times over as it grows.
// Most sections are much the same throughout, so what has been read foretells the whole.
template <class T>
bool Parser::make_room(Vector<T>& list, std::size_t more) noexcept {
  const std::uint64_t needed = std::uint64_t{list.size()} + more;
  std::uint64_t foretold = needed * size_ / (in_.offset() + 1);
  foretold += foretold / 16;
  // It is trusted only so far, and in steps that leave the last copy a small one.
  while (foretold > 16 * needed) foretold /= 8;
  const std::uint64_t capacity = std::max(foretold, needed + (list.size() / 4)) + 7;
  return check(capacity <= SIZE_MAX && list.reserve(static_cast<std::size_t>(capacity)));
}

HITCHLESS_INLINE Node* Parser::add_node(std::uint32_t start) noexcept {
  Vector<Node>& nodes = document_.node_list;
  if (nodes.size() == nodes.capacity() && !make_room(nodes, 1)) [[unlikely]]
    return nullptr;
  Node* node = nodes.add();
  node->start = start;
  return node;
}

HITCHLESS_INLINE bool Parser::open(const Type& type, std::uint32_t count) noexcept {
  if (frames_.size() > limits_.max_depth) return too_deep();
  const std::uint32_t node_start = frames_.empty() ? 0 : frames_.back().node_start;
  Frame* frame = frames_.add();
  if (frame == nullptr) return no_memory();
  frame->type = &type;
  frame->node = no_node;
  frame->node_start = node_start;
  frame->count = count;
  frame->first_pending = static_cast<std::uint32_t>(pending_.size());
  return true;
}

HITCHLESS_INLINE bool Parser::open_with_node(const Type& type, std::uint32_t count,
                                             std::uint32_t start) noexcept {
  if (!open(type, count)) return false;
  frames_.back().node = position().node;
  frames_.back().node_start = start;
  return add_node(start) != nullptr;
}

HITCHLESS_INLINE bool Parser::close() noexcept {
  const Frame& frame = frames_.back();
  const bool fine = frame.node == no_node || finish_node(frame);
  frames_.truncate(frames_.size() - 1);
  return fine;
}

HITCHLESS_INLINE bool Parser::move_pending(const Frame& frame) noexcept {
  const auto entries = pending_.span().subspan(frame.first_pending);
  Vector<Entry>& list = document_.entry_list;
  if (entries.size() > list.capacity() - list.size() && !make_room(list, entries.size())) {
    return false;
  }
  const bool moved = check(list.append(entries));
  pending_.truncate(frame.first_pending);
  return moved;
}

HITCHLESS_INLINE bool Parser::finish_node(const Frame& frame) noexcept {
  Vector<Node>& nodes = document_.node_list;
  Node& node = nodes[frame.node];
  node.after = position();
  const bool is_scope = frame.type->kind == Kind::scope;
  if (pending_.size() == frame.first_pending) {
    // Only the last node can be taken back: positions count on the others. A scope must be its End
    // alone, for a reader to know its size. The root and parts of ranges always keep theirs.
    const std::uint32_t size = node.after.offset - node.start;
    if (size < (is_scope ? 3 : min_node_gap) && frame.node + 1 == nodes.size() && frame.node != 0 &&
        !frame.type->is_range) {
      nodes.truncate(frame.node);
    }
    return true;
  }
  node.first_entry = static_cast<std::uint32_t>(document_.entry_list.size());
  node.entry_count = static_cast<std::uint32_t>(pending_.size() - frame.first_pending);
  return move_pending(frame) &&
         (!is_scope || check(settle_scope(document_, node, frame.has_parts, parts_)));
}

HITCHLESS_INLINE bool Parser::skip_flat(const Type& type, std::uint32_t count) noexcept {
  if (type.fixed_size != 0)
    return in_.skip(std::uint64_t{type.fixed_size} * count) || damaged(past_the_end);
  if (type.kind != Kind::string) return skip_steps(type, count);
  for (; count != 0; --count) {
    if (!in_.skip(in_.take<std::uint32_t>()) || in_.overran()) return damaged(past_the_end);
  }
  return true;
}

bool Parser::skip_steps(const Type& type, std::uint32_t count) noexcept {
  const ByteView bytes = in_.rest();
  const std::uint64_t left = bytes.size();
  std::uint64_t size = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    for (const Step& step : type.steps) {
      size += step.fixed;
      if (size > left) return damaged(past_the_end);
      const std::uint32_t elements = count_before(step, bytes, static_cast<std::size_t>(size));
      const std::uint64_t counted = std::uint64_t{elements} * step.element_size;
      if (counted > left - size) return damaged(past_the_end);
      if (elements > (step.count_size == 1 ? 1 : limits_.max_elements) && !step.is_text)
          [[unlikely]] {
        return step.count_size == 1 ? damaged("an optional holds more than one value")
                                    : too_many(elements);
      }
      size += counted;
    }
  }
  return in_.skip(size);
}

HITCHLESS_INLINE bool Parser::begin_elements(const Type& type) noexcept {
  const std::uint32_t start = position().offset;
  std::uint32_t count = type.length;
  if (type.kind == Kind::optional) {
    count = in_.take<std::uint8_t>();
    if (count > 1) return damaged("an optional holds more than one value");
  } else if (type.kind == Kind::array) {
    const auto total = in_.take<std::uint32_t>();
    count = total;
    if (type.is_range) {
      in_.skip(4);
      count = in_.take<std::uint32_t>();
      if (count > total || (count == 0 && total != 0))
        return damaged("a part does not fit its range");
    }
    if (count <= in_.left() && total > limits_.max_elements) return too_many(total);
  }
  // Every value takes at least a byte.
  if (in_.overran() || count > in_.left()) return damaged(past_the_end);
  if (type.kind == Kind::fixed_array) return open(type, count);
  if (type.is_range || count > checkpoint_interval) return open_with_node(type, count, start);
  if (count != 0 && !is_flat(*type.element)) {
    const bool is_far = start - frames_.back().node_start >= min_node_gap;
    return is_far ? open_with_node(type, count, start) : open(type, count);
  }

  // With nothing inside to index, it needs no frame.
  if (frames_.size() > limits_.max_depth) return too_deep();
  if (count != 0 && !skip_flat(*type.element, count)) return false;
  if (in_.offset() - start < min_node_gap) return true;
  Node* node = add_node(start);
  if (node != nullptr) node->after = position();
  return node != nullptr;
}

HITCHLESS_INLINE bool Parser::begin_scope() noexcept {
  const std::uint32_t start = position().offset;
  if (in_.left() < wire::row_tag_size) return in_.skip(wire::row_tag_size) || damaged(no_end);
  const Type* table = document_.stored_types.find(in_.rest().little<std::uint16_t>(0));
  if (table == nullptr || !table->is_table)
    return open_with_node(*builtin_type(Kind::scope), 0, start);

  in_.skip(wire::row_tag_size);
  if (is_flat(*table))
    return frames_.size() > limits_.max_depth ? too_deep() : skip_flat(*table, 1);
  const bool is_far = start - frames_.back().node_start >= min_node_gap;
  return is_far ? open_with_node(*table, member_count(*table), start)
                : open(*table, member_count(*table));
}

HITCHLESS_INLINE bool Parser::begin_value(const Type& type) noexcept {
  if (is_flat(type)) return skip_flat(type, 1);
  if (type.kind == Kind::scope) return begin_scope();
  if (type.kind == Kind::record) return open(type, member_count(type));
  return type.kind == Kind::reference ? begin_owner(type) : begin_elements(type);
}

// A step that is taken again adds the same object again, which changes nothing.
bool Parser::add_object(std::uint32_t number, const StoredObject& object) noexcept {
  // Each number takes four bytes somewhere, so a file cannot ask for a vast table.
  if (number == 0 || number > size_ / 4) return damaged("an object has an impossible number");
  Vector<StoredObject>& objects = document_.objects;
  if (number > objects.size() && !check(objects.resize(number))) return false;
  StoredObject& known = objects[number - 1];
  if (known.home != StoredObject::Home::lost)
    return known.at.offset == object.at.offset || damaged("two objects have one number");
  known = object;
  document_.max_copied_size = limits_.max_decoded_size;
  return object.home != StoredObject::Home::apart ||
         check(document_.objects_apart.push_back(number));
}

bool Parser::begin_owner(const Type& type) noexcept {
  const std::uint32_t start = position().offset;
  const auto number = in_.take<std::uint32_t>();
  if (in_.overran()) return damaged(past_the_end);
  if (number == 0) return true;
  const bool is_far = start - frames_.back().node_start >= min_node_gap;
  return (is_far ? open_with_node(type, 1, start) : open(type, 1)) &&
         add_object(number, {position(), type.element->id, StoredObject::Home::owner});
}

bool Parser::begin_objects() noexcept {
  if (is_in_objects_) return damaged("objects lie inside an object");
  const auto id = in_.take<std::uint16_t>();
  const auto count = in_.take<std::uint32_t>();
  const std::uint32_t numbers = position().offset;
  if (in_.overran() || !in_.skip(std::uint64_t{4} * count)) return damaged(past_the_end);
  if (id == 0) {
    for (std::uint32_t at = numbers; at != in_.offset(); at += 4) {
      if (!add_object(document_.u32_at(at), {{at, 0}, 0, StoredObject::Home::gone})) return false;
    }
    return true;
  }
  const Type* type = document_.stored_types.find(id);
  if (type == nullptr) return undefined_type(id);
  if (type->is_table || type->is_range) return damaged("an object is a row or a range");
  if (!open(objects_item, count)) return false;
  frames_.back().node = numbers;
  is_in_objects_ = true;
  return true;
}

bool Parser::step_objects() noexcept {
  Frame& frame = frames_.back();
  if (frame.next == frame.count) {
    frame.node = no_node;
    is_in_objects_ = false;
    return close();
  }
  // The type's id and the count stand before the numbers.
  const auto id = document_.bytes.little<std::uint16_t>(frame.node - 6);
  const std::uint32_t number = document_.u32_at(frame.node + (std::size_t{4} * frame.next++));
  return add_object(number, {position(), id, StoredObject::Home::apart}) &&
         begin_value(*document_.stored_types.find(id));
}

// It stops as soon as another frame opens, which may move this one.
HITCHLESS_INLINE bool Parser::step_record() noexcept {
  const std::size_t depth = frames_.size();
  Frame& frame = frames_.back();
  if (frame.count > max_passed_members && !frame.type->is_table) [[unlikely]]
    return step_wide();
  const View<const Field> fields(frame.type->fields);
  for (std::uint32_t next = frame.next; next != fields.size(); ++next) {
    const Type& field = *fields[next].type;
    if (is_flat(field)) {
      if (!skip_flat(field, 1)) return false;
      continue;
    }
    frame.next = next + 1;
    if (!begin_value(field)) return false;
    if (frames_.size() != depth) return true;
  }
  return close();
}

bool Parser::step_wide() noexcept {
  Frame& frame = frames_.back();
  Vector<WideValue>& wide = document_.wide_list;
  if (frame.next == 0) {
    frame.node = static_cast<std::uint32_t>(wide.size());
    if (!check(wide.push_back({position().offset, 0, frame.type->id}))) return false;
  }
  if (frame.next == frame.count) {
    wide[std::exchange(frame.node, no_node)].first_checkpoint =
        static_cast<std::uint32_t>(document_.entry_list.size());
    return move_pending(frame) && close();
  }
  if (frame.next != 0 && frame.next % checkpoint_interval == 0 && !note(0)) return false;
  return begin_value(member_type(*frame.type, frame.next++));
}

HITCHLESS_INLINE bool Parser::step_elements() noexcept {
  Frame& frame = frames_.back();
  if (frame.type->length > max_passed_members) [[unlikely]]
    return step_wide();
  if (frame.next == frame.count) return close();

  const Type& element = *frame.type->element;
  if (element.fixed_size != 0) return skip_flat(element, frame.count) && close();
  const bool at_checkpoint = frame.next != 0 && frame.next % checkpoint_interval == 0;
  if (at_checkpoint && frame.type->kind == Kind::array && !note(0)) return false;
  const std::uint32_t count =
      std::min(checkpoint_interval - (frame.next % checkpoint_interval), frame.count - frame.next);
  const auto depth = static_cast<std::uint32_t>(frames_.size() - 1);
  const auto passed = checker_.pass(
      {&element, position().offset, count, frame.node_start, limits_.max_depth - depth});
  if (passed.count != 0) {
    frame.next += passed.count;
    return in_.skip(passed.end - in_.offset());
  }
  if (passed.wants_more && in_.offset() + in_.left() != size_) return damaged(past_the_end);
  if (!is_flat(element)) {
    ++frame.next;
    return begin_value(element);
  }
  frame.next += count;
  return skip_flat(element, count);
}

HITCHLESS_INLINE bool Parser::step_entry() noexcept {
  const bool is_root = frames_.size() == 1;
  StoredTypes& types = document_.stored_types;
  if (is_root) {
    // A range is only known to be whole when its scope is.
    if (!frames_.back().has_parts && !types.needs_resolving()) whole_size_ = in_.offset();
    if (in_.offset() == size_) return check(types.resolve()) && close();
  }

  const auto tag = in_.take<std::uint16_t>();
  if (in_.overran()) return damaged(no_end);
  if (tag == wire::define_tag) {
    // A definition that is cut short can seem wrong in many ways.
    ran_out_ = !check(types.define(in_, limits_));
    return !ran_out_;
  }
  if (types.needs_resolving() && !check(types.resolve())) return false;
  if (tag == wire::end_tag) return is_root ? damaged("a scope ends that never began") : close();

  if (tag == wire::objects_tag) return begin_objects();

  const auto key = in_.take<std::uint64_t>();
  if (tag == wire::name_tag) {
    const std::string_view name = in_.take_name();
    return in_.overran() ? damaged(past_the_end) : check(document_.names.push_back({key, name}));
  }
  if (in_.overran()) return damaged(past_the_end);
  const Type* type = types.find(tag & wire::last_type);
  if (type == nullptr) return undefined_type(tag & wire::last_type);
  if (type->is_table) return damaged("a row is not the whole of its scope");
  if (type->is_range) frames_.back().has_parts = true;
  return note(tag) && begin_value(*type);
}

HITCHLESS_INLINE bool Parser::step() noexcept {
  const Kind kind = frames_.back().type->kind;
  if (kind == Kind::scope) return step_entry();
  if (kind == Kind::record) return step_record();
  return kind == objects_item.kind ? step_objects() : step_elements();
}

bool Parser::open_root() noexcept {
  return check(document_.stored_types.add_builtins()) &&
         open_with_node(*builtin_type(Kind::scope), 0, 0);
}

Result<void> Parser::run(std::size_t size) noexcept {
  const auto bytes = document_.bytes.span();
  const bool more_follows = bytes.size() < size;
  if (more_follows && bytes.size() < awaited_size_) return {};
  const auto go_to = [&](std::size_t offset) {
    in_ = ByteScanner(bytes);
    in_.skip(offset);
  };
  checker_.expect_block(more_follows ? bytes.size() - in_.offset() - in_.left() : 0);
  go_to(in_.offset());
  size_ = size;
  if (frames_.empty() && !open_root()) return status_;

  while (!frames_.empty()) {
    const std::size_t offset = in_.offset();
    const std::uint32_t next = frames_.back().next;
    const std::size_t pending = pending_.size();
    const std::size_t nodes = document_.node_list.size();
    const std::size_t wide = document_.wide_list.size();
    if (step()) [[likely]]
      continue;
    if (!more_follows || !std::exchange(ran_out_, false)) return status_;

    go_to(offset);
    frames_.back().next = next;
    pending_.truncate(pending);
    document_.node_list.truncate(nodes);
    document_.wide_list.truncate(wide);
    // Twice as many each time, so that a long step is not begun again for every small block.
    awaited_size_ = std::uint64_t{bytes.size()} + in_.left();
    break;
  }
  return {};
}

}  // namespace hitchless::detail

#include "read/parser.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "base/flat_layout.hpp"

namespace hitchless::detail {
namespace {

bool has_node(const Type& type) {
  return type.kind != Kind::record && type.kind != Kind::fixed_array;
}
bool is_flat(const Type& type) { return type.fixed_size != 0 || !type.steps.empty(); }

constexpr std::string_view past_the_end = "a value reaches past the end of its section";

}  // namespace

Parser::Parser(DocumentData& document, const Limits& limits) noexcept
    : document_(document),
      limits_(limits),
      in_(document.content.span()),
      frames_(document.content.allocator()),
      pending_(document.content.allocator()) {}

Position Parser::position() const noexcept {
  return {static_cast<std::uint32_t>(in_.offset()),
          static_cast<std::uint32_t>(document_.node_list.size())};
}

bool Parser::failed(const Error& error) noexcept {
  status_ = error.within({"at decoded byte ", in_.offset()});
  return false;
}

bool Parser::no_memory() noexcept { return failed(out_of_memory()); }

bool Parser::too_deep() noexcept {
  return failed({ErrorCode::limit_exceeded,
                 {"values are nested deeper than max_depth (", limits_.max_depth, ")"}});
}

bool Parser::damaged(std::string_view problem) noexcept {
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

HITCHLESS_INLINE bool Parser::open(const Type& type, std::uint32_t count) noexcept {
  if (frames_.size() > limits_.max_depth) return too_deep();
  Frame* frame = frames_.add();
  if (frame == nullptr) return no_memory();
  frame->type = &type;
  frame->node = position().node;
  frame->count = count;
  frame->first_pending = static_cast<std::uint32_t>(pending_.size());
  return !has_node(type) || check(document_.node_list.add() != nullptr);
}

HITCHLESS_INLINE bool Parser::close() noexcept {
  const Frame& frame = frames_.back();
  const bool fine = !has_node(*frame.type) || finish_node(frame);
  frames_.truncate(frames_.size() - 1);
  return fine;
}

HITCHLESS_INLINE bool Parser::finish_node(const Frame& frame) noexcept {
  Node& node = document_.node_list[frame.node];
  node.after = position();
  const auto entries = pending_.span().subspan(frame.first_pending);
  if (entries.empty()) return true;
  node.first_entry = static_cast<std::uint32_t>(document_.entry_list.size());
  node.entry_count = static_cast<std::uint32_t>(entries.size());
  if (!check(document_.entry_list.append(entries))) return false;
  pending_.truncate(frame.first_pending);
  return frame.type->kind != Kind::scope || check(settle_scope(document_, node, frame.has_parts));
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
  const bool is_leaf = count == 0 || (count <= checkpoint_interval && is_flat(*type.element));
  if (!is_leaf || !has_node(type)) return open(type, count);

  // With nothing inside to index, it needs no frame.
  if (frames_.size() > limits_.max_depth) return too_deep();
  Node* node = document_.node_list.add();
  if (node == nullptr) return no_memory();
  if (count != 0 && !skip_flat(*type.element, count)) return false;
  node->after = position();
  return true;
}

HITCHLESS_INLINE bool Parser::begin_value(const Type& type) noexcept {
  if (is_flat(type)) return skip_flat(type, 1);
  if (type.kind == Kind::scope || type.kind == Kind::record) {
    return open(type, static_cast<std::uint32_t>(type.fields.size()));
  }
  return begin_elements(type);
}

// It stops as soon as another frame opens, which may move this one.
HITCHLESS_INLINE bool Parser::step_record() noexcept {
  const std::size_t depth = frames_.size();
  Frame& frame = frames_.back();
  const std::span<const Field> fields = frame.type->fields;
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

HITCHLESS_INLINE bool Parser::step_elements() noexcept {
  Frame& frame = frames_.back();
  if (frame.next == frame.count) return close();

  const Type& element = *frame.type->element;
  if (element.fixed_size != 0) return skip_flat(element, frame.count) && close();
  const bool at_checkpoint = frame.next != 0 && frame.next % checkpoint_interval == 0;
  if (at_checkpoint && frame.type->kind == Kind::array && !note(0)) return false;
  if (!is_flat(element)) {
    ++frame.next;
    return begin_value(element);
  }
  const std::uint32_t count = std::min(checkpoint_interval, frame.count - frame.next);
  frame.next += count;
  return skip_flat(element, count);
}

HITCHLESS_INLINE bool Parser::step_entry() noexcept {
  const bool is_root = frames_.size() == 1;
  StoredTypes& types = document_.stored_types;
  if (is_root) {
    // A range is only known to be whole when its scope is.
    if (!frames_.back().has_parts && !types.needs_resolving()) whole_size_ = in_.offset();
    if (in_.left() == 0) return check(types.resolve()) && close();
  }

  const auto tag = in_.take<std::uint16_t>();
  if (in_.overran()) return damaged("a scope has no end");
  if (tag == wire::define_tag) return check(types.define(in_));
  if (types.needs_resolving() && !check(types.resolve())) return false;
  if (tag == wire::end_tag) return is_root ? damaged("a scope ends that never began") : close();

  const auto key = in_.take<std::uint64_t>();
  if (tag == wire::name_tag) {
    const std::string_view name = in_.take_name();
    return in_.overran() ? damaged(past_the_end) : check(document_.names.push_back({key, name}));
  }
  if (in_.overran()) return damaged(past_the_end);
  const Type* type = types.find(tag & wire::last_type);
  if (type == nullptr) return undefined_type(tag & wire::last_type);
  if (type->is_range) frames_.back().has_parts = true;
  return note(tag) && begin_value(*type);
}

Result<void> Parser::run() noexcept {
  bool fine = check(document_.stored_types.add_builtins()) && open(*builtin_type(Kind::scope), 0);
  while (fine && !frames_.empty()) {
    const Kind kind = frames_.back().type->kind;
    if (kind == Kind::scope) {
      fine = step_entry();
    } else {
      fine = kind == Kind::record ? step_record() : step_elements();
    }
  }
  return status_;
}

}  // namespace hitchless::detail

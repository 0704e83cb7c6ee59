// Recursion here is as deep as the value, which the parser and the encoder both bound.
// NOLINTBEGIN(misc-no-recursion)
#include "write/copy_entry.hpp"

#include <hitchless/core/detail/write/basic_writer.hpp>
#include <hitchless/core/value.hpp>

#include <algorithm>

#include "base/flat_layout.hpp"
#include "objects/object_queue.hpp"
#include "write/buffer_runs.hpp"

namespace hitchless::detail {
namespace {

/// Whether its bytes mean the same in any section, and lie at no depth that counts.
bool is_copied_whole(const Type& type) {
  return (type.fixed_size != 0 || !type.steps.empty()) && !type.has_references;
}

std::uint32_t size_at(const Place& value) {
  return skip(*value.index, *value.type, value.at).offset - value.at.offset;
}

void copy_bytes(Encoder& out, const Place& first, std::uint32_t size) {
  out.put_bytes(first.index->bytes.subview(first.at.offset, size).span());
}

void copy_member(Encoder& out, KeyView key, const Place& value) {
  const std::size_t size = is_copied_whole(*value.type) ? size_at(value) : 0;
  put_passing_header(out, key, *value.type, value.data_version, size);
  copy_value(out, value);
}

/// Copies as many of `count` whole elements as a buffer has room for, and steps past them.
std::uint32_t copy_while_room(Encoder& out, Place& next, std::uint32_t count) {
  const Place first = next;
  const Type& type = *first.type;
  std::uint32_t taken = 0;
  if (!out.make_room(size_at(first))) {
    copy_value(out, first);
    next.at = skip(*next.index, type, next.at);
    return 1;
  }
  if (type.fixed_size != 0) {
    taken = static_cast<std::uint32_t>(std::min<std::size_t>(count, out.room() / type.fixed_size));
    next.at.offset += taken * type.fixed_size;
  }
  for (; taken != count; ++taken) {
    const Position after = skip(*next.index, type, next.at);
    if (after.offset - first.at.offset > out.room()) break;
    next.at = after;
  }
  const std::uint64_t start = out.position();
  copy_bytes(out, first, next.at.offset - first.at.offset);
  out.note_passing_values(type, start, taken);
  return taken;
}

/// Elements that lie one after another.
void copy_run(Encoder& out, Place next, std::uint32_t count) {
  if (count >= min_packed_run && is_copied_whole(*next.type)) {
    while (count != 0 && !out.failed()) count -= copy_while_room(out, next, count);
    return;
  }
  // A few large elements are better off with the runs inside them.
  const bool is_noted = !is_copied_whole(*next.type);
  ElementRuns runs(out, *next.type);
  for (; count != 0 && !out.failed(); --count) {
    copy_value(out, next);
    if (is_noted) runs.add();
    if (count != 1) next.at = skip(*next.index, *next.type, next.at);
  }
  runs.finish();
}

void copy_reference(Encoder& out, const Place& value) {
  if (ObjectQueue* objects = ObjectQueue::of(out)) objects->put_copied(out, value);
  if (!is_owner(*value.type) || identity_of(value) == 0 || !out.enter()) return;
  copy_value(out, target_of(value));
  out.leave();
}

/// Whether a list that makes a run may lie in it.
bool may_hold_run(const Place& value, std::uint32_t size) {
  if (is_builtin(value.kind())) return false;
  return size >= min_run_size || (value.has_elements() && size_of(value) >= min_packed_run);
}

}  // namespace

bool Nesting::is_uncounted(const Type& type) noexcept { return FlatLayout().describe(type); }

void put_passing_header(Encoder& out, KeyView key, const Type& type,
                        std::optional<std::uint32_t> written_at, std::size_t size) {
  if (out.slot() == nullptr && out.room() < wire::entry_header_size + size)
    out.make_room(std::uint64_t{wire::entry_header_size} + size);
  if (written_at) {
    out.put_copied_header(key, type, *written_at);
  } else {
    out.put_entry_header(key, type);
  }
}

bool put_count(Encoder& out, const Type& type, std::size_t count) {
  if (type.kind == Kind::optional) out.put_number(count, 1);
  if (type.kind == Kind::blob) out.put_length(count);
  if (type.kind == Kind::array && out.check_elements(count)) out.put_number(count, 4);
  if (type.is_range) out.put_number(std::uint64_t{count} << 32, 8);
  return !out.failed();
}

void copy_elements(Encoder& out, const Place& list, std::uint32_t first, std::uint32_t end) {
  std::uint32_t run_end = 0;
  for (std::uint32_t run = 0; first < end; ++run) {
    run_end = std::min(run_end + run_at(list, run).count, end);
    if (first >= run_end) continue;
    copy_run(out, find_element(list, first), run_end - first);
    first = run_end;
  }
}

void copy_value(Encoder& out, const Place& value) {
  const Type& type = *value.type;
  if (type.kind == Kind::reference) {
    copy_reference(out, value);
    return;
  }
  if (is_copied_whole(type)) {
    if (const std::uint32_t size = size_at(value); !may_hold_run(value, size)) {
      copy_bytes(out, value, size);
      return;
    }
  }
  if (type.kind == Kind::scope) {
    if (!out.enter_scope()) return;
    for (MemberWalk walk(value); walk.next() && !out.failed();) {
      copy_member(out, {walk.key(), walk.name()}, walk.place());
      out.end_entry();
    }
    if (out.leave_scope()) out.put_number(wire::end_tag, 2);
    return;
  }
  const Nesting nesting(out, type);
  if (type.kind == Kind::record) {
    for (MemberWalk walk(value); walk.next() && !out.failed();) copy_value(out, walk.place());
  } else if (put_count(out, type, size_of(value))) {
    copy_elements(out, value, 0, size_of(value));
  }
}

void copy_entry(Encoder& out, KeyView key, const Place& value) {
  if (value.type == nullptr || out.failed()) return;
  copy_member(out, key, value);
  out.end_entry(Key(key.id), *builtin_type(Kind::scope));
}

void copy_entry(Encoder& out, KeyView key, const Value& value) {
  copy_entry(out, key, place_of(value));
}

}  // namespace hitchless::detail
// NOLINTEND(misc-no-recursion)

#include "read/stored_types.hpp"

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <numeric>

namespace hitchless::detail {
namespace {

/// Kinds from the last known one up to this are reserved for a later format.
constexpr std::uint8_t last_reserved_kind = 31;

/// Without the spare room that growing leaves.
template <class T>
bool resize_exactly(Vector<T>& items, std::size_t size) noexcept {
  return items.reserve(size) && items.resize(size);
}

bool is_pair(const Type& type) noexcept {
  return type.fields.size() == 2 && type.fields[0].key == KeyId{0, true} &&
         type.fields[1].key == KeyId{1, true};
}

Error bad_type(const Type& type, std::string_view problem) {
  return {ErrorCode::damaged, {"type ", type.id, " ", problem}};
}

}  // namespace

Error newer_type() noexcept {
  return {ErrorCode::newer_format, "a value is of a type that only a later Hitchless knows"};
}

bool StoredTypes::add_builtins() noexcept {
  if (!by_id_.empty()) return true;
  if (!by_id_.resize(wire::first_defined_type)) return false;
  std::fill(by_id_.begin(), by_id_.end(), nullptr);
  for (const Type& type : builtin_types) {
    if (type.kind != Kind::missing) by_id_[type.id] = &type;
  }
  return true;
}

Result<void> StoredTypes::read_history(ByteScanner& in, Defined& defined) noexcept {
  Type& type = defined.type;
  type.written_at = in.take<std::uint32_t>();
  const auto count = in.take<std::uint16_t>();
  if (in.overran() || count > in.left() / 8) return bad_type(type, "is cut short");
  if (!resize_exactly(defined.migrations, count)) {
    return out_of_memory();
  }
  for (Migration& step : defined.migrations) {
    step.version = in.take<std::uint32_t>();
    step.owner = in.take<std::uint32_t>();
  }
  type.migrations = defined.migrations.span();
  if (!has_history(type)) return bad_type(type, "has an empty history");
  return {};
}

Result<void> StoredTypes::read_record(ByteScanner& in, Defined& defined) noexcept {
  Type& type = defined.type;
  if (!type.is_table) {
    const auto role = in.take<std::uint8_t>();
    type.lists_migrations = role == wire::no_migrations_role;
    type.role = type.lists_migrations ? Role::none : static_cast<Role>(role);
    type.name = in.take_name();
  }
  const auto count = in.take<std::uint16_t>();
  const std::size_t most = type.is_table
                               ? std::min(in.left() / wire::entry_header_size, wire::max_table_keys)
                               : in.left() / 12;
  if (count == 0 || count > most) return bad_type(type, "has a wrong number of fields");
  if (!resize_exactly(defined.fields, count) ||
      !resize_exactly(defined.numbers, std::size_t{2} * count)) {
    return out_of_memory();
  }
  defined.references = defined.numbers.span().first(count);
  const std::span<std::uint16_t> order = defined.numbers.span().last(count);
  for (std::uint16_t i = 0; i < count; ++i) {
    const auto tag = in.take<std::uint16_t>();
    defined.references[i] = tag & wire::last_type;
    defined.fields[i].key = {in.take<std::uint64_t>(), (tag & wire::number_bit) != 0};
    if (!type.is_table) defined.fields[i].name = in.take_name();
  }
  std::iota(order.begin(), order.end(), std::uint16_t{0});
  const auto key = [&](std::uint16_t field) { return defined.fields[field].key; };
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
  const auto same_key = [&](auto a, auto b) { return key(a) == key(b); };
  if (std::adjacent_find(order.begin(), order.end(), same_key) != order.end()) {
    return bad_type(type, "has two fields with one key");
  }
  type.fields = defined.fields.span();
  type.by_key = order;
  return {};
}

Result<void> StoredTypes::read_kind(ByteScanner& in, Defined& defined) noexcept {
  Type& type = defined.type;
  auto kind = in.take<std::uint8_t>();
  if (kind == wire::history_kind) {
    HITCHLESS_TRY(read_history(in, defined));
    kind = in.take<std::uint8_t>();
  }
  if (kind == wire::set_kind || kind == wire::map_kind) {
    type.collection = kind == wire::map_kind ? Collection::map : Collection::set;
    kind = static_cast<std::uint8_t>(Kind::array);
  }
  const bool owns = kind == wire::owner_kind;
  if (kind > wire::history_kind && kind <= last_reserved_kind && kind != wire::table_kind && !owns)
    return newer_type();
  if (type.is_table) kind = static_cast<std::uint8_t>(Kind::record);
  type.is_range = kind == wire::range_kind;
  type.kind = type.is_range ? Kind::array : static_cast<Kind>(kind);
  if (owns) type.kind = Kind::reference;
  const bool is_known = has_history(type)
                            ? type.kind == Kind::record || type.kind == Kind::scope
                            : owns || (type.kind >= Kind::array && type.kind <= Kind::duration);
  if (!is_known) return bad_type(type, "is of no known kind");
  return {};
}

Result<void> StoredTypes::define(ByteScanner& in, const Limits& limits) noexcept {
  if (!needs_resolving()) {
    run_start_ = in.offset();
    if (cache_ != nullptr) {
      const auto recalled = recall(in, limits);
      HITCHLESS_TRY(recalled);
      if (*recalled) return {};
    }
  }
  const std::size_t id = wire::first_defined_type + defined_.size();
  if (id > wire::last_type) return Error(ErrorCode::damaged, "too many types");
  const bool is_table = in.left() != 0 && in.rest().little<std::uint8_t>(0) == wire::table_kind;
  const bool is_free = is_table && free_tables_ != wire::free_tables;
  if (const std::size_t counted = count() - free_tables_;
      !is_free && counted >= max_types(limits)) {
    return Error(ErrorCode::limit_exceeded, {"a section defines more than the ", counted,
                                             " types that max_decoded_size allows"});
  }
  auto defined = Counted::make<Defined>(by_id_.allocator(), by_id_.allocator());
  if (!defined) return out_of_memory();

  const std::size_t start = in.offset();
  Type& type = defined->type;
  type.id = static_cast<std::uint16_t>(id);
  type.is_table = is_table;
  HITCHLESS_TRY(read_kind(in, *defined));
  if (type.kind == Kind::record) {
    HITCHLESS_TRY(read_record(in, *defined));
  } else if (type.kind != Kind::scope) {
    defined->element_id = in.take<std::uint16_t>();
    defined->references = std::span(&defined->element_id, 1);
  }
  if (type.kind == Kind::fixed_array) {
    type.length = in.take<std::uint32_t>();
    if (type.length == 0) return bad_type(type, "has no elements");
  } else if (type.kind == Kind::duration) {
    type.numerator = in.take<std::uint64_t>();
    type.denominator = in.take<std::uint64_t>();
    if (type.numerator == 0 || type.denominator == 0) return bad_type(type, "has no unit");
  }
  if (in.overran()) return bad_type(type, "is cut short");
  print_ = checksum(in.since(start).span(), print_);
  run_ = in.since(run_start_);
  if (!defined_.push_back(std::move(defined))) return out_of_memory();
  if (is_free) ++free_tables_;
  return {};
}

Result<void> StoredTypes::link(Defined& defined) const noexcept {
  Type& type = defined.type;
  // With the id, since another type of the same definitions may come to lie where this one did.
  type.origin = (static_cast<std::uint32_t>(print_) | 1) + (2U * type.id);
  for (std::size_t i = 0; i < defined.references.size(); ++i) {
    const Type* inner = find(defined.references[i]);
    if (is_reserved_type(defined.references[i])) return newer_type();
    if (inner == nullptr) return bad_type(type, "refers to a type that is not defined");
    if (inner->is_range) return bad_type(type, "holds a range");
    if (inner->is_table) return bad_type(type, "holds a table");
    (type.kind == Kind::record ? defined.fields[i].type : type.element) = inner;
  }
  if (type.collection == Collection::map && !is_pair(*type.element))
    return bad_type(type, "is a map of something other than pairs");
  if (type.kind == Kind::duration) {
    const Kind ticks = type.element->kind;
    if (!is_number(ticks) || ticks == Kind::boolean)
      return bad_type(type, "does not count in numbers");
  }
  return {};
}

// `depth` bounds the recursion, and so also catches a type that holds itself.
// NOLINTNEXTLINE(misc-no-recursion)
Result<void> StoredTypes::measure(Defined& defined, std::uint32_t depth) noexcept {
  Type& type = defined.type;
  if (type.kind == Kind::duration) type.fixed_size = type.element->fixed_size;
  if (defined.measured || (type.kind != Kind::record && type.kind != Kind::fixed_array)) return {};
  if (depth == wire::max_type_nesting) return bad_type(type, "is nested too deeply, or in itself");

  std::uint64_t size = 0;
  bool fixed = true;
  for (const std::uint16_t id : defined.references.span()) {
    if (id >= wire::first_defined_type) {
      Defined& inner = *defined_[id - wire::first_defined_type];
      HITCHLESS_TRY(measure(inner, type.is_table ? depth : depth + 1));
      defined.nesting = std::max(defined.nesting, inner.nesting);
    }
    fixed = fixed && by_id_[id]->fixed_size != 0;
    size += by_id_[id]->fixed_size;
    type.has_references = type.has_references || by_id_[id]->has_references;
  }
  if (type.kind == Kind::fixed_array) size *= type.length;
  if (++defined.nesting > wire::max_type_nesting && !type.is_table)
    return bad_type(type, "is nested too deeply");
  if (size > wire::max_section_size) return bad_type(type, "is larger than a section");
  type.fixed_size = fixed ? static_cast<std::uint32_t>(size) : 0;
  defined.measured = true;
  return {};
}

Result<void> StoredTypes::lay_out(Defined& defined, FlatLayout& layout) noexcept {
  Type& type = defined.type;
  const auto holds_flat = [](const Field& field) { return is_flat(*field.type); };
  if (type.fixed_size == 0) {
    if (!std::all_of(type.fields.begin(), type.fields.end(), holds_flat) ||
        !layout.describe(type)) {
      type.has_references = true;
      return {};
    }
    const auto refers = [](const Field& field) { return field.type->has_references; };
    type.has_references = std::any_of(type.fields.begin(), type.fields.end(), refers) ||
                          (type.element != nullptr && type.element->has_references);
    if (!defined.steps.reserve(layout.steps().size()) || !defined.steps.append(layout.steps())) {
      return out_of_memory();
    }
    type.steps = defined.steps.span();
  }
  if (type.kind != Kind::record) return {};

  if (!resize_exactly(defined.starts, type.fields.size())) return out_of_memory();
  FieldStart next;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    defined.starts[i] = next;
    next.offset += type.fields[i].type->fixed_size;
    for (const Step& step : type.fields[i].type->steps) {
      next = step.count_size != 0 ? FieldStart{next.steps + 1, 0}
                                  : FieldStart{next.steps, next.offset + step.fixed};
    }
  }
  return {};
}

Result<void> StoredTypes::resolve() noexcept {
  if (!needs_resolving()) return {};
  const auto fresh = defined_.span().subspan(resolved_);
  for (const auto& defined : fresh) {
    if (!by_id_.push_back(&defined->type)) return out_of_memory();
  }
  for (const auto& defined : fresh) HITCHLESS_TRY(link(*defined));
  std::uint32_t deepest = 0;
  for (const auto& defined : fresh) {
    HITCHLESS_TRY(measure(*defined, 0));
    deepest = std::max(deepest, defined->nesting);
  }
  // From the inside out, so that a record is laid out from its fields' steps. To open its fields
  // again would take time by the size of its values, which a few definitions can make vast.
  FlatLayout layout;
  for (std::uint32_t nesting = 0; nesting <= deepest; ++nesting) {
    for (const auto& defined : fresh) {
      if (defined->nesting == nesting) HITCHLESS_TRY(lay_out(*defined, layout));
    }
  }
  if (cache_ != nullptr && !remember(fresh)) return out_of_memory();
  resolved_ = defined_.size();
  return {};
}

}  // namespace hitchless::detail

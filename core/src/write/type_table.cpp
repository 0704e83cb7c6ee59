#include <hitchless/core/detail/write/type_table.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/base/wire.hpp>

namespace hitchless::detail {
namespace {

std::uint64_t identity_in_table(TypeTable::Versioned versioned) noexcept {
  const std::uint64_t variety =
      (std::uint64_t{versioned.written_at} << 32) | versioned.type->origin;
  return detail::bit_cast<std::uintptr_t>(versioned.type) +
         std::rotl(variety * 0x9E3779B97F4A7C15ULL, 29);
}

}  // namespace

HITCHLESS_INLINE bool TypeTable::add(Versioned versioned, std::uint64_t identity) noexcept {
  const std::size_t count = in_order_.size();
  const auto id = static_cast<std::uint16_t>(wire::first_defined_type + count + tables_);
  if (!in_order_.push_back(versioned)) return false;
  if (count >= first_types_.size()) return ids_.set(identity, id);
  first_types_[count] = {identity, id};
  return true;
}

void TypeTable::clear() noexcept {
  tables_ = 0;
  if (in_order_.empty()) return;
  if (in_order_.size() > first_types_.size()) ids_.clear();
  for (const std::uint8_t line : std::span(used_lines_).first(std::exchange(used_line_count_, 0)))
    cached_types_[line] = nullptr;
  in_order_.truncate(0);
  defined_ = 0;
}

std::uint16_t TypeTable::add_table() noexcept {
  HITCHLESS_ASSERT(!has_undefined());
  const std::size_t id = wire::first_defined_type + in_order_.size() + tables_;
  if (id > wire::last_type) return 0;
  ++tables_;
  return static_cast<std::uint16_t>(id);
}

Result<std::uint16_t> TypeTable::id_of(Versioned versioned) noexcept {
  const Type& type = *versioned.type;
  if (type.kind == Kind::missing)
    return Error(ErrorCode::invalid_argument, "a type is declared, but not defined");
  const bool is_dated = has_history(type) || versioned.written_at != section_version;
  if (is_builtin(type.kind) && !(type.kind == Kind::scope && is_dated)) return type.id;
  if (type.id == reference_id) return type.id;
  const std::uint64_t identity = identity_in_table(versioned);
  const std::size_t count = in_order_.size();
  for (const Known& known : std::span(first_types_).first(std::min(count, first_types_.size()))) {
    if (known.identity == identity) return known.id;
  }
  if (const std::uint32_t known = ids_.find(identity); known != HashIndex::none)
    return static_cast<std::uint16_t>(known);

  const std::size_t id = wire::first_defined_type + in_order_.size() + tables_;
  if (id > wire::last_type) {
    return Error(ErrorCode::limit_exceeded,
                 {"more than ", in_order_.size(), " different types in one section"});
  }
  if (!add(versioned, identity)) return out_of_memory();
  return static_cast<std::uint16_t>(id);
}

bool TypeTable::add_defined(std::span<const Versioned> types) noexcept {
  for (const Versioned& type : types) {
    if (!add(type, identity_in_table(type))) return false;
  }
  defined_ = in_order_.size();
  return true;
}

}  // namespace hitchless::detail

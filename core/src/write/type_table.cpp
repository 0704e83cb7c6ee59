#include <hitchless/core/detail/write/type_table.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/base/wire.hpp>

namespace hitchless::detail {

void TypeTable::clear() noexcept {
  tables_ = 0;
  if (in_order_.empty()) return;
  ids_.clear();
  cached_types_.fill(nullptr);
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
  const std::uint64_t variety = (std::uint64_t{versioned.written_at} << 32) | type.origin;
  const std::uint64_t identity =
      detail::bit_cast<std::uintptr_t>(&type) + std::rotl(variety * 0x9E3779B97F4A7C15ULL, 29);
  if (const std::uint32_t known = ids_.find(identity); known != HashIndex::none)
    return static_cast<std::uint16_t>(known);

  const std::size_t id = wire::first_defined_type + in_order_.size() + tables_;
  if (id > wire::last_type) {
    return Error(ErrorCode::limit_exceeded,
                 {"more than ", in_order_.size(), " different types in one section"});
  }
  if (!in_order_.push_back(versioned) || !ids_.set(identity, static_cast<std::uint32_t>(id)))
    return out_of_memory();
  return static_cast<std::uint16_t>(id);
}

}  // namespace hitchless::detail

#include <hitchless/core/detail/write/type_table.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/base/wire.hpp>

#include <algorithm>

namespace hitchless::detail {

bool TypeTable::reserve(std::size_t count) noexcept {
  std::size_t size = 16;
  while (size < count * 2) size *= 2;
  if (size <= slots_.size()) return true;

  Vector<Slot> slots(slots_.allocator());
  if (!slots.resize(size) || !in_order_.reserve(size / 2)) return false;
  std::swap(slots, slots_);
  mask_ = size - 1;
  for (const Slot& slot : slots) {
    if (slot.type != nullptr) slot_for(slot.type, slot.origin) = slot;
  }
  return true;
}

void TypeTable::clear() noexcept {
  if (in_order_.empty()) return;
  std::fill(slots_.begin(), slots_.end(), Slot{});
  cached_types_.fill(nullptr);
  in_order_.truncate(0);
  defined_ = 0;
}

TypeTable::Slot& TypeTable::slot_for(const Type* type, std::uint32_t origin) noexcept {
  // Types lie side by side, so this spreads neighbours over different slots.
  const auto home = static_cast<std::size_t>(detail::bit_cast<std::uintptr_t>(type) >> 6);
  for (std::size_t index = home;; ++index) {
    Slot& slot = slots_[index & mask_];
    if (slot.type == nullptr || (slot.type == type && slot.origin == origin)) return slot;
  }
}

Result<std::uint16_t> TypeTable::id_of(const Type& type) noexcept {
  if (is_builtin(type.kind)) return type.id;
  if (const Slot& slot = slot_for(&type, type.origin); slot.type != nullptr) return slot.id;

  const std::size_t id = wire::first_defined_type + in_order_.size();
  if (id > wire::last_type) {
    return Error(ErrorCode::limit_exceeded,
                 {"more than ", in_order_.size(), " different types in one section"});
  }
  if (!reserve(in_order_.size() + 1) || !in_order_.push_back(&type)) return out_of_memory();
  Slot& slot = slot_for(&type, type.origin);
  slot = {&type, type.origin, static_cast<std::uint16_t>(id)};
  return slot.id;
}

}  // namespace hitchless::detail

#include "world/id_table.hpp"

namespace hitchless::detail {

bool IdSet::insert(std::uint64_t id) noexcept {
  if (id == 0 || contains(id)) return true;
  const auto index = static_cast<std::uint32_t>(ids_.size());
  return table_.reserve(ids_.size() + 1) && ids_.push_back(id) && table_.set(id, index);
}

bool IdSet::remove(std::uint64_t id) noexcept {
  const std::uint32_t index = table_.find(id);
  if (index == no_index) return false;
  ids_[index] = ids_.back();
  static_cast<void>(table_.set(ids_[index], index));
  ids_.truncate(ids_.size() - 1);
  table_.erase(id);
  return true;
}

}  // namespace hitchless::detail

// Which of a running load's records belongs to which object, and which of them need every step.
#pragma once

#include "world/id_table.hpp"

namespace hitchless::detail {

/// A record is *plain* while its object is registered just as the record has it, so that the load
/// need only read it. Such a record is found by its object's slot, and enters no hash table. Any
/// other is *involved*, and so becomes a plain one when the game changes its object.
class RecordIndex {
 public:
  /// `hints` is by slot, and outlives each load so that none has to clear it. It may hold anything.
  RecordIndex(Vector<std::uint32_t>& hints, Allocator* allocator) noexcept
      : hints_(&hints), plain_slots_(allocator), involved_(allocator), by_id_(allocator) {}

  /// Keeps the memory.
  void clear() noexcept {
    plain_slots_.truncate(0);
    involved_.truncate(0);
    by_id_.clear();
    is_complete_ = true;
  }

  /// Records are numbered from 0, and each is made plain or involved in turn.
  [[nodiscard]] bool reserve(std::size_t records) noexcept { return plain_slots_.reserve(records); }
  [[nodiscard]] bool add_plain(std::uint32_t slot) noexcept {
    hint(slot, static_cast<std::uint32_t>(plain_slots_.size()));
    return plain_slots_.push_back(slot);
  }
  [[nodiscard]] bool add_involved(std::uint64_t id) noexcept {
    const auto record = static_cast<std::uint32_t>(plain_slots_.size());
    return plain_slots_.push_back(no_index) && list(id, record);
  }

  /// The object in this slot is about to go, or to change in a way that a load has to put right.
  void involve(std::uint32_t slot, std::uint64_t id) noexcept {
    const std::uint32_t record = plain_at(slot);
    if (record == no_index) return;
    plain_slots_[record] = no_index;
    if (!list(id, record)) is_complete_ = false;
  }
  /// False if memory ran out in `involve`.
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

  /// These two give `no_index` if there is no such record.
  [[nodiscard]] std::uint32_t plain_at(std::uint32_t slot) const noexcept {
    const std::uint32_t record = hinted(slot);
    return record < plain_slots_.size() && plain_slots_[record] == slot ? record : no_index;
  }
  [[nodiscard]] std::uint32_t find_involved(std::uint64_t id) const noexcept {
    return by_id_.find(id);
  }
  [[nodiscard]] const Vector<std::uint32_t>& involved() const noexcept { return involved_; }

  /// The record that is likely to be that object's.
  [[nodiscard]] std::uint32_t hinted(std::uint32_t slot) const noexcept { return (*hints_)[slot]; }
  void hint(std::uint32_t slot, std::uint32_t record) noexcept { (*hints_)[slot] = record; }

 private:
  bool list(std::uint64_t id, std::uint32_t record) noexcept {
    return by_id_.set(id, record) && involved_.push_back(record);
  }

  Vector<std::uint32_t>* hints_;
  /// By record: its object's slot while it is plain, else `no_index`.
  Vector<std::uint32_t> plain_slots_;
  Vector<std::uint32_t> involved_;
  HashIndex by_id_;
  bool is_complete_ = true;
};

}  // namespace hitchless::detail

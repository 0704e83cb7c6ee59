#pragma once

#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/error.hpp>

#include <string>

#include "objects/prefetch.hpp"

namespace hitchless::detail {

/// Where pointers were met in a section. It turns out only at the end that one has no owner, when
/// the values and their bytes are gone. So this keeps the indices of the fields and elements on the
/// way to each, and the keys of the entries as those end. The types supply the rest.
class PointerPaths {
 public:
  /// One pointer, counted from 1.
  using Id = std::uint32_t;

  /// The object that is being written. The root has no type.
  struct Holder {
    const Type* type = nullptr;
    /// The pointer that led to it.
    Id pointer = 0;
    /// That of its fields or entries.
    std::uint32_t depth = 0;
  };

  explicit PointerPaths(Allocator* allocator) noexcept
      : pointers_(allocator), members_(allocator), entries_(allocator), names_(allocator) {}

  void clear() noexcept;

  /// `members` has the index for each depth, modulo its size. Gives 0 if memory ran out.
  template <std::size_t Size>
  HITCHLESS_INLINE Id add(const Holder& holder, const std::array<std::uint32_t, Size>& members,
                          std::uint32_t depth) noexcept {
    const auto first = static_cast<std::uint32_t>(members_.size());
    // The outer indices of a deeper value have been overwritten.
    const bool is_known = depth + 1 - holder.depth <= members.size();
    for (std::uint32_t level = holder.depth; is_known && level <= depth; ++level) {
      if (!members_.push_back(members[level % members.size()])) return 0;
    }
    Pointer* pointer = pointers_.add();
    if (pointer == nullptr) return 0;
    prefetch_past(pointer);
    pointer->holder = holder;
    pointer->first = first;
    pointer->end = static_cast<std::uint32_t>(members_.size());
    return static_cast<Id>(pointers_.size());
  }

  /// Names the pointers that were added inside this entry.
  [[nodiscard]] bool end_entry(std::uint32_t depth, KeyView key, const Type& type) noexcept;

  /// The error, after the pointer's path if `id` is not 0.
  Error within_path(Id id, const Error& error) const noexcept;

 private:
  struct Pointer {
    Holder holder;
    /// In `members_`.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };
  struct EndedEntry {
    KeyId key;
    const Type* type = nullptr;
    std::uint32_t depth = 0;
    Id last_pointer = 0;
    std::size_t name_start = 0;
    std::size_t name_size = 0;
  };

  void append_path(std::string& path, Id id) const;

  Vector<Pointer> pointers_;
  Vector<std::uint32_t> members_;
  Vector<EndedEntry> entries_;
  Vector<char> names_;
};

}  // namespace hitchless::detail

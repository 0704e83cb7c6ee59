// Which `SaveRules` hold for an object, and what they leave out.
#pragma once

#include "world/object_data.hpp"

namespace hitchless::detail {

/// Adds or replaces. False if memory ran out.
[[nodiscard]] bool put_rules(Vector<ModeRules>& list, ModeRules rules) noexcept;

class Rules {
 public:
  explicit Rules(const WorldData& world, Allocator* allocator) noexcept
      : world_(world), by_mode_(allocator) {}

  /// False if memory ran out.
  [[nodiscard]] bool set(SaveMode mode, const SaveRules& rules) {
    return put_rules(by_mode_, {mode, rules});
  }

  /// The world's.
  [[nodiscard]] const SaveRules& of(SaveMode mode) const noexcept;
  /// The object's own, or else the world's.
  [[nodiscard]] const SaveRules& of(std::uint32_t slot, SaveMode mode) const noexcept {
    return of(slot, mode, of(mode));
  }
  /// The object's own, or else `fallback`.
  [[nodiscard]] const SaveRules& of(std::uint32_t slot, SaveMode mode,
                                    const SaveRules& fallback) const noexcept;
  /// False if the object's own rules keep it out of ordinary saves.
  [[nodiscard]] bool is_ever_saved(std::uint32_t slot) const noexcept {
    return of(slot, SaveMode::normal, defaults_).saved;
  }

  static bool passes(const Filter& filter, KeyId key) noexcept { return filter.passes(key, key); }
  /// Whether the rules of the object's parent let it be saved.
  [[nodiscard]] bool passes_parent(std::uint32_t slot, SaveMode mode) const;

 private:
  const WorldData& world_;
  Vector<ModeRules> by_mode_;
  SaveRules defaults_;
};

}  // namespace hitchless::detail

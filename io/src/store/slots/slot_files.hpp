// The names of a slot's files. These may throw.
#pragma once

#include <hitchless/core/metadata.hpp>
#include <hitchless/core/result.hpp>

#include <optional>
#include <string>

namespace hitchless::detail::store {

struct SlotFiles {
  /// `ErrorCode::invalid_argument` for a bad name.
  static Result<SlotFiles> of(std::string_view slot);
  /// Nothing unless it is a slot's save or backup.
  static std::optional<SlotFiles> owning(std::string_view file);
  /// Nothing unless it is a file that was set aside.
  static std::optional<SlotFiles> owning_set_aside(std::string_view file);

  /// Its number is random, since two stores or two machines must not choose the same.
  [[nodiscard]] std::string new_set_aside() const;

  std::string slot;
  std::string save;
  std::string backup;
};

/// "auto-" or "quick-".
[[nodiscard]] std::string_view generated_prefix(SaveKind kind) noexcept;
/// Such as "auto-000012". With a run, such as "auto-000012-3fa9c1", which no other store makes.
[[nodiscard]] std::string generated_name(SaveKind kind, std::uint64_t sequence,
                                         std::optional<std::uint64_t> run);
/// Whether it is such a name, with any run or none.
[[nodiscard]] bool is_generated_name(std::string_view slot, SaveKind kind, std::uint64_t sequence);
/// The number in a name that looks generated, else 0.
[[nodiscard]] std::uint64_t sequence_in_name(std::string_view slot) noexcept;

}  // namespace hitchless::detail::store

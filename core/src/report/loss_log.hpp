#pragma once

#include <hitchless/core/detail/read/place.hpp>

namespace hitchless::detail {

/// Something stored that did not reach the game.
struct Loss {
  enum class Cause : std::uint8_t {
    refused,
    unknown_name,
    duplicated,
    pointer,
    migration,
    unclear_migration,
    out_of_memory
  };

  Cause cause = Cause::refused;
  /// The type that it did not fit and any fixed length of that, the unknown name, why a pointer
  /// got no object, or the version of the migration.
  KeyView subject;
};

/// Does nothing unless a `LossWatch` of this thread is on the value's section.
void log_loss(const Place& value, const Loss& loss) noexcept;

/// For people: a struct's name, or a kind.
std::string_view type_label(const Type& type) noexcept;

}  // namespace hitchless::detail

// The objects that a load gave to raw pointers, and that no pointer of the game's owns. They are
// Hitchless's, so a save stores them with those pointers. Otherwise a game whose update removed an
// owner could load its old saves, and then never save again. Any thread may call these.
#pragma once

#include <hitchless/core/detail/write/objects.hpp>

namespace hitchless::detail {

/// It stays on the list, with any share, until it is taken off. Without memory it is not listed.
void list_orphan(Identity object, const std::shared_ptr<void>& share = nullptr) noexcept;
void unlist_orphan(const void* address) noexcept;

}  // namespace hitchless::detail

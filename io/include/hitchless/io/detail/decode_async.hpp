// For code that holds sections, and no store.
#pragma once

#include <hitchless/core/section.hpp>
#include <hitchless/io/ticket.hpp>

namespace hitchless::detail {

/// False if decoding it reads a pack.
[[nodiscard]] bool is_in_memory(const Section& section) noexcept;

/// `Section::decode`, by the store that opened its pack, if that has a thread or must wait for a
/// browser. Otherwise it is done at once. The ticket takes no callbacks.
[[nodiscard]] Ticket<Document> decode_async(const Section& section) noexcept;

}  // namespace hitchless::detail

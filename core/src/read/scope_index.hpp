#pragma once

#include "read/document_data.hpp"

namespace hitchless::detail {

/// Settles a scope whose entries are in place: the last of a repeated key wins, the parts of a
/// range are joined, and a large scope gets its hash table.
Result<void> settle_scope(DocumentData& document, Node& scope, bool has_parts) noexcept;

}  // namespace hitchless::detail

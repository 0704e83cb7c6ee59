// What the command needs to know of the text that it packs.
#pragma once

#include <hitchless/json.hpp>

#include <span>
#include <string>

namespace hitchless::detail {

struct JsonOrigin {
  bool is_dump = false;
  /// The dump is of an encrypted save.
  bool was_encrypted = false;
  /// A key in plain JSON that is spelled as only a dump spells keys. Empty if there is none.
  std::string dump_key;
};

/// `json::pack`, which also fills in `origin`.
Result<Save> pack_json(std::span<const std::byte> text, const Limits& limits, JsonOrigin& origin);

}  // namespace hitchless::detail

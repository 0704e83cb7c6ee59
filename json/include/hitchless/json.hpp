// Saves as JSON, and JSON as saves. Link `hitchless::json`. docs/json.md describes the text.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/explore.hpp>

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace hitchless::json {

/// Names for the keys that a save holds only as hashes.
class KeyNames {
 public:
  virtual ~KeyNames() = default;

  /// The name with this `Key::value()`, or nothing. The text must live as long as this object.
  [[nodiscard]] virtual std::string_view find(std::uint64_t hash) const = 0;
};

/// The names of a save's scenes, prefabs and components, and then those of `more`, which must
/// outlive it. Hitchless's own keys need no names.
class SaveNames final : public KeyNames {
 public:
  explicit SaveNames(const Save& save, const KeyNames* more = nullptr);

  [[nodiscard]] std::string_view find(std::uint64_t hash) const override;

 private:
  std::unordered_map<std::uint64_t, std::string> names_;
  const KeyNames* more_;
};

/// What `pack` saw of its text.
struct Origin {
  bool is_dump = false;
  /// The dump is of an encrypted save.
  bool was_encrypted = false;
  /// A key in plain JSON that is spelled as only a dump spells keys. Empty if there is none.
  std::string dump_key;
};

/// Writes all of a save, in a form that `pack` turns back into it. It writes as it goes and decodes
/// one section at a time, so after a failure the sink holds part of the text.
Result<void> dump(Sink& sink, const Save& save, const KeyNames* names = nullptr);

/// Writes one value for people to read, without its types, or the objects that it refers to.
Result<void> dump(Sink& sink, const Value& value, const KeyNames* names = nullptr);

/// Makes a save in memory from a dump, or from plain JSON, which becomes its root. The text is
/// UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Errors give line and column.
Result<Save> pack(std::span<const std::byte> text, const Limits& limits = {},
                  Origin* origin = nullptr);

/// Writes one JSON value as the type that `out` wants, spelled as in a dump.
void write(ValueWriter& out, std::span<const std::byte> text);

/// A key as a dump spells it: `health`, `#7` for a number, `@` and 16 hex digits for a bare hash.
[[nodiscard]] std::string key_text(const Key& key, std::string_view name = {},
                                   const KeyNames* names = nullptr);
using hitchless::parse_key;

/// A value's type as a dump spells it, such as `f32[3]` or `Item[]`.
[[nodiscard]] std::string type_text(const Value& value);

/// A time as a dump spells it, such as `2030-05-17T09:30:00.000000Z`.
[[nodiscard]] std::string time_text(Timestamp time);

/// Text that is safe to show: control characters become `\u001b`, and stray bytes `\xff`.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace hitchless::json

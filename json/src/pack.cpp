#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/streams.hpp>

#include <set>

#include "section_packer.hpp"
#include "type_names.hpp"

namespace hitchless::json {
namespace {

// Each of these reads one member of `object`, and leaves the target alone if there is none.

template <std::integral Number>
Result<void> read_member(const Node& object, std::string_view key, Number& target) {
  const auto value = object.find(key);
  if (!value) return {};
  const auto number = value->number<Number>();
  HITCHLESS_TRY(number);
  target = *number;
  return {};
}

Result<void> read_member(const Node& object, std::string_view key, std::string& target) {
  const auto value = object.find(key);
  if (!value) return {};
  auto bytes = value->bytes();
  HITCHLESS_TRY(bytes);
  target = std::move(*bytes);
  return {};
}

Result<void> read_member(const Node& object, std::string_view key, SaveId& target) {
  const auto value = object.find(key);
  if (!value) return {};
  const auto bytes = value->hex_bytes();
  if (!bytes || bytes->size() != target.bytes.size()) return value->is_not("32 hex digits");
  std::memcpy(target.bytes.data(), bytes->data(), bytes->size());
  return {};
}

Result<void> read_metadata(const Node& object, Metadata& metadata) {
  HITCHLESS_TRY(
      object.allow_only({"id", "parent", "sequence", "kind", "time", "play_time_ms", "title",
                         "game_version", "scene_name", "playthrough", "data_version", "lineage"}));
  HITCHLESS_TRY(read_member(object, "id", metadata.id));
  HITCHLESS_TRY(read_member(object, "parent", metadata.parent));
  HITCHLESS_TRY(read_member(object, "sequence", metadata.sequence));
  HITCHLESS_TRY(read_member(object, "title", metadata.title));
  HITCHLESS_TRY(read_member(object, "game_version", metadata.game_version));
  HITCHLESS_TRY(read_member(object, "scene_name", metadata.scene_name));
  HITCHLESS_TRY(read_member(object, "playthrough", metadata.playthrough));
  HITCHLESS_TRY(read_member(object, "data_version", metadata.data_version));
  if (const auto digits = object.find("lineage")) {
    const auto lineage = digits->hex_bytes();
    HITCHLESS_TRY(lineage);
    const auto bytes = std::as_bytes(std::span(*lineage));
    metadata.lineage.assign(bytes.begin(), bytes.end());
  }
  std::int64_t play_time = 0;
  HITCHLESS_TRY(read_member(object, "play_time_ms", play_time));
  metadata.play_time = std::chrono::milliseconds(play_time);
  if (const auto kind = object.find("kind")) {
    const std::array save_kind_names{to_string(SaveKind::manual), to_string(SaveKind::quick),
                                     to_string(SaveKind::automatic)};
    const auto index = kind->choice(save_kind_names);
    HITCHLESS_TRY(index);
    if (*index >= save_kind_names.size()) return kind->is_not("manual, quick or automatic");
    metadata.kind = static_cast<SaveKind>(*index);
  }
  if (const auto time = object.find("time")) {
    const auto parsed = parse_time(time->text());
    if (!parsed) return time->is_not("a time with its zone, such as \"2030-05-17T09:30:00Z\"");
    metadata.time = *parsed;
  }
  return {};
}

Result<std::uint32_t> data_version_of(const Node& section) {
  HITCHLESS_TRY(
      section.allow_only({"data_version", "loosely_typed", "values", "objects", "types"}));
  std::uint32_t version = 0;
  HITCHLESS_TRY(read_member(section, "data_version", version));
  return version;
}

/// As in a new save, with a fresh id and the present time.
Result<Metadata> fresh_metadata(std::uint32_t data_version) {
  const auto blank = snapshot([](Writer& /*out*/) {});
  HITCHLESS_TRY(blank);
  Metadata metadata = blank->metadata();
  metadata.data_version = data_version;
  return metadata;
}

/// Unlike `snapshot`, this does not put the running game's data version in the place of 0.
template <std::invocable<Capture&> Write>
Result<Save> make_save(const Result<Metadata>& metadata, std::uint32_t data_version,
                       std::string_view thumbnail, const Limits& limits, const Write& write) {
  HITCHLESS_TRY(metadata);
  return detail::take_snapshot({.data_version = data_version,
                                .record_names = true,
                                .thumbnail = std::as_bytes(std::span(thumbnail))},
                               {.limits = limits}, detail::CaptureCallback(&write), &*metadata);
}

/// The game's metadata has a data version of its own, which only a save of its own can give it.
Result<Section> pack_game_metadata(const Node& section, const Limits& limits) {
  const auto version = data_version_of(section);
  HITCHLESS_TRY(version);
  SectionPacker packer;
  const auto holder =
      make_save(fresh_metadata(*version), *version, {}, limits, [&](Capture& capture) {
        capture.game_metadata([&](Writer& out) { packer.pack_dumped(out, section); });
      });
  HITCHLESS_TRY(holder);
  return *data_of(*holder)->game_data;
}

Result<void> pack_sections(Capture& capture, const Node& sections) {
  if (!sections.is(Syntax::object)) return sections.is_not("an object");
  std::set<std::pair<std::uint64_t, bool>> ids;
  for (const Node section : sections) {
    const auto key = section.key().as_key();
    HITCHLESS_TRY(key);
    if (!ids.emplace(key->value(), key->is_number()).second)
      return section.key().is_not("each section once");
    const auto version = data_version_of(section);
    HITCHLESS_TRY(version);
    SectionPacker packer;
    capture.section(*key, *version, [&](Writer& out) { packer.pack_dumped(out, section); });
  }
  return {};
}

Result<void> pack_beside_root(Capture& capture, const Node& dump, const Limits& limits) {
  if (const auto game_metadata = dump.find("game_metadata")) {
    const auto section = pack_game_metadata(*game_metadata, limits);
    HITCHLESS_TRY(section);
    capture.carry(*section);
  }
  const auto sections = dump.find("sections");
  return sections ? pack_sections(capture, *sections) : Result<void>();
}

Result<Save> pack_dump(const Node& dump, const Limits& limits, Origin& origin) {
  std::uint32_t version = 0;
  HITCHLESS_TRY(read_member(dump, dump_marker, version));
  if (version != dump_version) {
    return dump.find(dump_marker)
        ->locate({version > dump_version ? ErrorCode::newer_format : ErrorCode::damaged,
                  {"this dump has version ", version, "; this release reads ", dump_version}});
  }
  HITCHLESS_TRY(dump.allow_only(
      {dump_marker, "encrypted", "metadata", "game_metadata", "root", "sections", "thumbnail"}));
  HITCHLESS_TRY(read_member(dump, "encrypted", origin.was_encrypted));

  const auto root = dump.find("root");
  const auto data_version = root ? data_version_of(*root) : 0U;
  HITCHLESS_TRY(data_version);

  Result<Metadata> metadata = fresh_metadata(*data_version);
  HITCHLESS_TRY(metadata);
  if (const auto given = dump.find("metadata")) HITCHLESS_TRY(read_metadata(*given, *metadata));

  const auto digits = dump.find("thumbnail");
  const auto thumbnail = digits ? digits->hex_bytes() : std::string();
  HITCHLESS_TRY(thumbnail);

  SectionPacker packer;
  const auto write = [&](Capture& capture) {
    if (root) packer.pack_dumped(capture.root(), *root);
    if (const auto rest = pack_beside_root(capture, dump, limits); !rest)
      capture.fail(rest.error());
  };
  return make_save(metadata, *data_version, *thumbnail, limits, write);
}

/// Whether the key is a bare hash, or states a built-in type.
bool is_dump_key(std::string_view key) {
  const std::size_t colon = key.find(':');
  const std::string_view name = key.substr(0, colon);
  if (name.starts_with('@') && parse_key(name)) return true;
  if (colon == std::string_view::npos) return false;
  const std::string_view type = key.substr(colon + 1);
  return static_cast<bool>(find_builtin(type.substr(0, type.find_first_of("[?("))));
}

// Recursion is as deep as the JSON, which parsing bounds.
std::string_view find_dump_key(const Node& owner) {
  if (owner.size() == 0) return {};
  for (const Node value : owner) {
    if (owner.is(Syntax::object) && is_dump_key(value.key().text())) return value.key().text();
    if (const std::string_view key = find_dump_key(value); !key.empty()) return key;
  }
  return {};
}

Result<Save> pack_text(std::span<const std::byte> text, const Limits& limits, Origin& origin) {
  Tree tree;
  HITCHLESS_TRY(tree.parse(text, limits.max_depth));
  origin.is_dump = tree.root().find(dump_marker).has_value();
  if (origin.is_dump) return pack_dump(tree.root(), limits, origin);
  origin.dump_key = find_dump_key(tree.root());
  SectionPacker packer;
  return make_save(fresh_metadata(0), 0, {}, limits,
                   [&](Capture& capture) { packer.pack_plain(capture.root(), tree.root()); });
}

}  // namespace

Result<Save> pack(std::span<const std::byte> text, const Limits& limits, Origin* origin) {
  return detail::without_exceptions([&] {
    Origin unasked;
    return pack_text(text, limits, origin != nullptr ? *origin : unasked);
  });
}

void write(ValueWriter& out, std::span<const std::byte> text) {
  const auto written = detail::without_exceptions([&]() -> Result<void> {
    Tree tree;
    HITCHLESS_TRY(tree.parse(text, Limits().max_depth));
    SectionPacker().pack_value(out, tree.root());
    return {};
  });
  if (!written) out.fail(written.error());
}

}  // namespace hitchless::json

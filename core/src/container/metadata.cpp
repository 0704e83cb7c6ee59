#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_format.hpp>
#include <hitchless/core/document.hpp>

#include "container/stored_metadata.hpp"

namespace hitchless {
namespace detail {
namespace {

class MetadataEncoder {
 public:
  explicit MetadataEncoder(Allocator* allocator) noexcept : bytes_(allocator) {}

  template <std::unsigned_integral Bits>
  void number(const Key& key, Kind kind, Bits bits) noexcept {
    if (bits != 0) room_ = begin(key, kind) && append_little(bytes_, bits);
  }
  void counted(const Key& key, Kind kind, std::span<const std::byte> value) noexcept {
    if (value.empty()) return;
    room_ = begin(key, kind) && append_little(bytes_, static_cast<std::uint32_t>(value.size())) &&
            bytes_.append(value);
  }
  void text(const Key& key, const std::string& value) noexcept {
    counted(key, Kind::string, std::as_bytes(std::span(value.data(), value.size())));
  }

  Result<Bytes> finish() noexcept {
    if (!room_) return out_of_memory();
    return std::move(bytes_);
  }

 private:
  bool begin(const Key& key, Kind kind) noexcept {
    return room_ && append_little(bytes_, static_cast<std::uint16_t>(kind)) &&
           append_little(bytes_, key.value());
  }

  Bytes bytes_;
  bool room_ = true;
};

}  // namespace

Result<Bytes> encode_metadata(const Metadata& metadata, std::size_t thumbnail_size,
                              std::size_t game_data_size, Allocator* allocator) {
  MetadataEncoder out(allocator);
  if (metadata.parent) {
    out.counted("parent", Kind::blob, std::as_bytes(std::span(metadata.parent.bytes)));
  }
  out.number("sequence", Kind::u64, metadata.sequence);
  out.number("kind", Kind::u8, static_cast<std::uint8_t>(metadata.kind));
  out.number("time", Kind::i64,
             static_cast<std::uint64_t>(metadata.time.time_since_epoch().count()));
  out.number("play_time", Kind::i64, static_cast<std::uint64_t>(metadata.play_time.count()));
  out.text("title", metadata.title);
  out.text("game_version", metadata.game_version);
  out.text("scene_name", metadata.scene_name);
  out.text("playthrough", metadata.playthrough);
  out.number("data_version", Kind::u32, metadata.data_version);
  out.counted("lineage", Kind::blob, metadata.lineage);
  out.number("thumbnail_size", Kind::u32, static_cast<std::uint32_t>(thumbnail_size));
  out.number("game_data_size", Kind::u32, static_cast<std::uint32_t>(game_data_size));
  return out.finish();
}

Result<StoredMetadata> decode_metadata(Bytes bytes, const SaveId& id) {
  const auto document = parse_document(std::move(bytes), 0, {});
  if (!document) return document.error().within({"the metadata"});
  const Reader in = document->root();

  StoredMetadata stored;
  Metadata& metadata = stored.metadata;
  metadata.id = id;
  const auto parent = in.get("parent", std::span<const std::byte>());
  if (parent.size() == metadata.parent.bytes.size()) {
    std::memcpy(metadata.parent.bytes.data(), parent.data(), parent.size());
  }
  in.read("sequence", metadata.sequence);
  // A kind from a later release counts as manual, which is never pruned.
  const auto kind = static_cast<SaveKind>(in.get("kind", std::uint8_t{0}));
  if (kind <= SaveKind::automatic) metadata.kind = kind;
  metadata.time = Timestamp(Timestamp::duration(in.get("time", std::int64_t{0})));
  metadata.play_time = std::chrono::milliseconds(in.get("play_time", std::int64_t{0}));
  metadata.title = in.get("title", "");
  metadata.game_version = in.get("game_version", "");
  metadata.scene_name = in.get("scene_name", "");
  metadata.playthrough = in.get("playthrough", "");
  in.read("data_version", metadata.data_version);
  const auto lineage = in.get("lineage", std::span<const std::byte>());
  metadata.lineage.assign(lineage.begin(), lineage.end());
  in.read("thumbnail_size", stored.thumbnail_size);
  in.read("game_data_size", stored.game_data_size);
  return stored;
}

}  // namespace detail

std::string_view to_string(SaveKind kind) noexcept {
  if (kind == SaveKind::quick) return "quick";
  return kind == SaveKind::automatic ? "automatic" : "manual";
}

std::string to_string(const SaveId& id) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::size_t byte : id.bytes) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

}  // namespace hitchless

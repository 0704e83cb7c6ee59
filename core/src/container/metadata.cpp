#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/writer.hpp>

#include "container/stored_metadata.hpp"

namespace hitchless {
namespace detail {
namespace {

/// Gathers an encoder's buffers into one run of bytes.
class GatheredBytes final : public BufferExchange {
 public:
  explicit GatheredBytes(Allocator* allocator) noexcept : bytes(allocator) {}

  Result<Buffer*> acquire() override {
    buffer_.bytes = room_;
    return &buffer_;
  }
  Result<void> submit(Buffer& buffer) override {
    if (!bytes.append(buffer.bytes.first(buffer.used))) return out_of_memory();
    return {};
  }

  Bytes bytes;

 private:
  Buffer buffer_;
  std::array<std::byte, 512> room_{};
};

void write_metadata(Writer& out, const Metadata& metadata, std::size_t thumbnail_size,
                    std::size_t game_data_size) {
  const auto write_if_set = [&]<class T>(const Key& key, const T& value) {
    if (value != T()) out.write(key, value);
  };
  if (metadata.parent) out.write("parent", std::as_bytes(std::span(metadata.parent.bytes)));
  write_if_set("sequence", metadata.sequence);
  write_if_set("kind", static_cast<std::uint8_t>(metadata.kind));
  write_if_set("time", std::int64_t{metadata.time.time_since_epoch().count()});
  write_if_set("play_time", std::int64_t{metadata.play_time.count()});
  write_if_set("title", metadata.title);
  write_if_set("game_version", metadata.game_version);
  write_if_set("scene_name", metadata.scene_name);
  write_if_set("playthrough", metadata.playthrough);
  write_if_set("data_version", metadata.data_version);
  write_if_set("lineage", metadata.lineage);
  write_if_set("thumbnail_size", static_cast<std::uint32_t>(thumbnail_size));
  write_if_set("game_data_size", static_cast<std::uint32_t>(game_data_size));
}

}  // namespace

Result<Bytes> encode_metadata(const Metadata& metadata, std::size_t thumbnail_size,
                              std::size_t game_data_size, Allocator* allocator) {
  GatheredBytes gathered(allocator);
  Encoder encoder(allocator);
  if (!encoder.reserve(1)) return out_of_memory();
  encoder.start(gathered, {});
  Writer out(encoder);
  write_metadata(out, metadata, thumbnail_size, game_data_size);
  HITCHLESS_TRY(encoder.finish());
  return std::move(gathered.bytes);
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

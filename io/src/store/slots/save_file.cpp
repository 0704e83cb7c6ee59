#include "store/slots/save_file.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

namespace hitchless::detail::store {
namespace {

constexpr const char* compress_zone = "hitchless compress";

WriteSettings for_parts(WriteSettings settings, FileKind kind, CompressionObserver* observer) {
  settings.kind = kind;
  settings.observer = observer;
  settings.borrows_buffers = kind == FileKind::save;
  return settings;
}

}  // namespace

SaveFile::SaveFile(SlotFolder& folder, std::unique_ptr<Transaction> transaction, const SaveId& id,
                   SaveStats& stats, FileKind kind) noexcept
    : environment_(&folder.environment()),
      stats_(&stats),
      transaction_(std::move(transaction)),
      consumer_(*this, id, for_parts(folder.write_settings(), kind, this)) {}

// A codec that throws leaves its zone open.
SaveFile::~SaveFile() { SaveFile::compression_ended(); }

Result<void> SaveFile::set_pack_table(const PackTable& table) {
  auto encoded = table.encode(environment_->allocator());
  HITCHLESS_TRY(encoded);
  pack_table_ = std::move(*encoded);
  return {};
}

Result<void> SaveFile::finish(const Metadata& metadata, bool with_thumbnail) {
  ContainerWriter& container = consumer_.container();
  const auto thumbnail = with_thumbnail ? consumer_.thumbnail() : std::span<const std::byte>();
  HITCHLESS_TRY(container.finish(metadata, thumbnail, pack_table_.span()));
  if (with_thumbnail && !container.has_thumbnail()) {
    environment_->log(LogLevel::error,
                      {"saving without the thumbnail: there is no room for it within the limits"});
  }
  // What an incremental save has captured is counted when it is gathered.
  if (pack_table_.empty()) stats_->raw_bytes = container.raw_bytes();
  stats_->stored_bytes += container.stored_bytes();
  return {};
}

Result<void> SaveFile::append(std::span<const std::byte> bytes) {
  const Zone zone(environment_->hooks(), "hitchless write");
  const Duration start = environment_->clock().steady();
  Result<void> appended = transaction_->append(bytes);
  stats_->write_time += environment_->clock().steady() - start;
  return appended;
}

void SaveFile::compression_began() {
  if (StoreHooks* hooks = environment_->hooks()) hooks->begin_zone(compress_zone);
  compressing_since_ = environment_->clock().steady();
}

void SaveFile::compression_ended() {
  if (!compressing_since_) return;
  stats_->compress_time += environment_->clock().steady() - *std::exchange(compressing_since_, {});
  if (StoreHooks* hooks = environment_->hooks()) hooks->end_zone(compress_zone);
}

}  // namespace hitchless::detail::store

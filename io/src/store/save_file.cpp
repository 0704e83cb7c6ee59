#include "store/save_file.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

#include "store/engine.hpp"

namespace hitchless::detail::store {
namespace {

constexpr const char* compress_zone = "hitchless compress";

WriteSettings observed_by(WriteSettings settings, CompressionObserver* observer) {
  settings.observer = observer;
  return settings;
}

}  // namespace

SaveFile::SaveFile(SlotFolder& folder, std::unique_ptr<Transaction> transaction, const SaveId& id,
                   SaveStats& stats) noexcept
    : engine_(&folder.engine()),
      stats_(&stats),
      transaction_(std::move(transaction)),
      container_(*this, id, observed_by(folder.write_settings(), this)),
      thumbnail_(engine_->options().allocator) {}

// A codec that throws leaves its zone open.
SaveFile::~SaveFile() { SaveFile::compression_ended(); }

Result<bool> SaveFile::add(const Message& message) {
  if (!message.carried) {
    HITCHLESS_TRY(add_part(message));
    return true;
  }
  if (!carried_) carried_.emplace(Section(message.carried));
  Result<bool> whole = container_.carry(*carried_);
  if (whole && *whole) carried_.reset();
  return whole;
}

Result<void> SaveFile::add_part(const Message& message) {
  const Parcel* parcel = message.parcel;
  if (message.stream.role == StreamRole::thumbnail) {
    if (parcel == nullptr || thumbnail_.append(parcel->bytes.first(parcel->used))) return {};
    return out_of_memory();
  }
  auto open = streams_.find(message.stream_number);
  if (open == streams_.end()) {
    const auto stream = container_.open(message.stream);
    if (!stream) return stream.error();
    open = streams_.emplace(message.stream_number, *stream).first;
  }
  const ContainerWriter::Stream stream = open->second;
  if (message.last) streams_.erase(open);
  if (parcel == nullptr) return container_.close(stream);
  return container_.add(stream, *parcel, message.last);
}

Result<void> SaveFile::finish(const Metadata& metadata, bool with_thumbnail) {
  if (!with_thumbnail) thumbnail_.truncate(0);
  HITCHLESS_TRY(container_.finish(metadata, thumbnail_.span()));
  stats_->raw_bytes = container_.raw_bytes();
  stats_->stored_bytes = container_.stored_bytes();
  return {};
}

Result<void> SaveFile::append(std::span<const std::byte> bytes) {
  const Zone zone(engine_->options().hooks, "hitchless write");
  const Duration start = engine_->clock().steady();
  Result<void> appended = transaction_->append(bytes);
  stats_->write_time += engine_->clock().steady() - start;
  return appended;
}

void SaveFile::compression_began() {
  if (StoreHooks* hooks = engine_->options().hooks) hooks->begin_zone(compress_zone);
  compressing_since_ = engine_->clock().steady();
}

void SaveFile::compression_ended() {
  if (!compressing_since_) return;
  stats_->compress_time += engine_->clock().steady() - *std::exchange(compressing_since_, {});
  if (StoreHooks* hooks = engine_->options().hooks) hooks->end_zone(compress_zone);
}

}  // namespace hitchless::detail::store

// A save on its way into a transaction, timed for its statistics and the profiler.
#pragma once

#include <hitchless/io/ticket.hpp>

#include "capture/file_consumer.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// The writer's own. Destroying it uncommitted leaves no trace. Its calls may throw.
class SaveFile final : private Sink, private CompressionObserver {
 public:
  /// Adds its times and sizes to `stats` as it goes.
  SaveFile(SlotFolder& folder, std::unique_ptr<Transaction> transaction, const SaveId& id,
           SaveStats& stats, FileKind kind = FileKind::save) noexcept;
  SaveFile(const SaveFile&) = delete;
  SaveFile& operator=(const SaveFile&) = delete;
  ~SaveFile() override;

  /// Writes one block. False if the part has more, and must be passed again.
  Result<bool> add(const Part& part) { return consumer_.add(part); }
  [[nodiscard]] bool wants_more() noexcept { return consumer_.container().wants_more(); }
  /// Afterwards the parts that were added may go.
  Result<void> flush(SideWork* meanwhile) { return consumer_.container().flush(meanwhile); }
  /// For every kind of file but an ordinary save.
  Result<void> set_pack_table(const PackTable& table);
  Result<void> finish(const Metadata& metadata, bool with_thumbnail);

  [[nodiscard]] Transaction& transaction() const noexcept { return *transaction_; }
  /// The last call.
  [[nodiscard]] std::unique_ptr<Transaction> release() noexcept { return std::move(transaction_); }

 private:
  Result<void> append(std::span<const std::byte> bytes) override;
  void compression_began() override;
  void compression_ended() override;

  const Environment* environment_;
  SaveStats* stats_;
  std::unique_ptr<Transaction> transaction_;
  FileConsumer consumer_;
  Bytes pack_table_;
  std::optional<Duration> compressing_since_;
};

}  // namespace hitchless::detail::store

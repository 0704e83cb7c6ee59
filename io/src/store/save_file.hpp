// Turns a job's messages into a file that is ready to commit.
#pragma once

#include <hitchless/io/ticket.hpp>

#include "store/pool/mailbox.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// The writer's own. Destroying it uncommitted leaves no trace. Its calls may throw.
class SaveFile final : private Sink, private CompressionObserver {
 public:
  /// Adds its times and sizes to `stats` as it goes.
  SaveFile(SlotFolder& folder, std::unique_ptr<Transaction> transaction, const SaveId& id,
           SaveStats& stats) noexcept;
  SaveFile(const SaveFile&) = delete;
  SaveFile& operator=(const SaveFile&) = delete;
  ~SaveFile() override;

  /// Writes one block. False if the message has more, and must be passed again.
  Result<bool> add(const Message& message);
  Result<void> finish(const Metadata& metadata, bool with_thumbnail);

  [[nodiscard]] Transaction& transaction() const noexcept { return *transaction_; }

 private:
  Result<void> add_part(const Message& message);
  Result<void> append(std::span<const std::byte> bytes) override;
  void compression_began() override;
  void compression_ended() override;

  Engine* engine_;
  SaveStats* stats_;
  std::unique_ptr<Transaction> transaction_;
  ContainerWriter container_;
  /// The container's streams that are open, by the job's numbers for them.
  std::map<std::uint32_t, ContainerWriter::Stream> streams_;
  std::optional<ContainerWriter::Carried> carried_;
  Bytes thumbnail_;
  std::optional<std::chrono::nanoseconds> compressing_since_;
};

}  // namespace hitchless::detail::store

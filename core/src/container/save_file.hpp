// Checked access to the parts of a save file.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>

#include "blocks/block_coding.hpp"
#include "container/directory.hpp"

namespace hitchless::detail {

struct Trailer {
  static constexpr std::size_t size = 80;

  /// Nothing if the checksum is wrong.
  static std::optional<Trailer> decode(std::span<const std::byte, size> bytes) noexcept;
  [[nodiscard]] std::array<std::byte, size> encode() const noexcept;

  FileHeader header;
  std::uint64_t thumbnail_offset = 0;
  std::uint64_t metadata_offset = 0;
  std::uint64_t directory_offset = 0;
  std::uint64_t file_size = 0;
};

/// Each tells what is wrong: a foreign file, a cut one, zeros, damage, or a newer format.
Result<FileHeader> read_header(Source& source);
Result<Trailer> read_trailer(Source& source, const FileHeader& header);
/// The trailer, if the file ends with an intact one.
Result<std::optional<Trailer>> find_trailer(Source& source);
Result<void> check_version(const FileHeader& header);
/// Refuses to take one file of an incremental save for the whole.
Result<void> check_kind(const FileHeader& header, const ReadSettings& settings);

/// `ErrorCode::wrong_key` unless the settings have what the file needs, and the other way round.
Result<void> check_cipher(const FileHeader& header, const ReadSettings& settings);

struct BlockAt {
  [[nodiscard]] std::uint64_t end() const noexcept { return stored_offset + header.stored_size; }

  BlockHeader header;
  std::uint64_t offset = 0;
  /// Where its header ends.
  std::uint64_t stored_offset = 0;
};

/// Says which block it is, and where.
Error damaged_block(const BlockAt& block, std::string_view why) noexcept;

/// The source and the settings must outlive it.
class BlockReader {
 public:
  BlockReader(Source& source, const FileHeader& header, const ReadSettings& settings) noexcept;

  /// The header at `offset`, whose block must lie before `end`. Its checksum is not checked yet,
  /// unless it takes that to tell a newer format from damage.
  Result<BlockAt> locate(std::uint64_t offset, std::uint64_t end);

  /// Checks what needs no key: the checksum, that the block may be in this file, and that it is
  /// not of a newer format.
  Result<void> check(const BlockAt& block);

  /// These need `check_cipher` to have passed. `read` checks the block and fills `payload`.
  [[nodiscard]] Result<std::size_t> payload_size(const BlockAt& block) const;
  Result<void> read(const BlockAt& block, std::span<std::byte> payload);

  /// The parts of `read`. Any threads may run those that are const at the same time.
  Result<void> fetch(const BlockAt& block, std::span<std::byte> stored);
  Result<void> check(const BlockAt& block, std::span<const std::byte> stored) const;
  [[nodiscard]] bool decrypts() const noexcept { return cipher_ != nullptr; }
  Result<void> decrypt(const BlockAt& block, std::span<const std::byte> stored,
                       std::span<std::byte> payload) const;

  /// Why a block that the directory does not expect is there.
  Error not_in_directory(const BlockAt& block);

  /// Joins the consecutive blocks of a stream of the tail, and moves `offset` past them. Fills in
  /// the data version of `stream`.
  Result<Bytes> read_tail(StreamInfo& stream, std::uint64_t& offset, std::uint64_t end);

  [[nodiscard]] const FileHeader& file() const noexcept { return header_; }
  /// The stored bytes that it has fetched for checking.
  [[nodiscard]] std::uint64_t checked_size() const noexcept { return checked_size_; }

 private:
  Source* source_;
  FileHeader header_;
  const ReadSettings* settings_;
  const Cipher* cipher_;
  /// Until a block has been decrypted, a failure means the wrong key and not tampering.
  bool key_proven_ = false;
  Bytes stored_;
  std::uint64_t checked_size_ = 0;
};

}  // namespace hitchless::detail

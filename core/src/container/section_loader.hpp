// From blocks in a file to sections and their documents.
#pragma once

#include <atomic>
#include <optional>

#include "container/save_file.hpp"
#include "container/section_decoder.hpp"

namespace hitchless::detail {

/// Loads sections in rounds: `add` blocks while it `wants_more`, then `work`. A round is one block,
/// or with a job system a few for each thread. So a block is read, checked, decrypted, expanded and
/// validated while it is in cache, and no call takes long.
///
/// For one thread at a time. After a failure it must only be destroyed, except that `work` may
/// follow a failed `add`: a fault in an earlier block is the better cause to give.
class SectionLoader {
 public:
  enum class Keep : std::uint8_t {
    /// Only checks and authenticates the blocks. Needs no codec.
    nothing,
    /// A section as it is stored.
    blocks,
    /// That, and its document.
    document,
  };

  /// The settings must outlive it.
  explicit SectionLoader(const ReadSettings& settings) noexcept;

  [[nodiscard]] bool reserve(std::size_t sections) noexcept { return streams_.reserve(sections); }
  /// Announces a section, and reserves the memory for its payloads. Sections are numbered from 0.
  /// `locations` must outlive the loader. Format 1 has none.
  Result<std::size_t> expect(const DirectoryEntry& entry, std::span<const BlockLocation> locations,
                             Keep keep);

  /// Reads a block, which must be the next one of that section. Those of different sections and
  /// files may come in any order. `file` must last until `work` has returned.
  Result<void> add(std::size_t section, BlockReader& file, const BlockAt& block);
  [[nodiscard]] bool wants_more() const noexcept;
  Result<void> work();

  /// Once every block has had its round: takes a step of what is left, and gives true when nothing
  /// is. Fails if a section has less than its entry says.
  Result<bool> finish();

  /// These need `finish` to have given true.
  [[nodiscard]] Section section(std::size_t number) const noexcept {
    return Section(streams_[number].data);
  }
  /// Each section's types are limited, but not their sum. Past the same limit, sections other than
  /// the first are validated and have no document.
  [[nodiscard]] const std::optional<Document>& document(std::size_t number) const noexcept {
    return streams_[number].document;
  }

 private:
  /// A section that is decoded as it arrives.
  struct Decoding final : Counted {
    Decoding(const SectionData& data, const DirectoryEntry& entry) noexcept
        : decoder(data, entry.raw_size, entry.payload_size),
          in_place(entry.raw_size == entry.payload_size) {}

    SectionDecoder decoder;
    bool in_place;
    /// The decoded bytes that earlier rounds have left, and whether those are all.
    std::size_t ready = 0;
    bool is_whole = false;
    std::size_t counted_types = 0;
  };

  struct Stream {
    [[nodiscard]] bool has_arrived() const noexcept;
    /// False if the entry does not expect this block next.
    bool count_in(const BlockAt& block, std::size_t size) noexcept;

    DirectoryEntry entry;
    std::span<const BlockLocation> locations;
    /// It is wanted as a document, and has not been validated yet.
    bool awaits_decoding = false;
    /// What has arrived.
    std::uint32_t block_count = 0;
    std::uint32_t raw_size = 0;
    std::uint32_t payload_size = 0;
    /// Null if nothing is kept.
    Shared<SectionData> data = {};
    Shared<Decoding> decoding = {};
    std::optional<Document> document = {};
  };

  /// A block of this round. It has been read, and no more.
  struct Arrival {
    std::size_t section = 0;
    const BlockReader* file = nullptr;
    BlockAt block;
    /// Its place in the section, if that is kept.
    std::span<std::byte> payload = {};
    /// Where its stored bytes lie in `stored_`, unless they are that payload.
    std::optional<std::size_t> stored_at = {};
    std::optional<SectionDecoder::Room> room = {};
  };

  Result<void> make_room(Stream& stream, Arrival& arrival, std::size_t payload_size);
  Result<void> open_block(const Arrival& arrival, Bytes& scratch);
  Result<void> run_round();
  Result<void> index(Stream& stream);
  Result<void> decode_late(Stream& stream, bool keeps);
  [[nodiscard]] bool has_room_for_types() const noexcept;

  const ReadSettings* settings_;
  /// Of this round. Helpers may come and go.
  std::size_t seats_;
  Vector<Stream> streams_;
  Vector<Arrival> arrivals_;
  std::uint64_t arrived_size_ = 0;
  Bytes stored_;
  /// One for each seat.
  Vector<Bytes> scratch_;
  /// The sections that have bytes which are ready and not indexed.
  Vector<std::size_t> to_index_;
  std::size_t decoding_count_ = 0;
  /// Defined by the documents that are kept or being built.
  std::atomic<std::size_t> type_count_{0};
  std::size_t next_to_finish_ = 0;
  std::optional<SectionDecoder> late_decoder_;
};

}  // namespace hitchless::detail

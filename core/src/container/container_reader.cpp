#include <hitchless/core/detail/container/container_reader.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "container/save_file.hpp"
#include "container/section_decoder.hpp"
#include "container/stored_metadata.hpp"

namespace hitchless::detail {
namespace {

Error misfit(const StreamInfo& stream, std::uint64_t offset) noexcept {
  return {ErrorCode::damaged,
          {name_of(stream).message(), " at offset ", offset,
           " is damaged: it does not fit the rest of the save"}};
}

Result<Trailer> read_ends(Source& source, const Limits& limits) {
  const auto header = read_header(source);
  HITCHLESS_TRY(header);
  auto trailer = read_trailer(source, *header);
  HITCHLESS_TRY(trailer);
  HITCHLESS_TRY(check_file_size(trailer->file_size, limits));
  return trailer;
}

/// A stream of `size` bytes that fills the file from `offset` to `end`. Empty, it has no blocks.
Result<Bytes> read_sized(BlockReader& blocks, StreamInfo& stream, std::uint64_t offset,
                         std::uint64_t end, std::size_t size) {
  if (size == 0 && offset == end) return Bytes();
  const std::uint64_t start = offset;
  auto bytes = blocks.read_tail(stream, offset, end);
  if (bytes && (offset != end || bytes->size() != size)) return misfit(stream, start);
  return bytes;
}

Result<Shared<SaveData>> read_description(BlockReader& blocks, const Trailer& trailer,
                                          const ReadSettings& settings, bool with_thumbnail) {
  HITCHLESS_TRY(check_cipher(trailer.header, settings));
  auto save = Counted::make<SaveData>(settings.allocator, settings.allocator);
  if (!save) return out_of_memory();

  StreamInfo stream{StreamRole::metadata};
  std::uint64_t offset = trailer.metadata_offset;
  auto bytes = blocks.read_tail(stream, offset, trailer.directory_offset);
  HITCHLESS_TRY(bytes);
  auto stored = decode_metadata(std::move(*bytes), trailer.header.id());
  HITCHLESS_TRY(stored);
  save->metadata = std::move(stored->metadata);
  save->thumbnail_size = stored->thumbnail_size;
  save->read_at = settings.now;
  save->file_size = trailer.file_size;
  save->encrypted = trailer.header.cipher() != 0;

  stream = {StreamRole::game_data};
  bytes = read_sized(blocks, stream, offset, trailer.directory_offset, stored->game_data_size);
  HITCHLESS_TRY(bytes);
  if (!bytes->empty()) {
    const auto game_data = SectionData::of_raw(stream, settings, std::move(*bytes));
    HITCHLESS_TRY(game_data);
    save->game_data = *game_data;
    save->game_document = data_of(*game_data)->document();
  }
  if (with_thumbnail) {
    stream = {StreamRole::thumbnail};
    bytes = read_sized(blocks, stream, trailer.thumbnail_offset, trailer.metadata_offset,
                       stored->thumbnail_size);
    HITCHLESS_TRY(bytes);
    save->thumbnail = std::move(*bytes);
  }
  return save;
}

}  // namespace

Result<SaveInfo> read_info(Source& source, const ReadSettings& settings, bool with_thumbnail) {
  const auto trailer = read_ends(source, settings.limits);
  HITCHLESS_TRY(trailer);
  BlockReader blocks(source, trailer->header, settings);
  auto save = read_description(blocks, *trailer, settings, with_thumbnail);
  HITCHLESS_TRY(save);
  return SaveInfo(std::move(*save));
}

// It reads the tail first, so that limits are checked and memory is reserved before the body is
// touched. It then walks the body front to back, which shows that no byte lies outside a block, and
// counts each block off against the directory. Last it decodes the sections, the root first.
class ContainerReader::State final : public Counted {
 public:
  State(Source& source, ReadSettings settings, Goal goal) noexcept
      : source_(&source),
        settings_(std::move(settings)),
        goal_(goal),
        directory_(settings_.allocator),
        streams_(settings_.allocator),
        payload_(settings_.allocator) {
    if (goal == Goal::verify) settings_.accept_unencrypted = true;
  }

  Result<bool> step() {
    if (!blocks_) {
      HITCHLESS_TRY(open());
    } else if (offset_ < body_end_) {
      HITCHLESS_TRY(read_block());
      if (offset_ == body_end_) HITCHLESS_TRY(check_streams_ended());
    } else if (next_to_decode_ < decode_count_) {
      HITCHLESS_TRY(decode_piece());
    }
    return done();
  }

  [[nodiscard]] float progress() const noexcept {
    if (!blocks_) return 0;
    if (done()) return 1;
    const std::uint64_t decoded = decoded_ + (decoder_ ? decoder_->size() : 0);
    return static_cast<float>(offset_ + decoded) / static_cast<float>(body_end_ + to_decode_ + 1);
  }

  [[nodiscard]] const Shared<SaveData>& save() const noexcept { return save_; }

 private:
  /// What has been read of the stream of one entry of the directory.
  struct Arrived {
    std::uint32_t block_count = 0;
    std::uint32_t raw_size = 0;
    std::uint32_t payload_size = 0;
    /// Null while verifying.
    Shared<SectionData> data = {};
  };

  [[nodiscard]] bool done() const noexcept {
    return offset_ == body_end_ && next_to_decode_ == decode_count_;
  }

  Result<void> open() {
    const auto trailer = read_ends(*source_, settings_.limits);
    HITCHLESS_TRY(trailer);
    blocks_.emplace(*source_, trailer->header, settings_);
    auto save = read_description(*blocks_, *trailer, settings_, true);
    if (!save && save.error().code() == ErrorCode::wrong_key && goal_ == Goal::verify) {
      // Without the directory, all that can be done is to check each block, the tail's too.
      body_end_ = trailer->file_size - Trailer::size;
      return {};
    }
    HITCHLESS_TRY(save);
    save_ = std::move(*save);
    body_end_ = trailer->thumbnail_offset;
    HITCHLESS_TRY(read_directory(*trailer));
    if (goal_ == Goal::load) return make_sections();
    return {};
  }

  Result<void> read_directory(const Trailer& trailer) {
    StreamInfo stream{StreamRole::directory};
    std::uint64_t offset = trailer.directory_offset;
    const std::uint64_t end = trailer.file_size - Trailer::size;
    const auto bytes = blocks_->read_tail(stream, offset, end);
    HITCHLESS_TRY(bytes);
    if (offset != end) return misfit(stream, trailer.directory_offset);
    auto directory = Directory::decode(bytes->span(), trailer.header, body_end_, settings_.limits,
                                       settings_.allocator);
    HITCHLESS_TRY(directory);
    directory_ = std::move(*directory);
    if (!streams_.reserve(directory_.entries.size()) ||
        !streams_.resize(directory_.entries.size())) {
      return out_of_memory();
    }
    return {};
  }

  Result<void> make_sections() {
    decode_count_ = settings_.decode_sections ? streams_.size() : 1;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const DirectoryEntry& entry = directory_.entries[i];
      if (i < decode_count_) to_decode_ += entry.raw_size;
      const auto data = SectionData::make(entry.stream, settings_);
      HITCHLESS_TRY(data);
      streams_[i].data = *data;
      if (!(*data)->reserve(entry.block_count, entry.payload_size)) return out_of_memory();
      HITCHLESS_TRY(save_->add(Section(*data)));
    }
    return {};
  }

  Result<void> read_block() {
    const auto block = blocks_->locate(offset_, body_end_);
    HITCHLESS_TRY(block);
    offset_ = block->end();
    if (!save_) return blocks_->check(*block);

    const auto size = blocks_->payload_size(*block);
    HITCHLESS_TRY(size);
    const Arrived* stream = count_in(*block, *size);
    if (stream == nullptr) {
      // Its own checks name the cause better.
      HITCHLESS_TRY(blocks_->check(*block));
      return damaged_block(*block, "it does not fit the directory");
    }
    if (goal_ == Goal::verify) {
      if (!resize_scratch(payload_, *size)) return out_of_memory();
      return blocks_->read(*block, payload_.span());
    }
    const auto room = stream->data->add(block->header, *size);
    if (room) return blocks_->read(*block, *room);
    // A codec is only missing if the id that names it is intact.
    HITCHLESS_TRY(blocks_->check(*block));
    return room.error();
  }

  /// The block's stream, or null if the directory does not expect this block next.
  const Arrived* count_in(const BlockAt& block, std::size_t payload_size) noexcept {
    const BlockHeader& header = block.header;
    const auto found = directory_.find(header.stream);
    if (!found) return nullptr;
    const DirectoryEntry& entry = directory_.entries[*found];
    Arrived& stream = streams_[*found];
    if (header.stream.data_version != entry.stream.data_version || header.origin != entry.origin ||
        header.index != stream.block_count || header.index == entry.block_count ||
        header.last != (header.index + 1 == entry.block_count) ||
        header.raw_size > entry.raw_size - stream.raw_size ||
        payload_size > entry.payload_size - stream.payload_size) {
      return nullptr;
    }
    if (const auto locations = directory_.locations_of(entry); !locations.empty()) {
      const BlockLocation& listed = locations[header.index];
      if (listed.offset != block.offset || listed.checksum != header.checksum ||
          listed.payload_size != payload_size) {
        return nullptr;
      }
    }
    ++stream.block_count;
    stream.raw_size += header.raw_size;
    stream.payload_size += static_cast<std::uint32_t>(payload_size);
    return &stream;
  }

  Result<void> check_streams_ended() const noexcept {
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const DirectoryEntry& entry = directory_.entries[i];
      const Arrived& stream = streams_[i];
      if (stream.block_count != entry.block_count || stream.raw_size != entry.raw_size ||
          stream.payload_size != entry.payload_size) {
        return Error(ErrorCode::damaged, {name_of(entry.stream).message(),
                                          " is damaged: it has less than the directory says"});
      }
    }
    return {};
  }

  Result<void> decode_piece() {
    SectionData& section = *streams_[next_to_decode_].data;
    // Each section's types are limited, but not their sum. Past the same limit a section is only
    // checked here, and is decoded again when the game asks for it.
    const bool keep = kept_types_ <= max_types(settings_.limits);
    if ((section.compressed() || !keep) && !decoder_) decoder_.emplace(section);
    if (decoder_ && !decoder_->done()) return decoder_->step();

    auto document = decoder_ ? decoder_->document(settings_.limits) : section.decode_in_place();
    decoder_.reset();
    decoded_ += section.raw_size();
    HITCHLESS_TRY(document);
    kept_types_ += type_count(*document);
    if (next_to_decode_ == 0) {
      save_->root_document = *document;
    } else if (keep) {
      HITCHLESS_TRY(save_->documents[next_to_decode_ - 1].keep(*document, settings_.allocator));
    }
    ++next_to_decode_;
    return {};
  }

  Source* source_;
  ReadSettings settings_;
  Goal goal_;
  std::optional<BlockReader> blocks_;
  /// Null while verifying without the key.
  Shared<SaveData> save_;
  Directory directory_;
  /// One for each of its entries.
  Vector<Arrived> streams_;
  Bytes payload_;
  std::uint64_t offset_ = FileHeader::size;
  std::uint64_t body_end_ = FileHeader::size;
  std::optional<SectionDecoder> decoder_;
  std::size_t next_to_decode_ = 0;
  std::size_t decode_count_ = 0;
  std::uint64_t decoded_ = 0;
  std::uint64_t to_decode_ = 0;
  std::uint64_t kept_types_ = 0;
};

ContainerReader::ContainerReader(Source& source, const ReadSettings& settings, Goal goal) noexcept
    : state_(Counted::make<State>(settings.allocator, source, settings, goal)) {}

Result<bool> ContainerReader::step() {
  if (!state_) return out_of_memory();
  return state_->step();
}

Result<void> ContainerReader::run() {
  for (;;) {
    const auto done = step();
    HITCHLESS_TRY(done);
    if (*done) return {};
  }
}

float ContainerReader::progress() const noexcept { return state_ ? state_->progress() : 0; }

Save ContainerReader::save() const noexcept {
  HITCHLESS_ASSERT(state_ && state_->save() && state_->save()->root_document);
  return Save(state_->save());
}

}  // namespace hitchless::detail

#include <hitchless/core/detail/container/container_writer.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "blocks/regroup.hpp"
#include "container/block_batch.hpp"
#include "container/save_file.hpp"
#include "container/section_decoder.hpp"
#include "container/stored_metadata.hpp"

namespace hitchless::detail {
namespace {

constexpr std::size_t min_definition_size = 5;

class ObservedCompression {
 public:
  explicit ObservedCompression(CompressionObserver* observer) : observer_(observer) {
    if (observer_ != nullptr) observer_->compression_began();
  }
  ObservedCompression(const ObservedCompression&) = delete;
  ObservedCompression& operator=(const ObservedCompression&) = delete;
  ~ObservedCompression() {
    if (observer_ != nullptr) observer_->compression_ended();
  }

 private:
  CompressionObserver* observer_;
};

Result<void> check_seams(const WriteSettings& settings) {
  if (settings.codec != nullptr && settings.codec->id() == 0) {
    return Error(ErrorCode::invalid_argument, "a codec's id must not be 0");
  }
  const Cipher* cipher = settings.cipher;
  if (cipher != nullptr && (cipher->id() == 0 || cipher->overhead() > max_cipher_overhead)) {
    return Error(ErrorCode::invalid_argument,
                 "a cipher's id must not be 0, nor its overhead more than 1024 bytes");
  }
  return {};
}

}  // namespace

// The ordered part of writing: it numbers the blocks, keeps the directory and the limits, and
// appends. What happens to the bytes of a block is in block_coding.hpp.
class ContainerWriter::State final : public Counted {
 public:
  State(Sink& sink, const SaveId& id, const WriteSettings& settings) noexcept
      : sink_(&sink),
        settings_(settings),
        header_(FileHeader::make(id, settings.cipher != nullptr ? settings.cipher->id() : 0,
                                 settings.kind)),
        streams_(settings.allocator),
        written_(settings.allocator),
        game_data_(settings.allocator),
        recipe_(settings.allocator),
        decoded_(settings.allocator),
        scratch_(settings.allocator),
        batch_(settings.jobs, settings.allocator) {}

  Result<Stream> open(const StreamInfo& info);
  Result<void> add(Stream stream, const Buffer& buffer, bool last);
  Result<void> close(Stream stream) { return add_raw(stream, {}, {}, true, Lasts::until_flush); }
  Result<void> flush(SideWork* meanwhile);
  [[nodiscard]] const BlockBatch& batch() const noexcept { return batch_; }
  Result<bool> carry(Carried& carried);
  Result<void> finish(const Metadata& metadata, std::span<const std::byte> thumbnail,
                      std::span<const std::byte> pack_table);

  [[nodiscard]] bool has_thumbnail() const noexcept { return has_thumbnail_; }
  [[nodiscard]] std::uint64_t raw_bytes() const noexcept { return raw_bytes_; }
  [[nodiscard]] std::uint64_t stored_bytes() const noexcept { return stored_bytes_; }

 private:
  struct OpenStream {
    DirectoryEntry entry;
    bool closed = false;
  };

  struct WrittenBlock {
    Stream stream = 0;
    BlockLocation location;
  };

  /// How long the bytes of a block stay where they are.
  enum class Lasts : std::uint8_t { for_this_call, until_flush };

  Result<void> add_raw(Stream stream, std::span<const std::byte> raw,
                       std::span<const std::byte> recipe, bool last, Lasts lasts);
  Result<void> add_content(Stream stream, const BlockContent& content, bool last);
  Result<BlockPlace> next_place(Stream stream, std::size_t raw_size, bool last);
  // Any threads may call these two, each with its own scratch.
  Result<BlockContent> compress(std::span<const std::byte> raw, std::span<const std::byte> recipe,
                                BlockScratch& scratch, CompressionObserver* observer) const;
  Result<SealedBlock> seal(const BlockContent& content, const BlockPlace& place,
                           BlockScratch& scratch) const {
    return seal_block(content, place, header_, settings_.cipher, scratch);
  }
  Result<void> append_encoded();
  Result<void> empty_batch();
  Result<void> append_to_body(Stream stream, const SealedBlock& block);
  Result<void> append_block(const SealedBlock& block);
  Result<void> write_tail(const StreamInfo& info, std::span<const std::byte> bytes);
  [[nodiscard]] std::uint64_t tail_size(std::size_t raw_size) const;
  Result<Bytes> make_directory();
  Result<void> append(std::span<const std::byte> bytes);

  Sink* sink_;
  WriteSettings settings_;
  FileHeader header_;
  /// Indexed by `Stream` until `make_directory` sorts them.
  Vector<OpenStream> streams_;
  /// The blocks of the body, in the order of the file.
  Vector<WrittenBlock> written_;
  std::uint32_t section_count_ = 0;
  bool has_root_ = false;
  bool has_thumbnail_ = false;
  std::optional<StreamInfo> game_data_info_;
  Bytes game_data_;
  Bytes recipe_;
  Bytes decoded_;
  BlockScratch scratch_;
  BlockBatch batch_;
  std::uint64_t raw_bytes_ = 0;
  std::uint64_t stored_bytes_ = 0;
};

Result<ContainerWriter::Stream> ContainerWriter::State::open(const StreamInfo& info) {
  HITCHLESS_TRY(check_seams(settings_));
  if (info.role == StreamRole::section) {
    HITCHLESS_TRY(check_body_limits(0, ++section_count_, settings_.limits));
  }
  if (info.role == StreamRole::root) has_root_ = true;
  if (info.role == StreamRole::game_data) game_data_info_ = info;
  if (!streams_.push_back({{info}})) return out_of_memory();
  return static_cast<Stream>(streams_.size() - 1);
}

Result<void> ContainerWriter::State::add(Stream stream, const Buffer& buffer, bool last) {
  if (buffer.used == 0 && !last) return {};
  recipe_.truncate(0);
  if (settings_.codec != nullptr && !append_recipe(buffer, recipe_)) return out_of_memory();
  return add_raw(stream, buffer.bytes.first(buffer.used), recipe_.span(), last,
                 settings_.borrows_buffers ? Lasts::until_flush : Lasts::for_this_call);
}

Result<bool> ContainerWriter::State::carry(Carried& carried) {
  if (!carried.blocks) {
    auto blocks = data_of(carried.section)->in_memory();
    HITCHLESS_TRY(blocks);
    carried.blocks = std::move(*blocks);
  }
  const SectionData& section = *carried.blocks;
  if (carried.next_block == 0) {
    const Limits& limits = settings_.limits;
    // It was only checked against the limits that it was captured or loaded with.
    if (section.limits().max_depth > limits.max_depth ||
        section.limits().max_elements > limits.max_elements ||
        std::min<std::uint64_t>(max_types(section.limits()),
                                section.raw_size() / min_definition_size) > max_types(limits)) {
      HITCHLESS_TRY(SectionDecoder(section).document(limits));
    }
    const auto stream = open(section.info());
    HITCHLESS_TRY(stream);
    carried.stream = *stream;
  }
  if (section.block_count() == 0) {
    HITCHLESS_TRY(close(carried.stream));
    return true;
  }

  const std::size_t index = carried.next_block++;
  const bool last = carried.next_block == section.block_count();
  const BlockContent block = section.block(index);
  if (block.codec == 0) {
    HITCHLESS_TRY(
        add_raw(carried.stream, block.payload, section.recipe(index), last, Lasts::for_this_call));
  } else if (settings_.codec != nullptr && settings_.codec->id() == block.codec &&
             !settings_.recompress) {
    HITCHLESS_TRY(add_content(carried.stream, block, last));
  } else {
    if (!resize_scratch(decoded_, block.raw_size)) return out_of_memory();
    HITCHLESS_TRY(section.decode_block(index, decoded_.span(), scratch_.regrouped));
    HITCHLESS_TRY(add_raw(carried.stream, decoded_.span(), section.recipe(index), last,
                          Lasts::for_this_call));
  }
  return last;
}

Result<void> ContainerWriter::State::add_raw(Stream stream, std::span<const std::byte> raw,
                                             std::span<const std::byte> recipe, bool last,
                                             Lasts lasts) {
  HITCHLESS_ASSERT(stream < streams_.size() && !streams_[stream].closed);
  OpenStream& open_stream = streams_[stream];
  // The game's metadata waits for the tail, where a listing finds it beside ours.
  if (const StreamInfo& info = open_stream.entry.stream; info.role == StreamRole::game_data) {
    open_stream.closed = last;
    HITCHLESS_TRY(
        check_tail_limit(info, std::uint64_t{game_data_.size()} + raw.size(), settings_.limits));
    if (!game_data_.append(raw)) return out_of_memory();
    return {};
  }
  // A checksum alone is done sooner than it is shared out.
  if ((settings_.codec == nullptr && settings_.cipher == nullptr) || !batch_.has_helpers()) {
    const auto content = compress(raw, recipe, scratch_, settings_.observer);
    HITCHLESS_TRY(content);
    return add_content(stream, *content, last);
  }
  const auto place = next_place(stream, raw.size(), last);
  HITCHLESS_TRY(place);
  BatchedBlock* block = batch_.queue(raw.size());
  if (block == nullptr) return out_of_memory();
  block->stream = stream;
  block->place = *place;
  block->raw = raw;
  block->recipe.truncate(0);
  if (!block->recipe.append(recipe) ||
      (lasts == Lasts::for_this_call && !block->keep(block->raw))) {
    return out_of_memory();
  }
  return batch_.is_full() && !settings_.borrows_buffers ? flush(nullptr) : Result<void>();
}

Result<void> ContainerWriter::State::add_content(Stream stream, const BlockContent& content,
                                                 bool last) {
  // `content` lies in the scratch only if nothing is queued, and then this leaves the scratch
  // alone.
  HITCHLESS_TRY(empty_batch());
  const auto place = next_place(stream, content.raw_size, last);
  HITCHLESS_TRY(place);
  const auto block = seal(content, *place, scratch_);
  HITCHLESS_TRY(block);
  return append_to_body(stream, *block);
}

Result<BlockPlace> ContainerWriter::State::next_place(Stream stream, std::size_t raw_size,
                                                      bool last) {
  DirectoryEntry& entry = streams_[stream].entry;
  raw_bytes_ += raw_size;
  // A pack is read one section at a time.
  if (settings_.kind != FileKind::pack)
    HITCHLESS_TRY(check_body_limits(raw_bytes_, section_count_, settings_.limits));
  HITCHLESS_TRY(check_section_size(std::uint64_t{entry.raw_size} + raw_size));
  entry.raw_size += static_cast<std::uint32_t>(raw_size);
  streams_[stream].closed = last;
  return BlockPlace{entry.stream, entry.block_count++, last};
}

Result<BlockContent> ContainerWriter::State::compress(std::span<const std::byte> raw,
                                                      std::span<const std::byte> recipe,
                                                      BlockScratch& scratch,
                                                      CompressionObserver* observer) const {
  if (settings_.codec == nullptr || raw.empty()) return BlockContent::of_raw(raw);
  const ObservedCompression observed(observer);
  if (!settings_.regroup) recipe = {};
  return compress_block(raw, recipe, *settings_.codec, scratch);
}

Result<void> ContainerWriter::State::flush(SideWork* meanwhile) {
  if (batch_.is_empty()) return {};
  const auto on_caller = [&]() -> Result<void> {
    HITCHLESS_TRY(append_encoded());
    if (meanwhile != nullptr) meanwhile->advance(batch_.size());
    return {};
  };
  const auto encode = [&](BatchedBlock& block, BlockScratch& scratch,
                          bool is_on_caller) -> Result<void> {
    const auto content = compress(block.raw, block.recipe.span(), scratch,
                                  is_on_caller ? settings_.observer : nullptr);
    HITCHLESS_TRY(content);
    const auto sealed = seal(*content, block.place, scratch);
    HITCHLESS_TRY(sealed);
    block.sealed = *sealed;
    if (!block.keep(block.sealed.stored)) return out_of_memory();
    return {};
  };
  return batch_.encode(scratch_, on_caller, encode);
}

Result<void> ContainerWriter::State::append_encoded() {
  for (const BatchedBlock& block : batch_.hand_over()) {
    HITCHLESS_TRY(append_to_body(block.stream, block.sealed));
  }
  return {};
}

Result<void> ContainerWriter::State::empty_batch() {
  HITCHLESS_TRY(flush(nullptr));
  return append_encoded();
}

Result<void> ContainerWriter::State::append_to_body(Stream stream, const SealedBlock& block) {
  const auto payload_size = static_cast<std::uint32_t>(
      block.stored.size() - (settings_.cipher != nullptr ? settings_.cipher->overhead() : 0));
  HITCHLESS_TRY(append_block(block));
  streams_[stream].entry.payload_size += payload_size;
  const std::uint64_t offset = stored_bytes_ - block.stored.size() - BlockHeader::size;
  if (!written_.push_back({stream, {offset, block.header.checksum, payload_size}})) {
    return out_of_memory();
  }
  return {};
}

Result<void> ContainerWriter::State::append_block(const SealedBlock& block) {
  if (stored_bytes_ == 0) HITCHLESS_TRY(append(header_.bytes));
  HITCHLESS_TRY(append(block.header.encode(header_)));
  return append(block.stored);
}

Result<void> ContainerWriter::State::write_tail(const StreamInfo& info,
                                                std::span<const std::byte> bytes) {
  HITCHLESS_TRY(check_tail_limit(info, bytes.size(), settings_.limits));
  for (std::uint32_t index = 0; index == 0 || !bytes.empty(); ++index) {
    const auto piece = bytes.first(std::min(bytes.size(), piece_size));
    bytes = bytes.subspan(piece.size());
    const auto block = seal(BlockContent::of_raw(piece), {info, index, bytes.empty()}, scratch_);
    HITCHLESS_TRY(block);
    HITCHLESS_TRY(append_block(*block));
  }
  return {};
}

/// What `write_tail` appends for a stream that is not empty.
std::uint64_t ContainerWriter::State::tail_size(std::size_t raw_size) const {
  const std::uint64_t blocks = (std::uint64_t{raw_size} + piece_size - 1) / piece_size;
  const std::size_t overhead = settings_.cipher != nullptr ? settings_.cipher->overhead() : 0;
  return raw_size + (blocks * (BlockHeader::size + overhead));
}

Result<Bytes> ContainerWriter::State::make_directory() {
  Directory directory(settings_.allocator);
  if (!directory.entries.reserve(streams_.size()) || !directory.locations.resize(written_.size())) {
    return out_of_memory();
  }
  // Each stream gets a stretch of the locations, and fills it from the back.
  std::size_t end = 0;
  for (OpenStream& stream : streams_) stream.entry.first_location = end += stream.entry.block_count;
  HITCHLESS_ASSERT(end == written_.size());
  for (; end != 0; --end) {
    const WrittenBlock& block = written_[end - 1];
    directory.locations[--streams_[block.stream].entry.first_location] = block.location;
  }

  std::sort(streams_.begin(), streams_.end(), [](const OpenStream& a, const OpenStream& b) {
    return comes_before(a.entry.stream, b.entry.stream);
  });
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    const StreamInfo& info = streams_[i].entry.stream;
    if (i > 0 && !comes_before(streams_[i - 1].entry.stream, info)) return repeated(info);
    if (!streams_[i].closed) {
      return Error(ErrorCode::invalid_argument, {name_of(info).message(), " was not finished"});
    }
    if (info.role == StreamRole::game_data) continue;
    if (!directory.entries.push_back(streams_[i].entry)) return out_of_memory();
  }
  return directory.encode();
}

Result<void> ContainerWriter::State::finish(const Metadata& metadata,
                                            std::span<const std::byte> thumbnail,
                                            std::span<const std::byte> pack_table) {
  if (!has_root_) {
    const auto root = open({});
    HITCHLESS_TRY(root);
    HITCHLESS_TRY(close(*root));
  }
  HITCHLESS_TRY(empty_batch());
  const auto directory = make_directory();
  HITCHLESS_TRY(directory);
  auto encoded =
      encode_metadata(metadata, thumbnail.size(), game_data_.size(), settings_.allocator);
  HITCHLESS_TRY(encoded);

  // A picture is not worth the player's progress.
  const std::uint64_t file_size = stored_bytes_ + tail_size(thumbnail.size()) +
                                  tail_size(encoded->size()) + tail_size(game_data_.size()) +
                                  tail_size(directory->size()) + tail_size(pack_table.size()) +
                                  Trailer::size;
  has_thumbnail_ = !thumbnail.empty() && thumbnail.size() <= settings_.limits.max_metadata_size &&
                   file_size <= settings_.limits.max_file_size;
  if (!has_thumbnail_ && !thumbnail.empty()) {
    encoded = encode_metadata(metadata, 0, game_data_.size(), settings_.allocator);
    HITCHLESS_TRY(encoded);
  }

  Trailer trailer{.header = header_, .thumbnail_offset = stored_bytes_};
  if (has_thumbnail_) HITCHLESS_TRY(write_tail({StreamRole::thumbnail}, thumbnail));
  trailer.metadata_offset = stored_bytes_;
  HITCHLESS_TRY(write_tail({StreamRole::metadata}, encoded->span()));
  if (!game_data_.empty()) HITCHLESS_TRY(write_tail(*game_data_info_, game_data_.span()));
  trailer.directory_offset = stored_bytes_;
  HITCHLESS_TRY(write_tail({StreamRole::directory}, directory->span()));
  if (!pack_table.empty()) HITCHLESS_TRY(write_tail({StreamRole::pack_table}, pack_table));
  trailer.file_size = stored_bytes_ + Trailer::size;
  return append(trailer.encode());
}

Result<void> ContainerWriter::State::append(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  if (settings_.kind != FileKind::pack)
    HITCHLESS_TRY(check_file_size(stored_bytes_ + bytes.size(), settings_.limits));
  HITCHLESS_TRY(sink_->append(bytes));
  stored_bytes_ += bytes.size();
  return {};
}

ContainerWriter::ContainerWriter(Sink& sink, const SaveId& id,
                                 const WriteSettings& settings) noexcept
    : state_(Counted::make<State>(settings.allocator, sink, id, settings)) {}

Result<ContainerWriter::Stream> ContainerWriter::open(const StreamInfo& info) {
  if (!state_) return out_of_memory();
  return state_->open(info);
}

// Whoever has a stream has had it from `open`, so there is a state.
Result<void> ContainerWriter::add(Stream stream, const Buffer& buffer, bool last) {
  return state_->add(stream, buffer, last);
}

Result<void> ContainerWriter::close(Stream stream) { return state_->close(stream); }

bool ContainerWriter::wants_more() const noexcept {
  return state_ && !state_->batch().is_empty() && !state_->batch().is_full();
}

Result<void> ContainerWriter::flush(SideWork* meanwhile) {
  return state_ ? state_->flush(meanwhile) : Result<void>();
}

Result<bool> ContainerWriter::carry(Carried& carried) {
  if (!state_) return out_of_memory();
  return state_->carry(carried);
}

Result<void> ContainerWriter::finish(const Metadata& metadata, std::span<const std::byte> thumbnail,
                                     std::span<const std::byte> pack_table) {
  if (!state_) return out_of_memory();
  return state_->finish(metadata, thumbnail, pack_table);
}

bool ContainerWriter::has_thumbnail() const noexcept { return state_ && state_->has_thumbnail(); }

std::uint64_t ContainerWriter::raw_bytes() const noexcept {
  return state_ ? state_->raw_bytes() : 0;
}

std::uint64_t ContainerWriter::stored_bytes() const noexcept {
  return state_ ? state_->stored_bytes() : 0;
}

}  // namespace hitchless::detail

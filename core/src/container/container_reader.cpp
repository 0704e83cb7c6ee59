#include <hitchless/core/detail/container/container_reader.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <optional>

#include "container/save_file.hpp"
#include "container/section_loader.hpp"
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
  save->is_manifest = trailer.header.kind() == FileKind::manifest;

  stream = {StreamRole::game_data};
  bytes = read_sized(blocks, stream, offset, trailer.directory_offset, stored->game_data_size);
  HITCHLESS_TRY(bytes);
  if (!bytes->empty()) {
    const auto game_data = SectionData::of_raw(stream, settings, std::move(*bytes));
    HITCHLESS_TRY(game_data);
    save->game_data = *game_data;
    const auto document = game_data->decode();
    HITCHLESS_TRY(document);
    save->game_document = *document;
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

Result<Directory> read_directory(BlockReader& blocks, const Trailer& trailer,
                                 const ReadSettings& settings) {
  StreamInfo stream{StreamRole::directory};
  std::uint64_t offset = trailer.directory_offset;
  const std::uint64_t end = trailer.file_size - Trailer::size;
  const auto bytes = blocks.read_tail(stream, offset, end);
  HITCHLESS_TRY(bytes);
  if (trailer.header.kind() != FileKind::save) {
    stream = {StreamRole::pack_table};
    HITCHLESS_TRY(blocks.read_tail(stream, offset, end));
  }
  if (offset != end) return misfit(stream, trailer.directory_offset);
  return Directory::decode(bytes->span(), trailer.header, trailer.thumbnail_offset, settings.limits,
                           settings.allocator);
}

/// Walks the blocks from `offset` until it has all those of the entry.
Result<Document> decode_entry(BlockReader& blocks, const Directory& directory,
                              const DirectoryEntry& entry, std::uint64_t offset, std::uint64_t end,
                              const ReadSettings& settings) {
  SectionLoader loader(settings);
  HITCHLESS_TRY(loader.expect(entry, directory.locations_of(entry), SectionLoader::Keep::document));
  for (std::uint32_t left = entry.block_count; left != 0;) {
    const auto block = blocks.locate(offset, end);
    HITCHLESS_TRY(block);
    offset = block->end();
    const StreamInfo& stream = block->header.stream;
    if (stream.role != entry.stream.role || stream.id != entry.stream.id) continue;
    HITCHLESS_TRY(loader.add(0, blocks, *block));
    if (--left == 0 || !loader.wants_more()) HITCHLESS_TRY(loader.work());
  }
  for (;;) {
    const auto finished = loader.finish();
    HITCHLESS_TRY(finished);
    if (*finished) return *loader.document(0);
  }
}

}  // namespace

Result<std::optional<Document>> read_section(Source& source, const ReadSettings& settings,
                                             const Key& id, const HasArrived& has_arrived) {
  const auto trailer = read_ends(source, settings.limits);
  HITCHLESS_TRY(trailer);
  HITCHLESS_TRY(check_cipher(trailer->header, settings));
  BlockReader blocks(source, trailer->header, settings);
  const auto directory = read_directory(blocks, *trailer, settings);
  HITCHLESS_TRY(directory);
  const auto index = directory->find({StreamRole::section, id_of(id)});
  if (!index) return no_such_section(id);

  // Format 1 does not say where a section's blocks lie.
  const DirectoryEntry& entry = directory->entries[*index];
  std::uint64_t start = FileHeader::size;
  std::uint64_t end = trailer->thumbnail_offset;
  if (const auto listed = directory->locations_of(entry); !listed.empty()) {
    start = listed.front().offset;
    end = std::min(end, listed.back().offset + BlockHeader::size + listed.back().payload_size +
                            max_cipher_overhead);
  }
  if (!has_arrived(start, end - start)) return std::optional<Document>();
  auto document = decode_entry(blocks, *directory, entry, start, end, settings);
  HITCHLESS_TRY(document);
  return std::optional(std::move(*document));
}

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
// hands each block to the loader.
class ContainerReader::State final : public Counted {
 public:
  State(Source& source, ReadSettings settings, Goal goal) noexcept
      : source_(&source),
        settings_(settings_for(goal, std::move(settings))),
        goal_(goal),
        directory_(settings_.allocator),
        loader_(settings_) {}

  Result<bool> step() {
    if (!blocks_) {
      HITCHLESS_TRY(open());
    } else if (offset_ < body_end_) {
      const auto read = read_blocks();
      HITCHLESS_TRY(loader_.work());
      HITCHLESS_TRY(read);
    }
    if (offset_ == body_end_ && !done_) HITCHLESS_TRY(finish());
    return done_;
  }

  [[nodiscard]] float progress() const noexcept {
    if (!blocks_) return 0;
    return done_ ? 1 : static_cast<float>(offset_) / static_cast<float>(body_end_ + 1);
  }

  [[nodiscard]] const Shared<SaveData>& save() const noexcept { return save_; }

 private:
  static ReadSettings settings_for(Goal goal, ReadSettings settings) noexcept {
    if (goal == Goal::verify) {
      settings.accept_unencrypted = true;
      settings.jobs = nullptr;
    }
    return settings;
  }

  Result<void> open() {
    const auto trailer = read_ends(*source_, settings_.limits);
    HITCHLESS_TRY(trailer);
    if (goal_ == Goal::load) HITCHLESS_TRY(check_kind(trailer->header, settings_));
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
    auto directory = read_directory(*blocks_, *trailer, settings_);
    HITCHLESS_TRY(directory);
    directory_ = std::move(*directory);
    return expect_sections();
  }

  Result<void> expect_sections() {
    using Keep = SectionLoader::Keep;
    if (!loader_.reserve(directory_.entries.size())) return out_of_memory();
    for (const DirectoryEntry& entry : directory_.entries) {
      const bool decodes = (settings_.decode_sections && !save_->is_manifest) ||
                           entry.stream.role == StreamRole::root;
      const Keep keep = decodes ? Keep::document : Keep::blocks;
      HITCHLESS_TRY(loader_.expect(entry, directory_.locations_of(entry),
                                   goal_ == Goal::load ? keep : Keep::nothing));
    }
    return {};
  }

  Result<void> read_blocks() {
    while (offset_ < body_end_ && loader_.wants_more()) {
      const auto block = blocks_->locate(offset_, body_end_);
      HITCHLESS_TRY(block);
      offset_ = block->end();
      if (!save_) return blocks_->check(*block);
      const auto section = directory_.find(block->header.stream);
      if (!section) return blocks_->not_in_directory(*block);
      HITCHLESS_TRY(loader_.add(*section, *blocks_, *block));
    }
    return {};
  }

  Result<void> finish() {
    const auto finished = loader_.finish();
    HITCHLESS_TRY(finished);
    done_ = *finished;
    if (!done_ || goal_ == Goal::verify) return {};
    save_->root_document = loader_.document(0);
    const std::size_t count = std::exchange(directory_, Directory(nullptr)).entries.size();
    if (!save_->sections.reserve(count - 1) || !save_->documents.reserve(count - 1))
      return out_of_memory();
    for (std::size_t i = 0; i < count; ++i) {
      HITCHLESS_TRY(save_->add(loader_.section(i)));
      if (i != 0) save_->documents[i - 1] = loader_.document(i);
    }
    return {};
  }

  Source* source_;
  ReadSettings settings_;
  Goal goal_;
  std::optional<BlockReader> blocks_;
  /// Null while verifying without the key.
  Shared<SaveData> save_;
  Directory directory_;
  /// Its sections are numbered as the directory's entries.
  SectionLoader loader_;
  std::uint64_t offset_ = FileHeader::size;
  std::uint64_t body_end_ = FileHeader::size;
  bool done_ = false;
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

#include <hitchless/core/detail/container/salvage.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>
#include <tuple>

#include "container/save_file.hpp"
#include "container/section_decoder.hpp"
#include "container/stored_metadata.hpp"

namespace hitchless::detail {
namespace {

/// A file can be all damage, and a list of it must not outgrow the file.
constexpr std::size_t max_listed_damage = 1000;

bool is_damage(const Error& error) noexcept {
  return error.code() == ErrorCode::damaged || error.code() == ErrorCode::truncated;
}

// It finds the intact blocks by their markers, sorts them into streams, and keeps what each stream
// has from its first block on. The directory, if it survives, only tells what was lost, and which
// blocks of other origins belong.
class Salvager {
 public:
  Salvager(Source& source, const ReadSettings& settings)
      : source_(&source),
        settings_(settings),
        end_(source.size()),
        window_(settings.allocator),
        found_(settings.allocator) {}

  Result<SalvagedFile> run() {
    HITCHLESS_TRY(open());
    HITCHLESS_TRY(find_blocks());
    std::sort(found_.begin(), found_.end(), [](const BlockAt& a, const BlockAt& b) {
      if (comes_before(b.header.stream, a.header.stream)) return false;
      return comes_before(a.header.stream, b.header.stream) ||
             std::tie(a.header.index, a.offset) < std::tie(b.header.index, b.offset);
    });
    // The directory is needed first.
    const auto listing = blocks_of({StreamRole::directory});
    if (!listing.empty()) HITCHLESS_TRY(tolerate(rescue(listing), listing[0].offset, 0));
    for (auto rest = found_.span(); !rest.empty();) {
      const auto blocks = blocks_of(rest[0].header.stream);
      if (blocks[0].header.stream.role != StreamRole::directory) {
        HITCHLESS_TRY(tolerate(rescue(blocks), blocks[0].offset, 0));
      }
      rest = rest.subspan(blocks.size());
    }
    for (std::size_t i = 1; directory_ && i < directory_->entries.size(); ++i) {
      note_if_lost(directory_->entries[i].stream);
    }
    for (const StreamRole role : {StreamRole::root, StreamRole::metadata, StreamRole::directory}) {
      note_if_lost({role});
    }
    if (blocks_->file().kind() != FileKind::save) note_if_lost({StreamRole::pack_table});
    if (unlisted_ != 0) {
      damage_.push_back({end_, 0, std::to_string(unlisted_) + " more faults are not listed"});
    }
    HITCHLESS_TRY(save_->complete(settings_));
    return SalvagedFile{{Save(save_), std::move(damage_)}, std::move(pack_table_)};
  }

 private:
  void list(std::uint64_t offset, std::uint64_t size, std::string_view what) {
    if (damage_.size() < max_listed_damage) {
      damage_.push_back({offset, size, std::string(what)});
    } else {
      ++unlisted_;
    }
  }

  /// Notes damage, and passes every other error on.
  template <class T>
  Result<void> tolerate(const Result<T>& result, std::uint64_t offset, std::uint64_t size) {
    if (result) return {};
    if (!is_damage(result.error())) return result.error();
    list(offset, size, result.error().message());
    return {};
  }

  void note(std::uint64_t offset, const StreamInfo& stream, std::string_view what) {
    list(offset, 0, std::string(name_of(stream).message()).append(what));
  }

  void note_if_lost(const StreamInfo& stream) {
    if (blocks_of(stream).empty()) note(end_, stream, " is lost");
  }

  [[nodiscard]] std::span<BlockAt> blocks_of(const StreamInfo& stream) noexcept {
    const auto [first, last] =
        std::equal_range(found_.begin(), found_.end(), BlockAt{{.stream = stream}},
                         [](const BlockAt& a, const BlockAt& b) {
                           return comes_before(a.header.stream, b.header.stream);
                         });
    return {first, last};
  }

  Result<void> open() {
    auto header = read_header(*source_);
    HITCHLESS_TRY(tolerate(header, 0, FileHeader::size));
    HITCHLESS_TRY(check_file_size(end_, settings_.limits));
    if (!header) {
      const auto copy = find_trailer(*source_);
      HITCHLESS_TRY(copy);
      if (!*copy) return header.error();
      header = (*copy)->header;
      HITCHLESS_TRY(check_version(*header));
    }
    HITCHLESS_TRY(check_cipher(*header, settings_));
    const auto trailer = read_trailer(*source_, *header);
    HITCHLESS_TRY(tolerate(trailer, end_, 0));
    if (trailer) end_ -= Trailer::size;

    blocks_.emplace(*source_, *header, settings_);
    save_ = Counted::make<SaveData>(settings_.allocator, settings_.allocator);
    if (!save_) return out_of_memory();
    save_->metadata.id = header->id();
    save_->is_manifest = header->kind() == FileKind::manifest;
    save_->read_at = settings_.now;
    save_->file_size = source_->size();
    save_->encrypted = header->cipher() != 0;
    return {};
  }

  Result<BlockAt> intact_block_at(std::uint64_t offset) {
    // A file full of false headers must not cost a pass over the rest for each of them.
    HITCHLESS_TRY(check_limit("the work of searching for blocks", blocks_->checked_size(),
                              "its bound",
                              4 * (end_ + std::min<std::uint64_t>(end_, max_block_size))));
    auto block = blocks_->locate(offset, end_);
    HITCHLESS_TRY(block);
    HITCHLESS_TRY(blocks_->check(*block));
    return block;
  }

  /// The offset of the first thing from `offset` on that can be a block header, or the end. Calls
  /// come with rising offsets, and share a window, so the search reads the file about once.
  Result<std::uint64_t> next_header(std::uint64_t offset) {
    const std::size_t header_size = BlockHeader::size_in(blocks_->file());
    for (; end_ - offset >= header_size; ++offset) {
      if (offset + header_size > window_offset_ + window_.size()) {
        window_offset_ = offset;
        const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(4096, end_ - offset));
        if (!window_.resize(size)) return out_of_memory();
        HITCHLESS_TRY(source_->read(offset, window_.span()));
      }
      const auto bytes = window_.span().subspan(static_cast<std::size_t>(offset - window_offset_));
      if (bytes[0] == std::byte{BlockHeader::marker[0]} &&
          BlockHeader::decode(bytes, blocks_->file())) {
        return offset;
      }
    }
    return end_;
  }

  Result<void> find_blocks() {
    // Why the unreadable stretch that began at `gap_offset` did, or success outside one.
    Result<void> gap;
    std::uint64_t gap_offset = 0;
    const auto close_gap = [&](std::uint64_t offset) {
      return tolerate(std::exchange(gap, {}), gap_offset, offset - gap_offset);
    };
    for (std::uint64_t offset = FileHeader::size; offset < end_;) {
      const auto block = intact_block_at(offset);
      if (block) {
        HITCHLESS_TRY(close_gap(offset));
        if (!found_.push_back(*block)) return out_of_memory();
        offset = block->end();
        continue;
      }
      if (!is_damage(block.error())) return block.error();
      if (gap) {
        gap = block.error();
        gap_offset = offset;
      }
      const auto next = next_header(offset + 1);
      HITCHLESS_TRY(next);
      offset = *next;
    }
    return close_gap(end_);
  }

  Result<void> add_block(SectionData& data, const BlockAt& block) {
    const auto size = blocks_->payload_size(block);
    HITCHLESS_TRY(size);
    if (is_body(data.info())) {
      decoded_ += block.header.raw_size;
      HITCHLESS_TRY(check_body_limits(decoded_, save_->sections.size(), settings_.limits));
    } else {
      HITCHLESS_TRY(check_tail_limit(data.info(), data.raw_size() + *size, settings_.limits));
    }
    const auto room = data.add(block.header, *size);
    HITCHLESS_TRY(room);
    return blocks_->read(block, *room);
  }

  /// `blocks` are the intact ones of one stream, by index.
  Result<void> rescue(std::span<const BlockAt> blocks) {
    const StreamInfo& stream = blocks[0].header.stream;
    if (directory_ && is_body(stream) && !directory_->find(stream)) {
      note(blocks[0].offset, stream, " is not in the directory, and is left out");
      return {};
    }
    const auto made = SectionData::make(stream, settings_);
    HITCHLESS_TRY(made);
    SectionData& data = **made;
    bool whole = false;
    std::uint64_t offset = blocks[0].offset;
    for (const BlockAt& block : blocks) {
      if (whole) break;
      if (block.header.index != data.block_count()) continue;
      HITCHLESS_TRY(add_block(data, block));
      whole = block.header.last;
      offset = block.end();
    }

    const bool has_values = is_body(stream) || stream.role == StreamRole::game_data;
    if (whole && has_values) {
      // Only checked: the indexes of all sections together may be more than the limits allow.
      HITCHLESS_TRY(SectionDecoder(data).document(settings_.limits));
      return save_->add(Section(*made));
    }
    if (!whole && (!has_values || data.block_count() == 0)) {
      note(offset, stream, " is lost");
      return {};
    }
    auto bytes = SectionDecoder(data).bytes();
    HITCHLESS_TRY(bytes);
    return whole ? use_tail(stream.role, std::move(*bytes))
                 : keep_leading_entries(stream, std::move(*bytes), offset);
  }

  Result<void> keep_leading_entries(const StreamInfo& stream, Bytes bytes, std::uint64_t offset) {
    const auto document =
        parse_document_prefix(std::move(bytes), stream.data_version, settings_.limits);
    HITCHLESS_TRY(document);
    note(offset, stream,
         " is cut short: only its first " + std::to_string(document->root().size()) +
             " entries are kept");
    Bytes kept(settings_.allocator);
    if (!kept.append(bytes_of(*document))) return out_of_memory();
    const auto section = SectionData::of_unchecked(stream, settings_, std::move(kept));
    HITCHLESS_TRY(section);
    return save_->add(Section(*section));
  }

  Result<void> use_tail(StreamRole role, Bytes bytes) {
    if (role == StreamRole::thumbnail) {
      save_->thumbnail_size = bytes.size();
      save_->thumbnail = std::move(bytes);
    } else if (role == StreamRole::metadata) {
      auto stored = decode_metadata(std::move(bytes), save_->metadata.id);
      HITCHLESS_TRY(stored);
      save_->metadata = std::move(stored->metadata);
      if (stored->thumbnail_size != 0) note_if_lost({StreamRole::thumbnail});
      if (stored->game_data_size != 0) note_if_lost({StreamRole::game_data});
    } else if (role == StreamRole::pack_table) {
      auto table = PackTable::decode(bytes.span());
      HITCHLESS_TRY(table);
      pack_table_ = std::move(*table);
    } else if (role == StreamRole::directory) {
      // The body may have lost bytes, so its blocks need not fit what is left of it.
      auto directory = Directory::decode(bytes.span(), blocks_->file(), INT64_MAX, settings_.limits,
                                         settings_.allocator);
      HITCHLESS_TRY(directory);
      directory_ = std::move(*directory);
    }
    return {};
  }

  Source* source_;
  ReadSettings settings_;
  std::uint64_t end_;
  std::optional<BlockReader> blocks_;
  Bytes window_;
  std::uint64_t window_offset_ = 0;
  Vector<BlockAt> found_;
  std::optional<Directory> directory_;
  std::optional<PackTable> pack_table_;
  Shared<SaveData> save_;
  std::vector<Damage> damage_;
  std::size_t unlisted_ = 0;
  std::uint64_t decoded_ = 0;
};

}  // namespace

Result<SalvagedFile> salvage_file(Source& source, const ReadSettings& settings) {
  return without_exceptions([&] { return Salvager(source, settings).run(); });
}

}  // namespace hitchless::detail

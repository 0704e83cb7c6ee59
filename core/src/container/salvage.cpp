#include <hitchless/core/detail/container/salvage.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "container/save_file.hpp"
#include "container/section_decoder.hpp"
#include "container/stored_metadata.hpp"

namespace hitchless::detail {
namespace {

class Salvager {
 public:
  Salvager(Source& source, const ReadSettings& settings)
      : source_(&source), settings_(settings), end_(source.size()), found_(settings.allocator) {}

  Result<Salvaged> run() {
    HITCHLESS_TRY(open());
    HITCHLESS_TRY(find_blocks());
    std::stable_sort(found_.begin(), found_.end(), [](const BlockAt& a, const BlockAt& b) {
      if (comes_before(b.header.stream, a.header.stream)) return false;
      return comes_before(a.header.stream, b.header.stream) || a.header.index < b.header.index;
    });
    for (auto rest = found_.span(); !rest.empty();) {
      const auto blocks = blocks_of(rest[0].header.stream);
      HITCHLESS_TRY(tolerate(rescue(blocks), blocks[0].offset, 0));
      rest = rest.subspan(blocks.size());
    }
    for (const StreamRole role : {StreamRole::root, StreamRole::metadata, StreamRole::directory}) {
      note_if_lost({role});
    }
    HITCHLESS_TRY(save_->complete(settings_));
    return Salvaged{Save(save_), std::move(damage_)};
  }

 private:
  /// Notes damage, and passes every other error on.
  template <class T>
  Result<void> tolerate(const Result<T>& result, std::uint64_t offset, std::uint64_t size) {
    if (result) return {};
    const ErrorCode code = result.error().code();
    if (code != ErrorCode::damaged && code != ErrorCode::truncated) return result.error();
    damage_.push_back({offset, size, std::string(result.error().message())});
    return {};
  }

  void note(std::uint64_t offset, const StreamInfo& stream, std::string_view what) {
    damage_.push_back({offset, 0, std::string(name_of(stream).message()).append(what)});
  }

  void note_if_lost(const StreamInfo& stream) {
    if (blocks_of(stream).empty()) note(end_, stream, " is lost");
  }

  [[nodiscard]] std::span<BlockAt> blocks_of(const StreamInfo& stream) noexcept {
    const auto [first, last] = std::equal_range(
        found_.begin(), found_.end(), BlockAt{{stream}}, [](const BlockAt& a, const BlockAt& b) {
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
    save_->read_at = settings_.now;
    save_->file_size = source_->size();
    save_->encrypted = header->cipher() != 0;
    return {};
  }

  Result<BlockAt> intact_block_at(std::uint64_t offset) {
    auto block = blocks_->locate(offset, end_);
    HITCHLESS_TRY(block);
    // A file full of false headers must not cost a pass over the rest for each of them.
    checked_ += block->header.stored_size;
    HITCHLESS_TRY(check_limit("the work of searching for blocks", checked_, "its bound",
                              4 * (end_ + max_block_size)));
    HITCHLESS_TRY(blocks_->check(*block));
    return block;
  }

  /// The offset of the first block marker from `offset` on, or the end.
  Result<std::uint64_t> next_marker(std::uint64_t offset) {
    const auto marker = std::as_bytes(std::span(BlockHeader::marker));
    std::array<std::byte, 1024> memory{};
    while (end_ - offset >= BlockHeader::size) {
      const auto window = std::span(memory).first(
          static_cast<std::size_t>(std::min<std::uint64_t>(memory.size(), end_ - offset)));
      HITCHLESS_TRY(source_->read(offset, window));
      const auto found = std::search(window.begin(), window.end(), marker.begin(), marker.end());
      if (found != window.end()) return offset + static_cast<std::uint64_t>(found - window.begin());
      offset += window.size() - marker.size();
    }
    return end_;
  }

  Result<void> find_blocks() {
    bool in_gap = false;
    for (std::uint64_t offset = FileHeader::size; offset < end_;) {
      const auto block = intact_block_at(offset);
      if (block) {
        if (!found_.push_back(*block)) return out_of_memory();
        offset = block->end();
        in_gap = false;
        continue;
      }
      HITCHLESS_TRY(tolerate(block, offset, 0));
      if (std::exchange(in_gap, true)) damage_.pop_back();
      const auto next = next_marker(offset + 1);
      HITCHLESS_TRY(next);
      offset = *next;
      damage_.back().size = offset - damage_.back().offset;
    }
    return {};
  }

  Result<void> add_block(SectionData& data, const BlockAt& block) {
    const auto size = blocks_->payload_size(block);
    HITCHLESS_TRY(size);
    if (data.info().role <= StreamRole::section) {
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
    const auto made = SectionData::make(stream, settings_);
    HITCHLESS_TRY(made);
    SectionData& data = **made;
    bool whole = false;
    std::uint64_t offset = blocks[0].offset;
    for (const BlockAt& block : blocks) {
      if (whole || block.header.index != data.block_count()) continue;
      HITCHLESS_TRY(add_block(data, block));
      whole = block.header.last;
      offset = block.end();
    }

    const bool has_values =
        stream.role <= StreamRole::section || stream.role == StreamRole::game_data;
    if (whole && has_values) {
      HITCHLESS_TRY(data.decode_in_place());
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
    const auto section = SectionData::of_raw(stream, settings_, std::move(kept));
    HITCHLESS_TRY(section);
    return save_->add(*section);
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
    } else {
      constexpr std::size_t size = DirectoryEntry::size;
      for (auto rest = bytes.span(); rest.size() >= size; rest = rest.subspan(size)) {
        const auto entry = DirectoryEntry::decode(rest.first<size>());
        if (entry && entry->stream.role == StreamRole::section) note_if_lost(entry->stream);
      }
    }
    return {};
  }

  Source* source_;
  ReadSettings settings_;
  std::uint64_t end_;
  std::optional<BlockReader> blocks_;
  Vector<BlockAt> found_;
  Shared<SaveData> save_;
  std::vector<Damage> damage_;
  std::uint64_t checked_ = 0;
  std::uint64_t decoded_ = 0;
};

}  // namespace

Result<Salvaged> salvage(Source& source, const ReadSettings& settings) {
  return without_exceptions([&] { return Salvager(source, settings).run(); });
}

}  // namespace hitchless::detail

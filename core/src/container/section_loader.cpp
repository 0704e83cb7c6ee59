#include "container/section_loader.hpp"

#include <hitchless/core/detail/base/side_by_side.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

// A thread's share of a round: enough to repay waking it.
constexpr std::uint64_t bytes_for_each_seat = std::uint64_t{1} << 20;
constexpr std::size_t blocks_for_each_seat = 32;

}  // namespace

bool SectionLoader::Stream::has_arrived() const noexcept {
  return block_count == entry.block_count && raw_size == entry.raw_size &&
         payload_size == entry.payload_size;
}

bool SectionLoader::Stream::count_in(const BlockAt& block, std::size_t size) noexcept {
  const BlockHeader& header = block.header;
  if (header.stream.role != entry.stream.role || header.stream.id != entry.stream.id ||
      header.stream.data_version != entry.stream.data_version || header.index != block_count ||
      header.index == entry.block_count || header.last != (header.index + 1 == entry.block_count) ||
      header.raw_size > entry.raw_size - raw_size || size > entry.payload_size - payload_size) {
    return false;
  }
  if (!locations.empty()) {
    const BlockLocation& listed = locations[header.index];
    if (listed.offset != block.offset || listed.checksum != header.checksum ||
        listed.payload_size != size) {
      return false;
    }
  }
  ++block_count;
  raw_size += header.raw_size;
  payload_size += static_cast<std::uint32_t>(size);
  return true;
}

SectionLoader::SectionLoader(const ReadSettings& settings) noexcept
    : settings_(&settings),
      seats_(seats_of(settings.jobs)),
      streams_(settings.allocator),
      arrivals_(settings.allocator),
      stored_(settings.allocator),
      scratch_(settings.allocator),
      to_index_(settings.allocator) {}

Result<std::size_t> SectionLoader::expect(const DirectoryEntry& entry,
                                          std::span<const BlockLocation> locations, Keep keep) {
  HITCHLESS_ASSERT(locations.empty() || locations.size() == entry.block_count);
  Stream stream{.entry = entry, .locations = locations, .awaits_decoding = keep == Keep::document};
  if (keep != Keep::nothing) {
    auto data = SectionData::make(entry.stream, *settings_);
    HITCHLESS_TRY(data);
    stream.data = std::move(*data);
    // No payload may move: it is checked, and may be indexed, after later ones have been added.
    if (!stream.data->reserve(entry.block_count, entry.payload_size)) return out_of_memory();
  }
  if (!streams_.push_back(std::move(stream))) return out_of_memory();
  return streams_.size() - 1;
}

Result<void> SectionLoader::add(std::size_t section, BlockReader& file, const BlockAt& block) {
  Stream& stream = streams_[section];
  const auto size = file.payload_size(block);
  HITCHLESS_TRY(size);
  if (!stream.count_in(block, *size)) return file.not_in_directory(block);

  Arrival arrival{.section = section, .file = &file, .block = block};
  if (const auto made = make_room(stream, arrival, *size); !made) {
    // A codec is only missing if the id that names it is intact.
    HITCHLESS_TRY(file.check(block));
    return made;
  }
  HITCHLESS_TRY(file.fetch(
      block, arrival.stored_at ? stored_.span().subspan(*arrival.stored_at) : arrival.payload));
  if (!arrivals_.push_back(arrival)) return out_of_memory();
  arrived_size_ += block.header.raw_size;
  return {};
}

Result<void> SectionLoader::make_room(Stream& stream, Arrival& arrival, std::size_t payload_size) {
  const BlockHeader& header = arrival.block.header;
  if (!stream.data || arrival.file->decrypts()) {
    arrival.stored_at = stored_.size();
    const bool fits = stored_.empty() ? resize_scratch(stored_, header.stored_size)
                                      : stored_.resize(stored_.size() + header.stored_size);
    if (!fits) return out_of_memory();
  }
  if (!stream.data) return {};
  const auto payload = stream.data->add(header, payload_size);
  HITCHLESS_TRY(payload);
  arrival.payload = *payload;

  // A file may interleave any number of sections. Past two rounds' worth, they wait for `finish`.
  if (header.index == 0 && stream.awaits_decoding && has_room_for_types() &&
      decoding_count_ < 2 * seats_ * blocks_for_each_seat) {
    stream.decoding = Counted::make<Decoding>(settings_->allocator, *stream.data, stream.entry);
    if (!stream.decoding) return out_of_memory();
    ++decoding_count_;
  }
  if (stream.decoding && !stream.decoding->in_place) {
    const auto room = stream.decoding->decoder.make_room();
    HITCHLESS_TRY(room);
    arrival.room = *room;
  }
  return {};
}

bool SectionLoader::wants_more() const noexcept {
  if (seats_ == 1) return arrivals_.empty();
  return arrived_size_ < seats_ * bytes_for_each_seat &&
         arrivals_.size() < seats_ * blocks_for_each_seat;
}

bool SectionLoader::has_room_for_types() const noexcept {
  return type_count_.load(std::memory_order_relaxed) <= max_types(settings_->limits);
}

Result<void> SectionLoader::work() {
  HITCHLESS_TRY(run_round());
  // Indexing a section cannot be shared, so with jobs it runs beside the next round's blocks.
  if (seats_ == 1) HITCHLESS_TRY(run_round());
  seats_ = seats_of(settings_->jobs);
  return {};
}

// Indexes what the last round left ready, and opens the blocks that have been added since.
Result<void> SectionLoader::run_round() {
  while (scratch_.size() < seats_) {
    if (!scratch_.push_back(Bytes(settings_->allocator))) return out_of_memory();
  }
  const auto task = [&](std::size_t number, std::size_t seat) {
    if (number < to_index_.size()) return index(streams_[to_index_[number]]);
    return open_block(arrivals_[number - to_index_.size()], scratch_[seat]);
  };
  HITCHLESS_TRY(side_by_side(settings_->jobs, seats_, to_index_.size() + arrivals_.size(), task));

  for (const std::size_t section : to_index_) {
    Stream& stream = streams_[section];
    if (stream.awaits_decoding && has_room_for_types()) continue;
    stream.decoding = {};
    --decoding_count_;
  }
  to_index_.truncate(0);
  for (const Arrival& arrival : arrivals_) {
    const Stream& stream = streams_[arrival.section];
    if (!stream.decoding) continue;
    Decoding& decoding = *stream.decoding;
    decoding.ready += decoding.in_place ? arrival.payload.size() : arrival.block.header.raw_size;
    decoding.is_whole = arrival.block.header.last && stream.has_arrived();
    if (std::find(to_index_.begin(), to_index_.end(), arrival.section) == to_index_.end() &&
        !to_index_.push_back(arrival.section)) {
      return out_of_memory();
    }
  }
  arrivals_.truncate(0);
  stored_.truncate(0);
  arrived_size_ = 0;
  return {};
}

Result<void> SectionLoader::open_block(const Arrival& arrival, Bytes& scratch) {
  const BlockReader& file = *arrival.file;
  const Stream& stream = streams_[arrival.section];
  const std::span<const std::byte> stored =
      arrival.stored_at
          ? stored_.span().subspan(*arrival.stored_at, arrival.block.header.stored_size)
          : arrival.payload;
  HITCHLESS_TRY(file.check(arrival.block, stored));
  if (file.decrypts()) {
    if (!stream.data && !resize_scratch(scratch, *file.payload_size(arrival.block))) {
      return out_of_memory();
    }
    HITCHLESS_TRY(
        file.decrypt(arrival.block, stored, stream.data ? arrival.payload : scratch.span()));
  }
  return arrival.room ? stream.decoding->decoder.expand(*arrival.room, scratch) : Result<void>();
}

Result<void> SectionLoader::index(Stream& stream) {
  if (!has_room_for_types()) return {};
  Decoding& decoding = *stream.decoding;
  SectionDecoder& decoder = decoding.decoder;
  const Limits& limits = settings_->limits;
  if (decoding.is_whole) {
    auto document =
        decoding.in_place ? stream.data->decode_in_place(decoder) : decoder.document(limits);
    HITCHLESS_TRY(document);
    stream.document = std::move(*document);
    stream.awaits_decoding = false;
  } else if (decoding.in_place) {
    HITCHLESS_TRY(decoder.index(stream.data->payloads().first(decoding.ready), limits));
  } else {
    HITCHLESS_TRY(decoder.index(decoding.ready, limits));
  }
  const std::size_t types = stream.document ? type_count(*stream.document) : decoder.type_count();
  type_count_.fetch_add(types - std::exchange(decoding.counted_types, types),
                        std::memory_order_relaxed);
  return {};
}

Result<bool> SectionLoader::finish() {
  HITCHLESS_ASSERT(arrivals_.empty());
  if (!to_index_.empty()) HITCHLESS_TRY(run_round());
  for (; next_to_finish_ < streams_.size(); ++next_to_finish_) {
    Stream& stream = streams_[next_to_finish_];
    if (!stream.has_arrived()) {
      return Error(ErrorCode::damaged, {name_of(stream.entry.stream).message(),
                                        " is damaged: it has less than the directory says"});
    }
    if (!stream.awaits_decoding) continue;
    HITCHLESS_TRY(decode_late(stream, next_to_finish_ == 0 || has_room_for_types()));
    return false;
  }
  return true;
}

// One step, for a section that could not be decoded as it arrived.
Result<void> SectionLoader::decode_late(Stream& stream, bool keeps) {
  const Limits& limits = settings_->limits;
  SectionData& data = *stream.data;
  if (!late_decoder_) late_decoder_.emplace(data);
  const bool in_place = keeps && !data.compressed();
  if (!in_place && !late_decoder_->done()) return late_decoder_->step(limits);

  auto document = in_place ? data.decode_in_place(*late_decoder_) : late_decoder_->document(limits);
  late_decoder_.reset();
  HITCHLESS_TRY(document);
  stream.awaits_decoding = false;
  if (!keeps) return {};
  type_count_.fetch_add(type_count(*document), std::memory_order_relaxed);
  stream.document = std::move(*document);
  return {};
}

}  // namespace hitchless::detail

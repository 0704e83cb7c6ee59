#include <hitchless/core/detail/container/pack.hpp>

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "container/section_decoder.hpp"
#include "packs/pack_tail.hpp"

namespace hitchless::detail {

Result<std::uint64_t> digest_of(const SectionData& section) {
  if (!section.compressed()) return checksum(section.payloads(), 0);
  const auto raw = SectionDecoder(section).bytes();
  HITCHLESS_TRY(raw);
  return checksum(raw->span(), 0);
}

std::uint8_t codec_of(const SectionData& section) noexcept {
  for (std::size_t i = 0; i < section.block_count(); ++i) {
    if (const std::uint8_t codec = section.block(i).codec; codec != 0) return codec;
  }
  return 0;
}

Result<void> check_size_of(const SectionData& section, const Limits& limits) noexcept {
  return check_body_limits(section.raw_size(), 0, limits);
}

Pack::Pack(PackId id, std::uint64_t file_size, ReadSettings settings) noexcept
    : id_(id),
      file_size_(file_size),
      settings_(std::move(settings)),
      entries_(settings_.allocator),
      blocks_(settings_.allocator) {}

Result<Shared<Pack>> Pack::open(std::unique_ptr<Source> source, PackId id,
                                const ReadSettings& settings,
                                std::shared_ptr<const Cipher> cipher) {
  auto pack = make<Pack>(settings.allocator, id, source->size(), settings);
  if (!pack) return out_of_memory();
  pack->cipher_ = std::move(cipher);
  pack->source_ = std::move(source);
  HITCHLESS_TRY(pack->read_index());
  return pack;
}

Result<Shared<Pack>> Pack::lost(const PackRef& ref, const Error& cause, Allocator* allocator) {
  auto pack = make<Pack>(allocator, ref.id, ref.file_size, ReadSettings{.allocator = allocator});
  if (!pack) return out_of_memory();
  // To a game `not_found` means that it never saved the section, and may generate it anew.
  const bool is_missing = cause.code() == ErrorCode::not_found;
  pack->loss_ = Error(cause.code() == ErrorCode::io ? ErrorCode::io : ErrorCode::damaged,
                      {"pack '", pack_file_name(ref.id), is_missing ? "' is missing" : "': ",
                       is_missing ? std::string_view() : cause.message()});
  pack->is_opaque_ = !ref.roster;
  if (!ref.roster) return pack;
  for (const KeyId& id : ref.roster->sections) {
    if (!pack->entries_.push_back({id})) return out_of_memory();
  }
  if (!pack->add_removals(ref.roster->removed)) return out_of_memory();
  return pack;
}

// The tail is bound to the header, and the header has the id: no other file can pass for this one.
Result<void> Pack::read_index() {
  const auto header = read_header(*source_);
  HITCHLESS_TRY(header);
  if (header->kind() != FileKind::pack || pack_id_of(header->id()) != id_) {
    return Error(ErrorCode::damaged, "another file has taken its name");
  }
  const auto tail = read_pack_tail(*source_, *header, settings_);
  HITCHLESS_TRY(tail);
  header_ = header->bytes;
  encrypted_ = header->cipher() != 0;
  body_end_ = tail->body_end;

  const Directory& directory = tail->directory;
  const PackTable& table = tail->table;
  if (!entries_.reserve(table.digests.size() + table.removed.size()) ||
      !blocks_.reserve(directory.locations.size())) {
    return out_of_memory();
  }
  for (const BlockLocation& block : directory.locations) {
    if (!blocks_.push_back({block.offset, block.checksum, block.payload_size}))
      return out_of_memory();
  }
  for (std::size_t i = 0; i < table.digests.size(); ++i) {
    const DirectoryEntry& listed = directory.entries[i + 1];
    if (!entries_.push_back({listed.stream.id,
                             {listed.stream.data_version, listed.raw_size, table.digests[i]},
                             listed.payload_size,
                             listed.block_count,
                             static_cast<std::uint32_t>(listed.first_location)})) {
      return out_of_memory();
    }
  }
  if (!add_removals(table.removed)) return out_of_memory();
  for (const PackEntry& entry : entries_) weight_ += entry.weight();
  return {};
}

bool Pack::add_removals(std::span<const KeyId> removed) noexcept {
  if (removed.empty()) return true;
  for (const KeyId& id : removed) {
    if (!entries_.push_back({.id = id, .is_removal = true})) return false;
  }
  std::sort(entries_.begin(), entries_.end(),
            [](const PackEntry& a, const PackEntry& b) { return a.id < b.id; });
  return true;
}

const PackEntry* Pack::find(const KeyId& id) const noexcept {
  const auto all = entries();
  const auto found = std::partition_point(all.begin(), all.end(),
                                          [&](const PackEntry& entry) { return entry.id < id; });
  return found != all.end() && found->id == id ? &*found : nullptr;
}

Roster Pack::roster() const {
  Roster roster;
  for (const PackEntry& entry : entries_)
    (entry.is_removal ? roster.removed : roster.sections).push_back(entry.id);
  return roster;
}

Pack::Extent Pack::extent(const PackEntry& entry) const noexcept {
  if (entry.block_count == 0) return {};
  const std::uint64_t start = blocks_[entry.first_block].offset;
  const Block& last = blocks_[entry.first_block + entry.block_count - 1];
  const std::size_t overhead = cipher_ ? cipher_->overhead() : 0;
  const std::uint64_t end = last.offset + BlockHeader::size + last.payload_size + overhead;
  return {start, std::min(end, file_size_) - start};
}

Result<Shared<SectionData>> Pack::read(const PackEntry& entry) const {
  HITCHLESS_ASSERT(!entry.is_removal);
  if (loss_) return loss_->within({name_of(entry.stream()).message(), " is lost"});
  auto data = read_blocks(entry);
  if (data) return data;
  const Error& cause = data.error();
  // The key has opened the directory, so it is the right one.
  const bool is_damage = cause.code() == ErrorCode::wrong_key ||
                         cause.code() == ErrorCode::truncated ||
                         cause.code() == ErrorCode::not_found;
  return Error(is_damage ? ErrorCode::damaged : cause.code(),
               {name_of(entry.stream()).message(), " in pack '", pack_file_name(id_), "': ",
                cause.code() == ErrorCode::wrong_key ? "it is not authentic" : cause.message()});
}

Result<Shared<SectionData>> Pack::read_blocks(const PackEntry& entry) const {
  HITCHLESS_TRY(check_body_limits(entry.version.raw_size, 0, settings_.limits));
  auto made = SectionData::make(entry.stream(), settings_);
  HITCHLESS_TRY(made);
  SectionData& data = **made;
  if (!data.reserve(entry.block_count, entry.payload_size)) return out_of_memory();
  BlockReader reader(*source_, FileHeader{header_}, settings_);
  for (std::uint32_t index = 0; index < entry.block_count; ++index) {
    const Block& listed = blocks_[entry.first_block + index];
    const auto block = reader.locate(listed.offset, body_end_);
    HITCHLESS_TRY(block);
    const BlockHeader& header = block->header;
    const auto size = reader.payload_size(*block);
    HITCHLESS_TRY(size);
    const std::size_t raw_left = entry.version.raw_size - data.raw_size();
    const bool is_last = index + 1 == entry.block_count;
    if (header.checksum != listed.checksum || *size != listed.payload_size ||
        header.stream.role != StreamRole::section || header.stream.id != entry.id ||
        header.index != index || header.last != is_last ||
        (is_last ? header.raw_size != raw_left : header.raw_size > raw_left)) {
      return damaged_block(*block, "it does not fit the directory");
    }
    const auto room = data.add(header, *size);
    // A codec is only missing if the id that names it is intact.
    if (!room) HITCHLESS_TRY(reader.check(*block));
    HITCHLESS_TRY(room);
    HITCHLESS_TRY(reader.read(*block, *room));
  }
  return made;
}

}  // namespace hitchless::detail

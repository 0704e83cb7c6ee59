#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <algorithm>

#include "blocks/regroup.hpp"
#include "container/directory.hpp"
#include "container/section_decoder.hpp"

namespace hitchless {
namespace detail {

Result<const Codec*> find_codec(const Codecs& codecs, std::uint8_t id) {
  if (id == Codec::columns_id) return &columns_alone();
  for (const auto& codec : codecs) {
    if (codec && codec->id() == id) return codec.get();
  }
  if (id == Codec::zstd_id) {
    return Error(ErrorCode::unsupported,
                 "the save is compressed with zstd, and this build has no zstd");
  }
  if (id < Codec::first_user_id) {
    return Error(ErrorCode::newer_format,
                 {"the save is compressed with codec ", id, ", of a later Hitchless"});
  }
  return Error(ErrorCode::unsupported,
               {"the save is compressed with codec ", id, ", which was not given in the options"});
}

std::span<const std::byte> bytes_of(const Document& document) noexcept {
  const Reader root = document.root();
  return place_of(root).index->bytes.span();
}

SectionData::SectionData(const StreamInfo& info, const ReadSettings& settings) noexcept
    : SectionHandle(info),
      limits_(settings.limits),
      codecs_(settings.codecs),
      blocks_(settings.allocator),
      payloads_(settings.allocator),
      recipes_(settings.allocator) {}

Result<Shared<SectionData>> SectionData::make(const StreamInfo& info,
                                              const ReadSettings& settings) {
  auto data = Counted::make<SectionData>(settings.allocator, info, settings);
  if (!data) return out_of_memory();
  return data;
}

Result<Shared<SectionData>> SectionData::of_unchecked(const StreamInfo& info,
                                                      const ReadSettings& settings, Bytes raw) {
  auto made = make(info, settings);
  HITCHLESS_TRY(made);
  SectionData& data = **made;
  while (data.raw_size_ < raw.size()) {
    const auto size = static_cast<std::uint32_t>(std::min(raw.size() - data.raw_size_, piece_size));
    if (!data.blocks_.push_back({static_cast<std::uint32_t>(data.raw_size_), size, size})) {
      return out_of_memory();
    }
    data.raw_size_ += size;
  }
  data.payloads_ = std::move(raw);
  return made;
}

Result<Section> SectionData::of_raw(const StreamInfo& info, const ReadSettings& settings,
                                    Bytes raw) {
  auto made = of_unchecked(info, settings, std::move(raw));
  HITCHLESS_TRY(made);
  HITCHLESS_TRY((*made)->decode_in_place());
  return Section(std::move(*made));
}

Result<void> SectionData::add(const Buffer& buffer) {
  const auto room =
      add({.stream = info(), .raw_size = static_cast<std::uint32_t>(buffer.used)}, buffer.used);
  HITCHLESS_TRY(room);
  if (room->data() != buffer.bytes.data())
    std::copy_n(buffer.bytes.begin(), buffer.used, room->begin());
  const std::size_t start = recipes_.size();
  if (!append_recipe(buffer, recipes_)) return out_of_memory();
  blocks_.back().recipe_offset = static_cast<std::uint32_t>(start);
  blocks_.back().recipe_size = static_cast<std::uint32_t>(recipes_.size() - start);
  return {};
}

Result<void> SectionData::add(std::uint32_t size, std::span<const std::byte> recipe) {
  HITCHLESS_TRY(add({.stream = info(), .raw_size = size}, size));
  blocks_.back().recipe_offset = static_cast<std::uint32_t>(recipes_.size());
  blocks_.back().recipe_size = static_cast<std::uint32_t>(recipe.size());
  if (!recipes_.append(recipe)) return out_of_memory();
  return {};
}

Result<std::span<std::byte>> SectionData::add(const BlockHeader& header, std::size_t payload_size) {
  HITCHLESS_ASSERT(!document_ && payload_size <= header.raw_size);
  if (header.codec != 0) HITCHLESS_TRY(find_codec(codecs_, header.codec));
  HITCHLESS_TRY(check_section_size(std::uint64_t{raw_size_} + header.raw_size));
  const std::size_t offset = payloads_.size();
  const Block block{.offset = static_cast<std::uint32_t>(offset),
                    .size = static_cast<std::uint32_t>(payload_size),
                    .raw_size = header.raw_size,
                    .codec = header.codec,
                    .regrouped = header.regrouped};
  if (!payloads_.resize(offset + payload_size) || !blocks_.push_back(block)) return out_of_memory();
  raw_size_ += header.raw_size;
  return payloads_.span().subspan(offset);
}

std::span<std::byte> SectionData::room() noexcept {
  const std::size_t used = payloads_.size();
  static_cast<void>(payloads_.resize(payloads_.capacity()));
  const auto rest = payloads_.span().subspan(used);
  payloads_.truncate(used);
  return rest;
}

SectionData* SectionData::reusable(const Section& section) noexcept {
  SectionHandle& handle = *data_of(section);
  // A handle that cannot move is its blocks.
  auto* data = handle.movable() == nullptr ? static_cast<SectionData*>(&handle) : nullptr;
  return data != nullptr && data->decoder_ ? data : nullptr;
}

void SectionData::clear() noexcept {
  HITCHLESS_ASSERT(decoder_ && is_unique());
  blocks_.truncate(0);
  payloads_.truncate(0);
  recipes_.truncate(0);
  raw_size_ = 0;
}

std::size_t SectionData::memory_size() const noexcept {
  return sizeof *this + (blocks_.capacity() * sizeof(Block)) + payloads_.capacity() +
         recipes_.capacity();
}

Result<Document> SectionData::decode_in_place() {
  if (document_) return *document_;
  SectionDecoder decoder(*this);
  return compressed() ? decoder.document(limits_) : decode_in_place(decoder);
}

Result<Document> SectionData::decode_in_place(SectionDecoder& decoder) {
  HITCHLESS_ASSERT(!document_ && !compressed());
  auto document = decoder.document(std::move(payloads_), limits_);
  if (document) document_ = *document;
  return document;
}

Result<Document> SectionData::decode() {
  if (document_) return *document_;
  if (!decoder_) return SectionDecoder(*this).document(limits_);
  const std::lock_guard lock(decoder_->mutex);
  auto document = decoder_->decoder.decode({.bytes = payloads_.span(),
                                            .data_version = info().data_version,
                                            .owner = Shared<Counted>::share(this)},
                                           limits_);
  if (!document) return document.error().within({name_of(info()).message()});
  return document;
}

std::span<const std::byte> SectionData::payloads() const noexcept {
  return document_ ? bytes_of(*document_) : payloads_.span();
}

BlockContent SectionData::block(std::size_t index) const noexcept {
  const Block& block = blocks_[index];
  return {ByteView(payloads()).subview(block.offset, block.size).span(), block.raw_size,
          block.codec, block.regrouped};
}

std::span<const std::byte> SectionData::recipe(std::size_t index) const noexcept {
  const Block& held = blocks_[index];
  if (!held.regrouped)
    return ByteView(recipes_.span()).subview(held.recipe_offset, held.recipe_size).span();
  return leading_recipe(block(index).payload).value_or(std::span<const std::byte>());
}

Result<void> SectionData::decode_block(std::size_t index, std::span<std::byte> out,
                                       Bytes& scratch) const {
  const BlockContent content = block(index);
  HITCHLESS_ASSERT(out.size() == content.raw_size);
  if (content.codec == 0) {
    std::copy(content.payload.begin(), content.payload.end(), out.begin());
    return {};
  }
  const auto codec = find_codec(codecs_, content.codec);
  HITCHLESS_TRY(codec);
  return expand_block(content, **codec, out, scratch);
}

}  // namespace detail

Section::Section(detail::Shared<detail::SectionData> data) noexcept
    : data_(detail::Shared<detail::SectionHandle>::adopt(data.detach())) {}

Key Section::id() const noexcept { return Key(data_->info().id); }
std::uint32_t Section::data_version() const noexcept { return data_->info().data_version; }
std::size_t Section::size() const noexcept { return data_->raw_size(); }
std::size_t Section::stored_size() const noexcept { return data_->stored_size(); }

std::optional<Section> Section::previous() const noexcept {
  const detail::MovableSection* movable = data_->movable();
  auto earlier =
      movable != nullptr ? movable->previous() : detail::Shared<detail::MovableSection>();
  if (!earlier) return std::nullopt;
  return Section(detail::Shared<detail::SectionHandle>::adopt(earlier.detach()));
}

Result<Document> Section::decode() const {
  return detail::without_exceptions([&]() -> Result<Document> {
    const auto blocks = data_->in_memory();
    HITCHLESS_TRY(blocks);
    return (*blocks)->decode();
  });
}

}  // namespace hitchless

#pragma once

#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/detail/container/section_handle.hpp>
#include <hitchless/core/detail/read/document_decoder.hpp>
#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/core/section.hpp>

#include <mutex>
#include <optional>

namespace hitchless::detail {

struct BlockContent;
struct BlockHeader;
class SectionDecoder;

/// If it is not among them: `ErrorCode::unsupported`, or `newer_format` for a reserved id.
Result<const Codec*> find_codec(const Codecs& codecs, std::uint8_t id);

/// One decoder for sections that any threads may decode.
struct CommonDecoder final : Counted {
  explicit CommonDecoder(Allocator* allocator) noexcept : decoder(allocator) {}

  std::mutex mutex;
  DocumentDecoder decoder;
};

/// The blocks of a section, in memory. Nothing changes while the game has a handle.
class SectionData final : public SectionHandle {
 public:
  SectionData(const StreamInfo& info, const ReadSettings& settings) noexcept;
  static Result<Shared<SectionData>> make(const StreamInfo& info, const ReadSettings& settings);
  /// Holds these raw bytes, and looks at none of them.
  static Result<Shared<SectionData>> of_unchecked(const StreamInfo& info,
                                                  const ReadSettings& settings, Bytes raw);
  /// An indexed section of these raw bytes.
  static Result<Section> of_raw(const StreamInfo& info, const ReadSettings& settings, Bytes raw);

  [[nodiscard]] bool reserve(std::size_t block_count, std::size_t payload_size) noexcept {
    return blocks_.reserve(block_count) && payloads_.reserve(payload_size);
  }
  /// Adds a block as it was captured, and remembers how it can be regrouped. One that was written
  /// into `room` is not copied.
  Result<void> add(const Buffer& buffer);
  /// Adds an uncompressed block with this recipe, to be filled through `unfilled`.
  Result<void> add(std::uint32_t size, std::span<const std::byte> recipe);
  /// Adds a stored block, and returns the room for its payload.
  Result<std::span<std::byte>> add(const BlockHeader& header, std::size_t payload_size);

  /// The memory that it has past its blocks.
  [[nodiscard]] std::span<std::byte> room() noexcept;
  [[nodiscard]] std::span<std::byte> unfilled() noexcept { return payloads_.span(); }

  /// Makes it *reusable*: its documents borrow its bytes and hold it, and take their own memory
  /// from `decoder`. Its blocks must be uncompressed.
  void make_reusable(Shared<CommonDecoder> decoder) noexcept { decoder_ = std::move(decoder); }
  /// Null unless that is such a section.
  [[nodiscard]] static SectionData* reusable(const Section& section) noexcept;
  /// Empties a reusable section that nobody else holds, and keeps its memory.
  void clear() noexcept;
  [[nodiscard]] std::size_t memory_size() const noexcept;

  /// Decodes it. A section that is not compressed hands its bytes to the document, and keeps that.
  Result<Document> decode_in_place();
  /// The same for one that is not compressed, with a decoder that may have indexed some of it.
  Result<Document> decode_in_place(SectionDecoder& decoder);

  /// Leaves it as it is. An exception from its codec passes through.
  Result<Document> decode();

  Result<Shared<SectionData>> in_memory() override { return Shared<SectionData>::share(this); }
  [[nodiscard]] const Limits& limits() const noexcept { return limits_; }
  [[nodiscard]] Allocator* allocator() const noexcept { return blocks_.allocator(); }
  [[nodiscard]] std::size_t raw_size() const noexcept override { return raw_size_; }
  [[nodiscard]] std::size_t stored_size() const noexcept override { return payloads().size(); }
  [[nodiscard]] std::span<const std::byte> payloads() const noexcept;
  [[nodiscard]] bool compressed() const noexcept { return payloads().size() != raw_size_; }
  [[nodiscard]] const std::optional<Document>& document() const noexcept { return document_; }

  [[nodiscard]] std::size_t block_count() const noexcept { return blocks_.size(); }
  [[nodiscard]] std::uint32_t block_size(std::size_t index) const noexcept {
    return blocks_[index].raw_size;
  }
  [[nodiscard]] BlockContent block(std::size_t index) const noexcept;
  /// How the block was or can be regrouped. May be empty.
  [[nodiscard]] std::span<const std::byte> recipe(std::size_t index) const noexcept;
  /// Fills `out`, which has the block's raw size.
  Result<void> decode_block(std::size_t index, std::span<std::byte> out, Bytes& scratch) const;

 private:
  struct Block {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t raw_size = 0;
    std::uint32_t recipe_offset = 0;
    std::uint32_t recipe_size = 0;
    std::uint8_t codec = 0;
    bool regrouped = false;
  };

  Limits limits_;
  Codecs codecs_;
  Vector<Block> blocks_;
  Bytes payloads_;
  Bytes recipes_;
  std::size_t raw_size_ = 0;
  std::optional<Document> document_;
  Shared<CommonDecoder> decoder_;
};

/// The decoded bytes behind a document.
std::span<const std::byte> bytes_of(const Document& document) noexcept;

}  // namespace hitchless::detail

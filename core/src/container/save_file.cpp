#include "container/save_file.hpp"

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "blocks/put_little.hpp"
#include "read/byte_scanner.hpp"

namespace hitchless::detail {
namespace {

bool all_zeros(std::span<const std::byte> bytes) noexcept {
  return std::all_of(bytes.begin(), bytes.end(),
                     [](std::byte byte) { return byte == std::byte{}; });
}

Error ends_early(std::uint64_t size) noexcept {
  return {ErrorCode::truncated,
          {"the file is truncated: it ends after ", size, " bytes, without its trailer"}};
}

}  // namespace

std::optional<Trailer> Trailer::decode(std::span<const std::byte, size> bytes) noexcept {
  Trailer trailer;
  std::copy_n(bytes.begin(), FileHeader::size, trailer.header.bytes.begin());
  ByteScanner in(bytes.subspan(FileHeader::size));
  trailer.thumbnail_offset = in.take<std::uint64_t>();
  trailer.metadata_offset = in.take<std::uint64_t>();
  trailer.directory_offset = in.take<std::uint64_t>();
  trailer.file_size = in.take<std::uint64_t>();
  const bool intact = in.take<std::uint64_t>() == checksum(bytes.first<size - 8>(), 0);
  return intact && trailer.header.intact() ? std::optional(trailer) : std::nullopt;
}

std::array<std::byte, Trailer::size> Trailer::encode() const noexcept {
  std::array<std::byte, size> bytes{};
  std::copy(header.bytes.begin(), header.bytes.end(), bytes.begin());
  FieldWriter out{std::span(bytes).subspan(FileHeader::size)};
  out.put(thumbnail_offset, metadata_offset, directory_offset, file_size);
  out.put(checksum(std::span(bytes).first<size - 8>(), 0));
  return bytes;
}

Result<void> check_version(const FileHeader& header) {
  if (header.version() > format_version) {
    return Error(ErrorCode::newer_format,
                 {"the save has format version ", header.version(),
                  ", and this Hitchless reads up to version ", format_version});
  }
  const FileKind last_kind = header.version() == 1 ? FileKind::save : FileKind::manifest;
  if (header.kind() > last_kind || header.features() != 0) {
    return Error(ErrorCode::newer_format, "the save needs a feature of a later Hitchless");
  }
  if (header.version() == 0) return Error(ErrorCode::damaged, "the header is damaged: version 0");
  return {};
}

Result<void> check_kind(const FileHeader& header, const ReadSettings& settings) {
  if (header.kind() == FileKind::pack) {
    return Error(ErrorCode::not_a_save, "the file is a pack, which holds sections for saves");
  }
  if (header.kind() == FileKind::save || settings.accept_manifest) return {};
  return Error(ErrorCode::unsupported,
               "the save is incremental, and needs the packs in its folder: load it with a store");
}

Result<std::optional<Trailer>> find_trailer(Source& source) {
  if (source.size() < Trailer::size) return std::optional<Trailer>();
  std::array<std::byte, Trailer::size> bytes{};
  HITCHLESS_TRY(source.read(source.size() - bytes.size(), bytes));
  return Trailer::decode(bytes);
}

Result<FileHeader> read_header(Source& source) {
  if (source.size() == 0) return Error(ErrorCode::truncated, "the file is empty");
  FileHeader header;
  const auto start = std::span(header.bytes)
                         .first(static_cast<std::size_t>(
                             std::min<std::uint64_t>(source.size(), FileHeader::size)));
  HITCHLESS_TRY(source.read(0, start));
  if (start.size() == FileHeader::size && header.intact()) {
    HITCHLESS_TRY(check_version(header));
    return header;
  }

  FileHeader sealed = header;
  sealed.seal();
  const auto magic = start.first(std::min(start.size(), FileHeader::magic.size()));
  const bool has_magic = std::equal(magic.begin(), magic.end(), sealed.bytes.begin());
  if (has_magic && start.size() < FileHeader::size) return ends_early(start.size());
  const auto trailer = find_trailer(source);
  HITCHLESS_TRY(trailer);
  // An archive may end with a save, but then the size in the trailer is not its own.
  if (has_magic || sealed.origin() == header.origin() ||
      (*trailer && (*trailer)->file_size == source.size())) {
    return Error(ErrorCode::damaged, "the header at offset 0 is damaged");
  }
  if (all_zeros(start)) {
    return Error(ErrorCode::damaged, "the save is damaged: it has only zeros for a header");
  }
  return Error(ErrorCode::not_a_save, "the file is not a Hitchless save");
}

Result<Trailer> read_trailer(Source& source, const FileHeader& header) {
  const std::uint64_t size = source.size();
  if (size < FileHeader::size + Trailer::size) return ends_early(size);
  const std::uint64_t offset = size - Trailer::size;
  std::array<std::byte, Trailer::size> bytes{};
  HITCHLESS_TRY(source.read(offset, bytes));

  const auto trailer = Trailer::decode(bytes);
  if (trailer && trailer->header.bytes == header.bytes) {
    if (trailer->file_size != size) {
      return Error(trailer->file_size > size ? ErrorCode::truncated : ErrorCode::damaged,
                   {"the save has ", size, " bytes, but was written with ", trailer->file_size});
    }
    const std::array<std::uint64_t, 5> order{FileHeader::size, trailer->thumbnail_offset,
                                             trailer->metadata_offset, trailer->directory_offset,
                                             offset};
    if (std::is_sorted(order.begin(), order.end())) return *trailer;
  }
  if (std::equal(header.bytes.begin(), header.bytes.end(), bytes.begin()) ||
      ByteScanner(std::span(bytes).last<16>()).take<std::uint64_t>() == size) {
    return Error(ErrorCode::damaged, {"the trailer at offset ", offset, " is damaged"});
  }
  if (all_zeros(bytes)) {
    return Error(ErrorCode::damaged, "the save is damaged: it has only zeros for a trailer");
  }
  return ends_early(size);
}

Result<void> check_cipher(const FileHeader& header, const ReadSettings& settings) {
  if (header.cipher() == 0) {
    if (settings.cipher == nullptr || settings.accept_unencrypted) return {};
    return Error(ErrorCode::wrong_key,
                 "the save is not encrypted, but a key is required; see accept_unencrypted");
  }
  if (settings.cipher == nullptr) {
    return Error(ErrorCode::wrong_key, "the save is encrypted, and no key was given");
  }
  if (settings.cipher->id() == header.cipher()) return {};
  return Error(ErrorCode::wrong_key, {"the save is encrypted with cipher ", header.cipher(),
                                      ", not with cipher ", settings.cipher->id()});
}

Error damaged_block(const BlockAt& block, std::string_view why) noexcept {
  return {ErrorCode::damaged,
          {"block ", block.header.index, " of ", name_of(block.header.stream).message(),
           " at offset ", block.offset, " is damaged: ", why}};
}

BlockReader::BlockReader(Source& source, const FileHeader& header,
                         const ReadSettings& settings) noexcept
    : source_(&source),
      header_(header),
      settings_(&settings),
      cipher_(header.cipher() != 0 ? settings.cipher : nullptr),
      stored_(settings.allocator) {}

Result<BlockAt> BlockReader::locate(std::uint64_t offset, std::uint64_t end) {
  HITCHLESS_ASSERT(offset <= end);
  std::array<std::byte, BlockHeader::size> memory{};
  const auto bytes = std::span(memory).first(BlockHeader::size_in(header_));
  if (end - offset >= bytes.size()) HITCHLESS_TRY(source_->read(offset, bytes));
  const auto header = BlockHeader::decode(bytes, header_);
  if (!header) {
    return Error(ErrorCode::damaged, {"the block header at offset ", offset, " is damaged"});
  }
  const BlockAt block{*header, offset, offset + bytes.size()};
  if (block.end() > end) return damaged_block(block, "it is larger than the room it has");
  // Nothing else in such a header can be understood, so it never gets past here.
  if (header->is_newer()) return check(block).error();
  return block;
}

Result<void> BlockReader::fetch(const BlockAt& block, std::span<std::byte> stored) {
  if (!stored.empty()) HITCHLESS_TRY(source_->read(block.stored_offset, stored));
  checked_size_ += stored.size();
  return {};
}

Result<void> BlockReader::check(const BlockAt& block, std::span<const std::byte> stored) const {
  const BlockHeader& header = block.header;
  if (!checksum_holds({header, stored}, header_)) {
    return damaged_block(block, "its checksum is wrong");
  }
  if (header.origin != header_.origin()) {
    return damaged_block(block, "it belongs to another save");
  }
  if (!header.is_newer()) return {};
  return Error(ErrorCode::newer_format,
               {"the block at offset ", block.offset, " needs a feature of a later Hitchless"});
}

Result<void> BlockReader::check(const BlockAt& block) {
  if (!resize_scratch(stored_, block.header.stored_size)) return out_of_memory();
  HITCHLESS_TRY(fetch(block, stored_.span()));
  return check(block, stored_.span());
}

Error BlockReader::not_in_directory(const BlockAt& block) {
  // Its own checks name the cause better.
  HITCHLESS_TRY(check(block));
  return damaged_block(block, "it does not fit the directory");
}

Result<std::size_t> BlockReader::payload_size(const BlockAt& block) const {
  if (const auto size = payload_size_of(block.header, cipher_)) return *size;
  return damaged_block(block, "its sizes disagree");
}

Result<void> BlockReader::read(const BlockAt& block, std::span<std::byte> payload) {
  if (cipher_ == nullptr) {
    HITCHLESS_TRY(fetch(block, payload));
    return check(block, payload);
  }
  HITCHLESS_TRY(check(block));
  HITCHLESS_TRY(decrypt(block, stored_.span(), payload));
  key_proven_ = true;
  return {};
}

Result<void> BlockReader::decrypt(const BlockAt& block, std::span<const std::byte> stored,
                                  std::span<std::byte> payload) const {
  if (decrypt_block({block.header, stored}, header_, *cipher_, payload)) return {};
  if (key_proven_) return damaged_block(block, "it is not authentic");
  return Error(ErrorCode::wrong_key, "the save is encrypted with another key");
}

Result<Bytes> BlockReader::read_tail(StreamInfo& stream, std::uint64_t& offset, std::uint64_t end) {
  Bytes bytes(settings_->allocator);
  // The directory alone has no limit but the file's, and it fills its room.
  if (stream.role == StreamRole::directory &&
      !bytes.reserve(static_cast<std::size_t>(std::min<std::uint64_t>(end - offset, SIZE_MAX)))) {
    return out_of_memory();
  }
  for (std::uint32_t index = 0;; ++index) {
    const auto block = locate(offset, end);
    HITCHLESS_TRY(block);
    if (block->header.stream.role != stream.role || block->header.index != index) {
      return damaged_block(*block, "it is out of place");
    }
    const auto size = payload_size(*block);
    HITCHLESS_TRY(size);
    const std::size_t start = bytes.size();
    HITCHLESS_TRY(check_tail_limit(stream, std::uint64_t{start} + *size, settings_->limits));
    if (!bytes.resize(start + *size)) return out_of_memory();
    HITCHLESS_TRY(read(*block, bytes.span().subspan(start)));
    offset = block->end();
    stream.data_version = block->header.stream.data_version;
    if (block->header.last) return bytes;
  }
}

}  // namespace hitchless::detail

#include "blocks/headers.hpp"

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

#include <algorithm>

#include "blocks/put_little.hpp"
#include "read/byte_scanner.hpp"

namespace hitchless::detail {

FileHeader FileHeader::make(const SaveId& id, std::uint8_t cipher, FileKind kind) noexcept {
  FileHeader header;
  FieldWriter out(std::span(header.bytes).subspan(magic.size()));
  out.put(format_version, cipher, static_cast<std::uint8_t>(kind), std::uint32_t{0});
  out.put_all(id.bytes);
  header.seal();
  return header;
}

void FileHeader::seal() noexcept {
  FieldWriter(bytes).put_all(magic);
  FieldWriter(std::span(bytes).last<8>()).put(checksum(std::span(bytes).first<size - 8>(), 0));
}

bool FileHeader::intact() const noexcept {
  FileHeader sealed = *this;
  sealed.seal();
  return sealed.bytes == bytes;
}

SaveId FileHeader::id() const noexcept {
  SaveId id;
  for (std::size_t i = 0; i < id.bytes.size(); ++i) id.bytes[i] = at<std::uint8_t>(16 + i);
  return id;
}

std::optional<BlockHeader> BlockHeader::decode(std::span<const std::byte> bytes,
                                               const FileHeader& file) noexcept {
  ByteScanner in(bytes);
  for (const std::uint8_t expected : marker) {
    if (in.take<std::uint8_t>() != expected) return std::nullopt;
  }
  BlockHeader header;
  StreamInfo& stream = header.stream;
  stream.role = static_cast<StreamRole>(in.take<std::uint8_t>());
  const auto flags = in.take<std::uint8_t>();
  header.last = (flags & last_flag) != 0;
  header.reserved_flags = static_cast<std::uint8_t>(flags & ~(number_flag | last_flag));
  header.codec = in.take<std::uint8_t>();
  const auto filter = in.take<std::uint8_t>();
  header.regrouped = filter == 1;
  header.reserved_filter = filter > 1 ? filter : 0;
  stream.id = {in.take<std::uint64_t>(), (flags & number_flag) != 0};
  stream.data_version = in.take<std::uint32_t>();
  header.index = in.take<std::uint32_t>();
  header.raw_size = in.take<std::uint32_t>();
  header.stored_size = in.take<std::uint32_t>();
  header.origin = file.version() == 1 ? file.origin() : in.take<std::uint64_t>();
  header.checksum = in.take<std::uint64_t>();

  // Whatever else a later writer does, it keeps to these sizes, so its checksum can be checked.
  if (in.overran() || stream.role < StreamRole::root || header.raw_size > max_block_size ||
      header.stored_size > header.raw_size + max_cipher_overhead) {
    return std::nullopt;
  }
  const bool valid = (stream.role == StreamRole::section || stream.id == KeyId{}) &&
                     (header.codec == 0 ? !header.regrouped : is_body(stream));
  return valid || header.is_newer() ? std::optional(header) : std::nullopt;
}

bool BlockHeader::is_newer() const noexcept {
  return stream.role > StreamRole::pack_table || reserved_flags != 0 || reserved_filter != 0;
}

std::array<std::byte, BlockHeader::size> BlockHeader::encode(
    const FileHeader& file) const noexcept {
  std::array<std::byte, size> bytes{};
  FieldWriter out(bytes);
  out.put_all(marker);
  const auto flags = static_cast<std::uint8_t>((stream.id.is_number ? number_flag : 0) |
                                               (last ? last_flag : 0) | reserved_flags);
  const std::uint8_t filter = regrouped ? 1 : reserved_filter;
  out.put(static_cast<std::uint8_t>(stream.role), flags, codec, filter, stream.id.value,
          stream.data_version, index, raw_size, stored_size);
  if (file.version() != 1) out.put(origin);
  out.put(checksum);
  return bytes;
}

std::uint64_t BlockHeader::checksum_of(const FileHeader& file,
                                       std::span<const std::byte> stored) const noexcept {
  const auto bytes = encode(file);
  const auto fields = std::span(bytes).first(size_in(file) - sizeof checksum);
  return detail::checksum(stored, detail::checksum(fields, file.version() == 1 ? origin : 0));
}

CipherContext BlockHeader::cipher_context(const FileHeader& file) const noexcept {
  CipherContext context;
  // A block's origin binds it to its file. The tail also vouches for each byte of the header.
  if (file.version() == 1 || !is_body(stream)) {
    std::copy(file.bytes.begin(), file.bytes.end(), context.bytes.begin());
    context.size = FileHeader::size;
  }
  const std::size_t fields_size = size_in(file) - sizeof checksum;
  std::copy_n(encode(file).begin(), fields_size,
              std::span(context.bytes).subspan(context.size).begin());
  context.size += fields_size;
  return context;
}

}  // namespace hitchless::detail

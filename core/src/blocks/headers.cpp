#include "blocks/headers.hpp"

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

#include <algorithm>

#include "read/byte_scanner.hpp"

namespace hitchless::detail {

bool is_valid(const StreamInfo& stream) noexcept {
  return stream.role >= StreamRole::root && stream.role <= StreamRole::directory &&
         (stream.role == StreamRole::section || stream.id == KeyId{});
}

FileHeader FileHeader::make(const SaveId& id, std::uint8_t cipher) noexcept {
  FileHeader header;
  FieldWriter out(std::span(header.bytes).subspan(magic.size()));
  out.put(format_version, cipher, std::uint8_t{0}, std::uint32_t{0});
  out.put_all(id.bytes);
  header.seal();
  return header;
}

void FileHeader::seal() noexcept {
  FieldWriter(bytes).put_all(magic);
  store_little(std::span(bytes).last<8>(), checksum(std::span(bytes).first<size - 8>(), 0));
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

std::optional<BlockHeader> BlockHeader::decode(std::span<const std::byte, size> bytes) noexcept {
  ByteScanner in(bytes);
  for (const std::uint8_t expected : marker) {
    if (in.take<std::uint8_t>() != expected) return std::nullopt;
  }
  BlockHeader header;
  header.stream.role = static_cast<StreamRole>(in.take<std::uint8_t>());
  const auto flags = in.take<std::uint8_t>();
  header.codec = in.take<std::uint8_t>();
  const auto filter = in.take<std::uint8_t>();
  header.stream.id = {in.take<std::uint64_t>(), (flags & number_flag) != 0};
  header.stream.data_version = in.take<std::uint32_t>();
  header.index = in.take<std::uint32_t>();
  header.raw_size = in.take<std::uint32_t>();
  header.stored_size = in.take<std::uint32_t>();
  header.checksum = in.take<std::uint64_t>();
  header.last = (flags & last_flag) != 0;
  header.regrouped = filter != 0;

  const bool valid = is_valid(header.stream) && flags <= (number_flag | last_flag) &&
                     filter <= (header.codec != 0 ? 1 : 0) && header.raw_size <= max_block_size &&
                     header.stored_size <= header.raw_size + max_cipher_overhead &&
                     (header.codec == 0 || header.stream.role <= StreamRole::section);
  return valid ? std::optional(header) : std::nullopt;
}

BlockHeader::Encoded BlockHeader::encode() const noexcept {
  Encoded bytes{};
  FieldWriter out(bytes);
  out.put_all(marker);
  const auto flags =
      static_cast<std::uint8_t>((stream.id.is_number ? number_flag : 0) | (last ? last_flag : 0));
  out.put(static_cast<std::uint8_t>(stream.role), flags, codec,
          static_cast<std::uint8_t>(regrouped), stream.id.value, stream.data_version, index,
          raw_size, stored_size, checksum);
  return bytes;
}

std::uint64_t BlockHeader::checksum_of(const FileHeader& file,
                                       std::span<const std::byte> stored) const noexcept {
  const Encoded bytes = encode();
  return detail::checksum(stored,
                          detail::checksum(std::span(bytes).first<fields_size>(), file.seed()));
}

BlockHeader::CipherContext BlockHeader::cipher_context(const FileHeader& file) const noexcept {
  CipherContext context{};
  std::copy_n(encode().begin(), fields_size,
              std::copy(file.bytes.begin(), file.bytes.end(), context.begin()));
  return context;
}

}  // namespace hitchless::detail

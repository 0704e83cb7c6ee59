#include <hitchless/core/detail/container/container_format.hpp>

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

#include <algorithm>

#include "base/key_text.hpp"

namespace hitchless::detail {
namespace {

constexpr std::uint8_t number_flag = 1;
constexpr std::uint8_t last_flag = 2;

class FieldWriter {
 public:
  explicit FieldWriter(std::span<std::byte> out) noexcept : rest_(out) {}

  template <std::unsigned_integral... Numbers>
  void put(Numbers... numbers) noexcept {
    ((store_little(rest_, numbers), rest_ = rest_.subspan(sizeof(Numbers))), ...);
  }
  template <std::size_t Size>
  void put_all(const std::array<std::uint8_t, Size>& bytes) noexcept {
    for (const std::uint8_t byte : bytes) put(byte);
  }

 private:
  std::span<std::byte> rest_;
};

std::uint8_t flags_of(const StreamInfo& stream, bool last) noexcept {
  return static_cast<std::uint8_t>((stream.id.is_number ? number_flag : 0) |
                                   (last ? last_flag : 0));
}

bool is_valid(const StreamInfo& stream) noexcept {
  return stream.role >= StreamRole::root && stream.role <= StreamRole::directory &&
         (stream.role == StreamRole::section || stream.id == KeyId{});
}

}  // namespace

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
  const std::byte* at = bytes.data();
  for (const std::uint8_t expected : marker) {
    if (take_little<std::uint8_t>(at) != expected) return std::nullopt;
  }
  BlockHeader header;
  header.stream.role = static_cast<StreamRole>(take_little<std::uint8_t>(at));
  const auto flags = take_little<std::uint8_t>(at);
  header.codec = take_little<std::uint8_t>(at);
  const auto filter = take_little<std::uint8_t>(at);
  header.stream.id = {take_little<std::uint64_t>(at), (flags & number_flag) != 0};
  header.stream.data_version = take_little<std::uint32_t>(at);
  header.index = take_little<std::uint32_t>(at);
  header.raw_size = take_little<std::uint32_t>(at);
  header.stored_size = take_little<std::uint32_t>(at);
  header.checksum = take_little<std::uint64_t>(at);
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
  out.put(static_cast<std::uint8_t>(stream.role), flags_of(stream, last), codec,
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

std::optional<DirectoryEntry> DirectoryEntry::decode(
    std::span<const std::byte, size> bytes) noexcept {
  const std::byte* at = bytes.data();
  DirectoryEntry entry;
  entry.stream.role = static_cast<StreamRole>(take_little<std::uint8_t>(at));
  const auto flags = take_little<std::uint8_t>(at);
  entry.stream.id = {take_little<std::uint64_t>(at), flags != 0};
  entry.stream.data_version = take_little<std::uint32_t>(at);
  entry.block_count = take_little<std::uint32_t>(at);
  entry.raw_size = take_little<std::uint32_t>(at);
  entry.payload_size = take_little<std::uint32_t>(at);

  const bool valid = is_valid(entry.stream) && entry.stream.role <= StreamRole::section &&
                     flags <= number_flag && entry.block_count != 0 &&
                     entry.payload_size <= entry.raw_size &&
                     entry.raw_size <= wire::max_section_size;
  return valid ? std::optional(entry) : std::nullopt;
}

std::array<std::byte, DirectoryEntry::size> DirectoryEntry::encode() const noexcept {
  std::array<std::byte, size> bytes{};
  FieldWriter(bytes).put(static_cast<std::uint8_t>(stream.role), flags_of(stream, false),
                         stream.id.value, stream.data_version, block_count, raw_size, payload_size);
  return bytes;
}

std::optional<Trailer> Trailer::decode(std::span<const std::byte, size> bytes) noexcept {
  Trailer trailer;
  std::copy_n(bytes.begin(), FileHeader::size, trailer.header.bytes.begin());
  const std::byte* at = &bytes[FileHeader::size];
  trailer.thumbnail_offset = take_little<std::uint64_t>(at);
  trailer.metadata_offset = take_little<std::uint64_t>(at);
  trailer.directory_offset = take_little<std::uint64_t>(at);
  trailer.file_size = take_little<std::uint64_t>(at);
  const bool intact = take_little<std::uint64_t>(at) == checksum(bytes.first<size - 8>(), 0);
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

Error name_of(const StreamInfo& stream) noexcept {
  constexpr std::array<std::string_view, 7> names{"",
                                                  "the root",
                                                  "section ",
                                                  "the thumbnail",
                                                  "the game's metadata",
                                                  "the metadata",
                                                  "the directory"};
  const std::string_view name = names[static_cast<std::size_t>(stream.role)];
  if (stream.role != StreamRole::section) return {ErrorCode::damaged, name};
  return {ErrorCode::damaged, {name, KeyText(stream.id)}};
}

Result<void> check_limit(std::string_view what, std::uint64_t amount, std::string_view limit_name,
                         std::uint64_t limit) noexcept {
  if (amount <= limit) return {};
  return Error(ErrorCode::limit_exceeded,
               {what, " (", amount, ") is past ", limit_name, " (", limit, ")"});
}

Result<void> check_body_limits(std::uint64_t decoded_size, std::uint64_t sections,
                               const Limits& limits) noexcept {
  HITCHLESS_TRY(
      check_limit("the number of sections", sections, "max_sections", limits.max_sections));
  return check_limit("the decoded size", decoded_size, "max_decoded_size", limits.max_decoded_size);
}

Result<void> check_tail_limit(const StreamInfo& stream, std::uint64_t size,
                              const Limits& limits) noexcept {
  if (stream.role == StreamRole::directory) {
    return check_body_limits(0, std::max<std::uint64_t>(size / DirectoryEntry::size, 1) - 1,
                             limits);
  }
  return check_limit(stream.role == StreamRole::thumbnail ? "the size of the thumbnail"
                                                          : "the size of the metadata",
                     size, "max_metadata_size", limits.max_metadata_size);
}

Error repeated(const StreamInfo& stream) noexcept {
  return {ErrorCode::already_exists, {name_of(stream).message(), " was written twice in one save"}};
}

}  // namespace hitchless::detail

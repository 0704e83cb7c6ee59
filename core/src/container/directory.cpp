#include "container/directory.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "base/key_text.hpp"
#include "read/byte_scanner.hpp"

namespace hitchless::detail {

std::optional<DirectoryEntry> DirectoryEntry::decode(
    std::span<const std::byte, size> bytes) noexcept {
  ByteScanner in(bytes);
  DirectoryEntry entry;
  entry.stream.role = static_cast<StreamRole>(in.take<std::uint8_t>());
  const auto flags = in.take<std::uint8_t>();
  entry.stream.id = {in.take<std::uint64_t>(), flags != 0};
  entry.stream.data_version = in.take<std::uint32_t>();
  entry.block_count = in.take<std::uint32_t>();
  entry.raw_size = in.take<std::uint32_t>();
  entry.payload_size = in.take<std::uint32_t>();

  const bool valid = is_valid(entry.stream) && entry.stream.role <= StreamRole::section &&
                     flags <= BlockHeader::number_flag && entry.block_count != 0 &&
                     entry.payload_size <= entry.raw_size &&
                     entry.raw_size <= wire::max_section_size;
  return valid ? std::optional(entry) : std::nullopt;
}

std::array<std::byte, DirectoryEntry::size> DirectoryEntry::encode() const noexcept {
  std::array<std::byte, size> bytes{};
  FieldWriter(bytes).put(static_cast<std::uint8_t>(stream.role),
                         static_cast<std::uint8_t>(stream.id.is_number), stream.id.value,
                         stream.data_version, block_count, raw_size, payload_size);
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

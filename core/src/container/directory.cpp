#include "container/directory.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/varint.hpp>

#include <algorithm>

#include "base/key_text.hpp"
#include "blocks/put_little.hpp"
#include "read/byte_scanner.hpp"

namespace hitchless::detail {
namespace {

constexpr std::uint8_t entry_number_flag = 1;
constexpr std::uint8_t entry_root_flag = 2;

Error bad_directory() noexcept {
  return {ErrorCode::damaged, "the directory is damaged: it does not fit the rest of the save"};
}

class DirectoryDecoder {
 public:
  DirectoryDecoder(std::span<const std::byte> bytes, const FileHeader& file, std::uint64_t body_end,
                   Directory& directory) noexcept
      : rest_(bytes), file_(&file), body_end_(body_end), directory_(&directory) {}

  Result<void> run(const Limits& limits) noexcept {
    auto& entries = directory_->entries;
    std::uint64_t raw_size = 0;
    do {
      DirectoryEntry entry{.stream = {}, .first_location = directory_->locations.size()};
      HITCHLESS_TRY(file_->version() == 1 ? take_format_1_entry(entry) : take_entry(entry));
      const bool in_order =
          entries.empty() ? entry.stream.role == StreamRole::root && entry.stream.id == KeyId{}
                          : entry.stream.role == StreamRole::section &&
                                comes_before(entries.back().stream, entry.stream);
      if (!sound_ || !in_order || entry.block_count == 0 || entry.payload_size > entry.raw_size ||
          entry.raw_size > wire::max_section_size) {
        return bad_directory();
      }
      raw_size += entry.raw_size;
      HITCHLESS_TRY(check_body_limits(raw_size, entries.size(), limits));
      if (!entries.push_back(entry)) return out_of_memory();
    } while (!rest_.empty());
    return {};
  }

 private:
  template <std::unsigned_integral Number>
  Number take() noexcept {
    ByteScanner in(rest_);
    const auto number = in.take<Number>();
    sound_ = sound_ && !in.overran();
    rest_ = rest_.subspan(in.offset());
    return number;
  }

  std::uint64_t take_varint(std::uint64_t most) noexcept {
    VarintDecoder number(most, max_varint_size<std::uint64_t>);
    sound_ = sound_ && number.take(rest_) == VarintDecoder::Outcome::whole;
    return sound_ ? number.value() : 0;
  }
  std::uint32_t take_varint32(std::uint32_t most = UINT32_MAX) noexcept {
    return static_cast<std::uint32_t>(take_varint(most));
  }

  /// Counts blocks against the room that the file has for them.
  void claim(std::uint64_t blocks, std::uint64_t payload_size) noexcept {
    claimed_ += (blocks * BlockHeader::size_in(*file_)) + payload_size;
    sound_ = sound_ && claimed_ <= body_end_;
  }

  Result<void> take_format_1_entry(DirectoryEntry& entry) noexcept {
    entry.stream.role = static_cast<StreamRole>(take<std::uint8_t>());
    const auto flags = take<std::uint8_t>();
    if (flags > entry_number_flag) return bad_directory();
    entry.stream.id = {take<std::uint64_t>(), flags != 0};
    entry.stream.data_version = take<std::uint32_t>();
    entry.block_count = take<std::uint32_t>();
    entry.raw_size = take<std::uint32_t>();
    entry.payload_size = take<std::uint32_t>();
    claim(entry.block_count, entry.payload_size);
    return {};
  }

  Result<void> take_entry(DirectoryEntry& entry) noexcept {
    const auto flags = take<std::uint8_t>();
    if ((flags & ~(entry_number_flag | entry_root_flag)) != 0) {
      return Error(ErrorCode::newer_format, "the directory needs a feature of a later Hitchless");
    }
    entry.stream.id.is_number = (flags & entry_number_flag) != 0;
    if ((flags & entry_root_flag) == 0) {
      entry.stream.role = StreamRole::section;
      entry.stream.id.value = take<std::uint64_t>();
    }
    entry.stream.data_version = take_varint32();
    entry.raw_size = take_varint32();
    entry.block_count = take_varint32();
    claim(entry.block_count, 0);

    BlockLocation block;
    for (std::uint32_t i = 0; sound_ && i < entry.block_count; ++i) {
      block.offset += take_varint(body_end_ - block.offset);
      block.payload_size = take_varint32(entry.raw_size - entry.payload_size);
      block.checksum = take<std::uint64_t>();
      entry.payload_size += block.payload_size;
      if (!directory_->locations.push_back(block)) return out_of_memory();
    }
    claim(0, entry.payload_size);
    return {};
  }

  std::span<const std::byte> rest_;
  const FileHeader* file_;
  std::uint64_t body_end_;
  Directory* directory_;
  std::uint64_t claimed_ = FileHeader::size;
  /// Once it is false, numbers read as 0 or as anything, and the entry is refused at its end.
  bool sound_ = true;
};

bool append_varint(Bytes& out, std::uint64_t number) noexcept {
  std::array<std::byte, max_varint_size<std::uint64_t>> bytes{};
  return out.append(std::span(bytes).first(put_varint(number, std::span(bytes))));
}

}  // namespace

Result<Directory> Directory::decode(std::span<const std::byte> bytes, const FileHeader& file,
                                    std::uint64_t body_end, const Limits& limits,
                                    Allocator* allocator) noexcept {
  Directory directory(allocator);
  HITCHLESS_TRY(DirectoryDecoder(bytes, file, body_end, directory).run(limits));
  return directory;
}

Result<Bytes> Directory::encode() const noexcept {
  Bytes out(entries.allocator());
  for (const DirectoryEntry& entry : entries) {
    const StreamInfo& stream = entry.stream;
    const bool is_root = stream.role == StreamRole::root;
    HITCHLESS_ASSERT(is_body(stream));
    const auto flags = static_cast<std::uint8_t>((stream.id.is_number ? entry_number_flag : 0) |
                                                 (is_root ? entry_root_flag : 0));
    bool room = append_little(out, flags) && (is_root || append_little(out, stream.id.value)) &&
                append_varint(out, stream.data_version) && append_varint(out, entry.raw_size) &&
                append_varint(out, entry.block_count);
    std::uint64_t offset = 0;
    for (const BlockLocation& block : locations_of(entry)) {
      HITCHLESS_ASSERT(block.offset > offset);
      room = room && append_varint(out, block.offset - offset) &&
             append_varint(out, block.payload_size) && append_little(out, block.checksum);
      offset = block.offset;
    }
    if (!room) return out_of_memory();
  }
  return out;
}

std::optional<std::size_t> Directory::find(const StreamInfo& stream) const noexcept {
  const auto all = entries.span();
  const auto found = std::partition_point(all.begin(), all.end(), [&](const DirectoryEntry& entry) {
    return comes_before(entry.stream, stream);
  });
  if (found == all.end() || comes_before(stream, found->stream)) return std::nullopt;
  return static_cast<std::size_t>(found - all.begin());
}

std::span<const BlockLocation> Directory::locations_of(const DirectoryEntry& entry) const noexcept {
  if (locations.empty()) return {};
  return View<const BlockLocation>(locations.span())
      .subview(entry.first_location, entry.block_count)
      .span();
}

Error name_of(const StreamInfo& stream) noexcept {
  constexpr std::array<std::string_view, 8> names{"",
                                                  "the root",
                                                  "section ",
                                                  "the thumbnail",
                                                  "the game's metadata",
                                                  "the metadata",
                                                  "the directory",
                                                  "the pack table"};
  const auto role = static_cast<std::size_t>(stream.role);
  const std::string_view name = role < names.size() ? names[role] : "an unknown stream";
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
  if (stream.role >= StreamRole::directory) return {};
  return check_limit(stream.role == StreamRole::thumbnail ? "the size of the thumbnail"
                                                          : "the size of the metadata",
                     size, "max_metadata_size", limits.max_metadata_size);
}

Error repeated(const StreamInfo& stream) noexcept {
  return {ErrorCode::already_exists, {name_of(stream).message(), " was written twice in one save"}};
}

}  // namespace hitchless::detail

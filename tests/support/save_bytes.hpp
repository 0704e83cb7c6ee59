// Whole save files in memory, and ways to tamper with them.
#pragma once

#include <hitchless/io/streams.hpp>

#include <algorithm>
#include <vector>

#include "container/save_file.hpp"

namespace hitchless::test {

using SaveBytes = std::vector<std::byte>;

struct VectorSink final : Sink {
  Result<void> append(std::span<const std::byte> more) override {
    bytes.insert(bytes.end(), more.begin(), more.end());
    return {};
  }

  SaveBytes bytes;
};

/// Ends the program, with the error's message, if saving fails.
template <SaveCallback Write>
SaveBytes saved_bytes(const SaveOptions& options, const StreamOptions& stream, Write&& write) {
  VectorSink sink;
  const auto saved = save_to(sink, options, stream, write);
  if (!saved) detail::misused_result(&saved.error());
  return std::move(sink.bytes);
}

inline detail::FileHeader header_of(std::span<const std::byte> file) {
  detail::FileHeader header;
  std::copy_n(file.begin(), std::min(file.size(), header.bytes.size()), header.bytes.begin());
  return header;
}

/// The blocks from the start of a file, as far as their headers make sense.
inline std::vector<detail::BlockAt> blocks_in(std::span<const std::byte> file) {
  const detail::FileHeader header = header_of(file);
  std::vector<detail::BlockAt> blocks;
  for (std::size_t offset = detail::FileHeader::size; offset < file.size();) {
    const auto found = detail::BlockHeader::decode(file.subspan(offset), header);
    if (!found) break;
    const detail::BlockAt block{*found, offset, offset + detail::BlockHeader::size_in(header)};
    if (block.end() > file.size()) break;
    blocks.push_back(block);
    offset = static_cast<std::size_t>(block.end());
  }
  return blocks;
}

/// Makes every checksum right for the bytes as they are, and the trailer right for the blocks. A
/// directory that is not encrypted gets the new checksums too.
inline void repair_checksums(std::span<std::byte> file) {
  using detail::StreamRole;
  if (file.size() < detail::FileHeader::size + detail::Trailer::size) return;
  const std::size_t end = file.size() - detail::Trailer::size;
  detail::Trailer trailer{header_of(file), end, end, end, file.size()};
  const std::uint64_t former_origin = trailer.header.origin();
  trailer.header.seal();
  std::copy_n(trailer.header.bytes.begin(), detail::FileHeader::size, file.begin());

  const auto blocks = blocks_in(file.first(end));
  for (const detail::BlockAt& block : blocks) {
    for (const auto& [start, role] :
         {std::pair(&trailer.thumbnail_offset, StreamRole::thumbnail),
          std::pair(&trailer.metadata_offset, StreamRole::game_data),
          std::pair(&trailer.directory_offset, StreamRole::directory)}) {
      if (block.header.stream.role >= role && !block.header.is_newer()) {
        *start = std::min(*start, block.offset);
      }
    }
  }
  const auto directory =
      file.first(end).subspan(static_cast<std::size_t>(trailer.directory_offset));
  const std::size_t header_size = detail::BlockHeader::size_in(trailer.header);
  for (auto [header, offset, stored_offset] : blocks) {
    if (header.origin == former_origin) header.origin = trailer.header.origin();
    header.checksum = header.checksum_of(
        trailer.header, file.subspan(static_cast<std::size_t>(stored_offset), header.stored_size));
    const auto encoded = header.encode(trailer.header);
    const auto bytes = file.subspan(static_cast<std::size_t>(offset), header_size);
    const auto former = bytes.last(8);
    if (const auto listed =
            std::search(directory.begin(), directory.end(), former.begin(), former.end());
        offset < trailer.directory_offset && listed != directory.end()) {
      std::copy_n(std::span(encoded).subspan(header_size - 8).begin(), 8, listed);
    }
    std::copy_n(encoded.begin(), header_size, bytes.begin());
  }
  std::copy_n(trailer.encode().begin(), detail::Trailer::size, file.subspan(end).begin());
}

/// Gives a save the intact header of a format that this build does not know.
inline void make_newer_format(std::span<std::byte> file) {
  detail::FileHeader header = header_of(file);
  header.bytes[8] = std::byte{detail::format_version + 1};
  header.seal();
  std::copy(header.bytes.begin(), header.bytes.end(), file.begin());
}

/// Run-length coding, which is there in every build.
class RunLengthCodec final : public Codec {
 public:
  [[nodiscard]] std::uint8_t id() const override { return first_user_id; }

  Result<std::size_t> compress(std::span<const std::byte> in,
                               std::span<std::byte> out) const override {
    std::size_t size = 0;
    for (std::size_t at = 0, run = 0; at < in.size(); at += run) {
      if (out.size() - size < 2) return std::size_t{0};
      run = 1;
      while (run < 255 && at + run < in.size() && in[at + run] == in[at]) ++run;
      out[size++] = static_cast<std::byte>(run);
      out[size++] = in[at];
    }
    return size;
  }

  Result<void> decompress(std::span<const std::byte> in, std::span<std::byte> out) const override {
    for (; in.size() >= 2 && static_cast<std::size_t>(in[0]) <= out.size(); in = in.subspan(2)) {
      const auto run = static_cast<std::size_t>(in[0]);
      std::fill_n(out.begin(), run, in[1]);
      out = out.subspan(run);
    }
    if (in.empty() && out.empty()) return {};
    return Error(ErrorCode::damaged, "the runs do not fill the block");
  }
};

/// Measures what is taken through it, and can refuse one request. For one thread.
struct MeteredAllocator final : Allocator {
  void* allocate(std::size_t size) noexcept override {
    if (++requests == refused_request) return nullptr;
    held += size;
    peak = std::max(peak, held);
    return detail::allocate(nullptr, size);
  }
  void deallocate(void* memory, std::size_t size) noexcept override {
    held -= size;
    detail::deallocate(nullptr, memory, size);
  }

  std::size_t requests = 0;
  std::size_t refused_request = 0;
  std::size_t held = 0;
  std::size_t peak = 0;
};

/// For comparing results in tests: "ok", or the code and the message.
template <class T>
std::string outcome(const Result<T>& result) {
  if (result) return "ok";
  return std::string(to_string(result.error().code()))
      .append(": ")
      .append(result.error().message());
}

}  // namespace hitchless::test

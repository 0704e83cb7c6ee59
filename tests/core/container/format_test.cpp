// What the container of format 2 promises beyond refusing damage.
#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/save_files.hpp>
#include <hitchless/io/sodium_cipher.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "support/golden_save.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::test::format {
namespace {

using detail::BlockAt;
using detail::FileHeader;
using detail::StreamRole;

/// Null without libsodium.
std::shared_ptr<const Cipher> test_cipher() {
  const auto cipher =
      sodium_cipher(std::array<std::byte, 32>{std::byte{1}, std::byte{2}, std::byte{3}});
  return cipher ? *cipher : nullptr;
}

std::vector<std::shared_ptr<const Cipher>> plain_and_encrypted() {
  if (!test_cipher()) return {nullptr};
  return {nullptr, test_cipher()};
}

std::span<const std::byte> bytes_of(const SaveBytes& file, const BlockAt& block) {
  return std::span(file).subspan(static_cast<std::size_t>(block.offset),
                                 static_cast<std::size_t>(block.end() - block.offset));
}

std::vector<BlockAt> blocks_with(const SaveBytes& file, StreamRole role) {
  auto blocks = blocks_in(file);
  std::erase_if(blocks, [&](const BlockAt& block) { return block.header.stream.role != role; });
  return blocks;
}

/// A save with the given id, and one section, of one block, that holds `gold`.
SaveBytes save_with_gold(std::uint8_t id, int gold, const std::shared_ptr<const Cipher>& cipher) {
  const Metadata metadata{.id = {{id}}};
  const auto write = [&](Capture& capture) {
    capture.section("purse", [&](Writer& out) { out.write("gold", gold); });
  };
  VectorSink sink;
  EXPECT_TRUE(detail::write_save(sink, {}, {.compress = false, .cipher = cipher},
                                 detail::CaptureCallback(&write), &metadata));
  return sink.bytes;
}

/// Puts the first block with that role of `other` in the place of the one in `file`.
SaveBytes with_block_of(SaveBytes file, const SaveBytes& other, StreamRole role) {
  const auto moved = bytes_of(other, blocks_with(other, role).at(0));
  const auto offset = static_cast<std::size_t>(blocks_with(file, role).at(0).offset);
  std::copy(moved.begin(), moved.end(), std::span(file).subspan(offset).begin());
  return file;
}

Result<Salvaged> salvaged(std::span<const std::byte> file, const LoadOptions& options) {
  SpanSource source(file);
  return salvage(source, options);
}

/// The bytes of the page's `hex` block: on each line, those between the offset and the bar.
SaveBytes documented_example() {
  std::ifstream page(HITCHLESS_SOURCE_DIR "/docs/format.md");
  std::string line;
  while (std::getline(page, line) && !line.starts_with("```hex")) {
  }
  SaveBytes bytes;
  while (std::getline(page, line) && !line.starts_with("```")) {
    std::istringstream fields(line);
    std::size_t offset = 0;
    fields >> offset;
    EXPECT_EQ(offset, bytes.size());
    for (unsigned byte = 0; fields >> std::hex >> byte;)
      bytes.push_back(static_cast<std::byte>(byte));
  }
  return bytes;
}

TEST(Format, TheWorkedExampleIsWhatIsWrittenAndItLoads) {
  const Metadata metadata{
      .id = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}}, .sequence = 7, .title = "Hi"};
  const auto write = [](Writer& out) { out.write("day", 12); };
  VectorSink sink;
  ASSERT_TRUE(detail::write_save(sink, {.data_version = 3}, {.compress = false},
                                 detail::CaptureCallback(&write), &metadata));
  const SaveBytes documented = documented_example();
  ASSERT_EQ(documented, sink.bytes);
  const Save save = *load_from(documented);
  EXPECT_EQ(save.metadata(), metadata);
  EXPECT_EQ(save.root().get("day", 0), 12);
}

TEST(Format, TheDirectoryLeadsToEachBlockOfInterleavedSections) {
  const SaveBytes file = saved_bytes({}, {.compress = false, .buffer_size = 64}, [](Capture& save) {
    SectionWriter nine = save.begin_section(Key::number(9));
    SectionWriter four = save.begin_section(Key::number(4));
    for (std::uint32_t i = 0; i < 40; ++i) {
      nine.writer().write(Key::number(i), 9);
      four.writer().write(Key::number(i), 4);
    }
    nine.finish();
    four.finish();
  });
  const FileHeader header = header_of(file);
  const BlockAt listing = blocks_with(file, StreamRole::directory).at(0);
  const auto directory =
      *detail::Directory::decode(bytes_of(file, listing).subspan(detail::BlockHeader::size), header,
                                 listing.offset, {}, nullptr);
  const auto found = directory.find({StreamRole::section, {4, true}});

  SaveBytes joined;
  std::uint64_t previous_end = 0;
  int jumps = 0;
  for (const auto& block : directory.locations_of(directory.entries[found.value_or(0)])) {
    if (!joined.empty() && block.offset > previous_end) ++jumps;
    const auto payload = std::span(file).subspan(
        static_cast<std::size_t>(block.offset) + detail::BlockHeader::size, block.payload_size);
    joined.insert(joined.end(), payload.begin(), payload.end());
    previous_end = block.offset + detail::BlockHeader::size + block.payload_size;
  }
  const Save save = *load_from(file);
  const Document section = *save.section_document(Key::number(4));
  const auto expected = detail::bytes_of(section);
  EXPECT_EQ(joined, SaveBytes(expected.begin(), expected.end()));
  EXPECT_GT(jumps, 5);
}

TEST(Format, ASmallSectionCostsAtMost72Bytes) {
  constexpr std::size_t count = 1000;
  const SaveBytes file = saved_bytes({.data_version = 3}, {}, [](Capture& capture) {
    for (std::uint64_t i = 0; i < count; ++i) {
      capture.section(Key::number(i), [](Writer& out) { out.write("door", 5); });
    }
  });
  const std::size_t empty = saved_bytes({.data_version = 3}, {}, [](Capture&) {}).size();
  EXPECT_LE(file.size() - empty, count * (14 + 72));
}

TEST(Format, ABlockOfAnotherSaveIsRefusedEvenWithoutTheKey) {
  for (const auto& cipher : plain_and_encrypted()) {
    for (const auto role : {StreamRole::section, StreamRole::metadata, StreamRole::directory}) {
      const SaveBytes file =
          with_block_of(save_with_gold(1, 10, cipher), save_with_gold(2, 500, cipher), role);
      EXPECT_TRUE(
          outcome(load_from(file, {.cipher = cipher})).ends_with("belongs to another save"));
      SpanSource source(file);
      EXPECT_TRUE(outcome(verify_checksums(source)).ends_with("belongs to another save"));
    }
  }
}

TEST(Format, TheDirectoryRefusesAnAuthenticBlockThatItDoesNotList) {
  for (const auto& cipher : plain_and_encrypted()) {
    const LoadOptions options{.cipher = cipher};
    const SaveBytes poor = save_with_gold(1, 10, cipher);
    // Tools write a save again under its id, so the origin alone cannot tell these two apart.
    const SaveBytes rewritten =
        with_block_of(poor, save_with_gold(1, 500, cipher), StreamRole::section);
    EXPECT_TRUE(outcome(load_from(rewritten, options)).ends_with("does not fit the directory"));
  }
}

TEST(Format, EncryptionRefusesAnyChangedHeaderBehindGoodChecksums) {
  const auto cipher = test_cipher();
  if (!cipher) GTEST_SKIP() << "this build has no libsodium";
  const SaveBytes good = save_with_gold(1, 10, cipher);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> headers{{8, 32}};
  for (const BlockAt& block : blocks_in(good)) {
    headers.emplace_back(block.offset, block.stored_offset - 8);
  }
  for (const auto& [start, end] : headers) {
    for (auto at = static_cast<std::size_t>(start); at < end; ++at) {
      SaveBytes file = good;
      file[at] ^= std::byte{1};
      repair_checksums(file);
      EXPECT_FALSE(load_from(file, {.cipher = cipher})) << at;
    }
  }
}

TEST(Format, ReservedCodesAreANewerFormatOnlyBehindGoodChecksums) {
  const auto codec = std::make_shared<RunLengthCodec>();
  const SaveBytes good = saved_bytes({}, {.codec = codec}, [](Writer& out) {
    out.write("zeros", std::vector<std::uint8_t>(200));
  });
  const std::size_t root = FileHeader::size;
  const auto listing =
      static_cast<std::size_t>(blocks_with(good, StreamRole::directory)[0].stored_offset);
  const std::vector<std::pair<std::size_t, std::uint8_t>> changes{
      {11, 3},         // A kind of file.
      {12, 2},         // A feature.
      {root + 4, 8},   // A role.
      {root + 5, 6},   // A flag.
      {root + 6, 3},   // A codec.
      {root + 7, 2},   // A filter.
      {listing, 10}};  // A flag of the directory.
  for (const auto& [at, code] : changes) {
    SaveBytes file = good;
    file[at] = std::byte{code};
    EXPECT_TRUE(outcome(load_from(file, {.codec = codec})).starts_with("damaged")) << at;
    repair_checksums(file);
    EXPECT_TRUE(outcome(load_from(file, {.codec = codec})).starts_with("newer_format")) << at;
    EXPECT_TRUE(outcome(salvaged(file, {.codec = codec})).starts_with("newer_format")) << at;
  }
}

TEST(Format, SectionsOfFormat1AreCarriedIntoFormat2AsTheyAre) {
  for (const std::string name : {"plain", "compressed", "encrypted"}) {
    const auto cipher = name == "encrypted" ? test_cipher() : nullptr;
    if ((name == "compressed" && !zstd_codec()) || (name == "encrypted" && !cipher)) continue;
    const SaveBytes released = golden_save(name);
    const Save old = *load_from(released, {.cipher = cipher});
    const SaveBytes file = saved_bytes({}, {.compress = name == "compressed", .cipher = cipher},
                                       [&](Capture& capture) {
                                         for (const Section& section : old.sections())
                                           capture.carry(section);
                                       });
    EXPECT_EQ(header_of(released).version(), 1);
    EXPECT_EQ(header_of(file).version(), 2);

    const Save carried = *load_from(file, {.cipher = cipher});
    ASSERT_EQ(carried.sections().size(), 3U);
    for (const Section& section : old.sections()) {
      const Section& copy = *carried.find_section(section.id());
      const auto before = (*data_of(section)->in_memory())->payloads();
      const auto after = (*data_of(copy)->in_memory())->payloads();
      EXPECT_TRUE(std::equal(before.begin(), before.end(), after.begin(), after.end()));
      EXPECT_EQ(copy.data_version(), section.data_version());
    }
  }
}

}  // namespace
}  // namespace hitchless::test::format

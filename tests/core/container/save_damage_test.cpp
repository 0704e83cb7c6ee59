#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/save_files.hpp>
#include <hitchless/io/sodium_cipher.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <numeric>

#include "blocks/put_little.hpp"
#include "support/golden_save.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::test::save_damage {
namespace {

using detail::StreamRole;

constexpr std::array<std::byte, 3> picture{std::byte{1}, std::byte{2}, std::byte{3}};

std::shared_ptr<const Cipher> key(std::uint8_t first) {
  const std::array<std::byte, 32> bytes{std::byte{first}};
  const auto cipher = sodium_cipher(bytes);
  return cipher ? *cipher : nullptr;
}

SaveBytes small_save(const StreamOptions& stream, std::span<const std::byte> thumbnail = picture) {
  return saved_bytes({.title = "Harbour", .thumbnail = thumbnail}, stream, [](Capture& capture) {
    std::vector<std::uint32_t> levels(70);
    std::iota(levels.begin(), levels.end(), 1000U);
    capture.root().write("levels", levels);
    capture.section(Key::number(7), [](Writer& out) { out.write("door", 5); });
    capture.game_metadata([](Writer& out) { out.write("chapter", 2); });
  });
}

Result<void> verified(std::span<const std::byte> file, const LoadOptions& options = {}) {
  SpanSource source(file);
  return verify_checksums(source, options);
}

Result<Salvaged> salvaged(std::span<const std::byte> file, const LoadOptions& options = {}) {
  SpanSource source(file);
  return salvage(source, options);
}

detail::BlockAt block_of(const SaveBytes& file, StreamRole role, std::uint32_t index = 0) {
  for (const auto& block : blocks_in(file)) {
    if (block.header.stream.role == role && block.header.index == index) return block;
  }
  ADD_FAILURE() << "no such block";
  return {};
}

std::span<std::byte> from(SaveBytes& file, std::uint64_t offset) {
  return std::span(file).subspan(static_cast<std::size_t>(offset));
}

void expect_refused(std::span<const std::byte> file, const LoadOptions& options, ErrorCode code) {
  const auto loaded = load_from(file, options);
  ASSERT_FALSE(loaded);
  ASSERT_EQ(loaded.error().code(), code) << outcome(loaded);
  ASSERT_FALSE(verified(file));
}

void expect_every_fault_refused(SaveBytes file, const LoadOptions& options,
                                std::initializer_list<std::byte> changes) {
  ASSERT_EQ(outcome(load_from(file, options)), "ok");
  ASSERT_EQ(outcome(verified(file)), "ok");
  for (std::size_t at = 0; at < file.size() && !testing::Test::HasFailure(); ++at) {
    SCOPED_TRACE(at);
    expect_refused(std::span(file).first(at), options, ErrorCode::truncated);
    for (const std::byte change : changes) {
      file[at] ^= change;
      expect_refused(file, options, ErrorCode::damaged);
      file[at] ^= change;
    }
  }
}

void expect_every_fault_refused(const StreamOptions& stream) {
  const SaveBytes file = small_save(stream);
  EXPECT_EQ(block_of(file, StreamRole::root).header.regrouped, stream.compress);
  expect_every_fault_refused(file, {.codec = stream.codec, .cipher = stream.cipher},
                             {std::byte{0x01}, std::byte{0x80}, std::byte{0xFF}});
}

TEST(SaveDamage, EveryCutAndChangedByteOfASaveOfFormat1IsRefused) {
  expect_every_fault_refused(golden_save("scenes"), {}, {std::byte{0x04}});
}

TEST(SaveDamage, EveryCutAndChangedByteOfAPlainSaveIsRefused) {
  expect_every_fault_refused({.compress = false});
}

TEST(SaveDamage, EveryOtherValueOfEveryByteIsRefused) {
  const LoadOptions options{.codec = std::make_shared<RunLengthCodec>()};
  SaveBytes file = small_save({.codec = options.codec});
  ASSERT_EQ(outcome(load_from(file, options)), "ok");
  for (std::size_t at = 0; at < file.size(); ++at) {
    for (unsigned change = 1; change < 256; ++change) {
      file[at] ^= static_cast<std::byte>(change);
      ASSERT_FALSE(load_from(file, options)) << "byte " << at << " ^ " << change;
      file[at] ^= static_cast<std::byte>(change);
    }
  }
}

TEST(SaveDamage, EveryCutAndChangedByteOfACompressedSaveIsRefused) {
  expect_every_fault_refused({.codec = std::make_shared<RunLengthCodec>()});
  if (HITCHLESS_HAS_ZSTD) expect_every_fault_refused({});
}

TEST(SaveDamage, EveryCutAndChangedByteOfAnEncryptedSaveIsRefused) {
  if (!key(1)) GTEST_SKIP() << "this build has no libsodium";
  expect_every_fault_refused({.cipher = key(1)});
}

TEST(SaveDamage, InflatedBytesWithRepairedChecksumsTakeLittleMemory) {
  const auto codec = std::make_shared<RunLengthCodec>();
  for (const SaveBytes& good : {small_save({.compress = false}), small_save({.codec = codec})}) {
    int refused = 0;
    for (std::size_t at = 0; at < good.size(); ++at) {
      SaveBytes file = good;
      file[at] = std::byte{0x7F};
      repair_checksums(file);
      MeteredAllocator memory;
      refused += load_from(file, {.codec = codec, .allocator = &memory}) ? 0 : 1;
      ASSERT_LT(memory.peak, 64U << 10) << at;
      ASSERT_EQ(memory.held, 0U);
    }
    EXPECT_GT(refused, 100);
  }
}

TEST(SaveDamage, AnInflatedElementCountIsRefusedBehindGoodChecksums) {
  SaveBytes file = small_save({.compress = false});
  const auto count = from(file, block_of(file, StreamRole::root).end() - 70 * 4 - 4);
  ASSERT_EQ(count[0], std::byte{70});
  detail::FieldWriter(count).put(std::uint32_t{100'000'000});
  repair_checksums(file);
  EXPECT_EQ(outcome(verified(file)), "ok");
  EXPECT_TRUE(outcome(load_from(file)).starts_with("damaged: the root: "));
}

TEST(SaveDamage, EachKindOfBadFileHasItsOwnError) {
  const SaveBytes good = small_save({.compress = false});
  const auto changed = [&](std::size_t at, std::uint8_t value, bool repair) {
    SaveBytes file = good;
    file[at] = std::byte{value};
    if (repair) repair_checksums(file);
    return outcome(load_from(file));
  };
  EXPECT_EQ(outcome(load_from(SaveBytes())), "truncated: the file is empty");
  EXPECT_EQ(outcome(load_from(SaveBytes(500, std::byte{'x'}))),
            "not_a_save: the file is not a Hitchless save");
  EXPECT_EQ(outcome(load_from(SaveBytes(good.size()))),
            "damaged: the save is damaged: it has only zeros for a header");
  EXPECT_EQ(changed(8, 3, false), "damaged: the header at offset 0 is damaged");
  EXPECT_EQ(
      changed(8, 3, true),
      "newer_format: the save has format version 3, and this Hitchless reads up to version 2");
  EXPECT_EQ(changed(15, 1, true), "newer_format: the save needs a feature of a later Hitchless");
  EXPECT_EQ(changed(152, 9, false),
            "damaged: block 0 of the root at offset 102 is damaged: its checksum is wrong");
}

TEST(SaveDamage, AMissingCodecIsNamed) {
  const SaveBytes file = small_save({.codec = std::make_shared<RunLengthCodec>()});
  EXPECT_EQ(
      outcome(load_from(file)),
      "unsupported: the save is compressed with codec 128, which was not given in the options");
  EXPECT_EQ(outcome(detail::find_codec({}, Codec::zstd_id)),
            "unsupported: the save is compressed with zstd, and this build has no zstd");
  SpanSource source(file);
  const SaveInfo info = *load_info_from(source);
  EXPECT_EQ(info.metadata().title, "Harbour");
}

TEST(SaveDamage, KeysAreChecked) {
  if (!key(1)) GTEST_SKIP() << "this build has no libsodium";
  const SaveBytes file = small_save({.compress = false, .cipher = key(1)});
  const auto title = std::as_bytes(std::span("Harbour", 7));
  EXPECT_EQ(std::search(file.begin(), file.end(), title.begin(), title.end()), file.end());
  EXPECT_TRUE((*load_from(file, {.cipher = key(1)})).encrypted());
  EXPECT_EQ(outcome(load_from(file)), "wrong_key: the save is encrypted, and no key was given");
  EXPECT_EQ(outcome(load_from(file, {.cipher = key(2)})),
            "wrong_key: the save is encrypted with another key");
  EXPECT_EQ(outcome(verified(file, {.cipher = key(2)})), "ok");

  const SaveBytes open = small_save({});
  EXPECT_TRUE(outcome(load_from(open, {.cipher = key(1)}))
                  .starts_with("wrong_key: the save is not encrypted"));
  EXPECT_EQ(outcome(load_from(open, {.cipher = key(1), .accept_unencrypted = true})), "ok");
}

TEST(SaveDamage, TheWriterAndTheReaderRefuseAtTheSameLimits) {
  // Written again, since the order of the blocks has a say in the size of the directory.
  const Save save = *load_from(small_save({.compress = false}, {}));
  VectorSink rewritten;
  ASSERT_TRUE(save_to(rewritten, save, {.compress = false}));
  const SaveBytes& file = rewritten.bytes;
  const std::uint64_t decoded = save.root_document().size() + save.sections()[0].size();
  const std::uint32_t metadata = block_of(file, StreamRole::metadata).header.raw_size;
  const auto expect = [&](const Limits& limits, std::string_view start) {
    VectorSink sink;
    const auto written = outcome(save_to(sink, save, {.compress = false, .limits = limits}));
    const auto loaded = outcome(load_from(file, {.limits = limits}));
    EXPECT_TRUE(written.starts_with(start)) << written;
    EXPECT_TRUE(loaded.starts_with(start)) << loaded;
  };
  expect({file.size(), decoded, metadata, 8, 70, 1}, "ok");
  expect({.max_file_size = file.size() - 1}, "limit_exceeded: the size of the file");
  expect({.max_decoded_size = decoded - 1}, "limit_exceeded: the decoded size");
  expect({.max_metadata_size = metadata - 1}, "limit_exceeded: the size of the metadata");
  expect({.max_elements = 69}, "limit_exceeded");
  expect({.max_sections = 0}, "limit_exceeded: the number of sections");
}

TEST(SaveDamage, AThumbnailPastALimitCostsOnlyTheThumbnail) {
  const SaveBytes large(70'000);
  const auto kept = [&](const Limits& limits) {
    const Save save = *load_from(small_save({.limits = limits}, large), {.limits = limits});
    EXPECT_EQ(save.root().size(), 1U);
    return save.thumbnail().size();
  };
  const std::size_t file_size = small_save({}, large).size();
  EXPECT_EQ(kept({.max_file_size = file_size, .max_metadata_size = 70'000}), large.size());
  EXPECT_EQ(kept({.max_file_size = file_size - 1}), 0U);
  EXPECT_EQ(kept({.max_metadata_size = 69'999}), 0U);
}

SaveBytes many_blocks() {
  return saved_bytes({.title = "Harbour"}, {.compress = false, .buffer_size = 140},
                     [](Capture& save) {
                       save.section(Key::number(1), [](Writer& out) { out.write("door", 5); });
                       for (std::uint32_t i = 0; i < 50; ++i) save.root().write(Key::number(i), i);
                     });
}

TEST(Salvage, KeepsTheLeadingEntriesOfADamagedSection) {
  SaveBytes file = many_blocks();
  EXPECT_TRUE(salvaged(file)->damage.empty());
  const auto block = block_of(file, StreamRole::root, 2);
  from(file, block.offset)[50] ^= std::byte{1};

  const auto result = *salvaged(file);
  ASSERT_EQ(result.damage.size(), 2U);
  EXPECT_EQ(result.damage[0].offset, block.offset);
  EXPECT_EQ(result.damage[0].size, block.end() - block.offset);
  EXPECT_EQ(result.damage[1].what, "the root is cut short: only its first 20 entries are kept");

  VectorSink sink;
  ASSERT_TRUE(save_to(sink, result.save));
  const Save mended = *load_from(sink.bytes);
  EXPECT_EQ(mended.root().size(), 20U);
  EXPECT_EQ(mended.root().get(Key::number(19), 0), 19);
  EXPECT_EQ(mended.section(Key::number(1))->get("door", 0), 5);
  EXPECT_EQ(mended.metadata().title, "Harbour");
}

TEST(Salvage, NeedsNoHeaderAndNamesALostSection) {
  SaveBytes file = many_blocks();
  std::fill_n(file.begin(), 60, std::byte{});
  const auto result = *salvaged(file);
  EXPECT_EQ(result.save.root().size(), 50U);
  EXPECT_EQ(result.damage.back().what, "section #1 is lost");
}

TEST(Salvage, ReadsFormat1WithoutItsDirectory) {
  SaveBytes file = golden_save("plain");
  const Save whole = *load_from(file);
  file.resize(static_cast<std::size_t>(block_of(file, StreamRole::directory).offset));
  const auto result = *salvaged(file);
  EXPECT_EQ(result.damage.back().what, "the directory is lost");
  EXPECT_EQ(result.save.sections().size(), whole.sections().size());
  EXPECT_EQ(result.save.root().size(), whole.root().size());
  EXPECT_EQ(result.save.metadata(), whole.metadata());
}

TEST(Salvage, TakesNothingFromASaveThatIsStoredInsideADamagedOne) {
  const SaveBytes inner = many_blocks();
  SaveBytes file = saved_bytes({}, {.compress = false}, [&](Capture& capture) {
    capture.section("replay", [&](Writer& out) { out.write("start", inner); });
    capture.root().write("day", 3);
  });
  from(file, block_of(file, StreamRole::section).offset)[0] = std::byte{};
  file.resize(file.size() - detail::Trailer::size - 1);
  const auto result = *salvaged(file);
  EXPECT_TRUE(result.save.sections().empty());
  EXPECT_EQ(result.save.root().size(), 1U);
  EXPECT_EQ(result.save.metadata().title, "");
}

TEST(Salvage, KeepsMoreTheLaterTheFileIsCut) {
  const SaveBytes file = many_blocks();
  std::size_t kept = 0;
  for (std::size_t size = detail::FileHeader::size; size < file.size(); size += 7) {
    const auto result = salvaged(std::span(file).first(size));
    ASSERT_EQ(outcome(result), "ok") << size;
    EXPECT_FALSE(result->damage.empty());
    EXPECT_GE(result->save.root().size(), kept);
    kept = result->save.root().size();
  }
  EXPECT_EQ(kept, 50U);
}

}  // namespace
}  // namespace hitchless::test::save_damage

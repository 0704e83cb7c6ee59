// What a file of many tiny parts may cost its reader.
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/io/save_files.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include "support/save_bytes.hpp"

namespace hitchless::test::load_cost {
namespace {

struct MeteredSource final : Source {
  explicit MeteredSource(std::span<const std::byte> file) : source(file) {}

  [[nodiscard]] std::uint64_t size() const override { return source.size(); }
  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    bytes_read += out.size();
    return source.read(offset, out);
  }

  SpanSource source;
  std::uint64_t bytes_read = 0;
};

struct Cost {
  std::size_t peak = 0;
  std::uint64_t bytes_read = 0;
};

/// The greater of loading and salvaging.
Cost cost_of(const SaveBytes& file) {
  MeteredAllocator memory;
  MeteredSource loaded(file);
  MeteredSource salvaged(file);
  const LoadOptions options{.allocator = &memory};
  EXPECT_EQ(outcome(load_from(loaded, options)), "ok");
  EXPECT_EQ(outcome(salvage(salvaged, options)), "ok");
  return {memory.peak, std::max(loaded.bytes_read, salvaged.bytes_read)};
}

TEST(LoadCost, ATinySectionTakesLittleMoreThan2KiB) {
  constexpr std::size_t count = 1025;
  const SaveBytes file = saved_bytes({}, {.compress = false}, [](Capture& capture) {
    for (std::uint64_t i = 0; i < count; ++i) {
      capture.section(Key::number(i), [](Writer& out) { out.write("door", true); });
    }
  });
  const Cost cost = cost_of(file);
  EXPECT_LE(cost.peak, count * 2304);
  EXPECT_LE(cost.bytes_read, 2 * file.size());
}

TEST(LoadCost, TinyBlocksTakeAtMost6TimesTheirFile) {
  std::vector<std::byte> raw(14 + 4100);
  raw[0] = static_cast<std::byte>(Kind::blob);
  raw[10] = std::byte{4100 % 256};
  raw[11] = std::byte{4100 / 256};
  VectorSink sink;
  detail::ContainerWriter writer(sink, {{1}}, {});
  const auto root = *writer.open({});
  for (std::byte& byte : raw) ASSERT_TRUE(writer.add(root, {.bytes = {&byte, 1}, .used = 1}));
  ASSERT_TRUE(writer.close(root) && writer.finish({}, {}));
  const Cost cost = cost_of(sink.bytes);
  EXPECT_LE(cost.peak, 6 * sink.bytes.size());
  EXPECT_LE(cost.bytes_read, 2 * sink.bytes.size());
}

SaveBytes header_and_copies_of(std::span<const std::byte> piece, std::size_t copies) {
  const auto header = detail::FileHeader::make({{1}}, 0);
  SaveBytes file(header.bytes.begin(), header.bytes.end());
  for (; copies != 0; --copies) file.insert(file.end(), piece.begin(), piece.end());
  return file;
}

TEST(LoadCost, SalvageReadsAFileOfFalseMarkersOnce) {
  const SaveBytes file =
      header_and_copies_of(std::as_bytes(std::span(detail::BlockHeader::marker)), 10'000);
  MeteredSource source(file);
  EXPECT_EQ(outcome(salvage(source, LoadOptions{})), "ok");
  EXPECT_LE(source.bytes_read, 2 * file.size());
}

TEST(LoadCost, SalvageGivesUpOnFalseHeadersThatEachClaimTheRest) {
  for (const std::uint8_t flags : {std::uint8_t{0}, std::uint8_t{4}}) {
    const detail::BlockHeader header{
        .stream = {}, .raw_size = 100'000, .stored_size = 100'000, .reserved_flags = flags};
    const SaveBytes file =
        header_and_copies_of(header.encode(detail::FileHeader::make({}, 0)), 4000);
    MeteredSource source(file);
    EXPECT_TRUE(outcome(salvage(source, LoadOptions{})).starts_with("limit_exceeded"));
    EXPECT_LE(source.bytes_read, 20 * file.size());
  }
}

TEST(LoadCost, SalvageListsAtMostAThousandFaults) {
  const SaveBytes good = saved_bytes({}, {}, [](Capture&) {});
  const auto root =
      std::span(good).subspan(detail::FileHeader::size, detail::BlockHeader::size + 1);
  SaveBytes file = header_and_copies_of(root, 1500);
  std::copy_n(good.begin(), detail::FileHeader::size, file.begin());
  SpanSource source(file);
  const auto salvaged = *salvage(source, LoadOptions{});
  ASSERT_EQ(salvaged.damage.size(), 1001U);
  EXPECT_EQ(salvaged.damage.back().what, "503 more faults are not listed");
}

}  // namespace
}  // namespace hitchless::test::load_cost

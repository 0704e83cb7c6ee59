#include <hitchless/core/detail/container/pack_table.hpp>

#include <gtest/gtest.h>

namespace hitchless::detail::pack_table_test {
namespace {

PackTable full_table() {
  return {.digests = {9, 3},
          .removed = {{1, false}, {1, true}, {2, false}},
          .packs = {{7, 500, 40, true, Roster{{{4, true}, {5, false}}, {{6, true}}}}, {8, 600, 50}},
          .roster_pack = 11,
          .idle = {{12}, {13, Timestamp(std::chrono::microseconds(-5))}},
          .older_files = {14, 15}};
}

Result<PackTable> round_trip(const PackTable& table) {
  const Bytes bytes = *table.encode(nullptr);
  return PackTable::decode(bytes.span());
}

TEST(PackTable, ComesBackAsItWas) {
  EXPECT_TRUE(*round_trip(full_table()) == full_table());
  EXPECT_TRUE(*round_trip({}) == PackTable());
}

TEST(PackTable, RefusesEveryTruncationAndReadsNoChangedByteAsTheSame) {
  Bytes bytes = *full_table().encode(nullptr);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_FALSE(PackTable::decode(bytes.span().first(at))) << at;
    bytes[at] ^= std::byte{0x84};
    const Result<PackTable> changed = PackTable::decode(bytes.span());
    EXPECT_FALSE(changed && *changed == full_table()) << at;
    bytes[at] ^= std::byte{0x84};
  }
}

TEST(PackTable, RefusesRepeatedPacksAndIds) {
  EXPECT_FALSE(round_trip({.packs = {{7}, {7}}}));
  EXPECT_FALSE(round_trip({.packs = {{7}}, .roster_pack = 7}));
  EXPECT_FALSE(round_trip({.packs = {{0}}}));
  EXPECT_FALSE(round_trip({.removed = {{1, true}, {1, true}}}));
}

TEST(PackNames, OnlyTheNamesThatAStoreMakesArePacks) {
  EXPECT_EQ(pack_file_name(0xAB), "00000000000000ab.pack");
  const PackFile spare =
      pack_in_name(pack_file_name(~PackId{0}, PackName::spare)).value_or(PackFile());
  EXPECT_TRUE(spare.id == ~PackId{0} && spare.name == PackName::spare);
  for (const char* name : {"", "ab.pack", "00000000000000AB.pack", "0000000000000000.pack",
                           "00000000000000ab", "00000000000000ab.sav", "00000000000000ab.pack.1"}) {
    EXPECT_FALSE(pack_in_name(name)) << name;
  }
}

}  // namespace
}  // namespace hitchless::detail::pack_table_test

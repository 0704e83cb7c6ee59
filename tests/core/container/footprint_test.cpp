#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/core/footprint.hpp>
#include <hitchless/io/save_files.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <sstream>
#include <vector>

namespace hitchless::footprint_test {

struct Unit {
  std::uint32_t seed = 0;
  std::uint32_t team = 7;
  std::uint32_t id = 0;
};
HITCHLESS_FIELDS(Unit, seed, team, id)

std::vector<std::byte> noise(std::size_t size) {
  std::mt19937 random(1);
  std::vector<std::byte> bytes(size);
  for (std::byte& each : bytes) each = static_cast<std::byte>(random());
  return bytes;
}

struct Measured {
  template <class Write>
  static Measured of(const StreamOptions& stream, Write write) {
    std::stringstream file;
    EXPECT_TRUE(save_to(file, {}, stream, write));
    const Save save = *load_from(file);
    return {save, *Footprint::of(root_section(save), save.root_document())};
  }
  [[nodiscard]] Footprint::Size size_of(const Key& key) const {
    return footprint.size_of(save.root().value(key));
  }

  Save save;
  Footprint footprint;
};

TEST(Footprint, NoiseTakesTheBlockThatItSharesWithZeros) {
  const auto measured = Measured::of({}, [](Writer& out) {
    out.write("before", std::vector<std::byte>(50'000));
    out.write("photo", noise(5000));
    out.write("after", std::vector<std::byte>(50'000));
  });
  if (!HITCHLESS_HAS_ZSTD) GTEST_SKIP() << "without zstd, blobs are stored as they are";
  EXPECT_NEAR(measured.size_of("photo").stored, 5000, 100);
  EXPECT_LT(measured.size_of("before").stored + measured.size_of("after").stored, 50);
  EXPECT_EQ(measured.size_of("after").decoded, 50'004U);
}

TEST(Footprint, ConstantAndCountingFieldsTakeNothingAndAllAddsUp) {
  std::mt19937 random(2);
  std::vector<Unit> units(4000);
  for (std::uint32_t i = 0; i < units.size(); ++i)
    units[i] = {static_cast<std::uint32_t>(random()), 7, i};
  const auto measured =
      Measured::of({.buffer_size = 16'384}, [&](Writer& out) { out.write("units", units); });
  const Reader root = measured.save.root();
  double seeds = 0;
  double others = 0;
  for (const Value unit : root.value("units").elements()) {
    for (const Member& field : unit.scope())
      (field.name == "seed" ? seeds : others) += measured.footprint.size_of(field.value).stored;
  }
  EXPECT_NEAR(seeds, 16'000, 800);
  EXPECT_LT(others, 400);
  EXPECT_NEAR(measured.size_of("units").stored, seeds + others, 8);
  EXPECT_EQ(measured.footprint.size_of(Value(place_of(root))).stored,
            static_cast<double>(root_section(measured.save).stored_size()));
}

TEST(Footprint, ARangeCountsItsPartsAndNothingBetweenThem) {
  const std::vector<std::uint32_t> numbers(100);
  const auto measured = Measured::of({.compress = false}, [&](Writer& out) {
    detail::write_part<std::uint32_t>(out, "list", 200, 100, numbers.data(), 100);
    out.write("between", noise(1000));
    detail::write_part<std::uint32_t>(out, "list", 200, 0, numbers.data(), 100);
  });
  EXPECT_EQ(measured.size_of("list").decoded, 2U * (12 + 400));
  EXPECT_EQ(measured.size_of("list").stored, 2 * (12 + 400));
}

TEST(Footprint, KnowsOnlyItsOwnDocument) {
  const auto one = Measured::of({}, [](Writer& out) { out.write("a", 1); });
  const auto other = Measured::of({}, [](Writer& out) { out.write("a", 1.0); });
  EXPECT_EQ(one.footprint.size_of(other.save.root().value("a")).decoded, 0U);
  EXPECT_FALSE(Footprint::of(root_section(one.save), other.save.root_document()));
}

}  // namespace hitchless::footprint_test

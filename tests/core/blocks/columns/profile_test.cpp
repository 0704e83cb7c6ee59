// What the choices of the column codec come to, in the size of whole saves.
#include <hitchless/io/zstd_codec.hpp>

#include <gtest/gtest.h>

#include "reference_fields.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::test::column_choices {
namespace {

/// zstd, which counts the bytes that it is given, or fails.
struct CountingCodec final : Codec {
  [[nodiscard]] std::uint8_t id() const override { return zstd_id; }
  Result<std::size_t> compress(std::span<const std::byte> in,
                               std::span<std::byte> out) const override {
    if (fails) return Error(ErrorCode::io, "no luck");
    given += in.size();
    return zstd->compress(in, out);
  }
  Result<void> decompress(std::span<const std::byte> in, std::span<std::byte> out) const override {
    return zstd->decompress(in, out);
  }

  std::shared_ptr<const Codec> zstd = zstd_codec();
  mutable std::size_t given = 0;
  bool fails = false;
};

struct Gear {
  std::uint32_t id = 0;
  std::string name;
  bool operator==(const Gear&) const = default;
};
HITCHLESS_FIELDS(Gear, id, name)

struct Villager {
  std::string name;
  std::uint32_t place = 0;
  std::uint8_t health = 0;
  std::uint8_t trade = 0;
  std::string greeting;
  std::vector<Gear> gear;
  bool operator==(const Villager&) const = default;
};
HITCHLESS_FIELDS(Villager, name, place, health, trade, greeting, gear)

struct Prop {
  std::uint64_t model = 0;
  std::uint64_t place = 0;
  std::uint64_t looks = 0;
  std::uint64_t stats = 0;
  bool operator==(const Prop&) const = default;
};
HITCHLESS_FIELDS(Prop, model, place, looks, stats)

std::string some_words(reference::Random& random) {
  constexpr std::array words{"old", "miller", "north", "copper", "lantern", "by", "river"};
  std::string text;
  for (std::uint32_t left = 4 + random.below(5); left != 0; --left)
    text += words[random.below(words.size())];
  return text;
}

Villager make_villager(reference::Random& random) {
  Villager villager;
  villager.name = some_words(random);
  villager.health = static_cast<std::uint8_t>(random.below(100));
  villager.trade = static_cast<std::uint8_t>(random.below(12));
  villager.greeting = some_words(random);
  villager.gear.resize(random.below(4));
  for (Gear& gear : villager.gear) gear = {random.below(500), some_words(random)};
  return villager;
}

/// The size of a save of `items`, which must load again.
template <class T>
std::size_t saved_size(const std::vector<T>& items, const StreamOptions& stream) {
  const SaveBytes file = saved_bytes({}, stream, [&](Writer& out) { out.write("items", items); });
  const auto save = load_from(file, {.codec = stream.codec});
  EXPECT_TRUE(save && save->root().get("items", std::vector<T>()) == items) << outcome(save);
  return file.size();
}

class ColumnChoices : public testing::Test {
 protected:
  void SetUp() override {
    if (!codec->zstd) GTEST_SKIP() << "this build has no zstd";
  }

  template <class T>
  void expect_as_small_as_zstd(const std::vector<T>& items) {
    EXPECT_LE(saved_size(items, {}), saved_size(items, {.regroup = false}));
  }

  std::shared_ptr<CountingCodec> codec = std::make_shared<CountingCodec>();
  reference::Random random{1};
};

TEST_F(ColumnChoices, OfTheReferenceWorldTheCodecGetsLittleButTheNames) {
  constexpr std::size_t count = 2000;
  EXPECT_LE(saved_size(reference::make_world(count), {.codec = codec}), 42 * count);
  EXPECT_LE(codec->given, 15 * count);
}

TEST_F(ColumnChoices, CopiesOfPrefabsGoToTheCodecWhole) {
  for (const std::size_t kinds : {40U, 400U}) {
    const auto prefabs = reference::make_world(kinds);
    std::vector<reference::Entity> copies(2000);
    for (reference::Entity& copy : copies) {
      copy = prefabs[random.below(kinds)];
      copy.id = random.next();
    }
    expect_as_small_as_zstd(copies);
  }
}

TEST_F(ColumnChoices, AMapOfRoomsGoesToTheCodecWhole) {
  std::vector<std::uint32_t> map;
  while (map.size() < 30'000) {
    reference::Random room(random.below(20));
    for (int i = 0; i < 400; ++i) map.push_back(static_cast<std::uint32_t>(room.next()));
  }
  expect_as_small_as_zstd(map);
}

TEST_F(ColumnChoices, ShortRowsOfRoomsAreFoundWhereverTheyStart) {
  for (const std::size_t margin : {0U, 3U, 6U, 12U}) {
    std::vector<std::uint32_t> map(margin);
    while (map.size() < 20'000) {
      reference::Random row(random.below(256));
      for (int i = 0; i < 16; ++i) map.push_back(row.below(4096));
    }
    expect_as_small_as_zstd(map);
  }
}

TEST_F(ColumnChoices, NestedCopiesWithAFieldOfTheirOwnGoToTheCodecWhole) {
  for (int round = 0; round < 3; ++round) {
    std::vector<Villager> prefabs(50);
    for (Villager& prefab : prefabs) prefab = make_villager(random);
    std::vector<Villager> copies(2500);
    for (Villager& copy : copies) {
      copy = prefabs[random.below(prefabs.size())];
      copy.place = static_cast<std::uint32_t>(random.next());
    }
    expect_as_small_as_zstd(copies);
  }
}

TEST_F(ColumnChoices, CopiesOfThousandsOfPrefabsGoToTheCodecWhole) {
  // Their fields take all of each byte, or are small numbers.
  for (const std::uint64_t mask : {0xFFFFFFFFFFFFFFFFU, 0x0F0F0F0F0F0F0F0FU}) {
    std::vector<Prop> copies(16'000);
    for (Prop& copy : copies) {
      reference::Random prefab(random.below(3000));
      copy = {prefab.next() & mask, prefab.next() & mask, prefab.next() & mask,
              prefab.next() & mask};
    }
    expect_as_small_as_zstd(copies);
  }
}

TEST_F(ColumnChoices, AFewStringsAgainAndAgainNeedNoCodec) {
  std::vector<std::string> tags(4000);
  for (std::string& tag : tags) {
    constexpr std::array words{"", "door", "assets/props/crate_01/model.fbx",
                               "assets/props/crate_02/model.fbx"};
    tag = words[random.below(words.size())];
  }
  EXPECT_LE(saved_size(tags, {.codec = codec}), tags.size());
  EXPECT_LT(codec->given, 100U);
}

TEST_F(ColumnChoices, ManySmallEntriesBecomeColumns) {
  constexpr std::uint64_t count = 2000;
  const auto text = [](std::uint64_t i) {
    return std::string(static_cast<std::size_t>(i * i % 7), 'x');
  };
  const SaveBytes file = saved_bytes({}, {.codec = codec}, [&](Writer& out) {
    out.write("title", "first");
    for (std::uint64_t i = 0; i < count; ++i) out.write(Key::number(i), random.below(200));
    out.scope("notes", [&](Writer& notes) {
      for (std::uint64_t i = 0; i < count; ++i) notes.write(Key::number(i), text(i));
    });
  });
  EXPECT_LE(file.size(), 3 * count);
  EXPECT_LT(codec->given, 3 * count) << "the letters alone";
  const Save save = *load_from(file);
  reference::Random again(1);
  for (std::uint64_t i = 0; i < count; ++i) {
    ASSERT_EQ(save.root().get(Key::number(i), 999U), again.below(200));
    ASSERT_EQ(save.root().scope("notes").get(Key::number(i), std::string("none")), text(i));
  }
}

TEST_F(ColumnChoices, ACodecThatFailsOnAColumnFailsTheSave) {
  codec->fails = true;
  VectorSink sink;
  const auto world = reference::make_world(500);
  const auto saved =
      save_to(sink, {}, {.codec = codec}, [&](Writer& out) { out.write("items", world); });
  EXPECT_EQ(outcome(saved), "io: no luck");
}

TEST(ColumnsAlone, StoreAllButTheTextWithoutACodec) {
  const std::shared_ptr<const Codec> alone(std::shared_ptr<void>(), &detail::columns_alone());
  constexpr std::size_t count = 2000;
  EXPECT_LE(saved_size(reference::make_world(count), {.codec = alone}), 52 * count);
  EXPECT_LE(saved_size(std::vector<std::byte>(50'000), {.codec = alone}), 1000U);
}

}  // namespace
}  // namespace hitchless::test::column_choices

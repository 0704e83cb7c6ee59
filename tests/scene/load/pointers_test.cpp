// The state of scene objects may share what it points to.
#include <hitchless/pointers.hpp>
#include <hitchless/scene.hpp>

#include <gtest/gtest.h>

#include <array>
#include <memory>

namespace hitchless::scene_pointers {

struct Banner {
  int colour = 0;
};
HITCHLESS_FIELDS(Banner, colour)

struct Guard {
  std::shared_ptr<Banner> banner;
  Registration registration;
};
HITCHLESS_FIELDS(Guard, banner)

struct Castle final : SceneHost {
  Castle() : scene(world, "castle", *this) {}

  void build(std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      const ObjectId id = ObjectId::named("guard " + std::to_string(i));
      guards.at(i).registration = *scene.add(guards.at(i), {.id = id});
    }
  }
  Save save() {
    return *snapshot([&](Capture& capture) { world.save(capture); });
  }
  void destroy(Object /*object*/) override {}

  World world;
  Scene scene;
  std::array<Guard, 40> guards;
};

Save castle_with_four_banners() {
  Castle castle;
  castle.build(0, 40);
  EXPECT_TRUE(castle.world.load());
  for (std::size_t i = 0; i < 40; ++i) {
    castle.guards.at(i).banner = i < 4 ? std::make_shared<Banner>(Banner{static_cast<int>(i)})
                                       : castle.guards.at(i % 4).banner;
  }
  return castle.save();
}

void expect_four_banners(const Castle& castle) {
  for (std::size_t i = 0; i < 40; ++i) {
    ASSERT_EQ(castle.guards.at(i).banner.use_count(), 10) << i;
    EXPECT_EQ(castle.guards.at(i).banner, castle.guards.at(i % 4).banner);
    EXPECT_EQ(castle.guards.at(i).banner->colour, static_cast<int>(i % 4));
  }
}

TEST(ScenePointers, ObjectsShareAgainAfterEachLoad) {
  const Save save = castle_with_four_banners();
  Castle castle;
  castle.build(0, 40);
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(castle.world.load(save));
    expect_four_banners(castle);
    castle.guards[0].banner->colour = -1;
  }
}

TEST(ScenePointers, DataThatNothingClaimedKeepsItsSharing) {
  Castle empty;
  ASSERT_TRUE(empty.world.load(castle_with_four_banners()));
  Castle castle;
  castle.build(0, 40);
  ASSERT_TRUE(castle.world.load(empty.save()));
  expect_four_banners(castle);
}

}  // namespace hitchless::scene_pointers

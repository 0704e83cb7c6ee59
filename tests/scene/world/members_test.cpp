// Which members of a game's type a scene calls. Those that it refuses are in tests/compile_fail.
#include "scene/game.hpp"

namespace world_members_test {

struct Purse {
  void save(hitchless::Writer& out) const { out.write("gold", gold); }
  void load(const hitchless::Reader& in) { in.read("gold", gold); }
  int gold = 0;
};

template <bool ByMembers>
struct Merchant : Purse {
  friend constexpr auto hitchless_describe(hitchless::TypeTag<Merchant> /*tag*/) {
    return hitchless::describe<Merchant>("Merchant", hitchless::field("stock", &Merchant::stock));
  }
  int stock = 0;
};

}  // namespace world_members_test

template <bool ByMembers>
struct hitchless::SceneTraits<world_members_test::Merchant<ByMembers>> {
  static constexpr bool saved_by_members = ByMembers;
};

namespace world_members_test {

using namespace game;

/// Saves the object, changes it with `spoil`, and loads it.
template <class T>
void reload(T& object, void (*spoil)(T&)) {
  Game game;
  const Registration kept = must(game.open("cave").add(object, {.id = {1}}));
  const Save save = game.checkpoint();
  spoil(object);
  EXPECT_EQ(game.load(save).text(), "");
}
template <class T>
int gold_after_reload() {
  T object;
  object.gold = 9;
  reload<T>(object, [](T& spoiled) { spoiled.gold = 0; });
  return object.gold;
}

struct Hooked final {
  void before_save() { log += "before "; }
  void after_save() { log += "after "; }
  void post_load() { log += "loaded"; }
  std::string log;
};

/// Its `load` has nothing to do with saves.
struct Texture {
  bool load(const std::string& path) { return (gold = static_cast<int>(path.size())) != 0; }
  int gold = 0;
};
HITCHLESS_FIELDS(Texture, gold)

TEST(SceneMembers, TheEventMayBeLeftOut) {
  EXPECT_EQ(gold_after_reload<Purse>(), 9);
  Hooked hooked;
  reload<Hooked>(hooked, [](Hooked&) {});
  EXPECT_EQ(hooked.log, "before after loaded");
}

TEST(SceneMembers, ATypeWithMembersAndAListSaysWhichToUse) {
  Merchant<false> by_list;
  Merchant<true> by_members;
  by_list.stock = by_members.stock = 3;
  reload<Merchant<false>>(by_list, [](Merchant<false>& spoiled) { spoiled.stock = 0; });
  reload<Merchant<true>>(by_members, [](Merchant<true>& spoiled) { spoiled.stock = 0; });
  EXPECT_EQ(by_list.stock, 3);
  EXPECT_EQ(by_members.stock, 0);
  EXPECT_EQ(gold_after_reload<Merchant<true>>(), 9);
  EXPECT_EQ(gold_after_reload<Texture>(), 9);
}

}  // namespace world_members_test

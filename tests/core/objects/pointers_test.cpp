// Graphs come back as they were.
#include <hitchless/io/range_capture.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/objects/creatures.hpp"
#include "support/allocation_counter.hpp"

namespace hitchless::graphs {
namespace {

using test::holding;
using test::written;

template <class W>
void check_sharing() {
  const Creatures all = creatures(3);
  all[0]->held = all[1]->held = item(90);
  all[2]->bag = std::make_unique<Item>(Item{5});
  all[0]->wanted = all[2]->bag.get();
  all[2]->wanted = all[0]->held.get();
  all[0]->enemy = all[1];
  all[1]->enemy = all[0];
  all[2]->enemy = all[2];
  const Document document = holding<W>(all, {.buffer_size = 64});
  EXPECT_EQ(all[0].use_count(), 1);

  const auto [loaded, accepted, report] = test::reload(document, Creatures());
  ASSERT_TRUE(accepted);
  EXPECT_EQ(report, "");
  ASSERT_EQ(loaded.size(), 3U);
  EXPECT_EQ(loaded[0]->held, loaded[1]->held);
  EXPECT_EQ(loaded[0]->held.use_count(), 2);
  EXPECT_EQ(loaded[0].use_count(), 1);
  EXPECT_EQ(loaded[0]->wanted, loaded[2]->bag.get());
  EXPECT_EQ(loaded[0]->wanted->worth, 5);
  EXPECT_EQ(loaded[2]->wanted, loaded[1]->held.get());
  EXPECT_EQ(loaded[2]->wanted->worth, 90);
  EXPECT_EQ(loaded[0]->enemy.lock(), loaded[1]);
  EXPECT_EQ(loaded[1]->enemy.lock(), loaded[0]);
  EXPECT_EQ(loaded[2]->enemy.lock(), loaded[2]);
  EXPECT_EQ(loaded[1]->wanted, nullptr);
}

TEST(Pointers, SharingCyclesAndObserversComeBack) {
  check_sharing<test::FastWriter>();
  check_sharing<test::SafeWriter>();
}

TEST(Pointers, ACycleOfOwnersComesBack) {
  const Chain ring(100);
  ring.all.back()->next = ring.all[0];
  const auto loaded = holding(ring.all[0]);
  ring.all.back()->next = nullptr;
  const auto head = loaded.root().get("v", std::shared_ptr<Creature>());
  Creature* last = head.get();
  while (last->next != head) last = last->next.get();
  EXPECT_EQ(last->id, 99);
  last->next = nullptr;
}

TEST(Pointers, AChainTakesNoStackAndEachHookSeesItsPointeeWhole) {
  const Chain chain(20'000);
  for (const auto& one : chain.all) one->held = item(one->id);
  const Document document = holding(chain.all[0]);
  auto head = document.root().get("v", std::shared_ptr<Creature>());
  EXPECT_EQ(head->followers, 19'999);
  EXPECT_EQ(unlink(std::move(head)), 20'000);
}

TEST(Pointers, AChainOfPolymorphicObjectsTakesNoStack) {
  const Effects effects;
  std::vector<std::shared_ptr<Burn>> all(5'000);
  for (auto& one : all) one = std::make_shared<Burn>();
  for (std::size_t i = 1; i < all.size(); ++i) all[i - 1]->then = all[i];
  const Document document = holding(all, effects.saving());
  for (auto& one : all) one.reset();
  ASSERT_TRUE(document.root(effects.loading()).read("v", all));
  for (std::size_t i = 1; i < all.size(); ++i) ASSERT_EQ(all[i - 1]->then, all[i]);
  for (auto& one : all) one.reset();
}

TEST(Pointers, ConstPointersShareWithOthers) {
  const auto shared = item(3);
  using Pair = std::pair<std::shared_ptr<const Item>, std::shared_ptr<Item>>;
  const Pair loaded = test::load_as<Pair>(Pair(shared, shared)).value;
  EXPECT_EQ(loaded.first, loaded.second);
  EXPECT_EQ(loaded.first->worth, 3);
}

TEST(Pointers, OneObjectIsHeldAsEachOfItsClasses) {
  const Effects effects;
  const auto burn = std::make_shared<Burn>();
  burn->heat = 8;
  const std::unique_ptr<Effect> own = std::make_unique<Burn>();
  const Document document = written(
      [&](Writer& out) {
        out.write("seen", static_cast<Glowing*>(burn.get()));
        out.write("effect", std::shared_ptr<Effect>(burn));
        out.write("burn", burn);
        out.write("own glow", static_cast<Glowing*>(static_cast<Burn*>(own.get())));
        out.write("own", own);
      },
      effects.saving());

  const Reader in = document.root(effects.loading());
  const auto* seen = in.get<Glowing*>("seen", nullptr);
  const auto effect = in.get("effect", std::shared_ptr<Effect>());
  const auto loaded = in.get("burn", std::shared_ptr<Burn>());
  ASSERT_NE(loaded, nullptr);
  EXPECT_EQ(loaded->heat, 8);
  EXPECT_EQ(seen, loaded.get());
  EXPECT_EQ(effect, loaded);
  EXPECT_EQ(loaded.use_count(), 2);
  EXPECT_EQ(loaded->weak_from_this().lock(), loaded);

  const auto* glow = in.get<Glowing*>("own glow", nullptr);
  const auto owner = in.get("own", std::unique_ptr<Effect>());
  ASSERT_NE(owner, nullptr);
  EXPECT_EQ(glow, static_cast<Burn*>(owner.get()));
}

struct Sprite : std::enable_shared_from_this<Sprite> {
  int frame = 0;
  bool had_owner = false;
};
constexpr auto hitchless_describe(TypeTag<Sprite> /*type*/) {
  const auto look = [](const Reader& /*in*/, Sprite& self) {
    self.had_owner = !self.weak_from_this().expired();
  };
  return describe<Sprite>("Sprite", field("frame", &Sprite::frame), after_load(look));
}

TEST(Pointers, AHookCanShareItsObjectEvenIfAnObserverComesFirst) {
  const auto sprite = std::make_shared<Sprite>();
  using Pair = std::pair<Sprite*, std::shared_ptr<Sprite>>;
  const Pair loaded = test::load_as<Pair>(Pair(sprite.get(), sprite)).value;
  EXPECT_EQ(loaded.first, loaded.second.get());
  EXPECT_TRUE(loaded.second->had_owner);
}

TEST(Pointers, TheyServeAsKeys) {
  struct ByWorth {
    bool operator()(const std::shared_ptr<Item>& a, const std::shared_ptr<Item>& b) const {
      return a->worth < b->worth;
    }
  };
  using Shop = std::pair<std::map<Item*, int>, std::set<std::shared_ptr<Item>, ByWorth>>;
  Shop shop;
  for (const int worth : {3, 1, 2})
    shop.first[shop.second.insert(item(worth)).first->get()] = 10 * worth;
  const Shop loaded = test::load_as<Shop>(shop).value;
  ASSERT_EQ(loaded.second.size(), 3U);
  int worth = 0;
  for (const auto& one : loaded.second) {
    EXPECT_EQ(one->worth, ++worth);
    EXPECT_EQ(loaded.first.at(one.get()), 10 * worth);
  }
}

TEST(Pointers, AWeakPointerToAnUnsavedObjectLoadsAsNull) {
  const Creatures all = creatures(2);
  all[0]->enemy = all[1];
  const auto [loaded, accepted, report] = test::load_as<std::shared_ptr<Creature>>(all[0]);
  EXPECT_TRUE(accepted);
  EXPECT_TRUE(loaded->enemy.expired());
}

TEST(Pointers, AnObserverOfAnUnsavedObjectFailsTheSaveWithItsPath) {
  Item loose;
  const Chain chain(40);
  const auto failure = [&](const auto& body) {
    const std::string message = failure_of(body);
    EXPECT_NE(message.find("target is not in the save"), std::string::npos) << message;
    return message.substr(0, message.find(':'));
  };
  EXPECT_EQ(failure([&](Writer& out) { out.write("loose", &loose); }), "loose");

  chain.all[2]->wanted = &loose;
  EXPECT_EQ(failure([&](Writer& out) { out.write("all", chain.all); }), "all/2/wanted");
  EXPECT_EQ(failure([&](Writer& out) {
              out.write("before", item(1));
              out.scope("cave", [&](Writer& cave) {
                cave.write("other", item(2));
                cave.write(Key::from(std::string("pack of the cave")), chain.all[0]);
              });
            }),
            "cave/pack of the cave/next/next/wanted");

  chain.all[2]->wanted = nullptr;
  chain.all[39]->wanted = &loose;
  EXPECT_EQ(failure([&](Writer& out) { out.write("head", chain.all[0]); }),
            "head/next/next/next/next/next/next/next/(25 more)/"
            "next/next/next/next/next/next/next/wanted");
}

TEST(Pointers, APointerIntoAnotherSavedObjectFailsTheSave) {
  const auto whole = std::make_shared<std::pair<int, Item>>();
  const std::shared_ptr<Item> part(whole, &whole->second);
  EXPECT_EQ(failure_of([&](Writer& out) { out.write("part", part); }), "");
  EXPECT_TRUE(failure_of([&](Writer& out) {
                out.write("whole", whole);
                out.write("part", part);
              }).starts_with("part: a shared or weak pointer points to a member of a saved"));
  EXPECT_TRUE(failure_of([&](Writer& out) {
                out.write("weak", std::weak_ptr(part));
                out.write("whole", whole);
              }).starts_with("weak: a shared or weak pointer points to a member"));
}

TEST(Pointers, ObjectsOfOnePoolStayApart) {
  const auto pool = std::make_shared<std::array<Item, 2>>();
  (*pool)[1].worth = 1;
  using Items = std::vector<std::shared_ptr<Item>>;
  const Items loaded = test::load_as<Items>(Items{{pool, pool->data()}, {pool, &(*pool)[1]}}).value;
  EXPECT_EQ(loaded.at(0)->worth, 0);
  EXPECT_EQ(loaded.at(1)->worth, 1);
}

TEST(Pointers, AnObjectIsCopiedAtOnceAndNotKeptAlive) {
  Item place;
  const Document document = written([&](Writer& out) {
    out.scope("items", [&](Writer& items) {
      for (std::uint64_t i = 0; i < 40; ++i) {
        // Each is another object at the same address.
        auto passing = std::shared_ptr<Item>(&place, [](Item* dead) { dead->worth = -1; });
        passing->worth = static_cast<int>(i);
        items.scope(Key::number(i), [&](Writer& one) { one.write("item", passing); });
        passing.reset();
        EXPECT_EQ(place.worth, -1);
      }
    });
  });
  for (std::uint64_t i = 0; i < 40; ++i) {
    const Reader one = document.root().scope("items").scope(Key::number(i));
    EXPECT_EQ(one.get("item", item(-2))->worth, static_cast<int>(i));
  }
}

TEST(Pointers, CopiedValuesKeepTheirIdentities) {
  const Creatures all = creatures(2);
  all[0]->held = all[1]->held = item(90);
  all[1]->bag = std::make_unique<Item>(Item{5});
  all[0]->wanted = all[1]->bag.get();
  const Document source = written([&](Writer& out) {
    out.write("first", all[0]);
    out.write("second", all[1]);
  });
  const auto copy = [&](std::initializer_list<Key> keys) {
    return written([&](Writer& out) {
      out.write("own", item(1));
      for (const Key& key : keys) out.write(key, source.root().value(key));
    });
  };

  const Document both = copy({"first", "second"});
  const auto first = both.root().get("first", std::shared_ptr<Creature>());
  const auto second = both.root().get("second", std::shared_ptr<Creature>());
  EXPECT_EQ(first->held, second->held);
  EXPECT_EQ(first->held->worth, 90);
  EXPECT_EQ(first->wanted, second->bag.get());

  ObjectGraph graph;
  Context context;
  context.add(graph);
  const Document alone = copy({"first"});
  const Reader in = alone.root({.context = &context});
  EXPECT_EQ(in.get("first", std::shared_ptr<Creature>())->wanted->worth, 5);
}

TEST(Pointers, ARangeIsCapturedOverFramesAsItWas) {
  Creatures all = creatures(200);
  all[0]->held = all[199]->held = item(90);
  all[150]->bag = std::make_unique<Item>(Item{5});
  all[100]->wanted = all[150]->bag.get();
  const auto save = snapshot([&](Capture& capture) {
    RangeCapture range(all);
    range.begin(capture.begin_section("world"), "all");
    range.announce(199);
    all[199]->held->worth = 0;
    all[199] = nullptr;
    range.announce(100);
    all[100]->id = -1;
    range.finish();
  });
  ASSERT_TRUE(save) << save.error().message();
  const Document document = *save->sections().front().decode();
  const auto loaded = document.root().get("all", Creatures());
  ASSERT_EQ(loaded.size(), 200U);
  EXPECT_EQ(loaded[0]->held, loaded[199]->held);
  EXPECT_EQ(loaded[0]->held->worth, 90);
  EXPECT_EQ(loaded[100]->id, 100);
  EXPECT_EQ(loaded[100]->wanted, loaded[150]->bag.get());
}

TEST(Pointers, AWarmEncoderAllocatesNothing) {
  const Chain chain(1'000);
  for (const auto& one : chain.all) {
    one->held = item(1);
    one->enemy = chain.all.back();
    one->wanted = one->held.get();
  }
  test::CollectedBuffers buffers(4096);
  detail::Encoder encoder(nullptr);
  ASSERT_TRUE(encoder.reserve(16));
  const auto capture = [&] {
    buffers.bytes.clear();
    encoder.start(buffers, {});
    Writer(encoder).write("all", chain.all);
    return static_cast<bool>(encoder.finish());
  };
  ASSERT_TRUE(capture());
  const std::vector<std::byte> first = buffers.bytes;
  const test::AllocationCounter allocations;
  EXPECT_TRUE(capture());
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_TRUE(buffers.bytes == first);
}

TEST(Pointers, AUniquePointerThatNothingCanObserveIsAnOptional) {
  const Document plain = holding(std::make_unique<std::pair<int, char>>());
  EXPECT_EQ(plain.root().value("v").kind(), Kind::optional);
  const Document observed = holding(std::make_unique<Item>(Item{4}));
  EXPECT_EQ(observed.root().value("v").kind(), Kind::reference);
  EXPECT_EQ(observed.root().scope("v").get("worth", 0), 4);
}

}  // namespace
}  // namespace hitchless::graphs

// Which reads share their objects, who keeps them alive, and what updates and bad files do.
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <thread>

#include "core/objects/creatures.hpp"
#include "support/raw_section.hpp"

namespace hitchless::graphs {
namespace {

using Pointer = std::shared_ptr<Creature>;

/// One creature under three keys, its bag under a fourth, and another that holds the same item.
Document one_under_many_keys() {
  const Creatures all = creatures(2);
  all[0]->held = all[1]->held = item(90);
  all[0]->bag = std::make_unique<Item>(Item{5});
  return test::written([&](Writer& out) {
    out.write("shared", all[0]);
    out.write("weak", std::weak_ptr(all[0]));
    out.write("raw", all[0].get());
    out.write("bag", all[0]->bag.get());
    out.write("other", all[1]);
  });
}

struct Holders {
  void read(const Document& document, std::string_view order, const ReadOptions& options = {}) {
    for (const char holder : order) {
      const Reader in = document.root(options);
      EXPECT_TRUE(holder == 's'   ? in.read("shared", shared)
                  : holder == 'w' ? in.read("weak", weak)
                  : holder == 'r' ? in.read("raw", raw)
                  : holder == 'b' ? in.read("bag", bag)
                                  : in.read("other", other));
    }
  }
  [[nodiscard]] bool is_whole() const {
    return shared.use_count() == 1 && weak.lock() == shared && raw == shared.get() &&
           bag == shared->bag.get() && bag->worth == 5 && other->held == shared->held &&
           shared->held.use_count() == 2 && shared->held->worth == 90;
  }

  Pointer shared;
  std::weak_ptr<Creature> weak;
  Creature* raw = nullptr;
  Item* bag = nullptr;
  Pointer other;
};

struct WithGraph {
  WithGraph() { context.add(graph); }
  [[nodiscard]] ReadOptions options() const { return {.context = &context}; }

  ObjectGraph graph;
  Context context;
};

TEST(GraphLoad, HoldersAreReadInAnyOrderAndEachLoadHasItsOwnObjects) {
  const int before = Census::alive;
  {
    const Document document = one_under_many_keys();
    Holders last;
    std::string order = "borsw";
    do {
      Holders loaded;
      loaded.read(document, order);
      ASSERT_TRUE(loaded.is_whole()) << order;
      ASSERT_NE(loaded.shared, last.shared);
      loaded.shared->held->worth = loaded.bag->worth = 0;
      last = loaded;
    } while (std::next_permutation(order.begin(), order.end()));
  }
  EXPECT_EQ(Census::alive, before);
}

TEST(GraphLoad, AnEarlierLookDoesNotSplitTheLoad) {
  const Document document = one_under_many_keys();
  EXPECT_EQ(document.root().get("shared", Pointer())->held->worth, 90);
  Holders loaded;
  loaded.read(document, "oswrb");
  EXPECT_TRUE(loaded.is_whole());
}

TEST(GraphLoad, TheSaveKeepsNothingAliveThatTheGameHasTaken) {
  const Document document = one_under_many_keys();
  const int before = Census::alive;
  Holders().read(document, "wrbso");
  EXPECT_EQ(Census::alive, before);
}

TEST(GraphLoad, LoadingIntoLiveObjectsLeavesSharedOnesAloneAndReusesUniqueOnes) {
  Creature saved;
  saved.held = item(1);
  saved.bag = std::make_unique<Item>(Item{2});
  saved.wanted = saved.bag.get();
  Creature live;
  const auto outside = live.held = item(10);
  live.bag = std::make_unique<Item>();
  const Item* bag = live.bag.get();
  const Document document = test::holding(saved);
  ASSERT_TRUE(document.root().read("v", live));
  EXPECT_EQ(outside->worth, 10);
  EXPECT_EQ(live.held->worth, 1);
  EXPECT_EQ(live.bag.get(), bag);
  EXPECT_EQ(live.wanted, bag);
  EXPECT_EQ(bag->worth, 2);
}

TEST(GraphLoad, AChainThatOnlyAWeakPointerTookGoesWithTheSaveAndTakesNoStack) {
  const int before = Census::alive;
  std::weak_ptr<Creature> last;
  {
    const Chain chain(20'000);
    for (std::size_t i = 1; i < chain.all.size(); ++i) chain.all[i]->enemy = chain.all[i - 1];
    const Document document = test::written([&](Writer& out) {
      out.write("removed", chain.all[0]);
      out.write("last", std::weak_ptr(chain.all.back()));
    });
    ASSERT_TRUE(document.root().read("last", last));
    EXPECT_EQ(last.lock()->id, 19'999);
  }
  EXPECT_TRUE(last.expired());
  EXPECT_EQ(Census::alive, before);
}

TEST(GraphLoad, AnObserverWhoseOwnerWasRemovedNeverDangles) {
  Holders loaded;
  loaded.read(one_under_many_keys(), "wb");
  EXPECT_EQ(loaded.bag->worth, 5);
  loaded.read(one_under_many_keys(), "r");
  EXPECT_EQ(loaded.raw->held->worth, 90);
}

TEST(GraphLoad, AnObserverWhoseOwnerWasRemovedSavesWithItsObject) {
  Holders loaded;
  const auto expect_saved = [&] {
    const WithGraph kept;
    Holders again;
    again.read(test::written([&](Writer& out) {
                 out.write("bag", loaded.bag);
                 out.write("raw", loaded.raw);
               }),
               "rb", kept.options());
    EXPECT_EQ(again.raw->held->worth, 90);
    EXPECT_EQ(again.bag, again.raw->bag.get());
  };
  for (const std::string_view order : {"rb", "br", "wrb"}) {
    {
      const Document old = one_under_many_keys();
      loaded.read(old, order);
      expect_saved();
    }
    expect_saved();
  }
}

TEST(GraphLoad, AnObserverNeedsItsOwnerInTheSaveOnceThatHasBeenRead) {
  const Document document = one_under_many_keys();
  Holders loaded;
  loaded.read(document, "brs");
  EXPECT_NE(failure_of([&](Writer& out) { out.write("raw", loaded.raw); }), "");
  EXPECT_NE(failure_of([&](Writer& out) { out.write("bag", loaded.bag); }), "");
}

TEST(GraphLoad, AReadWithoutARegistrySaysSo) {
  const Effects effects;
  const auto expect_advice = [&](auto pointer) {
    const Document document = test::holding(pointer, effects.saving());
    const auto read = document.root().try_read("v", pointer);
    ASSERT_FALSE(read);
    EXPECT_TRUE(read.error().message().ends_with("needs a TypeRegistry in the reader's context"));
  };
  expect_advice(std::shared_ptr<Effect>(std::make_shared<Burn>()));
  expect_advice(std::unique_ptr<Effect>(std::make_unique<Burn>()));
}

TEST(GraphLoad, AnObjectGraphOwnsWhatNoPointerDoes) {
  const int before = Census::alive;
  {
    const WithGraph kept;
    Holders loaded;
    loaded.read(one_under_many_keys(), "brr", kept.options());
    EXPECT_EQ(loaded.bag->worth, 5);
    EXPECT_EQ(loaded.raw->bag->worth, 5);
  }
  EXPECT_EQ(Census::alive, before);
}

TEST(GraphLoad, AnObjectGraphSharesNothingWithOtherReads) {
  const Document document = one_under_many_keys();
  const WithGraph kept;
  Holders inside;
  Holders outside;
  inside.read(document, "sw", kept.options());
  outside.read(document, "obrsw");
  inside.read(document, "rbo", kept.options());
  EXPECT_TRUE(inside.is_whole());
  EXPECT_TRUE(outside.is_whole());
}

#ifndef __EMSCRIPTEN__
TEST(GraphLoad, EachThreadLoadsItsOwnObjectsUnlessTheyHaveOneGraph) {
  const Document document = one_under_many_keys();
  std::array<Holders, 3> loaded;
  std::thread first([&] { loaded[0].read(document, "swrbo"); });
  loaded[1].read(document, "obrws");
  first.join();
  const WithGraph kept;
  std::thread([&] { loaded[2].read(document, "bw", kept.options()); }).join();
  loaded[2].read(document, "sro", kept.options());
  for (const Holders& one : loaded) EXPECT_TRUE(one.is_whole());
}
#endif

/// A later `Item`.
struct Treasure {
  std::int64_t gold = 0;
};
constexpr auto hitchless_describe(TypeTag<Treasure> /*type*/) {
  const auto convert = [](const Reader& in, Treasure& self) {
    self.gold += 2 * in.get("worth", 0);
  };
  return describe<Treasure>("Treasure", field("gold", &Treasure::gold), migrate(1, convert));
}

TEST(GraphUpdates, AnObjectMigratesOnceAndHoldersOfOtherTypesGetOthers) {
  const auto shared = item(21);
  using Later =
      std::tuple<std::shared_ptr<Treasure>, std::shared_ptr<Item>, std::shared_ptr<Treasure>>;
  const auto [first, old, second] = test::load_as<Later>(std::tuple(shared, shared, shared)).value;
  EXPECT_EQ(first, second);
  EXPECT_EQ(first->gold, 42);
  EXPECT_EQ(old->worth, 21);
}

TEST(GraphUpdates, PointersAndValuesLoadAsEachOther) {
  EXPECT_EQ(test::load_as<std::shared_ptr<Item>>(Item{1}).value->worth, 1);
  EXPECT_EQ(test::load_as<std::shared_ptr<Item>>(std::optional(Item{2})).value->worth, 2);
  EXPECT_EQ(test::load_as(std::optional<Item>(), item(0)).value, nullptr);
  EXPECT_EQ(test::load_as<std::shared_ptr<Item>>(std::make_unique<Item>(Item{3})).value->worth, 3);
  EXPECT_EQ(test::load_as<std::unique_ptr<Item>>(item(4)).value->worth, 4);
  EXPECT_EQ(test::load_as<std::optional<Item>>(item(5)).value->worth, 5);
  EXPECT_FALSE(test::load_as(std::shared_ptr<Item>(), std::optional(Item{})).value);
  EXPECT_EQ(test::load_as(std::shared_ptr<Item>(), Item{6}).value.worth, 6);
  const auto copies = test::load_as<std::vector<Item>>(std::vector(100, item(7)));
  EXPECT_TRUE(copies.accepted);
  EXPECT_EQ(copies.value.at(99).worth, 7);
}

TEST(GraphUpdates, OnlyTheFirstUniquePointerTakesAnObjectThatWasShared) {
  const auto loaded = test::load_as<std::vector<std::unique_ptr<Item>>>(std::vector(2, item(7)));
  EXPECT_FALSE(loaded.accepted);
  EXPECT_EQ(loaded.value.at(0)->worth, 7);
  EXPECT_EQ(loaded.value.at(1), nullptr);
}

TEST(GraphUpdates, AnObjectThatDoesNotFitIsRefusedAndLeavesNoObserver) {
  const auto text = std::make_shared<std::string>("a sword");
  using Pair = std::pair<std::shared_ptr<Item>, Item*>;
  const auto kept = item(1);
  const auto loaded = test::load_as(std::pair(text, text.get()), Pair(kept, kept.get()));
  EXPECT_FALSE(loaded.accepted);
  EXPECT_EQ(loaded.value, Pair(kept, nullptr));
  EXPECT_NE(loaded.report.find("string as Item"), std::string::npos) << loaded.report;
}

TEST(GraphUpdates, AFindingInsideAnObjectNamesItsType) {
  Creature creature;
  creature.held = item(1 << 20);
  creature.bag = std::make_unique<Item>(Item{1 << 20});
  const Document document = test::written([&](Writer& out) {
    out.scope("v", [&](Writer& inner) {
      inner.write("held", creature.held);
      inner.write("bag", creature.bag);
    });
  });
  LoadReport report;
  const Reader in = document.root({.report = &report}).scope("v");
  static_cast<void>(in.get("held", std::shared_ptr<Treasure>()));
  static_cast<void>(in.get("bag", std::unique_ptr<Treasure>()));
  std::vector<std::string> steps;
  for (Finding finding : report.findings()) {
    std::erase_if(finding.example, [](char letter) { return std::ispunct(letter) != 0; });
    steps.push_back(finding.example);
  }
  EXPECT_EQ(steps, (std::vector<std::string>{"Item1gold", "vbaggold"})) << report.text();
}

TEST(GraphUpdates, AnUnknownPolymorphicTypeIsNullAndReported) {
  const Effects effects;
  const std::shared_ptr<Effect> burn = std::make_shared<Burn>();
  using Pair = std::pair<std::shared_ptr<Effect>, Effect*>;
  const Document document = test::holding(Pair(burn, burn.get()), effects.saving());
  TypeRegistry none;
  Context context;
  context.add(none);
  const auto loaded = test::reload(document, Pair(burn, burn.get()), {.context = &context});
  EXPECT_FALSE(loaded.accepted);
  EXPECT_EQ(loaded.value, Pair());
  EXPECT_NE(loaded.report.find("Burn"), std::string::npos) << loaded.report;
}

#if HITCHLESS_HAS_EXCEPTIONS
struct Fragile {
  int worth = 0;
  static inline bool throws = false;
};
constexpr auto hitchless_describe(TypeTag<Fragile> /*type*/) {
  const auto finish = [](const Reader& /*in*/, Fragile& self) {
    if (Fragile::throws) throw std::runtime_error("broken");
    ++self.worth;
  };
  return describe<Fragile>("Fragile", field("worth", &Fragile::worth), after_load(finish));
}

TEST(GraphLoad, WhatAnExceptionLeftHalfReadIsNotUsed) {
  const auto shared = item(1);
  const Document document = test::written([&](Writer& out) {
    out.write("a", shared);
    out.write("b", shared);
  });
  std::shared_ptr<Fragile> loaded;
  Fragile::throws = true;
  EXPECT_THROW(document.root().read("a", loaded), std::runtime_error);
  Fragile::throws = false;
  ASSERT_TRUE(document.root().read("b", loaded));
  EXPECT_EQ(loaded->worth, 2);
}
#endif

struct Tree {
  std::vector<Tree> next;
};
HITCHLESS_FIELDS(Tree, next)

struct Link {
  std::unique_ptr<Link> next;
  Census census;
};
HITCHLESS_FIELDS(Link, next)

struct Fork {
  std::vector<std::shared_ptr<Fork>> next;
};
HITCHLESS_FIELDS(Fork, next)

TEST(GraphDamage, CopiesOfACycleOrOfEverDoublingSharesAreRefused) {
  const test::SectionSettings small{.encoder = {.limits = {.max_decoded_size = 1 << 20}}};
  auto fork = std::make_shared<Fork>();
  fork->next = {fork, fork};
  EXPECT_FALSE(test::reload(test::holding(fork), Tree()).accepted);
  fork->next.clear();
  for (int i = 0; i < 50; ++i) fork = std::make_shared<Fork>(Fork{{fork, fork}});
  const Document doubling = test::holding(fork, small);
  Tree tree;
  EXPECT_FALSE(doubling.root().read("v", tree));
}

TEST(GraphDamage, AUniquePointerNeverComesToOwnItself) {
  const Chain ring(3);
  ring.all.back()->next = ring.all[0];
  const Document document = test::holding(ring.all[0]);
  ring.all.back()->next = nullptr;
  const int before = Census::alive;
  {
    const WithGraph kept;
    Link* seen = nullptr;
    EXPECT_FALSE(document.root(kept.options()).read("v", seen));
    EXPECT_EQ(seen->next->next->next, nullptr);
    std::unique_ptr<Link> owner;
    EXPECT_FALSE(document.root().read("v", owner));
  }
  EXPECT_EQ(Census::alive, before);
}

TEST(GraphDamage, APointerToAnObjectThatSalvageLostIsRefused) {
  const auto bytes = *test::encode([](Writer& out) { out.write("v", item(1)); });
  detail::Bytes cut;
  ASSERT_TRUE(cut.append(std::span(bytes).first(bytes.size() - 1)));
  const Document salvaged = *detail::parse_document_prefix(std::move(cut), 0, {});
  const Document copied = test::written([&](Writer& out) {
    out.write("own", item(2));
    out.write("v", salvaged.root().value("v"));
  });
  for (const Document& document : {salvaged, copied}) {
    const auto loaded = test::reload(document, std::shared_ptr<Item>());
    EXPECT_FALSE(loaded.accepted);
    EXPECT_EQ(loaded.value, nullptr);
    EXPECT_NE(loaded.report, "");
  }
}

TEST(GraphDamage, ImpossibleObjectsAreRefused) {
  using test::RawSection;
  const auto objects = [](RawSection::Id type, std::initializer_list<std::uint32_t> numbers,
                          RawSection raw = {}) {
    raw.put(detail::wire::objects_tag, 2).put(type, 2).put(numbers.size(), 4);
    for (const std::uint32_t number : numbers) raw.put(number, 4);
    return raw;
  };
  const auto problem = [](const RawSection& raw) {
    const auto parsed = test::parse(raw.bytes);
    const std::string message(parsed ? ": none" : parsed.error().message());
    return message.substr(message.rfind(": ") + 2);
  };
  EXPECT_EQ(problem(objects(RawSection::u8, {2, 1}).put(0, 2)), "none");
  EXPECT_EQ(problem(objects(RawSection::u8, {1, 1}).put(0, 2)), "two objects have one number");
  EXPECT_EQ(problem(objects(0, {0})), "an object has an impossible number");
  EXPECT_EQ(problem(objects(0, {1U << 30})), "an object has an impossible number");
  EXPECT_EQ(problem(objects(0, {2}, objects(RawSection::scope, {1})).end()),
            "objects lie inside an object");
}

}  // namespace
}  // namespace hitchless::graphs

#include <gtest/gtest.h>

#include <hitchless/entt.hpp>
#include <hitchless/io/checkpoints.hpp>

#include "reference_world.hpp"
#include "support/allocation_counter.hpp"

namespace entt_test {

using namespace hitchless;

struct Position {
  float x = 0;
};
HITCHLESS_FIELDS(Position, x)

struct NewerPosition {
  double x = 0;
  int y = 9;
};
HITCHLESS_FIELDS(NewerPosition, y, x)

struct Follows {
  entt::entity leader = entt::null;
  std::vector<entt::entity> friends = {};
};
HITCHLESS_FIELDS(Follows, leader, friends)

struct Hidden {};

/// One run of a game. Its registry has entities already, so that ids must be translated.
struct Session {
  explicit Session(int earlier_entities) {
    for (int i = 0; i < earlier_entities; ++i) static_cast<void>(registry.create());
  }

  Document save() const {
    const auto write = [&](Writer& out) { adapter.write(out, registry); };
    return *capture_section("registry", {}, write)->decode();
  }

  entt::registry registry;
  EnttAdapter adapter;
};

TEST(Entt, ComponentsLoadByNameWithReferencesRemapped) {
  Session first(0);
  ASSERT_TRUE(first.adapter.add<Position>("position") && first.adapter.add<Follows>("follows") &&
              first.adapter.add<Hidden>("hidden"));
  EXPECT_FALSE(first.adapter.add<NewerPosition>("place", {"position"}));
  const entt::entity dead = first.registry.create();
  first.registry.destroy(dead);
  const entt::entity leader = first.registry.create();
  const entt::entity follower = first.registry.create();
  first.registry.emplace<Position>(leader, 2.5F);
  first.registry.emplace<Hidden>(leader);
  first.registry.emplace<Follows>(follower, leader, std::vector{follower, dead});

  Session second(5);
  ASSERT_TRUE(second.adapter.add<NewerPosition>("place", {"position"}) &&
              second.adapter.add<Follows>("follows") && second.adapter.add<Hidden>("hidden"));
  const EnttReport report = *second.adapter.read(first.save(), second.registry);
  const Follows& follows = second.registry.get<Follows>(report.entities(follower));
  EXPECT_EQ(second.registry.get<NewerPosition>(follows.leader).x, 2.5);
  EXPECT_EQ(second.registry.get<NewerPosition>(follows.leader).y, 9);
  EXPECT_TRUE(second.registry.all_of<Hidden>(follows.leader));
  EXPECT_TRUE(follows.friends ==
              (std::vector<entt::entity>{report.entities(follower), entt::null}));
  EXPECT_TRUE(report.unknown.empty());
}

TEST(Entt, UnknownComponentsSurviveSavesThatRenumberTheEntities) {
  Session modded(0);
  ASSERT_TRUE(modded.adapter.add<Position>("position") && modded.adapter.add<Follows>("follows"));
  const entt::entity leader = modded.registry.create();
  modded.registry.emplace<Position>(leader, 4.0F);
  modded.registry.emplace<Follows>(modded.registry.create(), leader);

  Document save = modded.save();
  for (const int earlier_entities : {3, 7}) {
    Session plain(earlier_entities);
    ASSERT_TRUE(plain.adapter.add<Position>("position"));
    EXPECT_TRUE(plain.adapter.read(save, plain.registry)->unknown == std::vector<Key>{"follows"});
    save = plain.save();
  }

  modded.registry.clear();
  ASSERT_TRUE(modded.adapter.read(save, modded.registry));
  const auto followers = modded.registry.view<Follows>();
  ASSERT_EQ(followers.size(), 1U);
  EXPECT_EQ(modded.registry.get<Position>(followers.get<Follows>(followers.front()).leader).x, 4);
}

TEST(Entt, DataThatDoesNotFitIsCountedAndOtherSectionsAreRefused) {
  Session first(0);
  ASSERT_TRUE(first.adapter.add<std::string>("position"));
  first.registry.emplace<std::string>(first.registry.create(), "here");
  Session second(0);
  ASSERT_TRUE(second.adapter.add<Position>("position"));
  EXPECT_EQ(second.adapter.read(first.save(), second.registry)->refused, 1U);
  EXPECT_TRUE(second.registry.view<Position>().empty());
  const Document other = *capture_section("other", {}, [](Writer&) {})->decode();
  EXPECT_FALSE(second.adapter.read(other, second.registry));
}

template <class View>
std::vector<float> order_of(const View& view) {
  std::vector<float> order;
  for (const entt::entity entity : view) order.push_back(view.template get<Position>(entity).x);
  return order;
}

TEST(Entt, ViewsAndGroupsKeepTheirOrder) {
  for (const bool grouped : {false, true}) {
    Session first(0);
    Session second(0);
    for (Session* session : {&first, &second}) {
      ASSERT_TRUE(session->adapter.add<Position>("position") &&
                  session->adapter.add<Follows>("follows"));
      if (grouped) session->registry.group<Position, Follows>();
    }
    for (const float x : {3.F, 1.F, 4.F, 2.F, 5.F}) {
      const entt::entity entity = first.registry.create();
      first.registry.emplace<Position>(entity, x);
      if (x != 4) first.registry.emplace<Follows>(entity);
    }
    const auto by_x = [](const Position& a, const Position& b) { return a.x < b.x; };
    if (grouped) {
      first.registry.group<Position, Follows>().sort<Position>(by_x);
    } else {
      first.registry.sort<Position>(by_x);
    }
    const EnttReport report = *second.adapter.read(first.save(), second.registry);
    EXPECT_EQ(order_of(second.registry.view<Position>()),
              order_of(first.registry.view<Position>()));
    EXPECT_EQ(order_of(second.registry.view<Follows, Position>()),
              order_of(first.registry.view<Follows, Position>()));
    EXPECT_TRUE(report.entities(*first.registry.view<entt::entity>().begin()) ==
                *second.registry.view<entt::entity>().begin());
  }
}

struct Anchored {
  int value = 0;
  const Anchored* seen_at = nullptr;

  friend constexpr auto hitchless_describe(TypeTag<Anchored> /*tag*/) {
    return describe<Anchored>("Anchored", field("value", &Anchored::value),
                              after_load([](const Reader&, Anchored& own) { own.seen_at = &own; }));
  }
};

struct Listener {
  void hear(entt::registry& registry, entt::entity entity) {
    heard = registry.get<Anchored>(entity).value;
  }
  int heard = 0;
};

TEST(Entt, HooksSeeTheFinalAddressAndListenersTheLoadedValue) {
  Session session(0);
  ASSERT_TRUE(session.adapter.add<Anchored>("anchored"));
  const entt::entity saved = session.registry.create();
  session.registry.emplace<Anchored>(saved, 7);
  Listener listener;
  session.registry.on_construct<Anchored>().connect<&Listener::hear>(listener);
  const EnttReport report = *session.adapter.read(session.save(), session.registry);
  const Anchored& loaded = session.registry.get<Anchored>(report.entities(saved));
  EXPECT_EQ(loaded.seen_at, &loaded);
  EXPECT_EQ(listener.heard, 7);
}

TEST(Entt, UnknownComponentsShareOneTranslation) {
  Session modded(0);
  ASSERT_TRUE(modded.adapter.add<Position>("position") && modded.adapter.add<Follows>("follows"));
  const entt::entity leader = modded.registry.create();
  modded.registry.emplace<Position>(leader, 4.0F);
  modded.registry.emplace<Follows>(modded.registry.create(), leader);
  Session plain(3);
  ASSERT_TRUE(plain.adapter.read(modded.save(), plain.registry));
  const Document kept = plain.save();
  EXPECT_FALSE(kept.root().scope("unclaimed").scope("follows").contains("entities"));

  modded.registry.clear();
  ASSERT_TRUE(modded.adapter.read(kept, modded.registry));
  const auto followers = modded.registry.view<Follows>();
  EXPECT_EQ(modded.registry.get<Position>(followers.get<Follows>(followers.front()).leader).x, 4);
}

struct WordyPosition {
  float x = 0;
  std::string y;
};
HITCHLESS_FIELDS(WordyPosition, x, y)

TEST(Entt, AComponentThatPartlyFitsHasTheRestAndIsReported) {
  Session first(0);
  ASSERT_TRUE(first.adapter.add<WordyPosition>("position"));
  const entt::entity saved = first.registry.create();
  first.registry.emplace<WordyPosition>(saved, 2.F, "north");
  Session second(0);
  ASSERT_TRUE(second.adapter.add<NewerPosition>("position"));
  const EnttReport report = *second.adapter.read(first.save(), second.registry);
  EXPECT_EQ(second.registry.get<NewerPosition>(report.entities(saved)).x, 2);
  EXPECT_EQ(report.partly_loaded, 1U);
  EXPECT_EQ(report.refused, 0U);
  EXPECT_EQ(report.first_loss.error().code(), ErrorCode::mismatch);
}

struct Pinned {
  static constexpr bool in_place_delete = true;
  int number = 0;
};
HITCHLESS_FIELDS(Pinned, number)

/// A game whose every frame follows from its input and from the order of its views.
struct Match : Session {
  explicit Match(bool with_group) : Session(0) {
    EXPECT_TRUE(adapter.add<Position>("position") && adapter.add<Follows>("follows") &&
                adapter.add<Hidden>("hidden") && adapter.add<Pinned>("pinned"));
    registry.on_construct<Follows>().connect<&entt::registry::emplace_or_replace<Hidden>>();
    if (with_group) static_cast<void>(registry.group<Position, Follows>());
  }

  template <class T>
  void toggle(entt::entity entity, T component) {
    if (registry.remove<T>(entity) == 0) registry.emplace<T>(entity, std::move(component));
  }

  void play(std::uint64_t input) {
    reference::Random random(input);
    for (int i = 0; i < 8; ++i) {
      const auto& all = registry.storage<entt::entity>();
      const std::uint32_t action = all.free_list() < 4 ? 0 : random.below(10);
      const entt::entity entity =
          action < 2 ? registry.create() : all.data()[random.below(all.free_list())];
      if (action == 2) registry.destroy(entity);
      if (action == 3 || action == 0) toggle(entity, Position{random.unit()});
      if (action == 4 || action == 5) toggle(entity, Follows{all.data()[0]});
      if (action == 6) registry.remove<Hidden>(entity);
      if (action >= 7) toggle(entity, Pinned{i});
    }
    float sum = 0;
    for (auto [entity, position] : registry.view<Position>().each())
      position.x = sum += position.x / 8;
  }

  /// Every pool as it lies, holes included, and the values.
  std::string layout() {
    std::string text = std::to_string(registry.storage<entt::entity>().free_list());
    const auto add = [&](entt::entity entity) {
      text += " " + std::to_string(entt::to_integral(entity));
    };
    for (const entt::sparse_set* pool : std::initializer_list<const entt::sparse_set*>{
             &registry.storage<entt::entity>(), &registry.storage<Position>(),
             &registry.storage<Follows>(), &registry.storage<Hidden>(),
             &registry.storage<Pinned>()}) {
      for (const entt::entity entity : *pool) add(entity);
      text += "\n";
    }
    registry.view<Position>().each([&](const Position& one) { text += std::to_string(one.x); });
    registry.view<Pinned>().each([&](const Pinned& one) { text += std::to_string(one.number); });
    registry.view<Follows>().each([&](const Follows& one) { add(one.leader); });
    return text;
  }

  void capture() {
    EXPECT_TRUE(ring.capture([&](Writer& out) { adapter.write(out, registry); }));
  }
  void go_back(std::size_t age) {
    EXPECT_TRUE(adapter.restore(ring.find(age)->root_document(), registry));
    ring.drop_latest(age);
  }

  CheckpointRing ring{8};
};

TEST(Entt, AfterGoingBackTheSameInputsGiveTheSameRegistry) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Match straight(seed % 2 == 0);
    Match wayward(seed % 2 == 0);
    reference::Random random(seed);
    wayward.capture();
    for (int frame = 0; frame < 40; ++frame) {
      const std::size_t wrong_frames = random.below(5);
      for (std::size_t i = 0; i < wrong_frames; ++i) {
        wayward.play(random.next());
        wayward.capture();
      }
      wayward.go_back(wrong_frames);
      ASSERT_EQ(wayward.layout(), straight.layout()) << "seed " << seed << ", frame " << frame;
      const std::uint64_t input = random.next();
      straight.play(input);
      wayward.play(input);
      wayward.capture();
    }
  }
}

TEST(Entt, RestoringKeepsWhatWasNotSavedAndAllocatesNothingOnceWarm) {
  Match match(false);
  for (std::uint64_t input = 0; input < 30; ++input) match.play(input);
  const entt::entity entity = match.registry.create();
  const Pinned* pinned = &match.registry.emplace<Pinned>(entity, 1);
  match.registry.emplace<int>(entity, 7);
  const auto play = [&] {
    for (int frame = 0; frame < 12; ++frame) {
      match.capture();
      match.registry.get<Pinned>(entity).number = 2;
      match.registry.emplace<Pinned>(match.registry.create());
      match.go_back(0);
    }
  };
  play();
  const test::AllocationCounter allocations;
  play();
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_EQ(&match.registry.get<Pinned>(entity), pinned);
  EXPECT_EQ(pinned->number, 1);
  EXPECT_EQ(match.registry.get<int>(entity), 7);
}

TEST(Entt, RestoringKeepsUnknownComponentsAndRefusesImpossibleEntities) {
  Match modded(false);
  const entt::entity entity = modded.registry.create();
  modded.registry.emplace<Pinned>(entity, 3);
  Session plain(2);
  EXPECT_TRUE(plain.adapter.restore(modded.save(), plain.registry)->unknown ==
              std::vector<Key>{"pinned"});
  ASSERT_TRUE(plain.adapter.restore(plain.save(), plain.registry));
  modded.registry.clear();
  ASSERT_TRUE(modded.adapter.restore(plain.save(), modded.registry));
  EXPECT_EQ(modded.registry.get<Pinned>(entity).number, 3);

  const auto twice = capture_section("registry", {}, [](Writer& out) {
    out.scope("entities", [](Writer& list) { list.write(Key::number(5), true); });
    out.write("released", std::vector<std::uint32_t>{5});
  });
  EXPECT_FALSE(modded.adapter.restore(*twice->decode(), modded.registry));
  EXPECT_TRUE(modded.registry.valid(entity));
}

}  // namespace entt_test

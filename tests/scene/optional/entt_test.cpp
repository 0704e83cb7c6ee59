#include <gtest/gtest.h>

#include <hitchless/entt.hpp>
#include <hitchless/io/streams.hpp>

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

}  // namespace entt_test

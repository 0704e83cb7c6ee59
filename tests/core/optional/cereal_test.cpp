// The bridge: cereal functions as games write them, across updates and the move to descriptions.
#include <hitchless/cereal.hpp>

#include <gtest/gtest.h>

#include <cereal/types/functional.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/vector.hpp>

#include "support/allocation_counter.hpp"
#include "support/reload.hpp"

namespace hitchless::cereal_test {

using cereal::make_nvp;
using test::holding;
using test::load_as;

/// Stands for any class: its functions are the test's. One type is quicker to compile than many.
struct Script {
  std::function<void(CerealOutputArchive&)> saves{};
  std::function<void(CerealInputArchive&)> loads{};

  void save(CerealOutputArchive& archive) const { saves(archive); }
  void load(CerealInputArchive& archive) const { loads(archive); }
};

/// The error's message, or nothing.
std::string run(std::function<void(CerealOutputArchive&)> saves,
                std::function<void(CerealInputArchive&)> loads) {
  Script script{std::move(saves), std::move(loads)};
  const auto bytes = test::encode([&](Writer& out) { out.write("v", script); });
  if (!bytes) return std::string(bytes.error().message());
  const Document document = *test::parse(*bytes);
  const auto read = document.root().try_read("v", script);
  return read ? "" : std::string(read.error().message());
}

struct Point {
  float x = 0, y = 0;
  bool operator==(const Point&) const = default;
};
template <class Archive>
void serialize(Archive& archive, Point& point) {
  archive(make_nvp("x", point.x), make_nvp("y", point.y));
}

class Id {
 public:
  explicit Id(int value = 0) : value_(value) {}
  bool operator==(const Id&) const = default;

 private:
  friend class cereal::access;
  template <class Archive>
  int save_minimal(const Archive& /*archive*/) const {
    return value_ >= 0 ? value_ : throw std::logic_error("no id");
  }
  template <class Archive>
  void load_minimal(const Archive& /*archive*/, const int& value) {
    value_ = value < 1000 ? value : throw std::range_error("too high");
  }
  int value_;
};

struct Metres {
  int value = 0;
  template <class Archive>
  int save_minimal(const Archive& /*archive*/, std::uint32_t /*version*/) const {
    return value;
  }
  template <class Archive>
  void load_minimal(const Archive& /*archive*/, const int& stored, std::uint32_t version) {
    value = version == 0 ? stored / 100 : stored;
  }
};

enum class Mood { calm, wild };
enum class Rank { low, high };
template <class Archive>
std::string save_minimal(const Archive& /*archive*/, const Mood& mood) {
  return mood == Mood::calm ? "calm" : "wild";
}
template <class Archive>
void load_minimal(const Archive& /*archive*/, Mood& mood, const std::string& name) {
  mood = name == "calm" ? Mood::calm : Mood::wild;
}

struct Foreign {
  int value = 0;
};

struct Stats {
  int level = 0;
  Point home{};
  bool operator==(const Stats&) const = default;
};
HITCHLESS_FIELDS(Stats, level, home)

struct Actor {
  std::string name;
  std::uint32_t loaded_version = 99;

  template <class Archive>
  void serialize(Archive& archive, std::uint32_t version) {
    archive(CEREAL_NVP(name));
    if (Archive::is_loading::value) loaded_version = version;
  }
};

struct Hero : Actor {
  int gold = 0;
  Stats stats;
  std::map<std::string, Point> camps;
  std::optional<Id> horse;
  std::variant<int, Point> goal;

  template <class Archive>
  void serialize(Archive& archive, std::uint32_t version) {
    archive(cereal::base_class<Actor>(this), gold, CEREAL_NVP(stats), CEREAL_NVP(camps));
    if (version >= 2) archive(CEREAL_NVP(horse), CEREAL_NVP(goal));
  }
};

namespace described {

struct Point {
  double x = 0, y = 0;
};
HITCHLESS_FIELDS(Point, x, y)

struct Actor {
  std::string name;
};
HITCHLESS_FIELDS(Actor, name)

struct Hero : Actor {
  int gold = 0;
  Stats stats;
  std::map<std::string, Point> camps;
  std::optional<int> horse;
  std::variant<Point, int> goal;
  std::array<int, 2> versions{};
};
constexpr auto hitchless_describe(TypeTag<Hero>) {
  return describe<Hero>(
      "Hero", base<Actor>(), field("gold", &Hero::gold).formerly(Key::number(0)),
      field("stats", &Hero::stats), field("camps", &Hero::camps), field("horse", &Hero::horse),
      field("goal", &Hero::goal), migrate(1, [](const Reader& in, Hero& hero) {
        hero.versions = {in.get("cereal_class_version", 0), in.get("cereal_base_version", 0)};
      }));
}

}  // namespace described

namespace careless {

struct Pair {
  int x = 0, y = 0;
};
HITCHLESS_FIELDS(Pair, x, y)

/// Its second value is dropped, or else read by the step.
struct First {
  int x = 0;
  bool reads_second = false;
};
constexpr auto hitchless_describe(TypeTag<First>) {
  return describe<First>("First", field("x", &First::x).formerly(Key::number(0)),
                         migrate(1, [](const Reader& in, First& first) {
                           if (first.reads_second) first.x += in.get(Key::number(1), 0);
                         }));
}

}  // namespace careless

struct Root {
  int value = 0;
  int runs = 0;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(value);
    ++runs;
  }
};
template <int>
struct Side : virtual Root {
  int id = 0;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(cereal::virtual_base_class<Root>(this), CEREAL_NVP(id));
  }
};
struct Diamond : Side<0>, Side<1> {
  int id = 0;
  template <class Archive>
  void save(Archive& archive) const {
    archive(cereal::base_class<Side<0>>(this), make_nvp("right", cereal::base_class<Side<1>>(this)),
            CEREAL_NVP(id));
  }
  template <class Archive>
  void load(Archive& archive) {
    archive(cereal::base_class<Side<0>>(this), make_nvp("right", cereal::base_class<Side<1>>(this)),
            CEREAL_NVP(id));
  }
};
struct Pair : Side<0>, Side<1> {
  template <class Archive>
  void serialize(Archive& archive) {
    archive(cereal::base_class<Side<0>>(this), cereal::base_class<Side<1>>(this));
  }
};

}  // namespace hitchless::cereal_test

CEREAL_CLASS_VERSION(hitchless::cereal_test::Actor, 7)
CEREAL_CLASS_VERSION(hitchless::cereal_test::Hero, 2)
CEREAL_CLASS_VERSION(hitchless::cereal_test::Metres, 1)

namespace cereal {

template <class Archive>
void serialize(Archive& archive, hitchless::cereal_test::Foreign& foreign) {
  archive(foreign.value);
  foreign.value += get_user_data<int>(archive);
}

template <class Archive>
struct specialize<Archive, hitchless::cereal_test::Pair, specialization::member_serialize> {};
template <class Archive>
struct specialize<Archive, hitchless::cereal_test::Diamond, specialization::member_load_save> {};

}  // namespace cereal

namespace hitchless::cereal_test {

using Out = CerealOutputArchive;
using In = CerealInputArchive;

static_assert(cereal::traits::is_output_serializable<cereal::BinaryData<int*>, Out>::value);
static_assert(cereal::traits::is_input_serializable<std::vector<Hero>, In>::value);
static_assert(cereal::traits::is_input_serializable<Id, In>::value);

Hero make_hero() {
  Hero hero;
  hero.name = "Ada";
  hero.gold = 12;
  hero.stats = {3, {1, 2}};
  hero.camps = {{"north", {4, 5}}};
  hero.horse = Id(6);
  hero.goal = Point{7, 8};
  return hero;
}

TEST(Cereal, CerealAndDescribedTypesNestInEachOther) {
  // Enough for the later ones to be stored as rows.
  const std::vector<Hero> heroes(50, make_hero());
  const Document safe = holding<test::SafeWriter>(heroes, {.buffer_size = 64});
  const auto loaded = test::reload(safe, std::vector<Hero>());
  ASSERT_TRUE(loaded.accepted);
  EXPECT_EQ(loaded.report, "");
  ASSERT_EQ(loaded.value.size(), 50U);
  for (const Hero& hero : loaded.value) {
    EXPECT_EQ(std::tie(hero.name, hero.gold, hero.stats, hero.camps, hero.horse, hero.goal),
              std::tie(heroes[0].name, heroes[0].gold, heroes[0].stats, heroes[0].camps,
                       heroes[0].horse, heroes[0].goal));
    EXPECT_EQ(hero.loaded_version, 7U);
  }
}

TEST(Cereal, TypeMovesToADescriptionAndLoadsItsSaves) {
  const auto loaded = load_as<std::vector<described::Hero>>(std::vector<Hero>(50, make_hero()));
  ASSERT_TRUE(loaded.accepted) << loaded.report;
  for (const described::Hero& hero : loaded.value) {
    EXPECT_EQ(hero.name, "Ada");
    EXPECT_EQ(hero.gold, 12);
    EXPECT_EQ(hero.stats, make_hero().stats);
    EXPECT_EQ(hero.camps.at("north").y, 5);
    EXPECT_EQ(hero.horse, 6);
    EXPECT_EQ(std::get<described::Point>(hero.goal).x, 7);
    EXPECT_EQ(hero.versions, (std::array{2, 7}));
  }
  // The step has run, and is recorded.
  described::Hero again;
  again.versions = {-1, -1};
  EXPECT_EQ(load_as(loaded.value[0], again).value.versions, again.versions);
}

TEST(Cereal, DescriptionThatPassesOverAnUnnamedValueFailsTheRead) {
  const Script unnamed{[](Out& ar) { ar(1, 2); }};
  const Document mixed = holding(Script{[](Out& ar) { ar(make_nvp("x", 1), 2); }});
  careless::Pair pair;
  const auto read = mixed.root().try_read("v", pair);
  ASSERT_FALSE(read);
  EXPECT_EQ(read.error().message(),
            "v/#0: the stored i32 does not fit any field, since it has no name. Give its field "
            ".formerly(Key::number(n))");
  EXPECT_FALSE(load_as<std::vector<careless::Pair>>(std::vector(50, unnamed)).accepted);
  EXPECT_FALSE(load_as<careless::First>(unnamed).accepted);

  const auto by_step = load_as(unnamed, careless::First{0, true});
  EXPECT_TRUE(by_step.accepted);
  EXPECT_EQ(by_step.value.x, 3);
  // No field can have been meant.
  const Script extra{[](Out& ar) { ar(make_nvp("x", 1), 2, make_nvp("y", 3)); }};
  EXPECT_TRUE(load_as<careless::Pair>(extra).accepted);
}

TEST(Cereal, FunctionDoesNotTakeDataThatALaterDescriptionHasMigrated) {
  EXPECT_FALSE(load_as<Hero>(described::Hero()).accepted);
  EXPECT_TRUE(load_as<Actor>(described::Actor()).accepted);
}

TEST(Cereal, NamedValuesMayBeAddedRemovedReorderedAndConverted) {
  double a = 0;
  std::list<std::int64_t> c;
  int added = 5;
  EXPECT_EQ(
      run([](Out& ar) { ar(make_nvp("a", 1), make_nvp("b", 2), make_nvp("c", std::vector{3})); },
          [&](In& ar) { ar(CEREAL_NVP(c), CEREAL_NVP(added), CEREAL_NVP(a)); }),
      "");
  EXPECT_EQ(std::tie(a, c, added), std::make_tuple(1, std::list<std::int64_t>{3}, 5));
  EXPECT_EQ(run([](Out& ar) { ar(make_nvp("a", std::string("text"))); },
                [&](In& ar) { ar(CEREAL_NVP(a)); }),
            "v/@d24ec4f1a98c6e5b: the stored string of length 4 does not fit f64");
}

TEST(Cereal, VersionSurvivesTheRemovalOfItsFirstMention) {
  Actor second;
  EXPECT_EQ(run([](Out& ar) { ar(make_nvp("first", Actor()), make_nvp("second", Actor())); },
                [&](In& ar) { ar(CEREAL_NVP(second)); }),
            "");
  EXPECT_EQ(second.loaded_version, 7U);
  EXPECT_EQ(load_as<Actor>(Point()).value.loaded_version, 0U);
}

TEST(Cereal, UnnamedValuesMayBeAppendedButNotDropped) {
  int a = 0;
  int b = 9;
  EXPECT_EQ(run([](Out& ar) { ar << 1; }, [&](In& ar) { ar >> a& b; }), "");
  EXPECT_EQ(std::tie(a, b), std::make_tuple(1, 9));
  const auto fails = [](const std::string& error, const char* cause) {
    return error.find(cause) != std::string::npos;
  };
  EXPECT_PRED2(fails, run([](Out& ar) { ar(1, 2); }, [&](In& ar) { ar(b); }), "fewer values");
  EXPECT_PRED2(fails, run([](Out& ar) { ar(1); }, [&](In& ar) { ar(CEREAL_NVP(a)); }), "fewer");
  EXPECT_FALSE(load_as<Root>(Point()).accepted);
}

TEST(Cereal, LoadFunctionMayLeaveOutAllNamesButNotChangeThem) {
  int a = 0;
  int b = 0;
  const auto named = [](Out& ar) {
    ar(make_nvp("cereal_class_version", 1), make_nvp("x", 2), make_nvp("y", 3));
  };
  const auto run_versioned = [&](const std::function<void(In&)>& loads) {
    return run(named, [&](In& ar) {
      ar.loadClassVersion<Script>();
      loads(ar);
    });
  };
  EXPECT_EQ(run_versioned([&](In& ar) { ar(a, b); }), "");
  EXPECT_EQ(std::tie(a, b), std::make_tuple(2, 3));

  const std::string error =
      "v: the stored scope does not fit its cereal function, which must load values by the names "
      "that they were saved with";
  EXPECT_EQ(run_versioned([&](In& ar) { ar(a); }), error);
  EXPECT_EQ(run_versioned([&](In& ar) { ar(make_nvp("x", a), b); }), error);
  EXPECT_EQ(run_versioned([&](In& ar) { ar(CEREAL_NVP(a), CEREAL_NVP(b)); }), error);
  EXPECT_EQ(run([](Out& ar) { ar(make_nvp("x", 1), 2); }, [&](In& ar) { ar(a, b); }), error);
}

TEST(Cereal, SecondArchiveOfAScopeFailsTheRead) {
  const Document document = test::written([](Writer& out) {
    Out{out}(1);
    Out{out}(2);
  });
  int first = 0;
  In archive(document.root());
  EXPECT_FALSE(archive(first).finish());
}

TEST(Cereal, NamesMayRepeatOrBeMadeAtRunTime) {
  std::vector<int> loaded(600);
  const auto name_of = [](std::size_t i) {
    return i % 2 == 0 ? std::string(i % 3 * 40, 'x') : std::to_string(i);
  };
  EXPECT_EQ(run(
                [&](Out& ar) {
                  for (std::size_t i = 0; i < loaded.size(); ++i) ar(make_nvp(name_of(i), i));
                },
                [&](In& ar) {
                  for (std::size_t i = 0; i < loaded.size(); ++i)
                    ar(make_nvp(name_of(i), loaded[i]));
                }),
            "");
  for (std::size_t i = 0; i < loaded.size(); ++i) ASSERT_EQ(loaded[i], static_cast<int>(i));
}

TEST(Cereal, FoldedHashIsTheHashOfKeys) {
  const std::string_view text = "The quick brown fox \xC3\xA5\xFF leaps ov";
  for (std::size_t size = 0; size < 32; ++size) {
    const std::string_view name = text.substr(text.size() - size);
    EXPECT_EQ(detail::bridge::hash_short_name(name), Key::from(name).value()) << size;
  }
}

TEST(Cereal, VirtualBaseComesOnceAndBasesMayShareNames) {
  Diamond diamond;
  diamond.value = 1;
  diamond.Side<0>::id = 2;
  diamond.Side<1>::id = 3;
  diamond.id = 4;
  const Document document = holding(diamond);
  Diamond loaded;
  EXPECT_TRUE(document.root().read("v", loaded));
  EXPECT_EQ((std::array{loaded.value, loaded.Side<0>::id, loaded.Side<1>::id, loaded.id}),
            (std::array{1, 2, 3, 4}));
  EXPECT_EQ(diamond.runs + loaded.runs, 2);
  EXPECT_EQ(document.root().scope("v").get("id#2", 0), 4);
  EXPECT_EQ(load_as<Pair>(Pair()).value.runs, 1);
}

TEST(Cereal, MinimalFormIsItsValueAndMayGainAVersion) {
  EXPECT_EQ(load_as<int>(Id(4)).value, 4);
  EXPECT_EQ(load_as<std::string>(Mood::wild).value, "wild");
  EXPECT_EQ(load_as<Mood>(Mood::wild).value, Mood::wild);
  EXPECT_EQ(load_as<int>(Rank::high).value, 1);
  EXPECT_EQ(load_as<Metres>(Metres{300}).value.value, 300);
  EXPECT_EQ(load_as<std::vector<Metres>>(std::vector(100, 300)).value.at(99).value, 3);
}

TEST(Cereal, SizeTagsMakeAListWhereTheyCan) {
  const Script list{[](Out& ar) { cereal::save(ar, std::vector<std::string>{"a", "b"}); }};
  EXPECT_EQ(load_as<std::vector<std::string>>(list).value, (std::vector<std::string>{"a", "b"}));

  std::map<int, int> map;
  std::vector<std::uint16_t> numbers;
  std::size_t height = 0;
  EXPECT_EQ(run([](Out& ar) { cereal::save(ar, std::map<int, int>{{1, 2}}); },
                [&](In& ar) { cereal::load(ar, map); }),
            "");
  EXPECT_EQ(map.at(1), 2);
  EXPECT_EQ(run(
                [](Out& ar) {
                  cereal::save(ar, std::vector<std::uint16_t>{1, 2, 3});
                  ar(cereal::make_size_tag(8));
                },
                [&](In& ar) {
                  cereal::load(ar, numbers);
                  ar(cereal::make_size_tag(height));
                }),
            "");
  EXPECT_EQ(numbers, (std::vector<std::uint16_t>{1, 2, 3}));
  EXPECT_EQ(height, 8U);
}

TEST(Cereal, InflatedSizeEndsTheLoadQuickly) {
  for (const std::uint64_t size : {std::uint64_t{1} << 27, std::uint64_t{1} << 60}) {
    std::map<int, int> map;
    EXPECT_EQ(run([&](Out& ar) { ar(make_nvp("cereal_size", size)); },
                  [&](In& ar) { cereal::load(ar, map); }),
              "v: the stored scope does not fit the size that it gives for itself");
  }
}

TEST(Cereal, BinaryDataIsPortableWhereItsTypeIsKnown) {
  const std::array<std::uint32_t, 2> words{1, 0x01020304};
  const auto save = [&](Out& ar) { ar(make_nvp("words", cereal::binary_data(words.data(), 8))); };
  const Document document = holding(Script{save});
  EXPECT_EQ(document.root().scope("v").value("words")[1].get(0U), words[1]);

  std::array<std::uint32_t, 2> loaded{};
  const auto load = [&](std::size_t size) {
    return [&loaded, size](In& ar) {
      ar(make_nvp("words", cereal::binary_data(static_cast<void*>(loaded.data()), size)));
    };
  };
  EXPECT_NE(run(save, load(4)), "");
  EXPECT_EQ(loaded[0], 0U);
  EXPECT_EQ(run(save, load(8)), "");
  EXPECT_EQ(loaded, words);
}

TEST(Cereal, ValuesThatOnlyCerealTakesComeBackWhole) {
  struct Tag {};
  struct Values {
    char bytes[4];
    char rows[2][3];
    std::chrono::steady_clock::time_point time;
    std::variant<std::monostate, int, Rank> choice;
    std::queue<Id> queue;
    bool operator==(const Values&) const = default;
  };
  const auto list = [](auto& ar, auto& v) {
    ar(v.bytes, Tag(), std::less<int>(), v.rows, v.time, v.choice, v.queue);
  };
  Values saved{{'a', 0, 'b', 0}, {{0, 1, 2}, {3, 0, 4}}, {}, Rank::high, {}};
  saved.time += std::chrono::seconds(5);
  saved.queue.emplace(3);
  Values loaded{{1, 1, 1, 1}, {}, {}, {}, {}};
  EXPECT_EQ(run([&](Out& ar) { list(ar, saved); }, [&](In& ar) { list(ar, loaded); }), "");
  EXPECT_TRUE(loaded == saved);
}

TEST(Cereal, DeferredValuesLoadLast) {
  int first = 0;
  int second = 0;
  int first_at_the_time = -1;
  Script inner{[](Out& ar) { ar(cereal::defer(1), cereal::defer(make_nvp("second", 2))); },
               [&](In& ar) { ar(cereal::defer(first), cereal::defer(CEREAL_NVP(second))); }};
  const auto load = [&](In& ar) {
    ar(inner);
    first_at_the_time = first;
  };
  EXPECT_EQ(run([&](Out& ar) { ar(inner).serializeDeferments(); }, load), "");
  EXPECT_EQ((std::array{first_at_the_time, first, second}), (std::array{0, 1, 2}));
}

TEST(Cereal, ExceptionsBecomeErrors) {
  EXPECT_EQ(
      run([](Out& ar) { ar(1, Script{[](Out&) { throw cereal::Exception("no room"); }}); }, {}),
      "the cereal function of Script threw: no room");
  EXPECT_EQ(run([](Out& ar) { ar(Id(-1)); }, {}), "the cereal function of Id threw: no id");

  Id id(1);
  int after = 0;
  Script bad{{}, [](In&) { throw 7; }};
  EXPECT_EQ(run([](Out& ar) { ar(5000, Point(), 3); }, [&](In& ar) { ar(id, bad, after); }),
            "v/#0: the stored i32 does not fit its cereal function, which threw: too high");
  EXPECT_EQ(id, Id(1));
  EXPECT_EQ(after, 3);
}

TEST(Cereal, ArchivesWorkDirectlyAndFindUserData) {
  int bonus = 0;
  Context context;
  context.add(bonus);
  const Document document = test::written(
      [](Writer& out) {
        Out archive(out);
        archive(Foreign{1}, make_nvp("day", 2));
      },
      {.encoder = {.context = &context}});
  bonus = 10;
  Foreign foreign;
  {
    In archive(document.root({.context = &context}));
    EXPECT_TRUE(archive(foreign).finish());
    EXPECT_EQ(foreign.value, 11);
  }
  In without_context(document.root());
  EXPECT_EQ(without_context(foreign).finish().error().code(), ErrorCode::mismatch);
  EXPECT_EQ(document.root().get("day", 0), 2);
}

TEST(Cereal, WarmCaptureAllocatesNothing) {
  const std::vector<Hero> heroes(50, make_hero());
  test::written(
      [&](Writer& out) {
        out.write("warm", heroes);
        const test::AllocationCounter allocations;
        out.write("v", heroes);
        EXPECT_EQ(allocations.count(), 0U);
      },
      {.buffer_size = 65536});
}

}  // namespace hitchless::cereal_test

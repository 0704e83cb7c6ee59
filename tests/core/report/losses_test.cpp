// A read that drops anything says so, and why, with no report.
#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::losses_test {

template <class Number>
struct Unit {
  Number hp{};
  int rank = 0;
};
template <class Number>
constexpr auto hitchless_describe(TypeTag<Unit<Number>>) {
  return describe<Unit<Number>>("Unit", field("hp", &Unit<Number>::hp),
                                field("rank", &Unit<Number>::rank));
}

/// Its formatter does not look at what its reads return.
struct Careless {
  std::uint8_t hp = 0;
};
/// Its formatter tries one type and then another.
struct Probing {
  std::string hp;
};
/// Its formatter reads from another save.
struct Consulting {
  const Document* other = nullptr;
};

}  // namespace hitchless::losses_test

namespace hitchless {

template <>
struct Formatter<losses_test::Careless> {
  static void read(const Reader& in, losses_test::Careless& one) { one.hp = in.get("hp", one.hp); }
};
template <>
struct Formatter<losses_test::Probing> {
  static void read(const Reader& in, losses_test::Probing& one) {
    if (!in.read("hp", one.hp)) one.hp = std::to_string(in.get("hp", 0));
  }
};
template <>
struct Formatter<losses_test::Consulting> {
  static void read(const Reader& /*in*/, losses_test::Consulting& one) {
    int number = 0;
    EXPECT_FALSE(one.other->root().read("v", number));
  }
};

}  // namespace hitchless

namespace hitchless::losses_test {

using test::holding;

template <class T>
std::string cause(const Document& document, T& into) {
  const auto read = document.root().try_read("v", into);
  return read ? "none"
              : std::string(to_string(read.error().code()))
                    .append(" ")
                    .append(read.error().message());
}

TEST(Losses, ARefusalAtAnyDepthFailsTheReadAndTheRestLoads) {
  std::map<int, std::vector<Unit<int>>> armies{{7, std::vector<Unit<int>>(50, {1, 2})}};
  std::map<int, std::vector<Unit<std::uint8_t>>> loaded;
  EXPECT_EQ(cause(holding(armies), loaded), "none");
  armies[7][37].hp = 300;
  const Document document = holding(armies);
  EXPECT_FALSE(document.root().read("v", loaded));
  EXPECT_EQ(loaded[7].at(37).rank, 2);
  EXPECT_EQ(loaded[7].at(38).hp, 1);
  EXPECT_EQ(cause(document, loaded), "mismatch v/#7/37/hp: the stored i32 does not fit u8");
  EXPECT_TRUE(document.root().read("v", armies)) << "a later read starts afresh";
}

TEST(Losses, TheCauseTellsAMissingKeyAndADroppedDuplicate) {
  std::set<int> set;
  EXPECT_EQ(cause(test::written([](Writer& /*out*/) {}), set), "not_found v: nothing is stored");
  EXPECT_EQ(cause(holding(std::vector{4, 5, 4}), set),
            "mismatch v/2: an earlier element has the same key");
  EXPECT_EQ(set.size(), 2U);
}

TEST(Losses, WhatAFormatterDropsCountsUnlessItReadsItAnotherWay) {
  const Document document = holding(std::vector<Unit<int>>(40, {300, 0}));
  std::vector<Careless> careless;
  EXPECT_EQ(cause(document, careless), "mismatch v/0/hp: the stored i32 does not fit u8");
  std::vector<Probing> probing;
  EXPECT_EQ(cause(document, probing), "none");
  EXPECT_EQ(probing.at(39).hp, "300");
}

TEST(Losses, AVariantIsNotTakenForAStructThatLacksItsFields) {
  using Either = std::variant<int, Unit<int>>;
  Unit<int> unit;
  EXPECT_EQ(cause(holding(Either(Unit<int>{1, 2})), unit),
            "mismatch v: the stored scope does not fit Unit");
  EXPECT_FALSE(test::load_as<Unit<int>>(Either(3)).accepted);
}

TEST(Losses, AReadOfAnotherSaveDoesNotCount) {
  const Document other = holding("text");
  Consulting consulting{&other};
  EXPECT_EQ(cause(holding(Unit<int>{}), consulting), "none");
}

TEST(Losses, AWatchTellsAWholeRefusalFromAPartialOne) {
  const Document document = holding(Unit<int>{300, 1});
  const auto refused_whole = [&](auto into) {
    const Value value = document.root().value("v");
    const detail::LossWatch watch(place_of(value));
    EXPECT_FALSE(value.read(into));
    return watch.refused_whole();
  };
  EXPECT_FALSE(refused_whole(Unit<std::uint8_t>{}));
  EXPECT_TRUE(refused_whole(std::string()));
}

struct Costly {
  static inline int built = 0;
  Costly() { ++built; }
  int tile = 0;
};
HITCHLESS_FIELDS(Costly, tile)

TEST(Losses, AListIsRefusedBeforeItsElementsAreBuilt) {
  EXPECT_FALSE(test::load_as<std::vector<Costly>>(std::vector<std::uint8_t>(100)).accepted);
  using Nested = std::deque<std::array<std::optional<Costly>, 2>>;
  EXPECT_FALSE(test::load_as<Nested>(std::vector<std::vector<int>>(100, {1})).accepted);
  EXPECT_EQ(Costly::built, 0);
}

#if HITCHLESS_HAS_EXCEPTIONS
template <class T>
struct Exhausted {
  using value_type = T;
  Exhausted() = default;
  template <class Other>
  Exhausted(const Exhausted<Other>& /*other*/) {}
  static T* allocate(std::size_t /*count*/) { throw std::bad_alloc(); }
  static void deallocate(T* /*memory*/, std::size_t /*count*/) {}
  bool operator==(const Exhausted&) const = default;
};

TEST(Losses, LackOfMemoryIsAnErrorAndNoRefusal) {
  const Document document = holding(Unit<std::vector<int>>{{1, 2}, 3});
  Unit<std::vector<int, Exhausted<int>>> unit;
  EXPECT_EQ(cause(document, unit), "out_of_memory out of memory");
  LoadReport report;
  EXPECT_FALSE(document.root({.report = &report}).read("v", unit));
  EXPECT_EQ(report.count(FindingKind::refused), 0U);
  EXPECT_EQ(report.check().error().code(), ErrorCode::out_of_memory);
}
#endif

}  // namespace hitchless::losses_test

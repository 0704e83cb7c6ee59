// Loading over a live list keeps its elements' memory, and gives just what a new list would get.
#include <gtest/gtest.h>

#include <deque>
#include <random>
#include <stdexcept>

#include "support/allocation_counter.hpp"
#include "support/section.hpp"

namespace hitchless::reuse_test {

struct Part {
  std::uint16_t kind = 0;
  float mass = 0;
  bool operator==(const Part&) const = default;
};
HITCHLESS_FIELDS(Part, kind, mass)

/// All of it is saved.
struct Room {
  std::string name;
  std::optional<std::string> note;
  std::vector<Part> parts;
  std::vector<std::pair<int, std::string>> signs;
  std::vector<Room> rooms;
  bool operator==(const Room&) const = default;
};
HITCHLESS_FIELDS(Room, name, note, parts, signs, rooms)

struct Label {
  std::string text;
  int width = 1;
};
HITCHLESS_FIELDS(Label, text)

/// It has more than is saved: in its padding, in a field, and its own address.
struct Unit {
  std::vector<std::string> tags;
  bool alive = false;
  bool dirty = false;
  Label label{{}, 7};
  const Unit* self = this;
};
HITCHLESS_FIELDS(Unit, tags, alive, label)

struct InPadding {
  int count = 0;
  bool alive = false;
  bool dirty = false;
};
HITCHLESS_FIELDS(InPadding, count, alive)

struct Twice {
  int first = 0;
  int second = 0;
};
constexpr auto hitchless_describe(TypeTag<Twice>) {
  return describe<Twice>("Twice", field("a", &Twice::first), field("b", &Twice::first));
}

struct Derived : InPadding {
  int own = 0;
};
HITCHLESS_FIELDS(Derived, count, own)

struct InUnion {
  union {
    int small;
    double large;
  };
};
HITCHLESS_FIELDS(InUnion, small)

struct Registered {
  std::string name;
  ~Registered() { farewells += name; }  // NOLINT(*-special-member-functions)
  static inline std::string farewells;
};
HITCHLESS_FIELDS(Registered, name)

static_assert(detail::is_overwritten<Room>());
static_assert(!detail::is_overwritten<Unit>() && detail::is_reusable<Unit>());
static_assert(!detail::is_overwritten<InPadding>() && !detail::is_overwritten<Twice>());
static_assert(!detail::is_overwritten<Derived>() && !detail::is_overwritten<InUnion>());
static_assert(!detail::is_reusable<Registered>() && !detail::is_reusable<std::unique_ptr<Room>>());

template <class T>
Document holding(const T& value) {
  return test::written([&](Writer& out) { out.write("it", value); });
}

template <class T>
std::uint64_t allocations_to_read(const Document& document, T& live) {
  const test::AllocationCounter counter;
  EXPECT_TRUE(document.root().read("it", live));
  return counter.count();
}

std::vector<Room> random_rooms(std::mt19937& random, int levels) {  // NOLINT(misc-no-recursion)
  const auto text = [&] { return std::string(random() % 60, static_cast<char>(random())); };
  std::vector<Room> rooms(levels == 0 ? 0 : 1 + (random() % 4));
  for (Room& room : rooms) {
    room.name = text();
    if (random() % 2 == 0) room.note = text();
    room.parts.resize(random() % 5, {static_cast<std::uint16_t>(random()), 2});
    room.signs.resize(random() % 3, {levels, text()});
    if (random() % 3 != 0) room.rooms = random_rooms(random, levels - 1);
  }
  return rooms;
}

TEST(Reuse, NestedListsOfAnyShapeLoadOverOthersAndThenAllocateNothing) {
  std::mt19937 random(3);
  std::vector<Room> live;
  for (int round = 0; round < 40; ++round) {
    const std::vector<Room> saved = random_rooms(random, 4);
    const Document document = holding(saved);
    ASSERT_TRUE(document.root().read("it", live) && live == saved) << round;
    ASSERT_EQ(allocations_to_read(document, live), 0U) << round;
    ASSERT_TRUE(live == saved) << round;
  }
}

TEST(Reuse, ALongPlainListLoadsOverALongerAndAShorterOne) {
  for (const std::size_t old_size : {10U, 6000U, 30'000U}) {
    std::vector<int> saved(20'000);
    for (std::size_t i = 0; i < saved.size(); ++i) saved[i] = static_cast<int>(i);
    std::vector<int> live(old_size, -1);
    live.reserve(saved.size());
    EXPECT_EQ(allocations_to_read(holding(saved), live), 0U);
    EXPECT_TRUE(live == saved);
  }
}

TEST(Reuse, AListThatOutgrowsItsMemoryTakesOneAllocation) {
  std::vector<Part> saved(5000);
  for (std::size_t i = 0; i < saved.size(); ++i) saved[i] = {static_cast<std::uint16_t>(i), 0.5F};
  std::vector<Part> live(3, {9, 9});
  const Document document = holding(saved);
  EXPECT_EQ(allocations_to_read(document, live), 1U);
  EXPECT_TRUE(live == saved);
}

TEST(Reuse, MembersThatAreNotSavedStartAfresh) {
  const std::string text(40, 'x');
  const Document document = holding(std::vector<Unit>(3, {{text, text}, true, false, {text}}));
  std::vector<Unit> live(5,
                         {{text + "a", text + "b", text}, false, true, {text + "c", 9}, nullptr});
  EXPECT_EQ(allocations_to_read(document, live), 0U);
  ASSERT_EQ(live.size(), 3U);
  for (const Unit& unit : live) {
    EXPECT_EQ(unit.tags, (std::vector{text, text}));
    EXPECT_TRUE(unit.alive && !unit.dirty && unit.self == &unit);
    EXPECT_EQ(unit.label.text, text);
    EXPECT_EQ(unit.label.width, 7);
  }

  std::vector<InPadding> small(2, {1, false, true});
  EXPECT_EQ(allocations_to_read(holding(std::vector<InPadding>(2, {5, true})), small), 0U);
  EXPECT_TRUE(small[1].count == 5 && small[1].alive && !small[1].dirty);
}

TEST(Reuse, FieldsThatTheSaveLacksStartAfresh) {
  std::vector<Room> live(2, {"old", "old", {{1, 1}}, {}, {}});
  const Document document = holding(std::vector<Registered>(2, {"new"}));
  ASSERT_TRUE(document.root().read("it", live));
  EXPECT_TRUE(live == std::vector<Room>(2, {"new", {}, {}, {}, {}}));
}

TEST(Reuse, AnElementWithADestructorIsDestroyedWhole) {
  const Document document = holding(std::vector<Registered>(2, {"new"}));
  std::deque<Registered> live(2, {"old"});
  Registered::farewells.clear();
  ASSERT_TRUE(document.root().read("it", live));
  EXPECT_EQ(Registered::farewells, "oldold");
  EXPECT_EQ(live[1].name, "new");
}

#if HITCHLESS_HAS_EXCEPTIONS
struct Even {
  int number = 0;
};
struct Tally {
  std::string name;
  Even even;
};
HITCHLESS_FIELDS(Tally, name, even)

}  // namespace hitchless::reuse_test

template <>
struct hitchless::Formatter<hitchless::reuse_test::Even> {
  static int to_saved(const reuse_test::Even& even) { return even.number; }
  static void from_saved(int number, reuse_test::Even& even) {
    if (number % 2 != 0) throw std::invalid_argument("odd");
    even.number += number;
  }
};

namespace hitchless::reuse_test {

TEST(Reuse, AFormatterSeesANewValueAndItsExceptionLeavesNoOldElement) {
  const Document document = holding(std::vector<Tally>{{"a", {2}}, {"b", {3}}, {"c", {4}}});
  std::vector<Tally> live(3, {"old", {100}});
  EXPECT_THROW(static_cast<void>(document.root().read("it", live)), std::invalid_argument);
  ASSERT_EQ(live.size(), 1U);
  EXPECT_EQ(live[0].name, "a");
  EXPECT_EQ(live[0].even.number, 2);
}
#endif

}  // namespace hitchless::reuse_test

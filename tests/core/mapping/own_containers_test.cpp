// Containers that are not the standard library's. tests/compile_fail has those that do not opt in.
#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::own_containers_test {

using test::holding;
using test::load_as;

/// With an interface of its own.
template <class T>
class EngineArray {
 public:
  void set_length(std::int32_t length) { items_.resize(static_cast<std::size_t>(length)); }
  T* begin() { return items_.data(); }
  T* end() { return begin() + items_.size(); }
  const T* begin() const { return items_.data(); }
  const T* end() const { return begin() + items_.size(); }

 private:
  std::vector<T> items_;
};
template <class T>
HITCHLESS_LIST(set_length, EngineArray<T>)

TEST(OwnContainers, AListThatNamesItsResizeIsStoredAsAVectorIs) {
  const std::vector<int> numbers(100, 7);
  const auto quick = load_as<EngineArray<int>>(numbers).value;
  EXPECT_EQ(load_as<std::vector<int>>(quick).value, numbers);
  EXPECT_EQ(load_as<std::vector<int>>(load_as<EngineArray<double>>(numbers).value).value, numbers);
  const std::vector<std::string> words{"a", "bc"};
  EXPECT_EQ(load_as<std::vector<std::string>>(load_as<EngineArray<std::string>>(words).value).value,
            words);
  const auto refused = load_as(words, quick);
  EXPECT_FALSE(refused.accepted);
  EXPECT_EQ(refused.value.end() - refused.value.begin(), 100);
}

/// Keeps only its latest items.
struct Ring {
  using value_type = int;
  std::size_t capacity = 0;
  std::deque<int> items;

  auto begin() { return items.begin(); }
  auto end() { return items.end(); }
  auto begin() const { return items.begin(); }
  auto end() const { return items.end(); }
  std::size_t size() const { return items.size(); }
  void clear() { items.clear(); }
  void push_back(int item) {
    items.push_back(item);
    if (size() > capacity) items.pop_front();
  }
};
HITCHLESS_CONTAINER(Ring)

TEST(OwnContainers, AreFilledWhereTheyAreAndSayWhenTheyAreTooSmall) {
  const auto loaded = load_as(Ring{2, {4, 5}}, Ring{3, {9}});
  EXPECT_TRUE(loaded.accepted);
  EXPECT_EQ(loaded.value.capacity, 3U);
  EXPECT_EQ(loaded.value.items, (std::deque{4, 5}));
  const auto refused = load_as(Ring{2, {4, 5}}, Ring{1, {9}});
  EXPECT_FALSE(refused.accepted);
  EXPECT_EQ(refused.value.items, std::deque{9});
}

struct AtMostThree {
  std::vector<int> items;

  void set_length(std::size_t length) { items.resize(std::min<std::size_t>(length, 3)); }
  auto begin() { return items.begin(); }
  auto end() { return items.end(); }
  auto begin() const { return items.begin(); }
  auto end() const { return items.end(); }
};
HITCHLESS_LIST(set_length, AtMostThree)

TEST(OwnContainers, AListThatCannotGrowEnoughStaysAsItWas) {
  const Document four = holding(std::vector{1, 2, 3, 4});
  AtMostThree list{{9, 9}};
  const auto read = four.root().try_read("v", list);
  ASSERT_FALSE(read);
  EXPECT_EQ(read.error().message(), "v: the stored array of length 4 does not fit array");
  EXPECT_EQ(list.items, (std::vector{9, 9}));
  EXPECT_EQ(load_as(std::vector{1, 2, 3}, list).value.items, (std::vector{1, 2, 3}));

  std::array<int, 3> fixed{};
  const auto too_long = four.root().try_read("v", fixed);
  ASSERT_FALSE(too_long);
  EXPECT_TRUE(too_long.error().message().ends_with("array of length 3"));
}

struct ShortText {
  using value_type = char;
  using traits_type = std::char_traits<char>;
  std::string text;

  const char* data() const { return text.data(); }
  std::size_t size() const { return text.size(); }
  void clear() { text.clear(); }
  void append(const char* more, std::size_t size) {
    text.append(more, std::min<std::size_t>(size, 3));
  }
};
HITCHLESS_CONTAINER(ShortText)

TEST(OwnContainers, AStringThatCutsItsTextFailsTheRead) {
  EXPECT_EQ(load_as<ShortText>(ShortText{"abc"}).value.text, "abc");
  const auto refused = load_as("abcd", ShortText{"x"});
  EXPECT_FALSE(refused.accepted);
  EXPECT_EQ(refused.value.text, "x");
}

struct Path : std::vector<Path> {};

TEST(OwnContainers, AClassThatAddsNothingToAStandardOneNeedsNoLine) {
  Path path;
  path.resize(2);
  path[1].resize(3);
  EXPECT_EQ(load_as<Path>(path).value.at(1).size(), 3U);
}

using Counts = std::map<std::string, int>;
struct Bag : Counts {
  int gold = 0;
};
constexpr auto hitchless_describe(TypeTag<Bag>) {
  return describe<Bag>("Bag", base<Counts>("items"), field("gold", &Bag::gold));
}

TEST(OwnContainers, AContainerThatIsABaseIsAFieldAndStillTakesItsOldData) {
  const Counts rope{{"rope", 2}};
  const Bag loaded = load_as<Bag>(Bag{rope, 50}).value;
  EXPECT_EQ(loaded.gold, 50);
  EXPECT_EQ(loaded.at("rope"), 2);
  const Document old = holding(std::vector{rope});
  EXPECT_EQ(old.root().get("v", std::vector<Bag>()).at(0).at("rope"), 2);
}

struct Cache : Counts {
  int limit = 0;
};
HITCHLESS_FIELDS(Cache, limit)
HITCHLESS_WITHOUT_BASE(Cache, Counts)

TEST(OwnContainers, AContainerThatIsABaseMayBeLeftOutOnPurpose) {
  const Cache loaded = load_as<Cache>(Cache{Counts{{"rope", 2}}, 50}).value;
  EXPECT_EQ(loaded.limit, 50);
  EXPECT_TRUE(loaded.empty());
}

struct Squad : EngineArray<int> {
  int leader = 0;
};
HITCHLESS_FIELDS(Squad, leader)
static_assert(detail::forgets_container_base<Squad>());
static_assert(!detail::forgets_container_base<Bag>());

struct Hiding : std::optional<std::int32_t> {
  bool in_the_padding = false;
};
static_assert(detail::family_of<Hiding>() == detail::Family::look_alike);

}  // namespace hitchless::own_containers_test

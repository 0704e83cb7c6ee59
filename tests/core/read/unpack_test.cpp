// The quick path for nested values whose stored layout is the game's own must give just what the
// general one gives, and step aside wherever that has more to do.
#include <hitchless/core/load_report.hpp>

#include <gtest/gtest.h>

#include <memory>
#include <random>

#include "support/section.hpp"

namespace hitchless::unpack_test {

struct Branch {
  std::int16_t weight = 0;
  std::optional<std::string> label;
  std::array<std::vector<std::string>, 2> tags;
  std::vector<std::byte> blob;
  std::vector<Branch> children;
  bool operator==(const Branch&) const = default;
};
HITCHLESS_FIELDS(Branch, weight, label, tags, blob, children)
static_assert(detail::traits_of<Branch>.nested);

Branch random_branch(std::mt19937& random, int levels) {  // NOLINT(misc-no-recursion)
  Branch branch;
  branch.weight = static_cast<std::int16_t>(random());
  if (random() % 2 == 0) branch.label = std::string(random() % 40, 'l');
  for (auto& list : branch.tags) list.resize(random() % 20, std::string(random() % 5, 't'));
  branch.blob.resize(random() % 4, std::byte{7});
  for (auto left = levels == 0 ? 0 : random() % 4; left != 0; --left)
    branch.children.push_back(random_branch(random, levels - 1));
  return branch;
}

template <class T>
bool takes_quick_path(const Document& document, const Key& key) {
  const detail::Place place = place_of(document.root().value(key));
  return detail::can_unpack(place, *place.type, detail::LoaderOf<T>::loader);
}

TEST(Unpack, RandomTreesLoadAlikeByTheQuickAndTheGeneralPath) {
  std::mt19937 random(7);
  for (int round = 0; round < 50; ++round) {
    const Branch tree = random_branch(random, 4);
    const Document document = test::written([&](Writer& out) { out.write("tree", tree); });
    ASSERT_TRUE(takes_quick_path<Branch>(document, "tree"));
    const Branch live = random_branch(random, 2);
    ASSERT_TRUE(document.root().get("tree", live) == tree) << round;
    LoadReport report;
    ASSERT_TRUE(document.root({.report = &report}).get("tree", live) == tree) << round;
    ASSERT_EQ(report.text(), "");
  }
}

template <class Number>
struct Chain {
  std::unique_ptr<Chain> next;
  std::vector<std::vector<Number>> numbers;
};
template <class Number>
constexpr auto hitchless_describe(TypeTag<Chain<Number>>) {
  return describe<Chain<Number>>("Chain", field("next", &Chain<Number>::next),
                                 field("numbers", &Chain<Number>::numbers));
}

TEST(Unpack, AChangeDeepInsideATypeThatHoldsItselfIsConverted) {
  const Chain<std::uint8_t> saved{
      std::make_unique<Chain<std::uint8_t>>(Chain<std::uint8_t>{nullptr, {{1, 2}, {3}}}), {}};
  const Document document = test::written([&](Writer& out) { out.write("chain", saved); });
  // Twice, as the second answer is a remembered one.
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(takes_quick_path<Chain<std::uint8_t>>(document, "chain"));
    EXPECT_FALSE(takes_quick_path<Chain<std::int64_t>>(document, "chain"));
    Chain<std::int64_t> loaded;
    ASSERT_TRUE(document.root().read("chain", loaded));
    ASSERT_NE(loaded.next, nullptr);
    EXPECT_EQ(loaded.next->numbers, (std::vector<std::vector<std::int64_t>>{{1, 2}, {3}}));
  }
}

struct Migrated {
  std::string text;
};
constexpr auto hitchless_describe(TypeTag<Migrated>) {
  return describe<Migrated>("Migrated", field("text", &Migrated::text),
                            migrate(2, [](const Reader&, Migrated& one) { one.text += "!"; }));
}

struct Unmigrated {
  std::string text;
};
HITCHLESS_FIELDS(Unmigrated, text)

struct Hooked {
  std::string text;
};
constexpr auto hitchless_describe(TypeTag<Hooked>) {
  return describe<Hooked>("Hooked", field("text", &Hooked::text),
                          after_load([](const Reader&, Hooked& one) { one.text += "?"; }));
}

template <class T>
using Buried = std::vector<std::array<std::optional<std::vector<T>>, 1>>;

template <class T>
std::string buried_text_at(std::uint32_t data_version) {
  const Buried<Unmigrated> saved{{std::vector<Unmigrated>{{"a"}}}};
  const Document document = test::written([&](Writer& out) { out.write("buried", saved); },
                                          {.encoder = {.data_version = data_version}});
  return document.root().get("buried", Buried<T>()).at(0)[0].value().at(0).text;
}

TEST(Unpack, MigrationsAndHooksRunHoweverDeepTheirStructLies) {
  EXPECT_EQ(buried_text_at<Migrated>(1), "a!");
  EXPECT_EQ(buried_text_at<Unmigrated>(1), "a");
  EXPECT_EQ(buried_text_at<Hooked>(UINT32_MAX), "a?");
}

}  // namespace hitchless::unpack_test

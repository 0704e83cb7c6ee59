// A section that is validated while it arrives, and the short cut through lists of elements.
#include "read/document_builder.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/save_bytes.hpp"
#include "support/section.hpp"

namespace hitchless::test::document_builder {

struct Twig {
  std::string name;
  std::optional<std::vector<std::string>> tags;
  std::optional<std::uint8_t> age;
  std::vector<Twig> twigs;
  std::uint16_t tail = 0;
  bool operator==(const Twig&) const = default;
};
HITCHLESS_FIELDS(Twig, name, tags, age, twigs, tail)

namespace {

// NOLINTNEXTLINE(misc-no-recursion)
std::vector<Twig> random_twigs(std::mt19937& random, std::size_t count, int levels) {
  std::vector<Twig> twigs(count);
  for (Twig& twig : twigs) {
    twig.name.assign(random() % 9, 'n');
    if (random() % 3 == 0) twig.tags.emplace(random() % 8 == 0 ? 35 : random() % 3, "t");
    if (random() % 2 == 0) twig.age = static_cast<std::uint8_t>(random());
    if (levels != 0)
      twig.twigs = random_twigs(random, random() % 20 == 0 ? 18 : random() % 3, levels - 1);
    twig.tail = static_cast<std::uint16_t>(random());
  }
  return twigs;
}

std::vector<std::byte> section_with(const std::vector<Twig>& twigs) {
  return *encode([&](Writer& out) {
    out.write("twigs", twigs);
    out.scope("inner",
              [&](Writer& inner) { inner.write("words", std::vector<std::string>(20, "w")); });
    out.write("last", 7);
  });
}

/// What has not arrived yet is all ones, which no count survives.
Result<Document> parse_in_pieces(std::span<const std::byte> section, std::size_t piece,
                                 const Limits& limits = {}) {
  detail::Bytes bytes;
  EXPECT_TRUE(bytes.resize(section.size()));
  std::fill(bytes.begin(), bytes.end(), std::byte{0xFF});
  detail::DocumentBuilder builder(nullptr, 0, limits);
  for (std::size_t size = piece; size < section.size(); size += piece) {
    std::copy_n(&section[size - piece], piece, &bytes[size - piece]);
    const auto advanced = builder.advance(bytes.span().first(size), section.size());
    if (!advanced) return advanced.error();
  }
  std::copy(section.begin(), section.end(), bytes.begin());
  return builder.finish(bytes);
}

// By index and by key, so that every node and checkpoint is used.
void expect_each_found(const Value& list, const std::vector<Twig>& twigs) {  // NOLINT(*-recursion)
  ASSERT_EQ(list.size(), twigs.size());
  for (std::size_t i = 0; i < twigs.size(); ++i) {
    const Reader twig = list[i].scope();
    ASSERT_EQ(twig.get("tail", -1), twigs[i].tail);
    expect_each_found(twig.value("twigs"), twigs[i].twigs);
  }
}

TEST(DocumentBuilder, GivesTheSameValuesWhereverTheBytesPause) {
  std::mt19937 random(5);
  for (const std::size_t piece : {1U, 7U, 100U, 1500U, 1U << 20}) {
    const std::vector<Twig> twigs = random_twigs(random, 40, 4);
    const Document document = *parse_in_pieces(section_with(twigs), piece);
    EXPECT_TRUE(document.root().get("twigs", std::vector<Twig>()) == twigs) << piece;
    expect_each_found(document.root().value("twigs"), twigs);
    EXPECT_EQ(document.root().get("last", 0), 7) << piece;
  }
}

TEST(DocumentBuilder, JudgesEveryCutAndChangedByteAsInOnePiece) {
  std::mt19937 random(6);
  const std::vector<std::byte> good = section_with(random_twigs(random, 18, 1));
  const auto expect_alike = [](std::span<const std::byte> section) {
    const auto whole = parse(section);
    ASSERT_EQ(outcome(parse_in_pieces(section, 61)), outcome(whole));
    // Whatever passed must be safe to read.
    if (whole) static_cast<void>(whole->root().get("twigs", std::vector<Twig>()));
  };
  for (std::size_t at = 1; at < good.size(); at += 3) {
    std::vector<std::byte> changed = good;
    changed[at] ^= static_cast<std::byte>(1 << (random() % 8));
    expect_alike(changed);
    if (at % 4 == 0) expect_alike(std::span(good).first(at));
  }
}

TEST(DocumentBuilder, FindsAFaultBeforeTheRestHasArrived) {
  std::vector<Twig> twigs(200);
  twigs[50].twigs.resize(201);
  twigs[199].name.assign(10'000, 'n');
  const std::vector<std::byte> section = section_with(twigs);
  detail::DocumentBuilder builder(nullptr, 0, {.max_elements = 200});
  EXPECT_TRUE(builder.advance(std::span(section).first(500), section.size()));
  EXPECT_FALSE(builder.advance(std::span(section).first(5000), section.size()));
}

TEST(DocumentBuilder, LimitsHoldInsideElements) {
  std::vector<Twig> twigs(20);
  twigs[18].twigs.resize(1);
  twigs[18].twigs[0].twigs.resize(30);
  const std::vector<std::byte> section = section_with(twigs);
  const auto code_under = [&](const Limits& limits) {
    return outcome(parse_in_pieces(section, 50, limits)).substr(0, 14);
  };
  EXPECT_EQ(code_under({.max_elements = 30}), "ok");
  EXPECT_EQ(code_under({.max_elements = 29}), "limit_exceeded");
  // Three lists, each with its structs, and the lists in the last of those.
  EXPECT_EQ(code_under({.max_depth = 7}), "ok");
  EXPECT_EQ(code_under({.max_depth = 6}), "limit_exceeded");
}

}  // namespace
}  // namespace hitchless::test::document_builder

// One suite for both writers.
#include <hitchless/core/detail/write/write_part.hpp>

#include <gtest/gtest.h>

#include <limits>
#include <stdexcept>
#include <string>

#include "reference_fields.hpp"
#include "support/section.hpp"

namespace hitchless::writer_test {

using test::encode;
using test::written;
using World = std::vector<reference::Entity>;

enum class Mood : std::uint8_t { calm, angry = 200 };

struct Tree {
  int value = 0;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};
HITCHLESS_FIELDS(Tree, value, children)

struct Swapped {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};
HITCHLESS_FIELDS(Swapped, b, a)

template <class W>
class Writers : public testing::Test {};
using BothWriters = testing::Types<test::FastWriter, test::SafeWriter>;
TYPED_TEST_SUITE(Writers, BothWriters, );

template <class T>
using Limit = std::numeric_limits<T>;

TYPED_TEST(Writers, NumbersKeepTheirExtremesAndTheirBits) {
  const std::vector<double> odd{-0.0, Limit<double>::infinity(), Limit<double>::denorm_min(),
                                Limit<double>::quiet_NaN()};
  const Document document = written<TypeParam>([&](TypeParam& out) {
    out.write("i8", Limit<std::int8_t>::min());
    out.write("u16", Limit<std::uint16_t>::max());
    out.write("i64", Limit<std::int64_t>::min());
    out.write("u64", Limit<std::uint64_t>::max());
    out.write("f32", Limit<float>::denorm_min());
    out.write("yes", true);
    out.write("mood", Mood::angry);
    out.write("odd", odd);
  });
  const Reader in = document.root();
  EXPECT_EQ(in.get("i8", 0), -128);
  EXPECT_EQ(in.get("u16", std::uint16_t{}), 65535);
  EXPECT_EQ(in.get("i64", std::int64_t{}), Limit<std::int64_t>::min());
  EXPECT_EQ(in.get("u64", std::uint64_t{}), Limit<std::uint64_t>::max());
  EXPECT_EQ(in.get("f32", 0.0F), Limit<float>::denorm_min());
  EXPECT_TRUE(in.get("yes", false));
  EXPECT_EQ(in.get("mood", Mood::calm), Mood::angry);
  const auto loaded = in.get("odd", std::vector<double>());
  ASSERT_EQ(loaded.size(), odd.size());
  for (std::size_t i = 0; i < odd.size(); ++i) {
    EXPECT_EQ(detail::bit_cast<std::uint64_t>(loaded[i]), detail::bit_cast<std::uint64_t>(odd[i]));
  }
}

TYPED_TEST(Writers, StringsOfEveryLengthSurviveBuffersSmallerThanThem) {
  std::vector<std::string> texts{std::string("a\0b\xFF", 4)};
  for (std::string text; text.size() < 300; text += static_cast<char>('!' + (text.size() % 90)))
    texts.push_back(text);
  const std::vector<std::byte> blob(5000, std::byte{0xAB});
  for (const std::size_t buffer_size : {64U, 4096U}) {
    const Document document = written<TypeParam>(
        [&](TypeParam& out) {
          out.write("texts", texts);
          out.write("blob", blob);
          out.write("literal", "Zoë");
        },
        {buffer_size});
    EXPECT_EQ(document.root().get("texts", std::vector<std::string>()), texts);
    EXPECT_EQ(document.root().get("blob", std::vector<std::byte>()), blob);
    EXPECT_EQ(document.root().get("literal", ""), "Zoë");
  }
}

TYPED_TEST(Writers, TheWorldGivesTheSameBytesAtAnyBufferSizeAndLoadsEqual) {
  const auto world = reference::make_world(500);
  const auto save = [&](auto& out) { out.write("world", world); };
  const auto expected = *encode<test::FastWriter>(save, {1 << 20});
  for (const std::size_t buffer_size : {64U, 65U, 127U, 1000U, 4097U}) {
    EXPECT_EQ(*encode<TypeParam>(save, {buffer_size}), expected) << buffer_size;
  }
  const Document document = *test::parse(expected);
  EXPECT_EQ(document.root().get("world", World(3)), world);
}

TYPED_TEST(Writers, FieldsListedOutOfMemoryOrderAreNotCopiedInBulk) {
  const Document document =
      written<TypeParam>([](TypeParam& out) { out.write("list", std::vector<Swapped>{{1, 2}}); });
  EXPECT_EQ(document.root().value("list")[0].scope().get("a", 0), 1);
  EXPECT_EQ(document.root().get("list", std::vector<Swapped>()).at(0).b, 2U);
}

TYPED_TEST(Writers, PartsOfRangesLoadInIndexOrder) {
  const auto world = reference::make_world(100);
  const std::vector<int> numbers{5, 6, 7};
  const Document document = written<TypeParam>([&](TypeParam& out) {
    detail::write_part<reference::Entity>(out, "world", 100, 60, &world[60], 40);
    detail::write_part<int>(out, "numbers", 3, 2, &numbers[2], 1);
    detail::write_part<reference::Entity>(out, "world", 100, 0, world.data(), 60);
    detail::write_part<int>(out, "numbers", 3, 0, numbers.data(), 2);
    detail::write_part<int>(out, "none", 0, 0, numbers.data(), 0);
  });
  const Reader in = document.root();
  EXPECT_EQ(in.size(), 3U);
  EXPECT_EQ(in.get("world", World()), world);
  EXPECT_EQ(in.get("numbers", std::vector<double>()), (std::vector<double>{5, 6, 7}));
  EXPECT_TRUE(in.get("none", numbers).empty());
  for (std::size_t i = 0; i < world.size(); ++i)
    EXPECT_EQ(in.value("world")[i].get(reference::Entity()), world[i]);
}

TYPED_TEST(Writers, RefusesTheDepthThatTheReaderRefuses) {
  test::SectionSettings tight;
  tight.encoder.limits.max_depth = 9;
  Tree tree;
  int refused = 0;
  for (int depth = 0; depth < 8; ++depth, tree = Tree{0, {tree}}) {
    const auto save = [&](TypeParam& out) {
      out.scope("in", [&](TypeParam& inner) { inner.write("tree", tree); });
    };
    const auto bytes = encode<TypeParam>(save, tight);
    EXPECT_EQ(static_cast<bool>(bytes),
              static_cast<bool>(test::parse(*encode<TypeParam>(save), tight)));
    if (bytes) continue;
    ++refused;
    EXPECT_EQ(bytes.error().code(), ErrorCode::limit_exceeded);
  }
  EXPECT_EQ(refused, 4);
}

TYPED_TEST(Writers, RefusesTheCountThatTheReaderRefuses) {
  test::SectionSettings tight;
  tight.encoder.limits.max_elements = 20;
  for (const std::size_t count : {20U, 21U}) {
    const auto save = [&](TypeParam& out) {
      out.write("text", std::string(100, 'x'));
      out.write("first", std::vector<std::uint8_t>(1));
      out.write("second", std::vector<std::uint8_t>(count));
    };
    EXPECT_EQ(static_cast<bool>(encode<TypeParam>(save, tight)), count == 20);
    EXPECT_EQ(static_cast<bool>(test::parse(*encode<TypeParam>(save), tight)), count == 20);
  }
}

TYPED_TEST(Writers, TheFirstFailureSticks) {
  const auto bytes = encode<TypeParam>([](TypeParam& out) {
    out.write("before", 1);
    out.fail({ErrorCode::invalid_argument, "first"});
    out.write("after", reference::make_world(3));
    out.fail({ErrorCode::io, "second"});
  });
  EXPECT_EQ(bytes.error().message(), "first");
}

TYPED_TEST(Writers, AnExceptionCaughtOutsideAScopeFailsTheSave) {
#if HITCHLESS_HAS_EXCEPTIONS
  const auto bytes = encode<TypeParam>([](TypeParam& out) {
    EXPECT_THROW(out.scope("half", [](TypeParam&) { throw std::runtime_error("game"); }),
                 std::runtime_error);
    out.write("after", 1);
  });
  EXPECT_EQ(bytes.error().code(), ErrorCode::cancelled);
#else
  GTEST_SKIP() << "this build has no exceptions";
#endif
}

TYPED_TEST(Writers, AValueIsCopiedToAnotherSaveWithoutKnowingItsType) {
  const auto world = reference::make_world(40);
  const Tree tree{1, {{2, {{3, {}}}}, {4, {}}}};
  const Document first = written<TypeParam>([&](TypeParam& out) {
    out.scope("mod", [&](TypeParam& mod) {
      detail::write_part<reference::Entity>(mod, "world", 40, 30, &world[30], 10);
      mod.write("tree", tree);
      detail::write_part<reference::Entity>(mod, "world", 40, 0, world.data(), 30);
    });
  });
  const Document second = written<TypeParam>([&](TypeParam& out) {
    out.write("other", std::vector<Swapped>(1));
    out.write("kept", first.root().value("mod"));
    out.write("absent", first.root().value("absent"));
  });
  EXPECT_EQ(second.root().scope("kept").get("world", World()), world);
  EXPECT_EQ(second.root().scope("kept").get("tree", Tree()), tree);
  EXPECT_FALSE(second.root().contains("absent"));
}

}  // namespace hitchless::writer_test

#include <hitchless/core/data_version.hpp>
#include <hitchless/io/message.hpp>

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/allocation_counter.hpp"
#include "support/storage_files.hpp"

namespace hitchless::test::message_test {

struct Move {
  std::int32_t distance = 0;
  std::string gait;
};
HITCHLESS_FIELDS(Move, distance, gait)

struct LaterMove {
  bool jump = true;
  float distance = 0;
};
HITCHLESS_FIELDS(LaterMove, jump, distance)

TEST(Messages, TheBodyIsAHeaderAndOneEntry) {
  MessageEncoder encoder({.data_version = 300});
  const auto body = *encoder.encode(Key::number(9), std::uint8_t{7});
  const auto expected = text_bytes({"\x01\xAC\x02\x05\x80\x09\0\0\0\0\0\0\0\x07", 14});
  EXPECT_TRUE(std::equal(body.begin(), body.end(), expected.begin(), expected.end()));
}

TEST(Messages, ALaterProgramReadsAnEarlierOnesMessage) {
  MessageEncoder encoder({.data_version = UINT32_MAX});
  ASSERT_TRUE(encoder.encode("move", Move{1, "first"}));
  const Document message = *decode_message(*encoder.encode("move", Move{42, "run"}));
  EXPECT_EQ(message.data_version(), UINT32_MAX);
  const LaterMove move = message.root().get("move", LaterMove{});
  EXPECT_EQ(move.distance, 42.0F);
  EXPECT_TRUE(move.jump);
}

TEST(Messages, EachInheritsTheGamesDataVersionUnlessGivenItsOwn) {
  MessageEncoder inheriting;
  MessageEncoder fixed({.data_version = 2});
  for (const std::uint32_t version : {7U, 8U, 0U}) {
    set_data_version(version);
    EXPECT_EQ((*decode_message(*inheriting.encode("n", 1))).data_version(), version);
    EXPECT_EQ((*decode_message(*fixed.encode("n", 1))).data_version(), 2U);
  }
}

TEST(Messages, NamesTravelOnlyWhenAskedFor) {
  for (const bool record_names : {false, true}) {
    MessageEncoder encoder({.record_names = record_names});
    const Document message = *decode_message(*encoder.encode("move", Move{}));
    const Member move = *message.root().begin();
    EXPECT_EQ(move.name, record_names ? "move" : "");
    EXPECT_EQ((*move.value.scope().begin()).name, record_names ? "distance" : "");
  }
}

TEST(Messages, RepeatedScopesKeepTheirKeysForOlderReceivers) {
  MessageEncoder encoder;
  const Document message = *decode_message(*encoder.encode([](Writer& out) {
    for (std::uint64_t i = 0; i < 40; ++i)
      out.scope(Key::number(i), [&](Writer& one) { one.write("hp", i); });
  }));
  EXPECT_EQ(message.root().scope(Key::number(39)).get("hp", 0), 39);
  EXPECT_EQ(detail::type_count(message), 0U);
}

TEST(Messages, MapsAndSetsAreArraysForOlderReceivers) {
  MessageEncoder encoder;
  // The format, the data version, the tag of a definition, and then its kind.
  constexpr auto array = static_cast<std::byte>(Kind::array);
  EXPECT_EQ((*encoder.encode("map", std::map<int, int>()))[4], array);
  EXPECT_EQ((*encoder.encode("set", std::set<int>()))[4], array);
}

TEST(Messages, ABodyDoesNotDependOnEarlierOnes) {
  // More types than are found without a hash table, and then one of them again.
  using Deep = std::vector<std::array<
      std::optional<std::vector<std::array<std::optional<std::vector<std::array<Move, 1>>>, 1>>>,
      1>>;
  const auto body_of = [](MessageEncoder& encoder, int kind) {
    const auto body = *encoder.encode([&](Writer& out) {
      if (kind % 2 == 1) out.write("first", kind);
      if (kind >= 2) out.write("deep", Deep());
      out.write("move", Move{kind, "run"});
    });
    return std::vector(body.begin(), body.end());
  };
  MessageEncoder lasting;
  for (const std::uint32_t version : {0U, 3U, 0U}) {
    set_data_version(version);
    for (const int kind : {1, 0, 2, 3, 0, 2, 1}) {
      MessageEncoder fresh;
      EXPECT_EQ(body_of(lasting, kind), body_of(fresh, kind)) << version << ' ' << kind;
    }
  }
}

TEST(Messages, EverySizeSurvivesTheEncodersGrowing) {
  for (std::size_t size = 380; size < 1100; ++size) {
    MessageEncoder encoder;
    const std::string gait(size, 'x');
    const Document message = *decode_message(*encoder.encode([&](Writer& out) {
      out.write("gait", gait);
      out.write("move", Move{7, "run"});
    }));
    ASSERT_EQ(message.root().get("gait", ""), gait);
    ASSERT_EQ(message.root().get("move", Move{}).gait, "run");
  }
}

TEST(Messages, AWarmEncoderAllocatesNothing) {
  MessageEncoder encoder;
  const Move large{1, std::string(10000, 'x')};
  ASSERT_TRUE(encoder.encode("move", large));
  const auto body = [&] {
    const AllocationCounter allocations;
    const auto encoded = encoder.encode("move", large);
    EXPECT_EQ(allocations.count(), 0U);
    return *encoded;
  }();
  const Document message = *decode_message(body);
  EXPECT_EQ(message.root().get("move", Move{}).gait, large.gait);
}

TEST(Messages, AFailureSpoilsNoLaterMessage) {
  MessageEncoder encoder({.limits = {.max_decoded_size = 200}});
  EXPECT_EQ(failure_of(encoder.encode("move", Move{1, std::string(5000, 'x')})),
            ErrorCode::limit_exceeded);
#if HITCHLESS_HAS_EXCEPTIONS
  const auto interrupted = [](Writer& out) {
    out.write("left", 1);
    throw std::runtime_error("game code");
  };
  EXPECT_THROW(static_cast<void>(encoder.encode(interrupted)), std::runtime_error);
#endif
  const Document message = *decode_message(*encoder.encode("n", 5));
  EXPECT_EQ(message.root().size(), 1U);
  EXPECT_EQ(message.root().get("n", 0), 5);
}

TEST(Messages, BadBodiesAreRefusedByCause) {
  EXPECT_EQ(failure_of(decode_message({})), ErrorCode::truncated);
  EXPECT_EQ(failure_of(decode_message(text_bytes("\x01\x80"))), ErrorCode::truncated);
  EXPECT_EQ(failure_of(decode_message(text_bytes("\x03\x01"))), ErrorCode::newer_format);
  EXPECT_EQ(failure_of(decode_message(text_bytes("\x01\xFF\xFF\xFF\xFF\x1F"))), ErrorCode::damaged);
  MessageEncoder encoder;
  const auto body = *encoder.encode("move", Move{1, "run"});
  EXPECT_EQ(failure_of(decode_message(body.first(body.size() - 1))), ErrorCode::damaged);
  EXPECT_EQ(failure_of(decode_message(body, {.max_decoded_size = 8})), ErrorCode::limit_exceeded);
}

}  // namespace hitchless::test::message_test

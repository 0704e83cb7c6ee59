// A decoder that lasts, and connections that send each shape once.
#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/io/message.hpp>
#include <hitchless/pointers.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "support/allocation_counter.hpp"
#include "support/raw_section.hpp"
#include "support/save_bytes.hpp"
#include "support/storage_files.hpp"

namespace hitchless::test::message_decoder {

struct Move {
  float x = 0;
  float y = 0;
  bool operator==(const Move&) const = default;
};
HITCHLESS_FIELDS(Move, x, y)

/// As large as a `Move`, so only its shape tells it from one.
struct Hit {
  std::int32_t damage = 0;
  std::int32_t x = 0;
  bool operator==(const Hit&) const = default;
};
HITCHLESS_FIELDS(Hit, damage, x)

struct Unit {
  std::string name;
  std::vector<Move> path;
  bool operator==(const Unit&) const = default;
};
HITCHLESS_FIELDS(Unit, name, path)

namespace {

using Body = std::vector<std::byte>;
constexpr MessageOptions once{.send_shapes_once = true};

Body copy_of(const Result<MessageEncoder::Body>& body) { return {body->begin(), body->end()}; }

Body move_from(MessageEncoder& encoder, float x) {
  return copy_of(encoder.encode("move", Move{x, 0}));
}

/// The `x` of the message's only value, or else the error's message.
std::string x_of(const Result<Document>& message) {
  if (!message) return std::string(message.error().message());
  return std::to_string((*message->root().begin()).value.scope().get("x", -1));
}

::testing::AssertionResult is_out_of_turn(const Result<Document>& message, std::string_view cause) {
  if (failure_of(message) == ErrorCode::mismatch && x_of(message).find(cause) != std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << x_of(message);
}

TEST(MessageDecoder, AllocatesNothingOnceWarm) {
  const std::vector<Unit> units(300, {"a name that is too long to lie in its string", {{1, 2}}});
  for (const MessageOptions& options : {MessageOptions(), once}) {
    MessageEncoder encoder(options);
    MessageDecoder decoder;
    std::vector<Unit> live;
    std::vector<Document> queue;
    const auto tick = [&] {
      queue.clear();
      for (std::int32_t i = 0; i < 10; ++i) {
        queue.push_back(*decoder.decode(*encoder.encode("move", Move{1, 2})));
        queue.push_back(*decoder.decode(*encoder.encode("hit", Hit{i, 4})));
      }
      queue.push_back(*decoder.decode(*encoder.encode("units", units)));
      return queue.back().root().read("units", live) &&
             queue[5].root().get("hit", Hit()).damage == 2;
    };
    ASSERT_TRUE(tick() && tick());
    const AllocationCounter allocations;
    EXPECT_TRUE(tick());
    EXPECT_EQ(allocations.count(), 0U);
    EXPECT_EQ(live, units);
  }
}

TEST(MessageDecoder, KeptMessagesOutliveLaterOnesAndTheDecoder) {
  std::vector<Document> kept;
  {
    MessageEncoder encoder({.record_names = true, .send_shapes_once = true});
    MessageDecoder decoder;
    for (int i = 0; i < 100; ++i) {
      if (i % 7 == 0) encoder.start_over();
      kept.push_back(*decoder.decode(i % 2 == 0 ? *encoder.encode("hit", Hit{0, i})
                                                : move_from(encoder, static_cast<float>(i))));
    }
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const Member member = *kept[i].root().begin();
    EXPECT_EQ(x_of(kept[i]), std::to_string(i));
    EXPECT_EQ(member.name, i % 2 == 0 ? "hit" : "move");
    EXPECT_EQ(member.value.type_name(), i % 2 == 0 ? "Hit" : "Move");
  }
}

TEST(MessageDecoder, RelayedValuesKeepTheirOwnTypes) {
  // Each decoder's types come to lie where those of the one before it did.
  MessageEncoder sender;
  MessageEncoder relay(once);
  MessageDecoder receiver;
  for (int i = 0; i < 1500; ++i) {
    const Document got = *decode_message(i % 3 == 0 ? *sender.encode("move", Hit{0, i})
                                                    : move_from(sender, static_cast<float>(i)));
    const auto body = relay.encode([&](Writer& out) { out.write("on", got.root().value("move")); });
    ASSERT_EQ(x_of(receiver.decode(*body)), std::to_string(i));
  }
}

TEST(MessageDecoder, EachMessageHasObjectsOfItsOwn) {
  using Pointers = std::vector<std::shared_ptr<Move>>;
  for (const MessageOptions& options : {MessageOptions(), once}) {
    MessageEncoder encoder(options);
    MessageDecoder decoder;
    const auto move = std::make_shared<Move>();
    std::vector<Pointers> received;
    for (const float x : {0.F, 1.F, 2.F}) {
      move->x = x;
      const Document message = *decoder.decode(*encoder.encode("moves", Pointers{move, move}));
      received.push_back(message.root().get("moves", Pointers()));
    }
    for (std::size_t i = 0; i < received.size(); ++i) {
      ASSERT_EQ(received[i].size(), 2U);
      EXPECT_EQ(received[i][0], received[i][1]);
      EXPECT_EQ(received[i][0]->x, static_cast<float>(i));
    }
    const std::weak_ptr<Move> last = received.back()[0];
    received.clear();
    EXPECT_TRUE(last.expired());
  }
}

TEST(ShapesOnce, TheBytesAreAsDocumented) {
  MessageEncoder encoder({.data_version = 5, .send_shapes_once = true});
  const Body opening = copy_of(encoder.encode(Key::number(9), std::uint8_t{7}));
  const auto expected = text_bytes({"\x02\0\0\x05\0\x05\x80\x09\0\0\0\0\0\0\0\x07", 16});
  EXPECT_EQ(opening, Body(expected.begin(), expected.end()));

  const std::uint64_t stamp = detail::checksum(opening, 0) + 1;
  EXPECT_EQ(copy_of(encoder.encode(Key::number(9), std::uint8_t{8})),
            RawSection().put(2, 1).put(2, 1).put(stamp, 4).put(8, 1).bytes);
  EXPECT_EQ(copy_of(encoder.encode(Key::number(3), std::uint8_t{8})), RawSection()
                                                                          .put(2, 1)
                                                                          .put(1, 1)
                                                                          .put(stamp + 1, 4)
                                                                          .put(0, 1)
                                                                          .entry(RawSection::u8, 3)
                                                                          .put(8, 1)
                                                                          .bytes);
}

TEST(ShapesOnce, TwoFloatsTakeFourteenBytesFromTheSecondOn) {
  MessageEncoder encoder(once);
  MessageDecoder decoder;
  EXPECT_EQ(x_of(decoder.decode(*encoder.encode("hit", Hit{1, 2}))), "2");
  EXPECT_EQ(x_of(decoder.decode(move_from(encoder, 3))), "3");
  const Body second = move_from(encoder, 4);
  EXPECT_EQ(second.size(), 14U);
  EXPECT_EQ(x_of(decoder.decode(second)), "4");
}

TEST(ShapesOnce, AMessageOutOfTurnIsRefusedWithItsCause) {
  MessageEncoder encoder(once);
  std::vector<Body> sent;
  for (const float x : {0.F, 1.F, 2.F, 3.F}) sent.push_back(move_from(encoder, x));
  sent.push_back(copy_of(encoder.encode("hit", Hit{0, 4})));
  sent.push_back(copy_of(encoder.encode("hit", Hit{0, 5})));

  MessageDecoder decoder;
  EXPECT_TRUE(is_out_of_turn(decoder.decode(sent[1]), "start_over"));
  EXPECT_TRUE(is_out_of_turn(decode_message(sent[1]), "start_over"));
  EXPECT_EQ(x_of(decoder.decode(sent[0])), "0");
  EXPECT_TRUE(is_out_of_turn(decoder.decode(sent[3]), "the 2 before it did not arrive"));
  EXPECT_EQ(x_of(decoder.decode(sent[1])), "1");
  EXPECT_TRUE(is_out_of_turn(decoder.decode(sent[1]), "repeated or late"));
  EXPECT_EQ(x_of(decoder.decode(sent[2])), "2");
  EXPECT_EQ(x_of(decoder.decode(sent[3])), "3");
  EXPECT_TRUE(is_out_of_turn(decoder.decode(sent[5]), "one with shapes is missing"));
}

TEST(ShapesOnce, AnotherEncodersMessageIsRefused) {
  MessageEncoder old_connection(once);
  MessageEncoder new_connection(once);
  MessageDecoder decoder;
  ASSERT_TRUE(decoder.decode(move_from(old_connection, 1)));
  const Body opening = copy_of(new_connection.encode("move", Hit{1, 2}));
  const Body second = copy_of(new_connection.encode("move", Hit{3, 4}));
  EXPECT_TRUE(is_out_of_turn(decoder.decode(second), "another encoder"));
  EXPECT_EQ(x_of(decoder.decode(opening)), "2");
  EXPECT_EQ(x_of(decoder.decode(second)), "4");
}

TEST(ShapesOnce, StartingOverServesALateJoinerAndMendsAGap) {
  MessageEncoder broadcast(once);
  MessageEncoder aside;
  MessageDecoder early;
  MessageDecoder late;
  ASSERT_TRUE(early.decode(move_from(broadcast, 1)));
  ASSERT_TRUE(broadcast.encode("never sent", Hit{}));
  broadcast.start_over();
  for (const int x : {2, 3, 4}) {
    const auto body = *broadcast.encode("hit", Hit{0, x});
    EXPECT_EQ(x_of(early.decode(body)), std::to_string(x));
    EXPECT_EQ(x_of(late.decode(body)), std::to_string(x));
    EXPECT_EQ(x_of(late.decode(move_from(aside, 9))), "9");
  }
}

TEST(ShapesOnce, AFailedMessageSpoilsNoLaterOne) {
  MessageEncoder encoder({.limits = {.max_decoded_size = 300}, .send_shapes_once = true});
  MessageDecoder decoder;
  ASSERT_TRUE(decoder.decode(move_from(encoder, 1)));
  EXPECT_EQ(failure_of(encoder.encode("unit", Unit{std::string(5000, 'x'), {}})),
            ErrorCode::limit_exceeded);
  const Document unit = *decoder.decode(*encoder.encode("unit", Unit{"ann", {}}));
  EXPECT_EQ(unit.root().get("unit", Unit()).name, "ann");
#if HITCHLESS_HAS_EXCEPTIONS
  const auto interrupted = [](Writer& out) {
    out.write("hit", Hit{});
    throw std::runtime_error("game code");
  };
  EXPECT_THROW(static_cast<void>(encoder.encode(interrupted)), std::runtime_error);
#endif
  EXPECT_EQ(x_of(decoder.decode(*encoder.encode("hit", Hit{0, 2}))), "2");
}

TEST(ShapesOnce, ARefusedMessageSpoilsNoLaterOne) {
  MessageEncoder encoder(once);
  MessageDecoder decoder({.max_decoded_size = 300});
  const auto name_in = [&](std::span<const std::byte> body) {
    const auto message = decoder.decode(body);
    return message ? message->root().get("unit", Unit()).name : "refused";
  };
  EXPECT_EQ(name_in(*encoder.encode("unit", Unit{"first", {}})), "first");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(failure_of(decoder.decode(*encoder.encode("unit", Unit{std::string(400, 'x'), {}}))),
              ErrorCode::limit_exceeded);
  }
  for (const bool opens : {false, true}) {
    if (opens) encoder.start_over();
    const Body body = copy_of(encoder.encode("unit", Unit{"next", {}}));
    for (const std::size_t size : {std::size_t{0}, std::size_t{3}, body.size() - 1})
      EXPECT_EQ(name_in(std::span(body).first(size)), "refused");
    EXPECT_EQ(name_in(body), "next");
  }
}

TEST(ShapesOnce, EachMessageHasItsOwnDataVersion) {
  MessageEncoder encoder(once);
  MessageDecoder decoder;
  for (const std::uint32_t version : {7U, 7U, 8U, 8U, 0U}) {
    set_data_version(version);
    const Document message = *decoder.decode(move_from(encoder, 2));
    EXPECT_EQ(message.data_version(), version);
    // Another build's struct: one field less, one more, and one of another type.
    EXPECT_EQ(message.root().get("move", Hit{9, 0}), (Hit{9, 2}));
  }
}

TEST(ShapesOnce, EndlessKindsTakeNoMoreMemoryAtEitherEnd) {
  MeteredAllocator meter;
  MessageEncoder encoder({.allocator = &meter, .send_shapes_once = true});
  MessageDecoder decoder({}, &meter);
  std::size_t early_peak = 0;
  for (std::uint64_t i = 0; i < 5000; ++i) {
    const Document message = *decoder.decode(*encoder.encode(Key::number(i), i));
    ASSERT_EQ(message.root().get(Key::number(i), UINT64_MAX), i);
    if (i < 1100) early_peak = std::max(early_peak, meter.held);
    ASSERT_LE(meter.held, early_peak);
  }
}

TEST(ShapesOnce, APeerThatNeverStartsOverIsRefused) {
  // Many small types, and a few large ones.
  for (const std::size_t fields : {std::size_t{0}, std::size_t{2000}}) {
    MessageDecoder decoder;
    Body body = RawSection().put(2, 1).put(0, 4).bytes;
    std::uint64_t print = 0;
    std::uint32_t accepted = 0;
    while (decoder.decode(body)) {
      ASSERT_LT(++accepted, 20U);
      print = detail::checksum(body, print);
      RawSection next;
      next.put(2, 1).put(1, 1).put(print + accepted, 4).put(0, 1);
      for (int i = 0; i < 200 && fields == 0; ++i) next.holder(Kind::optional, RawSection::u8);
      if (fields != 0) next.record(std::vector(fields, RawSection::u8));
      body = next.bytes;
    }
    EXPECT_EQ(accepted, 7U);
    EXPECT_TRUE(is_out_of_turn(decoder.decode(body), "start_over"));
    MessageEncoder honest(once);
    EXPECT_EQ(x_of(decoder.decode(move_from(honest, 1))), "1");
  }
}

TEST(ShapesOnce, BadHeadersAreRefusedByCause) {
  MessageEncoder encoder(once);
  MessageDecoder decoder;
  Body opening = move_from(encoder, 1);
  ASSERT_TRUE(decoder.decode(opening));
  Body brief = move_from(encoder, 2);
  EXPECT_EQ(failure_of(decoder.decode(std::span(brief).first(5))), ErrorCode::truncated);
  brief[1] = std::byte{3};
  EXPECT_EQ(x_of(decoder.decode(brief)), "a message names a heading that was never sent");
  opening[4] = std::byte{100};
  EXPECT_EQ(x_of(decoder.decode(opening)), "a message's heading lies past its end");
}

TEST(ShapesOnce, NoDeliveryGivesWrongValues) {
  using Order = std::variant<Move, Hit>;
  std::mt19937 random(19);
  MessageEncoder encoder(once);
  MessageDecoder decoder;
  std::vector<Body> sent;
  std::vector<Order> orders;
  std::size_t refused = 0;
  bool is_in_step = true;
  for (std::int32_t i = 0; i < 2000; ++i) {
    if (random() % 16 == 0) {
      encoder.start_over();
      is_in_step = true;
    }
    orders.push_back(random() % 2 == 0 ? Order(Move{static_cast<float>(i), 1}) : Order(Hit{i, 2}));
    // A variant's alternative is defined in the middle of a message.
    sent.push_back(copy_of(encoder.encode([&](Writer& out) {
      if (random() % 3 == 0) out.write(Key::number(random() % 4), Unit());
      out.write("order", orders.back());
    })));
    const std::size_t back =
        random() % 12 == 0 ? random() % std::min<std::size_t>(sent.size(), 30) : 0;
    is_in_step = is_in_step && back == 0;
    const auto message = decoder.decode(sent[sent.size() - 1 - back]);
    if (message) {
      ASSERT_EQ(message->root().get("order", Order()), orders[sent.size() - 1 - back]) << i;
    } else {
      ASSERT_FALSE(is_in_step) << i;
      ASSERT_EQ(message.error().code(), ErrorCode::mismatch) << i;
      ++refused;
    }
  }
  EXPECT_GT(refused, 100U);
}

}  // namespace
}  // namespace hitchless::test::message_decoder

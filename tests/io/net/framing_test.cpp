#include <hitchless/io/framing.hpp>

#include <gtest/gtest.h>

#include "support/storage_files.hpp"

namespace hitchless::test::framing_test {
namespace {

using Texts = std::vector<std::string>;

std::string text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct Wire final : Sink {
  Result<void> append(std::span<const std::byte> bytes) override {
    text += text_of(bytes);
    return {};
  }
  std::string text;
};

Result<void> feed(FrameDecoder& decoder, std::string_view piece, Texts& frames) {
  for (auto input = text_bytes(piece); !input.empty();) {
    const auto frame = decoder.next(input);
    if (!frame) return frame.error();
    if (const auto& body = *frame) frames.push_back(text_of(*body));
  }
  return {};
}

TEST(Framing, ThePrefixIsAVarint) {
  const auto prefix_of = [](std::uint32_t size) {
    const FramePrefix prefix(size);
    return text_of(prefix.bytes());
  };
  EXPECT_EQ(prefix_of(0), std::string(1, '\0'));
  EXPECT_EQ(prefix_of(127), "\x7F");
  EXPECT_EQ(prefix_of(128), "\x80\x01");
  EXPECT_EQ(prefix_of(300), "\xAC\x02");
  EXPECT_EQ(prefix_of(max_frame_size), "\xFF\xFF\xFF\xFF\x07");
}

TEST(Framing, FramesDecodeAlikeAtEveryPairOfSplitPoints) {
  const Texts sent = {"", "one", std::string(127, 'x') + "end", "", "\x80\xFF", ""};
  Wire wire;
  for (const std::string& body : sent) ASSERT_TRUE(write_frame(wire, text_bytes(body)));
  const std::string_view stream = wire.text;
  for (std::size_t first = 0; first <= stream.size(); ++first) {
    for (std::size_t second = first; second <= stream.size(); ++second) {
      FrameDecoder decoder;
      Texts received;
      ASSERT_TRUE(feed(decoder, stream.substr(0, first), received) &&
                  feed(decoder, stream.substr(first, second - first), received) &&
                  feed(decoder, stream.substr(second), received) && decoder.finish());
      ASSERT_EQ(received, sent) << first << ", " << second;
    }
  }
}

TEST(Framing, ABodyThatArrivesWholeIsNotCopied) {
  FrameDecoder decoder;
  auto prefix = text_bytes("\x02");
  ASSERT_FALSE(decoder.next(prefix)->has_value());
  const auto arrived = text_bytes("hi\x01!");
  auto input = arrived;
  EXPECT_EQ(decoder.next(input)->value_or(FrameDecoder::Frame()).data(), arrived.data());
  EXPECT_EQ(decoder.next(input)->value_or(FrameDecoder::Frame()).data(), &arrived[3]);
}

TEST(Framing, AnOverlongLengthIsRefusedAtOnceAndForGood) {
  Texts frames;
  FrameDecoder small(3);
  EXPECT_TRUE(feed(small, "\x03xyz", frames));
  EXPECT_EQ(failure_of(feed(small, "\x84", frames)), ErrorCode::limit_exceeded);
  EXPECT_EQ(failure_of(feed(small, "\x01x", frames)), ErrorCode::limit_exceeded);
  EXPECT_EQ(failure_of(small.finish()), ErrorCode::limit_exceeded);
  FrameDecoder largest(~std::uint32_t{0});
  EXPECT_EQ(failure_of(feed(largest, "\x80\x80\x80\x80\x10", frames)), ErrorCode::limit_exceeded);
  FrameDecoder endless;
  EXPECT_EQ(failure_of(feed(endless, "\x80\x80\x80\x80\x80", frames)), ErrorCode::damaged);
  EXPECT_EQ(frames, Texts{"xyz"});
}

TEST(Framing, AStreamThatEndsInsideAFrameIsTruncated) {
  for (const char* stream : {"\x80", "\x02", "\x02x"}) {
    FrameDecoder decoder;
    Texts frames;
    ASSERT_TRUE(feed(decoder, stream, frames));
    EXPECT_EQ(failure_of(decoder.finish()), ErrorCode::truncated);
  }
}

}  // namespace
}  // namespace hitchless::test::framing_test

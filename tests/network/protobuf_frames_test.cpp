// Frames against libprotobuf's delimited streams, over a loopback socket.
#include <hitchless/io/framing.hpp>

#include <google/protobuf/util/delimited_message_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <gtest/gtest.h>

#include <future>

#include "socket.hpp"

namespace hitchless::test::protobuf_frames_test {
namespace {

namespace pb = google::protobuf;
using network::Socket;

class ProtobufFrames : public testing::Test {
 protected:
  /// Their bodies lie on both sides of each step in the length's size.
  ProtobufFrames() {
    for (const std::size_t size : {0U, 1U, 125U, 126U, 16380U, 16381U, 0U, 2097147U, 2097148U}) {
      messages.emplace_back().set_value(std::string(size, static_cast<char>(size)));
    }
  }

  std::vector<pb::BytesValue> messages;
  Socket listener = *Socket::listen();
  Socket ours = *Socket::connect(listener.port());
  Socket theirs = *listener.accept();
};

TEST_F(ProtobufFrames, ProtobufReadsOurs) {
  [[maybe_unused]] const auto sender = std::async(std::launch::async, [&] {
    for (const pb::BytesValue& message : messages) {
      const std::string body = message.SerializeAsString();
      EXPECT_TRUE(write_frame(ours, std::as_bytes(std::span(body))));
    }
    shutdown(ours.descriptor(), SHUT_WR);
  });
  pb::io::FileInputStream stream(theirs.descriptor());
  bool clean_end = false;
  for (const pb::BytesValue& sent : messages) {
    pb::BytesValue received;
    ASSERT_TRUE(pb::util::ParseDelimitedFromZeroCopyStream(&received, &stream, &clean_end));
    EXPECT_TRUE(received.value() == sent.value()) << sent.value().size();
  }
  pb::BytesValue extra;
  EXPECT_FALSE(pb::util::ParseDelimitedFromZeroCopyStream(&extra, &stream, &clean_end));
  EXPECT_TRUE(clean_end);
}

TEST_F(ProtobufFrames, WeReadProtobufs) {
  [[maybe_unused]] const auto sender = std::async(std::launch::async, [&] {
    for (const pb::BytesValue& message : messages) {
      EXPECT_TRUE(pb::util::SerializeDelimitedToFileDescriptor(message, theirs.descriptor()));
    }
    shutdown(theirs.descriptor(), SHUT_WR);
  });
  FrameDecoder decoder;
  std::array<std::byte, 1000> room{};
  std::size_t count = 0;
  for (auto input = *ours.receive(room); !input.empty();) {
    if (const auto body = *decoder.next(input)) {
      pb::BytesValue received;
      ASSERT_TRUE(received.ParseFromArray(body->data(), static_cast<int>(body->size())));
      EXPECT_TRUE(received.value() == messages.at(count++).value()) << count;
    }
    if (input.empty()) input = *ours.receive(room);
  }
  EXPECT_TRUE(decoder.finish());
  EXPECT_EQ(count, messages.size());
}

}  // namespace
}  // namespace hitchless::test::protobuf_frames_test

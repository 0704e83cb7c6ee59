// First inputs of the frames fuzzer.
#pragma once

#include <hitchless/io/framing.hpp>
#include <hitchless/io/message.hpp>

#include <vector>

#include "fuzz/sample.hpp"

namespace hitchless::fuzz {

/// Two bytes of settings, then messages of a few kinds, each of which comes again.
inline std::vector<std::byte> frame_seed(const MessageOptions& options) {
  std::vector stream{std::byte{6}, std::byte{0}};
  const auto send = [&](const Result<MessageEncoder::Body>& body) {
    const FramePrefix prefix(static_cast<std::uint32_t>(body->size()));
    stream.insert(stream.end(), prefix.bytes().begin(), prefix.bytes().end());
    stream.insert(stream.end(), body->begin(), body->end());
  };
  MessageEncoder encoder(options);
  for (std::int16_t round = 0; round < 3; ++round) {
    if (round == 2) encoder.start_over();
    send(encoder.encode("point", Point{1, round}));
    send(encoder.encode([&](Writer& out) {
      out.write("round", round);
      out.scope("inner", [](Writer& inner) { inner.write("points", std::vector<Point>(2)); });
      out.write("units", std::vector<Unit>{{7, "scout", {{1, 2}}, 9, {1, 2, 3}}});
    }));
  }
  return stream;
}

}  // namespace hitchless::fuzz

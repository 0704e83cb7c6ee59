// What client and server say to each other, and the connection that carries it.
//
//   "spawn": Spawn   is answered by  "spawned": the new unit's id
//   "join": true     is answered by  "piece": bytes, any number of times, then "joined": true
#pragma once

#include <hitchless/io/framing.hpp>
#include <hitchless/io/message.hpp>

#include <array>
#include <cstdio>
#include <optional>
#include <string>

#include "socket.hpp"

namespace network {

struct Spawn {
  std::string name;
  float x = 0;
  float y = 0;
};
HITCHLESS_FIELDS(Spawn, name, x, y)

struct Unit {
  std::uint32_t id = 0;
  Spawn origin;
};
HITCHLESS_FIELDS(Unit, id, origin)

class Connection {
 public:
  explicit Connection(Socket socket) : socket_(std::move(socket)) {}

  template <class T>
  Result<void> send(const hitchless::Key& kind, const T& value) {
    const auto body = encoder_.encode(kind, value);
    if (!body) return body.error();
    return hitchless::write_frame(socket_, *body);
  }

  /// The next message. `ErrorCode::not_found` once the peer has closed between two messages.
  Result<hitchless::Document> receive() {
    for (;;) {
      const auto frame = frames_.next(arrived_);
      if (!frame) return frame.error();
      if (*frame) return decoder_.decode(**frame);

      const auto more = socket_.receive(room_);
      if (!more) return more.error();
      arrived_ = *more;
      if (!arrived_.empty()) continue;
      if (const auto ended = frames_.finish(); !ended) return ended.error();
      return hitchless::Error(hitchless::ErrorCode::not_found, "the peer has closed");
    }
  }

 private:
  static constexpr std::uint32_t max_message_size = 1 << 20;

  Socket socket_;
  // TCP delivers every message in order, and a failed send ends the connection.
  hitchless::MessageEncoder encoder_{{.send_shapes_once = true}};
  hitchless::FrameDecoder frames_{max_message_size};
  hitchless::MessageDecoder decoder_{{.max_decoded_size = max_message_size}};
  std::array<std::byte, 16384> room_{};
  std::span<const std::byte> arrived_;
};

/// Prints the error, and returns the exit status for it.
inline int report(const hitchless::Error& error) {
  std::fprintf(stderr, "%s\n", error.message().data());
  return 1;
}

}  // namespace network

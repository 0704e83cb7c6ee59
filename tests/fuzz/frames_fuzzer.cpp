// A stream must give the same frames and the same end, however it is cut into pieces. A decoder
// must make the same of a message whatever it has seen before, and so must an encoder.
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/io/framing.hpp>
#include <hitchless/io/message.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "fuzz/sample.hpp"
#include "net/message_header.hpp"

namespace hitchless::fuzz {
namespace {

using Body = std::vector<std::byte>;
using Form = detail::MessageHeader::Form;

struct Outcome {
  std::vector<Body> frames;
  std::optional<ErrorCode> error;

  bool operator==(const Outcome&) const = default;
};

Outcome decode(std::span<const std::byte> stream, std::size_t piece_size, std::uint32_t max_size) {
  FrameDecoder decoder(max_size);
  Outcome outcome;
  while (!stream.empty()) {
    // A copy, so that a frame that points into an earlier piece is caught.
    const auto next = stream.first(std::min(piece_size, stream.size()));
    const std::vector<std::byte> piece(next.begin(), next.end());
    stream = stream.subspan(piece.size());
    for (std::span<const std::byte> input = piece; !input.empty();) {
      const auto frame = decoder.next(input);
      if (!frame) break;
      if (!*frame) continue;
      require((*frame)->size() <= max_size);
      outcome.frames.emplace_back((*frame)->begin(), (*frame)->end());
    }
  }
  if (const auto ended = decoder.finish(); !ended) outcome.error = ended.error().code();
  return outcome;
}

Result<MessageEncoder::Body> copy_with(MessageEncoder& encoder, const Document& message) {
  return encoder.encode([&](Writer& out) {
    for (const Member& member : message.root()) out.write(member.key, member.value);
  });
}

/// Its types, names and values, spelled in one way. Empty if it is refused, or too large for that.
Body contents_of(const Result<Document>& message) {
  if (!message) return {};
  static_cast<void>(message->root().get("point", Point{}));
  static_cast<void>(message->root().get("units", std::vector<Unit>()));
  MessageEncoder encoder({.record_names = true, .limits = limits});
  const auto body = copy_with(encoder, *message);
  return body ? Body(body->begin(), body->end()) : Body();
}

/// Gives messages the stamps that are due, which a fuzzer would never hit upon.
class Stamper {
 public:
  Body stamped(const Body& body) {
    std::span<const std::byte> items = body;
    auto header = detail::take_header(items);
    header_ = header ? *header : detail::MessageHeader();
    if (needs_no_other()) return body;
    header_.stamp = static_cast<std::uint32_t>(print_) + number_;
    Body made(detail::MessageHeader::max_size);
    made.erase(made.begin(),
               made.end() - static_cast<std::ptrdiff_t>(detail::put_header_before(header_, made)));
    made.insert(made.end(), items.begin(), items.end());
    return made;
  }

  // These are about the last one that was stamped.
  [[nodiscard]] bool needs_no_other() const {
    return header_.form == Form::alone || header_.form == Form::opening;
  }
  void accepted(const Body& body) {
    if (header_.form == Form::alone) return;
    const bool opens = header_.form == Form::opening;
    number_ = (opens ? header_.stamp : number_) + 1;
    if (header_.form != Form::brief) print_ = detail::checksum(body, opens ? 0 : print_);
  }

 private:
  detail::MessageHeader header_;
  std::uint64_t print_ = 0;
  std::uint32_t number_ = 0;
};

/// Passes messages on with each shape sent once.
class Relay {
 public:
  void check(const Document& message) {
    const auto alone = copy_with(alone_, message);
    const auto connected = copy_with(connected_, message);
    if (!connected) return;
    const auto arrived = decoder_.decode(*connected);
    require(static_cast<bool>(arrived));
    if (alone) require(contents_of(arrived) == contents_of(decode_message(*alone, limits)));
  }

 private:
  MessageEncoder alone_{{.limits = limits}};
  MessageEncoder connected_{{.limits = limits, .send_shapes_once = true}};
  MessageDecoder decoder_{limits};
};

void read_messages(const std::vector<Body>& bodies, bool stamps) {
  MessageDecoder decoder(limits);
  Stamper stamper;
  Relay relay;
  std::vector<std::pair<Document, Body>> kept;
  for (const Body& given : bodies) {
    const Body stamped = stamper.stamped(given);
    const Body& body = stamps ? stamped : given;
    const auto message = decoder.decode(body);
    const Body contents = contents_of(message);
    if (stamper.needs_no_other()) {
      const auto afresh = decode_message(body, limits);
      require(message ? afresh && contents == contents_of(afresh)
                      : !afresh && message.error().message() == afresh.error().message());
    }
    if (!message) continue;
    stamper.accepted(body);
    relay.check(*message);
    if (body.size() % 3 == 0) kept.emplace_back(*message, contents);
  }
  for (const auto& [message, contents] : kept) require(contents_of(message) == contents);
}

void read_stream(std::span<const std::byte> stream, std::size_t piece_size, std::uint8_t settings) {
  const std::uint32_t max_size = UINT32_MAX >> (settings % 32);
  const Outcome whole = decode(stream, stream.size(), max_size);
  require(decode(stream, piece_size, max_size) == whole);
  read_messages(whole.frames, settings < 192);
}

}  // namespace
}  // namespace hitchless::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  hitchless::fuzz::read_stream(std::as_bytes(std::span(data, size).subspan(2)),
                               std::size_t{data[0]} + 1, data[1]);
  return 0;
}

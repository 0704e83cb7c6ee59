#include "net/message_header.hpp"

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/container/varint.hpp>

#include <algorithm>
#include <array>

namespace hitchless::detail {
namespace {

using Form = MessageHeader::Form;

constexpr std::uint8_t alone_format = 1;
constexpr std::uint8_t connected_format = 2;

// The number after format 2's first byte. A brief message adds that of its heading.
constexpr std::uint32_t opening_lead = 0;
constexpr std::uint32_t whole_lead = 1;
constexpr std::uint32_t first_brief_lead = 2;

/// Reads numbers, and remembers the first that was wrong.
class HeaderScanner {
 public:
  explicit HeaderScanner(std::span<const std::byte>& bytes) noexcept : bytes_(&bytes) {}

  std::uint32_t varint() noexcept {
    VarintDecoder number(UINT32_MAX, max_varint_size<std::uint32_t>);
    if (status_ == Outcome::whole) status_ = number.take(*bytes_);
    return static_cast<std::uint32_t>(number.value());
  }

  std::uint32_t fixed() noexcept {
    if (status_ == Outcome::whole && bytes_->size() < 4) status_ = Outcome::unfinished;
    if (status_ != Outcome::whole) return 0;
    return ByteView(std::exchange(*bytes_, bytes_->subspan(4))).little<std::uint32_t>(0);
  }

  [[nodiscard]] Result<MessageHeader> result(const MessageHeader& header) const noexcept {
    if (status_ == Outcome::whole) return header;
    if (status_ == Outcome::unfinished)
      return Error(ErrorCode::truncated, "a message ends inside its header");
    return Error(ErrorCode::damaged, "a number in a message's header has more than 32 bits");
  }

 private:
  using Outcome = VarintDecoder::Outcome;

  std::span<const std::byte>* bytes_;
  Outcome status_ = Outcome::whole;
};

}  // namespace

// Back to front, so each form's parts are put in the reverse of their order.
std::size_t put_header_before(const MessageHeader& header, std::span<std::byte> room) noexcept {
  std::size_t start = room.size();
  const auto put_byte = [&](std::uint32_t bits) {
    View<std::byte>{room}[--start] = static_cast<std::byte>(bits);
  };
  const auto put_number = [&](std::uint32_t number) {
    std::array<std::byte, max_varint_size<std::uint32_t>> bytes{};
    for (std::size_t size = put_varint(number, std::span(bytes)); size != 0; --size)
      put_byte(std::to_integer<std::uint32_t>(bytes[size - 1]));
  };

  if (header.form == Form::alone) {
    put_number(header.data_version);
    put_byte(alone_format);
    return room.size() - start;
  }
  if (header.form != Form::brief) put_number(header.heading);
  if (header.form == Form::opening) {
    put_number(header.data_version);
    put_number(header.stamp);
    put_number(opening_lead);
  } else {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) put_byte(header.stamp >> shift);
    put_number(header.form == Form::whole ? whole_lead : first_brief_lead + header.heading);
  }
  put_byte(connected_format);
  return room.size() - start;
}

Result<MessageHeader> take_header(std::span<const std::byte>& body) noexcept {
  if (body.empty()) return Error(ErrorCode::truncated, "a message is empty");
  const auto format = std::to_integer<std::uint8_t>(body.front());
  if (format != alone_format && format != connected_format) {
    return Error(format == 0 ? ErrorCode::damaged : ErrorCode::newer_format,
                 {"a message has format ", format, "; this library reads 1 and 2"});
  }
  body = body.subspan(1);
  HeaderScanner in(body);
  // The parts of a braced list are worked out in their order.
  if (format == alone_format) return in.result({.data_version = in.varint()});
  const std::uint32_t lead = in.varint();
  if (lead == opening_lead) {
    const std::uint32_t number = in.varint();
    return in.result({Form::opening, in.varint(), number, in.varint()});
  }
  if (lead == whole_lead) return in.result({Form::whole, 0, in.fixed(), in.varint()});
  return in.result({Form::brief, 0, in.fixed(), lead - first_brief_lead});
}

}  // namespace hitchless::detail

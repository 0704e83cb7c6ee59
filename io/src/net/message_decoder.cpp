#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/message.hpp>

#include <algorithm>

#include "net/message_header.hpp"

namespace hitchless {
namespace {

/// `ahead` is by how much a message's stamp is past the one that was due. With another history
/// behind it that is any number, so a small one tells what happened.
HITCHLESS_NOINLINE Error out_of_turn(std::uint32_t ahead) noexcept {
  constexpr std::uint32_t plausible = 1U << 16U;
  if (ahead < plausible) {
    return {ErrorCode::mismatch,
            {"a message came out of turn: the ", ahead, " before it did not arrive"}};
  }
  if (0 - ahead < plausible)
    return {ErrorCode::mismatch, "a message came out of turn: it is repeated or late"};
  return {ErrorCode::mismatch,
          "a message came out of turn: one with shapes is missing, repeated or late, or it is from "
          "another encoder"};
}

}  // namespace

MessageDecoder::MessageDecoder(const Limits& limits, Allocator* allocator) noexcept
    : limits_(limits), documents_(allocator), history_(allocator) {}

Result<Document> MessageDecoder::decode(std::span<const std::byte> body) noexcept {
  using Form = detail::MessageHeader::Form;
  std::span<const std::byte> items = body;
  const auto header = detail::take_header(items);
  HITCHLESS_TRY(header);
  if (header->form == Form::alone) return decode_items({items, header->data_version});
  if (header->form == Form::opening) return decode_whole(*header, body, items);

  if (!history_.is_open()) {
    return Error(ErrorCode::mismatch,
                 "a message leaves out shapes that this decoder does not have; its encoder must "
                 "start_over()");
  }
  const std::uint32_t ahead = header->stamp - history_.next_stamp();
  if (ahead > refused_) return out_of_turn(ahead);
  refused_ = std::max(refused_, ahead + 1);
  if (header->form == Form::whole) return decode_whole(*header, body, items);

  const detail::View<const detail::Heading> headings(history_.headings());
  if (header->heading >= headings.size())
    return Error(ErrorCode::damaged, "a message names a heading that was never sent");
  auto document = decode_items({.bytes = items,
                                .data_version = history_.data_version(),
                                .prefix = headings[header->heading],
                                .earlier = last_whole()});
  if (document) {
    history_.pass(ahead + 1);
    refused_ = 0;
  }
  return document;
}

Result<Document> MessageDecoder::decode_whole(const detail::MessageHeader& header,
                                              std::span<const std::byte> body,
                                              std::span<const std::byte> items) noexcept {
  if (header.heading > items.size())
    return Error(ErrorCode::damaged, "a message's heading lies past its end");
  if (!history_.make_room()) return detail::out_of_memory();
  const bool opens = header.form == detail::MessageHeader::Form::opening;
  auto document =
      decode_items({.bytes = items,
                    .data_version = opens ? header.data_version : history_.data_version(),
                    .earlier = opens ? nullptr : last_whole()});
  if (!document) return document;

  if (opens) {
    history_.open(header.stamp, header.data_version);
  } else {
    history_.pass(header.stamp - history_.next_stamp());
  }
  history_.add_whole({body, items.subspan(header.heading), detail::type_count(*document),
                      detail::definitions_size(*document)});
  last_whole_ = *document;
  refused_ = 0;
  return document;
}

Result<Document> MessageDecoder::decode_items(
    const detail::DocumentDecoder::Input& items) noexcept {
  if (const std::uint64_t size = items.prefix.size() + items.bytes.size();
      size > limits_.max_decoded_size) {
    return Error(ErrorCode::limit_exceeded,
                 {"a message of ", size, " bytes is past max_decoded_size"});
  }
  return documents_.decode(items, limits_);
}

Result<Document> decode_message(std::span<const std::byte> body, const Limits& limits,
                                Allocator* allocator) {
  return MessageDecoder(limits, allocator).decode(body);
}

}  // namespace hitchless

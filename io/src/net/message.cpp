#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/framing.hpp>
#include <hitchless/io/message.hpp>

namespace hitchless {
namespace {

constexpr std::uint8_t message_format = 1;

Result<std::uint32_t> take_data_version(std::span<const std::byte>& body) {
  using Status = detail::VarintDecoder::Status;
  detail::VarintDecoder version(UINT32_MAX, detail::max_varint_size<std::uint32_t>);
  const Status status = version.take(body);
  if (status == Status::whole) return static_cast<std::uint32_t>(version.value());
  if (status == Status::unfinished) {
    return Error(ErrorCode::truncated, "a message ends inside its header");
  }
  return Error(ErrorCode::damaged, "a message's data version has more than 32 bits");
}

}  // namespace

MessageEncoder::MessageEncoder(const MessageOptions& options) noexcept
    : settings_{.limits = options.limits,
                .context = options.context,
                .data_version = options.data_version,
                .record_names = options.record_names,
                .shape_names = options.record_names,
                // This message format has receivers that know no tables.
                .use_tables = false},
      encoder_(options.allocator),
      body_(options.allocator) {
  buffer_.bytes = room_;
}

Result<void> MessageEncoder::begin() {
  // An exception may have left the last message unfinished.
  static_cast<void>(encoder_.finish());
  body_.truncate(0);
  detail::EncoderSettings settings = settings_;
  settings.data_version = detail::inherited_version(settings_.data_version);
  const FramePrefix data_version(settings.data_version);
  if (!encoder_.reserve(8) || !body_.push_back(std::byte{message_format}) ||
      !body_.append(data_version.bytes())) {
    return detail::out_of_memory();
  }
  encoder_.start(*this, settings);
  return {};
}

Result<MessageEncoder::Body> MessageEncoder::end() {
  HITCHLESS_TRY(encoder_.finish());
  return Body(body_.span());
}

Result<detail::Buffer*> MessageEncoder::acquire() { return &buffer_; }

Result<void> MessageEncoder::submit(detail::Buffer& buffer) {
  if (!body_.append(buffer.bytes.first(buffer.used))) return detail::out_of_memory();
  return {};
}

Result<Document> decode_message(std::span<const std::byte> body, const Limits& limits,
                                Allocator* allocator) {
  if (body.empty()) return Error(ErrorCode::truncated, "a message is empty");
  if (const auto format = static_cast<std::uint8_t>(body.front()); format != message_format) {
    return Error(format == 0 ? ErrorCode::damaged : ErrorCode::newer_format,
                 {"a message has format ", format, "; this library reads ", message_format});
  }
  body = body.subspan(1);
  const auto data_version = take_data_version(body);
  HITCHLESS_TRY(data_version);
  if (body.size() > limits.max_decoded_size) {
    return Error(ErrorCode::limit_exceeded,
                 {"a message of ", body.size(), " bytes is past max_decoded_size"});
  }
  detail::Bytes bytes(allocator);
  if (!bytes.append(body)) return detail::out_of_memory();
  return detail::parse_document(std::move(bytes), *data_version, limits);
}

}  // namespace hitchless

#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/message.hpp>

#include <algorithm>

#include "net/message_header.hpp"

namespace hitchless {
namespace {

/// The items are written where they will stay, and the header then goes in front of them.
constexpr std::size_t header_room = detail::MessageHeader::max_size;
constexpr std::size_t first_capacity = 512;

/// Never 0. Two headings with one id only drive each other out.
std::uint64_t id_of_heading(detail::ByteView heading) noexcept {
  const std::uint64_t mixed =
      heading.little<std::uint64_t>(2) + (heading.little<std::uint16_t>(0) * 0x9E3779B97F4A7C15ULL);
  return std::max<std::uint64_t>(mixed, 1);
}

}  // namespace

MessageEncoder::MessageEncoder(const MessageOptions& options) noexcept
    : settings_{.limits = options.limits,
                .context = options.context,
                .record_names = options.record_names,
                .shape_names = options.record_names,
                // Released receivers know no tables, sets or maps.
                .use_tables = false,
                .marks_collections = false,
                .first_definitions = &first_definitions_},
      data_version_(options.data_version),
      sends_shapes_once_(options.send_shapes_once),
      first_definitions_(options.allocator),
      encoder_(options.allocator),
      body_(options.allocator),
      history_(options.allocator),
      heading_numbers_(options.allocator) {}

Result<void> MessageEncoder::begin() {
  // The last message failed, or an exception left it. It may have numbered types that nobody got.
  if (std::exchange(is_unfinished_, true)) {
    encoder_.fail({ErrorCode::cancelled, "a message was left unfinished"});
    static_cast<void>(encoder_.finish());
    history_.close();
  }
  settings_.data_version = detail::inherited_version(data_version_);
  settings_.keeps_types = history_.is_open() && history_.data_version() == settings_.data_version;
  if (body_.empty() && !(encoder_.reserve(8) && body_.resize(first_capacity)))
    return detail::out_of_memory();
  size_ = header_room;
  room_end_ = 0;
  first_definitions_.forget_note();
  encoder_.start(*this, settings_);
  earlier_definitions_ = encoder_.definitions_size();
  return {};
}

Result<MessageEncoder::Body> MessageEncoder::end() {
  HITCHLESS_TRY(encoder_.finish());
  first_definitions_.keep_note(encoder_.types(), body_.span().subspan(header_room));
  if (sends_shapes_once_) return end_connected();
  is_unfinished_ = false;
  return with_header({.data_version = settings_.data_version}, header_room);
}

Result<MessageEncoder::Body> MessageEncoder::end_connected() noexcept {
  using Form = detail::MessageHeader::Form;
  const Body items = body_.span().first(size_).subspan(header_room);
  const std::size_t defined = encoder_.definitions_size() - earlier_definitions_;
  if (const std::uint32_t heading =
          settings_.keeps_types && defined == 0 ? find_heading(items) : detail::HashIndex::none;
      heading != detail::HashIndex::none) {
    const Body body = with_header({Form::brief, 0, history_.next_stamp(), heading},
                                  header_room + detail::Heading().size());
    history_.pass(1);
    is_unfinished_ = false;
    return body;
  }

  if (!settings_.keeps_types) {
    history_.open(history_.next_number(), settings_.data_version);
    heading_numbers_.clear();
  }
  // Mostly all of a message's definitions come first. If not, this picks a heading that is of no
  // use, and the next message of the kind brings the right one.
  const bool starts_with_definition =
      defined != 0 && detail::ByteView(items).little<std::uint16_t>(0) == detail::wire::define_tag;
  const auto offset = static_cast<std::uint32_t>(starts_with_definition ? defined : 0);
  const Body from_heading = items.subspan(offset);
  const auto heading = static_cast<std::uint32_t>(history_.headings().size());
  if (!history_.make_room() || (from_heading.size() >= detail::Heading().size() &&
                                !heading_numbers_.set(id_of_heading(from_heading), heading))) {
    return detail::out_of_memory();
  }
  const Body body = with_header(
      settings_.keeps_types ? detail::MessageHeader{Form::whole, 0, history_.next_stamp(), offset}
                            : detail::MessageHeader{Form::opening, settings_.data_version,
                                                    history_.next_number(), offset},
      header_room);
  history_.add_whole({body, from_heading, encoder_.types().count(), encoder_.definitions_size()});
  is_unfinished_ = false;
  return body;
}

std::uint32_t MessageEncoder::find_heading(Body items) const noexcept {
  if (items.size() < detail::Heading().size()) return detail::HashIndex::none;
  const std::uint32_t found = heading_numbers_.find(id_of_heading(items));
  if (found == detail::HashIndex::none) return found;
  const detail::Heading& known = detail::View<const detail::Heading>(history_.headings())[found];
  return std::equal(known.begin(), known.end(), items.begin()) ? found : detail::HashIndex::none;
}

MessageEncoder::Body MessageEncoder::with_header(const detail::MessageHeader& header,
                                                 std::size_t start) noexcept {
  const std::span<std::byte> all = body_.span().first(size_);
  return all.subspan(start - detail::put_header_before(header, all.first(start)));
}

Result<detail::Buffer*> MessageEncoder::acquire() {
  // The encoder asks again only when the room that it had was too small.
  const bool is_full = room_end_ == body_.size() || body_.size() - size_ < detail::min_buffer_size;
  if (is_full && !body_.resize(2 * body_.size())) return detail::out_of_memory();
  buffer_.bytes =
      body_.span().subspan(size_, std::min(body_.size() - size_, detail::max_block_size));
  room_end_ = size_ + buffer_.bytes.size();
  return &buffer_;
}

Result<void> MessageEncoder::submit(detail::Buffer& buffer) {
  size_ += buffer.used;
  return {};
}

}  // namespace hitchless

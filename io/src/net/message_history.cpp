#include <hitchless/io/detail/message_history.hpp>

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/read/document_decoder.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

// The format fixes these. They bound what a peer can make a decoder keep.
constexpr std::size_t max_headings = 1024;
static_assert(max_kept_types == 1024 && max_kept_definitions == 131072);

}  // namespace

bool MessageHistory::make_room() noexcept {
  return headings_.size() < headings_.capacity() || headings_.reserve((2 * headings_.size()) + 8);
}

void MessageHistory::open(std::uint32_t number, std::uint32_t data_version) noexcept {
  headings_.truncate(0);
  print_ = 0;
  next_number_ = number;
  data_version_ = data_version;
}

void MessageHistory::add_whole(const Whole& message) noexcept {
  if (message.from_heading.size() >= Heading().size()) {
    HITCHLESS_ASSERT(headings_.size() < headings_.capacity());
    Heading& heading = *headings_.add();
    std::copy_n(message.from_heading.begin(), heading.size(), heading.begin());
  }
  print_ = checksum(message.body, print_);
  ++next_number_;
  is_open_ = headings_.size() < max_headings && message.type_count <= max_kept_types &&
             message.definitions_size <= max_kept_definitions;
}

}  // namespace hitchless::detail

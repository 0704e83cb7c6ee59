#include <hitchless/core/error.hpp>
#include <hitchless/core/result.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace hitchless {
namespace {

using Parts = std::initializer_list<detail::MessagePart>;

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

char byte_at(Parts parts, std::size_t index) {
  for (const auto& part : parts) {
    if (index < part.text().size()) return part.text()[index];
    index -= part.text().size();
  }
  return '\0';
}

}  // namespace

Error::Error(ErrorCode code, std::string_view message) noexcept : Error(code, Parts{message}) {}

Error::Error(ErrorCode code, Parts message) noexcept : code_(code) {
  std::size_t total = 0;
  for (const auto& part : message) total += part.text().size();

  // The start names the subject and the end the cause, so an overlong message keeps both.
  constexpr std::string_view gap = "...";
  std::size_t head_end = total;
  std::size_t tail_start = total;
  if (total > max_size) {
    head_end = (max_size - gap.size()) / 2;
    tail_start = total - head_end;
    while (head_end > 0 && continues_a_character(byte_at(message, head_end))) --head_end;
    while (continues_a_character(byte_at(message, tail_start))) ++tail_start;
  }
  for (std::size_t i = 0; i < head_end; ++i) text_[size_++] = byte_at(message, i);
  if (head_end == total) return;
  for (const char dot : gap) text_[size_++] = dot;
  for (std::size_t i = tail_start; i < total; ++i) text_[size_++] = byte_at(message, i);
}

Error Error::within(Parts context) const noexcept {
  return {code_, {Error(code_, context).message(), ": ", message()}};
}

std::string_view to_string(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::invalid_argument:
      return "invalid_argument";
    case ErrorCode::not_found:
      return "not_found";
    case ErrorCode::already_exists:
      return "already_exists";
    case ErrorCode::io:
      return "io";
    case ErrorCode::storage_full:
      return "storage_full";
    case ErrorCode::not_a_save:
      return "not_a_save";
    case ErrorCode::truncated:
      return "truncated";
    case ErrorCode::damaged:
      return "damaged";
    case ErrorCode::newer_format:
      return "newer_format";
    case ErrorCode::unsupported:
      return "unsupported";
    case ErrorCode::wrong_key:
      return "wrong_key";
    case ErrorCode::limit_exceeded:
      return "limit_exceeded";
    case ErrorCode::out_of_memory:
      return "out_of_memory";
    case ErrorCode::pool_exhausted:
      return "pool_exhausted";
    case ErrorCode::cancelled:
      return "cancelled";
    case ErrorCode::timed_out:
      return "timed_out";
    case ErrorCode::would_block:
      return "would_block";
    case ErrorCode::mismatch:
      return "mismatch";
  }
  return "unknown";
}

void detail::misused_result(const Error* error) noexcept {
  if (error == nullptr) {
    std::fputs("hitchless: error() of a Result that succeeded\n", stderr);
  } else {
    std::fprintf(stderr, "hitchless: value of a Result that failed: %.*s\n",
                 static_cast<int>(error->message().size()), error->message().data());
  }
  std::abort();
}

}  // namespace hitchless

// What comes before a message's items. See docs/messages.md.
#pragma once

#include <hitchless/core/result.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hitchless::detail {

struct MessageHeader {
  enum class Form : std::uint8_t {
    alone,    ///< Format 1.
    opening,  ///< Needs no earlier message, and later ones rest on it.
    whole,    ///< May use earlier types, and adds its own.
    brief,    ///< Names an earlier heading, and adds nothing.
  };
  static constexpr std::size_t max_size = 17;

  Form form = Form::alone;
  /// Of one that is alone or opening.
  std::uint32_t data_version = 0;
  /// An opening one's number, or a later one's stamp.
  std::uint32_t stamp = 0;
  /// Which heading a brief one leaves out, or where among its items any other's lies.
  std::uint32_t heading = 0;
};

/// Writes it so that it ends where `room` does, and returns its size.
std::size_t put_header_before(const MessageHeader& header, std::span<std::byte> room) noexcept;

/// Takes it off the front of `body`.
Result<MessageHeader> take_header(std::span<const std::byte>& body) noexcept;

}  // namespace hitchless::detail

// The way of captured data to the writer. Each backend has its own.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/section.hpp>

namespace hitchless::detail::store {

class Parcel;
class SaveJob;

/// A filled buffer, the end of a stream, both, or else a carried section.
struct Message {
  SaveJob* job = nullptr;
  Parcel* parcel = nullptr;
  Shared<SectionData> carried = {};
  StreamInfo stream = {};
  /// Tells the streams of a job apart, even where the game repeats an id.
  std::uint32_t stream_number = 0;
  bool last = false;
};

/// For one thread at a time. Its messages arrive in order. It must not outlive its mailbox.
class Sender : public Counted {
 public:
  /// False when memory runs out.
  [[nodiscard]] virtual bool send(Message&& message) noexcept = 0;
};

class Mailbox : public Counted {
 public:
  /// Up to `capacity` of its messages can wait without allocating. Any thread may ask for a
  /// capacity of 0; more is for before the first message only. Null when memory runs out.
  [[nodiscard]] virtual Shared<Sender> make_sender(std::size_t capacity) noexcept = 0;

  /// For one thread at a time. False if there is none.
  [[nodiscard]] virtual bool receive(Message& message) noexcept = 0;
};

/// Null when memory runs out.
[[nodiscard]] Shared<Mailbox> make_mailbox(Allocator* allocator) noexcept;

}  // namespace hitchless::detail::store

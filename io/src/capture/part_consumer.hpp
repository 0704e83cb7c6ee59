// The second half of every save.
#pragma once

#include "store/pool/lane.hpp"

namespace hitchless::detail {

/// Makes a file or a snapshot of one capture's parts. It is called by one thread at a time, and not
/// after a failure. Its calls may throw.
class PartConsumer {
 public:
  /// Deals with one block. False if the part has more, and must be passed again.
  virtual Result<bool> add(const Part& part) = 0;
  /// As `Lane::Borrower` has it.
  virtual Lane::Room final_room(const StreamInfo& /*stream*/, std::uint32_t /*number*/) noexcept {
    return {};
  }
  [[nodiscard]] virtual bool makes_snapshot() const noexcept { return false; }

 protected:
  ~PartConsumer() = default;
};

/// What a consumer keeps for the stream of that number, default-constructed at first. Null when
/// memory runs out.
template <std::default_initializable State>
State* state_of_stream(Vector<State>& streams, std::uint32_t number) noexcept {
  if (number >= streams.size() && !streams.resize(std::size_t{number} + 1)) return nullptr;
  return &streams[number];
}

}  // namespace hitchless::detail

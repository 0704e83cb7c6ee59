// The second half of every save.
#pragma once

#include "store/pool/part.hpp"

namespace hitchless::detail {

/// Makes a file or a snapshot of one capture's parts. It is called by one thread at a time, and not
/// after a failure. Its calls may throw.
class PartConsumer {
 public:
  /// Deals with one block. False if the part has more, and must be passed again.
  virtual Result<bool> add(const Part& part) = 0;

 protected:
  ~PartConsumer() = default;
};

/// What a consumer keeps for the part's stream, default-constructed at first. Null when memory runs
/// out.
template <std::default_initializable State>
State* state_of_stream(Vector<State>& streams, const Part& part) noexcept {
  if (part.stream_number >= streams.size() && !streams.resize(std::size_t{part.stream_number} + 1))
    return nullptr;
  return &streams[part.stream_number];
}

}  // namespace hitchless::detail

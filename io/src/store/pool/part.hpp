// What a capture hands on.
#pragma once

#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/core/section.hpp>

#include "store/pool/recycler.hpp"

namespace hitchless::detail {

class CaptureTarget;

/// One of the pool's buffers.
class Parcel final : public Recyclable {
 public:
  explicit Parcel(Allocator* allocator) noexcept : memory(allocator), runs(allocator) {}

  Bytes memory;
  Vector<PackedRun> runs;
};

/// The next bytes of a stream, its end, both, or else a carried section.
struct Part {
  /// The bytes and their runs, as an encoder had them.
  [[nodiscard]] Buffer buffer() const noexcept {
    Buffer filled{.bytes = bytes, .used = bytes.size()};
    for (const PackedRun& run : runs) filled.runs[filled.run_count++] = run;
    return filled;
  }

  CaptureTarget* from = nullptr;
  /// Holds `bytes` and `runs`. Null if there are none.
  Parcel* parcel = nullptr;
  std::span<std::byte> bytes = {};
  std::span<const PackedRun> runs = {};
  Shared<SectionData> carried = {};
  StreamInfo stream = {};
  /// Counts a capture's streams from 0, and tells them apart even where the game repeats an id.
  std::uint32_t stream_number = 0;
  bool last = false;
};

}  // namespace hitchless::detail

// What a capture hands on.
#pragma once

#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/core/section.hpp>

#include "store/pool/recycler.hpp"

namespace hitchless::detail {

class BufferCopy;
class CaptureTarget;

/// One of the pool's buffers. Small sections fill it one after another, so several parts may point
/// into it while a lane writes further on.
class Parcel final : public Recyclable {
 public:
  explicit Parcel(Allocator* allocator) noexcept : memory(allocator), runs(allocator) {}

  Bytes memory;
  Vector<PackedRun> runs;
  /// Its parts, and one for the right to write in it. At 0 it is free.
  std::atomic<std::uint32_t> holders{0};
  // These belong to whoever has that right.
  std::size_t bytes_used = 0;
  std::size_t runs_used = 0;

  /// Added when the pool ran out, and emptied again afterwards.
  bool is_extra = false;
  Parcel* next_emptied = nullptr;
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
  /// Holds `bytes` and `runs`. Null if there are none, or if they lie in a `Lane::Room`.
  Parcel* parcel = nullptr;
  std::span<std::byte> bytes = {};
  std::span<const PackedRun> runs = {};
  /// Somebody wants the bytes too. The copy is made when the part goes back to the pool.
  Shared<BufferCopy> copy = {};
  Shared<SectionHandle> carried = {};
  StreamInfo stream = {};
  /// Counts a capture's streams from 0, and tells them apart even where the game repeats an id.
  std::uint32_t stream_number = 0;
  bool last = false;
  /// It only names a section that the save is not to have.
  bool removes = false;
};

}  // namespace hitchless::detail

// The seam between a writer and whatever takes its bytes.
#pragma once

#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/result.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hitchless::detail {

inline constexpr std::size_t min_buffer_size = 64;
inline constexpr std::size_t max_block_size = std::size_t{16} << 20;

/// Consecutive values of one type, which can be stored as columns. Read them through `BufferRuns`:
/// a run of rows, or of a type that is known only at run time, has no type that outlasts its
/// encoder, so it comes with a list of *pieces*. Those are runs without values, which give its
/// layout.
struct PackedRun {
  /// Null for a run with pieces.
  const Type* type = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t count = 0;
  /// Of such a run: the index of its first piece among the buffer's runs.
  std::uint32_t first_piece = 0;
};

/// Fewer flat values than this, or fewer bytes of others, are no smaller as columns.
inline constexpr std::size_t min_packed_run = 64;
inline constexpr std::size_t min_run_size = 1024;
inline constexpr std::size_t max_runs = 128;

struct Buffer {
  std::span<std::byte> bytes;
  std::size_t used = 0;
  /// The first runs in `bytes`, in order.
  std::array<PackedRun, max_runs> runs{};
  std::size_t run_count = 0;
  /// It is not in this core's caches, and this core will not read it soon.
  bool is_cold = false;
};

class BufferCopy;

/// Called on the writer's thread, never for a single value.
class BufferExchange {
 public:
  /// An empty buffer of `min_buffer_size` to `max_block_size` bytes.
  virtual Result<Buffer*> acquire() = 0;

  /// Takes back the acquired buffer, even when it fails. Its `used` bytes continue the stream.
  virtual Result<void> submit(Buffer& buffer) = 0;

  /// Asked just before `submit`. True promises to call `copy.make()` before the buffer's bytes
  /// change or go.
  virtual bool copy_later(Buffer& /*buffer*/, BufferCopy& /*copy*/) noexcept { return false; }

 protected:
  ~BufferExchange() = default;
};

}  // namespace hitchless::detail

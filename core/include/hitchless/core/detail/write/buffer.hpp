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

/// Consecutive flat values of one type, which can be regrouped before compression.
struct PackedRun {
  const Type* type = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t count = 0;
};

/// Fewer values than this compress no better for being regrouped.
inline constexpr std::size_t min_packed_run = 64;

struct Buffer {
  std::span<std::byte> bytes;
  std::size_t used = 0;
  /// The first runs in `bytes` that are worth regrouping, in order.
  std::array<PackedRun, 16> runs{};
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

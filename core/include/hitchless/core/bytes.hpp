// The two smallest seams: somewhere to put bytes, and somewhere to get them.
#pragma once

#include <hitchless/core/result.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hitchless {

/// Takes bytes in order. It is never asked to seek.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Takes all of `bytes`, or fails. It is not called again after a failure.
  virtual Result<void> append(std::span<const std::byte> bytes) = 0;
};

/// Bytes that can be read at any offset, and do not change while they are open.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual std::uint64_t size() const = 0;

  /// Fills `out` from `offset`, or fails.
  virtual Result<void> read(std::uint64_t offset, std::span<std::byte> out) = 0;

  /// True if any threads may read or destroy it, whatever its storage is doing, and if it keeps its
  /// bytes when its file is removed. Otherwise its readers take turns with the store, which leaves
  /// the file in place for as long as it is open.
  [[nodiscard]] virtual bool is_independent() const { return false; }

  /// For bytes that take time to arrive, as in a browser: sends for them, and is true once `read`
  /// will not wait for them, or will fail. It is called again until then. Never blocks.
  virtual bool prefetch(std::uint64_t /*offset*/, std::uint64_t /*size*/) { return true; }
};

}  // namespace hitchless

#pragma once

#include <hitchless/writer.hpp>

namespace hitchless::detail {

/// Hashes what an object would save, to notice that it changed.
class Fingerprinter final : private BufferExchange {
 public:
  explicit Fingerprinter(Allocator* allocator) noexcept : encoder_(allocator) {}

  /// Afterwards hashing allocates nothing. False if memory ran out.
  [[nodiscard]] bool reserve() noexcept { return encoder_.reserve(128); }
  /// How many bytes the last object had.
  [[nodiscard]] std::size_t last_size() const noexcept { return size_; }

  template <std::invocable<Writer&> Write>
  Result<std::uint64_t> of(const EncoderSettings& settings, Write&& write) {
    if (auto started = start(settings); !started) return started.error();
    Writer writer(encoder_);
    write(writer);
    if (auto finished = encoder_.finish(); !finished) return finished.error();
    return print_;
  }

 private:
  Result<void> start(const EncoderSettings& settings);
  Result<Buffer*> acquire() override;
  Result<void> submit(Buffer& buffer) override;

  Encoder encoder_;
  Buffer buffer_;
  std::array<std::byte, 1024> bytes_{};
  std::uint64_t print_ = 0;
  std::size_t size_ = 0;
};

}  // namespace hitchless::detail

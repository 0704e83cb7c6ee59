// Keeping a section's bytes as they go into a save, at no cost to the frame where there is a
// writer.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/write/encoder.hpp>
#include <hitchless/core/section.hpp>

#include <mutex>

namespace hitchless::detail {

/// The copy of one buffer. It starts as a promise, which whoever comes first keeps: the buffer's
/// owner, when it wants the memory back, or the section's, when it wants the bytes.
class BufferCopy final : public Counted {
 public:
  explicit BufferCopy(Allocator* allocator) noexcept : bytes_(allocator) {}

  /// Any thread may call it. It does nothing if the copy is made already.
  void make() noexcept;

 private:
  friend class SectionCopy;

  std::mutex mutex_;
  /// Its `bytes` are the original's while `is_lent_`, then `bytes_`, or none if memory ran out.
  Buffer buffer_;
  bool is_lent_ = false;
  Bytes bytes_;
};

/// One section, buffer by buffer. It reuses its memory for the next. For one thread at a time.
class SectionCopy {
 public:
  explicit SectionCopy(Allocator* allocator) noexcept : pieces_(allocator) {}

  /// Stands between an encoder and its buffers. It must outlive the encoder's section.
  class Tap final : private BufferExchange {
   public:
    Tap() noexcept = default;
    Tap(const Tap&) = delete;
    Tap& operator=(const Tap&) = delete;
    ~Tap() = default;

    /// `copy` starts over, and takes all that `out` writes. Nothing may be written yet.
    void attach(Encoder& out, const Key& section, SectionCopy& copy) noexcept;

   private:
    Result<Buffer*> acquire() override { return target_->acquire(); }
    Result<void> submit(Buffer& buffer) override;

    BufferExchange* target_ = nullptr;
    SectionCopy* copy_ = nullptr;
  };

  /// Afterwards a section as long as `other` allocates nothing on the thread that writes it, and
  /// memory for a much longer one is given back. That may cut its own section short.
  void prepare_like(const SectionCopy& other) noexcept;

  /// Needs a section that was finished without failure.
  Result<Section> to_section() const;

 private:
  bool stock(std::size_t count) noexcept;
  /// Null if memory ran out.
  BufferCopy* add(const Buffer& buffer) noexcept;

  StreamInfo info_;
  Limits limits_;
  /// The first `count_` are in use.
  Vector<Shared<BufferCopy>> pieces_;
  std::size_t count_ = 0;
  bool is_whole_ = true;
};

}  // namespace hitchless::detail

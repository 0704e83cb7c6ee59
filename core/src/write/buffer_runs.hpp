#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

#include "write/layout_pieces.hpp"

namespace hitchless::detail {

/// The runs of a buffer, each with a type. That of a run of rows is a record of all that each row
/// takes, its tag and key included. It lives as long as this object.
class BufferRuns {
 public:
  explicit BufferRuns(const Buffer& buffer) noexcept;
  BufferRuns(const BufferRuns&) = delete;
  BufferRuns& operator=(const BufferRuns&) = delete;
  ~BufferRuns() = default;

  [[nodiscard]] std::span<const PackedRun> runs() const noexcept {
    return std::span(runs_).first(count_);
  }

 private:
  std::array<PackedRun, max_runs> runs_;
  std::size_t count_ = 0;
  PieceTypes layouts_;
};

/// Notes the runs among elements that are written one by one, of a type that is known only at run
/// time. They are noted a stretch at a time, since any of them may end the buffer.
class ElementRuns {
 public:
  ElementRuns(Encoder& out, const Type& element) noexcept
      : out_(out), element_(element), start_(out.position()) {}

  /// Call after each element.
  void add() noexcept {
    ++count_;
    const std::uint64_t size = out_.position() - start_;
    const bool is_near_end = out_.bytes().size() - out_.used() < min_run_size;
    if (size >= min_run_size || size > out_.used() || (is_long_ && is_near_end)) note();
  }
  void finish() noexcept {
    if (count_ != 0 && (is_long_ || count_ >= min_packed_run)) note();
  }

 private:
  void note() noexcept {
    out_.note_passing_values(element_, start_, std::exchange(count_, 0));
    start_ = out_.position();
    is_long_ = true;
  }

  Encoder& out_;
  const Type& element_;
  std::uint64_t start_;
  std::size_t count_ = 0;
  bool is_long_ = false;
};

}  // namespace hitchless::detail

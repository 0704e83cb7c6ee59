#pragma once

#include <hitchless/core/detail/write/buffer.hpp>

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
  static constexpr std::size_t max_layouts = 24;

  std::array<PackedRun, max_runs> runs_;
  std::size_t count_ = 0;
  std::array<Field, max_runs> fields_;
  std::array<Type, max_layouts> layouts_;
};

}  // namespace hitchless::detail

// Captures that stay in memory.
#pragma once

#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include "capture/direct_capture.hpp"

namespace hitchless::detail {

/// Supplies the sections of a snapshot.
class SectionSource {
 public:
  /// An empty one.
  virtual Result<Shared<SectionData>> blank_section(const StreamInfo& stream) noexcept = 0;
  /// It has all its blocks.
  virtual Result<void> finish_section(SectionData& section) = 0;

 protected:
  ~SectionSource() = default;
};

/// For an empty save that has its metadata.
Result<void> begin_snapshot(SaveData& save, std::span<const std::byte> thumbnail) noexcept;

/// Fills snapshots. It writes straight into whatever memory their sections come with.
class SnapshotWriter final : private PartConsumer {
 public:
  SnapshotWriter(SectionSource& source, const SnapshotOptions& options) noexcept;

  /// Gives an empty save its thumbnail and its parts, arranged and not decoded. With `exact`, as in
  /// `take_snapshot`, no section is set apart.
  Result<void> fill(SaveData& save, const SaveOptions& options, CaptureCallback write,
                    const Metadata* exact = nullptr);

  [[nodiscard]] const ReadSettings& settings() const noexcept { return settings_; }

 private:
  Result<bool> add(const Part& part) override;
  Lane::Room final_room(const StreamInfo& stream, std::uint32_t number) noexcept override;
  [[nodiscard]] bool makes_snapshot() const noexcept override { return true; }
  Result<SectionData*> section_of(const StreamInfo& stream, std::uint32_t number) noexcept;
  Result<void> add_section(Section section);

  SectionSource* source_;
  ReadSettings settings_;
  DirectCapturer capturer_;
  SaveData* save_ = nullptr;
  bool is_exact_ = false;
  /// In `final_room`, which leaves it to `add` to say so.
  bool ran_out_of_memory_ = false;
  /// By their numbers, until they end.
  Vector<Shared<SectionData>> streams_;
};

}  // namespace hitchless::detail

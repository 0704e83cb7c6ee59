// The memory of a ring's checkpoints, on its way from dropped ones to new ones.
#pragma once

#include "capture/snapshot.hpp"

namespace hitchless::detail {

/// The memory of a save and of its reusable sections.
[[nodiscard]] std::size_t memory_size_of(const SaveData& save) noexcept;

/// Reuses a save, and each of its sections, only once nobody else holds it.
class FramePool final : public SectionSource {
 public:
  explicit FramePool(const SnapshotOptions& options) noexcept;

  /// A snapshot without parts, whose metadata is stale. Its old sections serve `blank_section`.
  Result<Shared<SaveData>> blank_save() noexcept;
  Result<Shared<SectionData>> blank_section(const StreamInfo& stream) noexcept override;
  Result<void> finish_section(SectionData& section) override;

  /// Takes back one from `blank_save`, which the game may still hold.
  void give(Shared<SaveData> save) noexcept;
  /// Frees one of the spare saves, unless only a few are left.
  bool drop_surplus() noexcept;
  [[nodiscard]] std::size_t memory_size() const noexcept { return memory_size_; }

 private:
  struct Spare {
    Shared<SaveData> save;
    std::size_t size = 0;
  };

  static constexpr std::size_t most_reserved = 1024;

  Shared<SaveData> take(std::size_t index) noexcept;
  Shared<SaveData> take_unique() noexcept;
  void strip(SaveData& save) noexcept;

  ReadSettings settings_;
  Shared<CommonDecoder> decoder_;
  Vector<Spare> saves_;
  std::size_t memory_size_ = 0;
  std::size_t made_ = 0;
  /// Of the last blank save, sorted by stream. Each is null once it is taken.
  Vector<std::pair<StreamInfo, Shared<SectionData>>> sections_;
};

/// An order in which two streams are alike only if one's section can stand for the other's.
[[nodiscard]] bool stream_less(const StreamInfo& a, const StreamInfo& b) noexcept;

}  // namespace hitchless::detail

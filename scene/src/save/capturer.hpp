// Writes a world's scenes, at once or over frames.
#pragma once

#include <hitchless/io/budget.hpp>
#include <hitchless/io/detail/fingerprinter.hpp>

#include "world/scene_data.hpp"

namespace hitchless::detail {

/// One capture runs at a time. An object is written when the sweep reaches it or when it is
/// announced, whichever comes first.
class Capturer {
 public:
  explicit Capturer(WorldData& world, Allocator* allocator) noexcept
      : world_(world), prints_(allocator), fingerprinter_(allocator) {}

  /// Fails inside a save's own callbacks.
  Result<void> check_idle() const;
  /// The same, and completes a capture that runs over frames.
  Result<void> make_idle();

  /// The whole world, or one scene's section alone.
  void write_now(Capture& capture, SaveMode mode, SceneData* only);
  /// `travellers` are a tree, the root first.
  void write_travellers(Capture& capture, const Key& section, std::span<const Object> travellers);

  /// `owner` tells this capture from later ones.
  void begin(Capture& capture, SaveMode mode, const BudgetedOptions& options, const void* owner);
  bool step(std::chrono::nanoseconds budget);
  /// Sections that are still open cancel the save.
  void end() noexcept;
  [[nodiscard]] bool runs_for(const void* owner) const noexcept { return owner_ == owner; }
  [[nodiscard]] float progress() const noexcept;
  [[nodiscard]] std::uint32_t number() const noexcept { return number_; }

  void announce(std::uint32_t slot);
  void announce(SceneData& scene, UnclaimedObject& object);
  void note_removal(std::uint32_t slot) noexcept;
  void note_closing(SceneData& scene) noexcept;

 private:
  class Working;

  bool start(Capture& capture, SaveMode mode, SceneData* only);
  void skip_filtered(const SceneData* only);
  void before_save(Object object);
  void run_hooks(Object object, void (*Operations::*hook)(void*, const SaveEvent&));
  void open(Capture& capture, SceneData& scene);
  /// Goes over up to `count` entries, and returns how many of `count` are left.
  std::size_t sweep(SceneData& scene, std::size_t count);
  void capture_object(SceneData& scene, std::uint32_t slot, const SaveRules& mode_rules);
  void prefetch(const SceneData& scene, std::size_t member) const noexcept;
  std::uint64_t print_of(Writer& out, std::uint32_t slot);
  bool may_write(SceneData& scene);

  WorldData& world_;
  SaveMode mode_ = SaveMode::normal;
  std::uint32_t number_ = 0;
  bool running_ = false;
  /// Game code is being called by the capture.
  bool working_ = false;
  /// Null unless the capture runs over frames.
  const void* owner_ = nullptr;
  BudgetedOptions options_;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  /// By slot, where announcements are checked.
  Vector<std::uint64_t> prints_;
  Fingerprinter fingerprinter_;
};

}  // namespace hitchless::detail

// Writes a world's scenes, at once or over frames.
#pragma once

#include <hitchless/io/budget.hpp>
#include <hitchless/io/detail/fingerprinter.hpp>

#include "save/write_order.hpp"
#include "world/scene_data.hpp"

namespace hitchless::detail {

// Inlined by force: a compiler drops a call that has no effect but to prefetch.
HITCHLESS_INLINE void prefetch_scene_object(const ObjectData& object) noexcept {
  Backend::prefetch(object.self, object.operations->size);
  if (!object.details) return;
  Backend::prefetch(&object.details->components, 1);
  Backend::prefetch(&object.details->rules, object.has_extras ? sizeof(Details) / 2 : 1);
}

HITCHLESS_INLINE void prefetch_scene_contents(const ObjectData& object) noexcept {
  if (object.operations->prefetch != nullptr) object.operations->prefetch(object.self);
}

/// One capture runs at a time. An object is written when the sweep reaches it or when it is
/// announced, whichever comes first.
class Capturer {
 public:
  explicit Capturer(WorldData& world, Allocator* allocator) noexcept
      : world_(world), order_(allocator), prints_(allocator), fingerprinter_(allocator) {}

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
  /// Calls `after_save`. Sections that are still open fail the save, as one that was forgotten.
  void end() noexcept;
  /// The same on purpose.
  void cancel() noexcept;
  [[nodiscard]] bool runs_for(const void* owner) const noexcept { return owner_ == owner; }
  [[nodiscard]] float progress() const noexcept;
  [[nodiscard]] std::uint32_t number() const noexcept { return number_; }

  void announce(std::uint32_t slot);
  void announce(std::span<const Object> objects);
  void announce(SceneData& scene, UnclaimedObject& object);
  /// For a change that cannot be announced, since the object must not be called just now. True if
  /// it is yet to be captured: the caller then leaves it able to write what it was before.
  [[nodiscard]] bool hold_back(std::uint32_t slot) noexcept;
  void note_removal(std::uint32_t slot) noexcept;
  /// It calls nothing of the game's. If the save fails, `after_save` waits for the next step.
  void note_closing(SceneData& scene) noexcept;
  /// Adds a scene to those in which `end` looks for objects that are owed `after_save`.
  void include(SceneData& scene) noexcept;

 private:
  class Working;

  bool start(Capture& capture, SaveMode mode, SceneData* only);
  void include_live(SceneData* only) noexcept;
  void skip_filtered();
  /// Whether the scenes are to fall back on this capture.
  [[nodiscard]] bool is_worth_keeping() const noexcept;
  void keep(SceneData& scene) noexcept;
  void keep_all() noexcept;
  /// False if the section failed.
  static bool finish(SceneData& scene);
  void fail_open_sections(const Error& error) noexcept;
  static Error closed_during_save(const SceneData& scene) noexcept;
  void release_all_held() noexcept;
  void release_held(std::uint32_t slot) noexcept;
  [[nodiscard]] bool is_due(std::uint32_t slot) const noexcept;
  void before_save(Object object);
  void after_save(Object object);
  void run_hooks(Object object, void (*Operations::*hook)(void*, const SaveEvent&));
  void open(Capture& capture, SceneData& scene);
  /// Goes over up to `count` entries, and returns how many of `count` are left.
  std::size_t sweep(SceneData& scene, std::size_t count);
  void capture_object(SceneData& scene, std::uint32_t slot, const SaveRules& mode_rules);
  std::uint64_t print_of(Writer& out, std::uint32_t slot);
  bool may_write(SceneData& scene);
  /// Fails if the scene is being played although its load was forgotten.
  Result<void> check_unloaded(SceneData& scene);
  Result<std::uint64_t> print_of_unloaded(SceneData& scene, std::size_t member_count);

  WorldData& world_;
  SaveMode mode_ = SaveMode::normal;
  std::uint32_t number_ = 0;
  bool running_ = false;
  /// Game code is being called by the capture.
  bool working_ = false;
  /// Null unless the capture runs over frames.
  const void* owner_ = nullptr;
  const Clock* clock_ = nullptr;
  bool checks_ = false;
  bool keeps_ = false;
  /// It is a snapshot of the world, from which a load takes the order of the members.
  bool keeps_order_ = false;
  Timestamp started_at_;
  /// The capture's scenes, and the one that the sweep is in.
  SceneData* first_ = nullptr;
  SceneData* last_ = nullptr;
  SceneData* current_ = nullptr;
  /// What `write_travellers` saves in their place.
  std::span<const Object> travellers_;
  /// A scene that was closed before it was written.
  const SceneData* closed_ = nullptr;
  /// How many of the world's `moves` came before the instant that is saved.
  std::size_t earlier_moves_ = 0;
  /// Some object may still have `holds_back`.
  bool has_held_ = false;
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  /// Of the scene that the sweep is in.
  WriteOrder order_;
  /// By slot, where announcements are checked.
  Vector<std::uint64_t> prints_;
  Fingerprinter fingerprinter_;
};

/// Marks the time in which the capture calls the game, and ends the capture if the game throws.
class Capturer::Working {
 public:
  explicit Working(Capturer& capturer) noexcept : capturer_(capturer) { capturer_.working_ = true; }
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;
  ~Working() {
    capturer_.working_ = false;
    if (!keeps_running_) capturer_.end();
  }
  void keep_running() noexcept { keeps_running_ = true; }

 private:
  Capturer& capturer_;
  bool keeps_running_ = false;
};

}  // namespace hitchless::detail

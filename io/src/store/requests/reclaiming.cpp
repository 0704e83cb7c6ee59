// Pruning incremental saves, and merging and deleting packs, between the operations that the game
// asked for.
#include "store/packs/assembly.hpp"
#include "store/requests/request.hpp"
#include "store/slots/pruning.hpp"

namespace hitchless::detail::store {
namespace {

/// Its failures go to the log, and cost only room.
class Reclaiming final : public Operation {
 public:
  enum class When : std::uint8_t { between_saves, closing };

  Reclaiming(Engine& engine, When when) noexcept : engine_(&engine), when_(when) {}

  // Requests go first. A save does not, or back-to-back saves would never let it run.
  [[nodiscard]] bool can_run(Duration& /*rest*/) noexcept override {
    bool gives_way = false;
    for (const Operation* later = next; later != nullptr; later = later->next) {
      if (later->ticket->is_save) return true;
      gives_way = true;
    }
    return !gives_way;
  }
  [[nodiscard]] bool needs_storage() const noexcept override { return false; }

  Result<Turn> step() override {
    SlotFolder& folder = engine_->folder();
    // What was merged for the next save is of no use without one.
    if (when_ == When::closing) folder.current().reset();
    if (!folder.is_mounted()) return Turn::done;
    if (Stage* stage = stage_to_keep_up()) {
      is_merging_ = true;
      HITCHLESS_TRY(step_upkeep(*stage));
    } else if (sweep_) {
      is_merging_ = false;
      const Result<bool> done = sweep_->step();
      HITCHLESS_TRY(done);
      if (*done) sweep_.reset();
    } else if (folder.packs().take_wish_for_sweep() ||
               (when_ == When::closing && !has_swept_ && folder.packs().has_had_census())) {
      has_swept_ = true;
      sweep_.emplace(folder);
    } else {
      return Turn::done;
    }
    return folder.is_settling() ? Turn::keep : Turn::yield;
  }

  Turn recover(const Error& error) noexcept override {
    SlotFolder& folder = engine_->folder();
    if (std::exchange(is_merging_, false)) {
      give_up_upkeep(folder, base_of(*folder.current().head()), error);
    } else {
      folder.environment().log(LogLevel::warning, {"deleting packs: ", error.message()});
      if (!sweep_ || !sweep_->can_go_on()) return Turn::done;
    }
    return Turn::yield;
  }

  Result<void> retire() noexcept override {
    if (when_ == When::between_saves) engine_->folder().packs().is_reclaiming = false;
    const auto self = Shared<Reclaiming>::adopt(this);
    return {};
  }
  Result<void> abandon() noexcept override {
    const auto self = Shared<Reclaiming>::adopt(this);
    return {};
  }

 private:
  /// A save that was only loaded has its upkeep when the game first saves.
  [[nodiscard]] Stage* stage_to_keep_up() const noexcept {
    const std::shared_ptr<Stage>& head = engine_->folder().current().head();
    if (!head || engine_->is_closing()) return nullptr;
    Stage& base = base_of(*head);
    return base.upkeep && !base.was_loaded ? &base : nullptr;
  }

  Engine* engine_;
  When when_;
  bool is_merging_ = false;
  bool has_swept_ = false;
  std::optional<Sweep> sweep_;
};

/// It comes straight after its save, so no later listing shows what it deletes.
class LatePruning final : public Request {
 public:
  LatePruning(Engine& engine, Pruning& pruning) noexcept
      : Request(engine, "hitchless pruning", {}), pruning_(std::move(pruning)) {}

  [[nodiscard]] bool reads(std::string_view /*slot*/) const noexcept override { return false; }

 private:
  Result<bool> advance() override { return pruning_.step(); }

  Pruning pruning_;
};

/// Null if memory runs out. The agenda expects it, so it must be submitted.
template <std::derived_from<Operation> T, class Argument>
Operation* make_chore(Engine& engine, Argument&& argument) noexcept {
  Allocator* allocator = engine.environment().allocator();
  auto ticket = Counted::make<TicketState>(allocator);
  if (!ticket) return nullptr;
  auto chore = Counted::make<T>(allocator, engine, std::forward<Argument>(argument));
  if (!chore) return nullptr;
  chore->ticket = std::move(ticket);
  engine.agenda().expect_result();
  return chore.detach();
}

/// Unlike `start_request` it wakes nobody, since the writer itself calls it or a waiter does.
bool submit_reclaiming(Engine& engine, Reclaiming::When when) noexcept {
  Operation* chore = make_chore<Reclaiming>(engine, when);
  if (chore != nullptr) engine.submit(*chore);
  return chore != nullptr;
}

}  // namespace

bool prune_later(Engine& engine, Pruning& pruning) noexcept {
  Operation* chore = make_chore<LatePruning>(engine, pruning);
  if (chore != nullptr) engine.agenda().submit_as_sequel(*chore);
  return chore != nullptr;
}

void reclaim_if_due(Engine& engine) noexcept {
  PackFolder& packs = engine.folder().packs();
  if (packs.wants_sweep() && !packs.is_reclaiming)
    packs.is_reclaiming = submit_reclaiming(engine, Reclaiming::When::between_saves);
}

void start_last_reclaiming(Engine& engine) noexcept {
  static_cast<void>(submit_reclaiming(engine, Reclaiming::When::closing));
}

}  // namespace hitchless::detail::store

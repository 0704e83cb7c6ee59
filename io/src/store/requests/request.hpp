// The operations other than saving.
#pragma once

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/slot.hpp>

#include "store/engine.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// An operation that runs from start to end with nothing in between, and is then freed.
class Request : public Operation {
 public:
  /// `action`, a literal, is both the profiler zone and, after its first word, the start of error
  /// messages. `subject`, a slot or a file, follows it there.
  Request(Engine& engine, const char* action, std::optional<std::string_view> subject)
      : engine_(&engine), action_(action), subject_(subject) {}

  Result<Turn> step() final;
  Turn recover(const Error& error) noexcept final;
  Result<void> retire() noexcept final;
  Result<void> abandon() noexcept final;
  [[nodiscard]] bool reads(std::string_view slot) const noexcept override {
    return !subject_ || subject_ == slot;
  }

 protected:
  /// One step. True once it is done.
  virtual Result<bool> advance() = 0;

  [[nodiscard]] Engine& engine() const noexcept { return *engine_; }
  [[nodiscard]] SlotFolder& folder() const noexcept { return engine_->folder(); }
  [[nodiscard]] const Environment& environment() const noexcept { return engine_->environment(); }
  [[nodiscard]] const std::string& subject() const noexcept { return *subject_; }

 private:
  Result<void> release() noexcept;

  Engine* engine_;
  const char* action_;
  std::optional<std::string> subject_;
  Result<void> outcome_;
};

inline Error no_such_slot() noexcept { return {ErrorCode::not_found, "there is no such slot"}; }

/// Makes a request and hands it to the writer.
template <std::derived_from<Request> T, class... Arguments>
TicketBase start_request(Engine& engine, const Arguments&... arguments) noexcept {
  Allocator* allocator = engine.environment().allocator();
  auto ticket = Counted::make<TicketState>(allocator);
  auto request = without_exceptions(
      [&]() -> Result<Shared<T>> { return Counted::make<T>(allocator, engine, arguments...); });
  if (!ticket || !request || !*request) {
    engine.environment().log(LogLevel::error, {"there is no memory to start an operation"});
    return TicketBase(Shared<TicketState>());
  }
  (*request)->ticket = ticket;
  engine.agenda().expect_result();
  engine.submit(*request->detach());
  engine.driver().announce_work();
  return TicketBase(std::move(ticket));
}

class Pruning;

/// For the writer: takes over the pruning, as an operation of its own. False if memory runs out.
[[nodiscard]] bool prune_later(Engine& engine, Pruning& pruning) noexcept;
/// For the writer, when an operation ends.
void reclaim_if_due(Engine& engine) noexcept;
/// For a store that closes: deletes the packs that it made for a next save.
void start_last_reclaiming(Engine& engine) noexcept;

TicketBase start_opening(Engine& engine) noexcept;
TicketBase start_forgetting_parent(Engine& engine) noexcept;
TicketBase start_exists(Engine& engine, std::string_view slot) noexcept;
TicketBase start_list(Engine& engine, const ListOptions& options) noexcept;
TicketBase start_load(Engine& engine, std::string_view slot, const SlotLoadOptions& options,
                      Reading reading) noexcept;
TicketBase start_load_latest(Engine& engine, const LatestOptions& options,
                             Reading reading) noexcept;
TicketBase start_load_previous_section(Engine& engine, const Key& id, Reading reading) noexcept;
TicketBase start_remove(Engine& engine, std::string_view slot) noexcept;
TicketBase start_remove_set_aside(Engine& engine, std::string_view file) noexcept;
TicketBase start_copy(Engine& engine, std::string_view from, std::string_view to,
                      IfExists if_exists) noexcept;
TicketBase start_rename(Engine& engine, std::string_view from, std::string_view to,
                        IfExists if_exists) noexcept;
TicketBase start_restore(Engine& engine, std::string_view file, std::string_view to,
                         IfExists if_exists) noexcept;

}  // namespace hitchless::detail::store

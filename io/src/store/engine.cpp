#include "store/engine.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "store/requests/request.hpp"
#include "store/save_job.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {
namespace {

/// What a pending save counts for against the pool's cap. It is more than one takes.
constexpr std::size_t pending_save_size = std::size_t{16} << 10;

void dispose_all(TicketState* state) {
  while (state != nullptr) std::exchange(state, state->next)->dispose();
}

}  // namespace

/// While one lives, no save waits for its thumbnail.
class Engine::Hurry {
 public:
  explicit Hurry(Engine& engine) noexcept : engine_(&engine) {
    ++engine.hurries_;
    engine.driver_.wake_thread();
  }
  Hurry(const Hurry&) = delete;
  Hurry& operator=(const Hurry&) = delete;
  ~Hurry() { --engine_->hurries_; }

 private:
  Engine* engine_;
};

Engine::Engine(StoreOptions options) noexcept
    : environment_(std::move(options)),
      pool_(environment_.options().pool,
            backend::Worker::is_available &&
                environment_.options().mode != WorkMode::straight_through,
            environment_.allocator()),
      jobs_(environment_.allocator()),
      driver_(*this, environment_) {
  environment_.share_work_through(driver_);
}

Engine::~Engine() {
  // A capture on another thread may have sent these while the store was closing.
  for (Part part; mailbox_ && mailbox_->receive(part);) pool_.give(part);
}

Result<void> Engine::start(std::shared_ptr<Storage> storage) noexcept {
  if (!storage) return Error(ErrorCode::invalid_argument, "the storage is null");
  HITCHLESS_TRY(environment_.status());
  mailbox_ = Mailbox::create(environment_.allocator());
  const Result<bool> suits_any_thread =
      without_exceptions([&]() -> Result<bool> { return storage->suits_any_thread(); });
  HITCHLESS_TRY(suits_any_thread);
  folder_ = make<SlotFolder>(environment_.allocator(), environment_, std::move(storage));
  link_ = make<StoreLink>(environment_.allocator(), *this);
  if (!mailbox_ || !folder_ || !link_) return out_of_memory();
  HITCHLESS_TRY(folder_->configure(link_));
  HITCHLESS_TRY(pool_.fill(*mailbox_, environment_.options().mode != WorkMode::straight_through));
  if (!jobs_.stock(pool_.options().pending_saves, [&] { return make_job(); }))
    return out_of_memory();
  agenda_.open(*mailbox_, *folder_);
  return driver_.start(*suits_any_thread);
}

void Engine::close() noexcept {
  // The thread, the open files and the pending saves are the parent's.
  if (driver_.is_forked_copy()) {
    retain(this);
    return;
  }
  link_->close();
  closing_ = true;
  if (saves_incrementally_) start_last_reclaiming(*this);
  static_cast<void>(wait_until_idle(Duration::max()));
  closed_ = true;
  driver_.stop();
  callbacks_.close();
  if (linger()) {
    environment_.let_go_of_the_game();
  } else {
    shut_down();
  }
}

bool Engine::linger() noexcept {
  const auto resume = [](void* self) {
    const auto engine = Shared<Engine>::adopt(static_cast<Engine*>(self));
    if (!engine->linger()) engine->shut_down();
  };
  const Hurry hurry(*this);
  // The driver has stopped, so this thread is the writer.
  while (agenda_.is_busy() && step().outcome == StepResult::Outcome::worked) continue;
  if (!folder_->is_settling() || !folder_->call_when_settled(resume, this)) return false;
  retain(this);
  return true;
}

void Engine::shut_down() noexcept {
  unheard_.close();
  agenda_.abandon_all();
  committed_.reset();
  folder_ = {};
  dispose_all(dropped_.close());
  pool_.drain();
}

StepResult Engine::step() noexcept {
  dispose_all(dropped_.take_all());
  committed_.reset();
  StepResult result = agenda_.step();
  result.game_is_capturing = open_captures_ != 0;
  return result;
}

void Engine::destroy_later(std::unique_ptr<Transaction> committed) noexcept {
  // Without a thread there may be no later step.
  if (driver_.lets_waiters_step()) committed_ = std::move(committed);
}

SlotFolder& Engine::folder() const noexcept { return *folder_; }

void Engine::submit(Operation& operation) noexcept {
  operation.ticket->engine = Shared<Engine>::share(this);
  agenda_.submit(operation);
}

Shared<SaveJob> Engine::make_job() noexcept {
  auto job = make<SaveJob>(environment_.allocator(), *this);
  if (!job || !job->prepare()) return {};
  return job;
}

Result<SaveJob*> Engine::take_job(std::uint32_t& growth) noexcept {
  Result<SaveJob*> job = find_job(growth);
  HITCHLESS_TRY(job);
  // The writer prepares each job that it gives back, unless memory runs out.
  if (!(*job)->ticket && !(*job)->prepare()) {
    jobs_.give(**job);
    return out_of_memory();
  }
  ++jobs_lent_;
  return job;
}

Result<SaveJob*> Engine::find_job(std::uint32_t& growth) noexcept {
  const PoolOptions& pool = pool_.options();
  SaveJob* job = jobs_.take();
  if (job != nullptr) return job;
  if (pool.when_full == WhenFull::fail) return pool_exhausted("pending saves");
  if (pool.when_full == WhenFull::block || jobs_.size() >= pool.max_size / pending_save_size) {
    const Hurry hurry(*this);
    static_cast<void>(driver_.wait_until([&] {
      const bool worth_waiting = agenda_.is_busy();
      job = jobs_.take();
      return job != nullptr || !worth_waiting;
    }));
    if (job != nullptr) return job;
  }
  job = jobs_.add(make_job());
  if (job == nullptr) return out_of_memory();
  ++growth;
  return job;
}

void Engine::give(SaveJob& job) noexcept {
  jobs_.give(job);
  if (--jobs_lent_ == 0) pool_.shrink();
}

void Engine::note_load_given(std::uint64_t number) noexcept {
  std::uint64_t known = load_given_;
  while (known < number && !load_given_.compare_exchange_weak(known, number)) continue;
}

Result<void> Engine::wait_for(TicketState& ticket) noexcept {
  HITCHLESS_TRY(wait_for_capture(ticket));
  if (ticket.give_up_thumbnail()) driver_.wake_thread();
  return driver_.wait_until([&] { return ticket.is_done(); });
}

// A thread that opened the capture may be the one that has to end it, or may have handed that to
// others. Nothing says which, so it waits for as long as something happens.
Result<void> Engine::wait_for_capture(const TicketState& ticket) noexcept {
  constexpr std::chrono::seconds patience{backend::Worker::is_available ? 1 : 0};
  const Openness& capture = ticket.openness;
  const auto is_over = [&] { return !capture.is_open() || ticket.is_done(); };
  while (capture.involves_this_thread() && !is_over()) {
    const std::uint32_t activity = capture.activity();
    // On the system's clock, since a game's may stand still while the game waits.
    if (!driver_.wait_until(is_over, patience, clock_or_system(nullptr)) &&
        capture.activity() == activity) {
      return Error(ErrorCode::would_block, "the save's capture is still open: finish it first");
    }
  }
  return {};
}

Result<void> Engine::wait_until_idle(Duration timeout) noexcept {
  const Hurry hurry(*this);
  return driver_.wait_until([&] { return !agenda_.is_busy(); }, timeout, environment_.clock());
}

Result<void> Engine::flush(Duration timeout) noexcept {
  const Result<void> idle = wait_until_idle(timeout);
  HITCHLESS_TRY(unheard_.take());
  HITCHLESS_TRY(idle);
  if (open_captures_ == 0) return {};
  return Error(ErrorCode::would_block, "a save's capture is still open: finish or cancel it first");
}

}  // namespace hitchless::detail::store

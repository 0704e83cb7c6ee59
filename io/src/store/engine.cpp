#include "store/engine.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "store/save_job.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {
namespace {

constexpr std::size_t most_pending_saves = 1024;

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
      driver_(*this, environment_) {}

Engine::~Engine() = default;

Result<void> Engine::start(std::shared_ptr<Storage> storage) noexcept {
  if (!storage) return Error(ErrorCode::invalid_argument, "the storage is null");
  HITCHLESS_TRY(environment_.status());
  mailbox_ = Mailbox::create(environment_.allocator());
  folder_ = make<SlotFolder>(environment_.allocator(), environment_, std::move(storage));
  if (!mailbox_ || !folder_) return out_of_memory();
  HITCHLESS_TRY(folder_->configure());
  HITCHLESS_TRY(pool_.fill(*mailbox_));
  if (!jobs_.stock(pool_.options().pending_saves, [&] { return make_job(); }))
    return out_of_memory();
  agenda_.open(*mailbox_, *folder_);
  return driver_.start();
}

void Engine::close() noexcept {
  static_cast<void>(flush(Duration::max()));
  closed_ = true;
  driver_.stop();
  agenda_.abandon_all();
  folder_ = {};
  callbacks_.close();
  dispose_all(dropped_.close());
  pool_.drain();
}

StepResult Engine::step() noexcept {
  dispose_all(dropped_.take_all());
  return agenda_.step();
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
  const WhenFull when_full = pool_.options().when_full;
  SaveJob* job = jobs_.take();
  if (job == nullptr && when_full == WhenFull::block) {
    const Hurry hurry(*this);
    static_cast<void>(driver_.wait_until([&] {
      const bool worth_waiting = agenda_.is_busy();
      job = jobs_.take();
      return job != nullptr || !worth_waiting;
    }));
  }
  if (job == nullptr) {
    if (when_full == WhenFull::fail || jobs_.size() >= most_pending_saves)
      return pool_exhausted("pending saves");
    job = jobs_.add(make_job());
    if (job == nullptr) return out_of_memory();
    ++growth;
  }
  // The writer prepares each job that it gives back, unless memory runs out.
  if (job->ticket || job->prepare()) return job;
  give(*job);
  return out_of_memory();
}

void Engine::give(SaveJob& job) noexcept { jobs_.give(job); }

Result<void> Engine::wait_for(TicketState& ticket) noexcept {
  if (ticket.give_up_thumbnail()) driver_.wake_thread();
  if (!backend::Worker::is_available && ticket.is_capturing) {
    return Error(ErrorCode::would_block, "the save's capture is still open");
  }
  return driver_.wait_until([&] { return ticket.is_done(); });
}

Result<void> Engine::flush(Duration timeout) noexcept {
  const Hurry hurry(*this);
  return driver_.wait_until([&] { return !agenda_.is_busy(); }, timeout);
}

}  // namespace hitchless::detail::store

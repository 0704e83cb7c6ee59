#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/faulty_storage.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <thread>
#include <utility>

namespace hitchless {
namespace detail::faulty {

using Operation = FaultyStorage::Operation;

constexpr std::array<std::string_view, 10> operation_names = {
    "mount", "list", "open", "read", "begin", "append", "commit", "rename", "remove", "settle"};

void sleep_ms(std::uint32_t milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

/// Takes `amount` from `budget`, or empties it and returns false. `always` never runs out.
bool spend(std::atomic<std::uint64_t>& budget, std::uint64_t amount) {
  std::uint64_t left = budget.load();
  while (left != FaultyStorage::always &&
         !budget.compare_exchange_weak(left, left < amount ? 0 : left - amount)) {
  }
  return left >= amount;
}

/// What the game's thread sets and the store's thread obeys.
struct Faults {
  struct Kind {
    std::atomic<std::uint64_t> count{0};
    std::atomic<std::uint64_t> failures_left{0};
    std::atomic<ErrorCode> code{ErrorCode::io};
    std::atomic<bool> blocked{false};
    std::atomic<std::uint32_t> held{0};
  };

  Kind& of(Operation operation) { return kinds[static_cast<std::size_t>(operation)]; }

  /// Counts, holds, delays and perhaps fails one operation on `subject`.
  Result<void> admit(Operation operation, std::string_view subject) {
    Kind& kind = of(operation);
    ++kind.count;
    if (operation != Operation::settle) {
      if (kind.blocked) {
        ++kind.held;
        while (kind.blocked) sleep_ms(1);
        --kind.held;
      }
      sleep_ms(delay_ms);
    }
    const std::string_view name = operation_names[static_cast<std::size_t>(operation)];
    if (!spend(powered_operations, 1)) {
      lost_power = true;
      return Error(ErrorCode::io, {"cannot ", name, " '", subject, "': simulated power cut"});
    }
    if (spend(kind.failures_left, 1)) {
      return Error(kind.code, {"cannot ", name, " '", subject, "': simulated failure"});
    }
    return {};
  }

  std::array<Kind, operation_names.size()> kinds;
  std::atomic<std::uint32_t> delay_ms{0};
  std::atomic<std::uint64_t> free_bytes{FaultyStorage::always};
  std::atomic<std::uint64_t> powered_operations{FaultyStorage::always};
  std::atomic<bool> lost_power{false};
  std::atomic<std::uint32_t> settle_polls{0};
  std::atomic<bool> can_wait{true};
  std::atomic<std::uint64_t> bytes_read{0};
  std::atomic<std::uint64_t> bytes_written{0};
};

/// The change that has returned but not yet taken effect. Only the store's thread uses it.
class PendingChange {
 public:
  using Change = std::function<Result<void>()>;

  Result<void> submit(Faults& faults, Operation operation, std::string_view subject,
                      Change change) {
    HITCHLESS_TRY(faults.admit(operation, subject));
    if (change_) {
      return Error(ErrorCode::invalid_argument,
                   {"cannot change '", subject, "' before '", subject_, "' has settled"});
    }
    polls_left_ = faults.settle_polls;
    if (polls_left_ == 0) return change();
    subject_ = subject;
    change_ = std::move(change);
    return {};
  }

  Result<bool> settle(Faults& faults, Storage& inner) {
    if (polls_left_ > 0) {
      --polls_left_;
      return false;
    }
    if (const Change change = std::exchange(change_, nullptr)) {
      HITCHLESS_TRY(faults.admit(Operation::settle, subject_));
      HITCHLESS_TRY(change());
    }
    return inner.settle();
  }

 private:
  Change change_;
  std::string subject_;
  std::uint32_t polls_left_ = 0;
};

class FaultySource final : public Source {
 public:
  FaultySource(Faults& faults, std::string_view name, std::unique_ptr<Source> inner)
      : faults_(&faults), name_(name), inner_(std::move(inner)) {}

  [[nodiscard]] std::uint64_t size() const override { return inner_->size(); }
  [[nodiscard]] bool is_independent() const override { return inner_->is_independent(); }
  bool prefetch(std::uint64_t offset, std::uint64_t size) override {
    return inner_->prefetch(offset, size);
  }

  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    HITCHLESS_TRY(faults_->admit(Operation::read, name_));
    HITCHLESS_TRY(inner_->read(offset, out));
    faults_->bytes_read += out.size();
    return {};
  }

 private:
  Faults* faults_;
  std::string name_;
  std::unique_ptr<Source> inner_;
};

class FaultyTransaction final : public Transaction {
 public:
  FaultyTransaction(Faults& faults, PendingChange& pending, std::unique_ptr<Transaction> inner)
      : faults_(&faults), pending_(&pending), inner_(std::move(inner)) {}

  Result<void> append(std::span<const std::byte> bytes) override {
    HITCHLESS_TRY(faults_->admit(Operation::append, "new file"));
    if (!spend(faults_->free_bytes, bytes.size())) {
      return Error(ErrorCode::storage_full, "cannot append 'new file': simulated full storage");
    }
    HITCHLESS_TRY(inner_->append(bytes));
    faults_->bytes_written += bytes.size();
    return {};
  }

  Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
    return pending_->submit(
        *faults_, Operation::commit, name,
        [inner = inner_, target = std::string(name), backup = std::string(keep_old_as)] {
          return inner->commit(target, backup);
        });
  }

 private:
  Faults* faults_;
  PendingChange* pending_;
  std::shared_ptr<Transaction> inner_;  // Shared with a commit that settles later.
};

}  // namespace detail::faulty

struct FaultyStorage::State {
  /// A missing file is reported by the call itself, even when the change is put off.
  Result<void> change_file(Operation operation, std::string_view name,
                           detail::faulty::PendingChange::Change change) {
    if (faults.settle_polls > 0) {
      if (const auto file = inner->open(name);
          !file && file.error().code() == ErrorCode::not_found) {
        HITCHLESS_TRY(faults.admit(operation, name));
        return file.error();
      }
    }
    return pending.submit(faults, operation, name, std::move(change));
  }

  std::shared_ptr<Storage> inner;
  detail::faulty::Faults faults;
  detail::faulty::PendingChange pending;
};

FaultyStorage::FaultyStorage(std::shared_ptr<Storage> inner) : state_(std::make_unique<State>()) {
  state_->inner = std::move(inner);
}

FaultyStorage::~FaultyStorage() = default;

void FaultyStorage::slow_down(std::chrono::milliseconds delay) noexcept {
  state_->faults.delay_ms =
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(delay.count(), 0, INT32_MAX));
}

void FaultyStorage::block() noexcept {
  for (detail::faulty::Faults::Kind& kind : state_->faults.kinds) kind.blocked = true;
}

void FaultyStorage::block(Operation operation) noexcept {
  state_->faults.of(operation).blocked = true;
}

void FaultyStorage::release() noexcept {
  for (detail::faulty::Faults::Kind& kind : state_->faults.kinds) kind.blocked = false;
}

bool FaultyStorage::is_holding() const noexcept {
  const auto& kinds = state_->faults.kinds;
  return std::any_of(kinds.begin(), kinds.end(),
                     [](const auto& kind) { return kind.held != 0 && kind.blocked; });
}

bool FaultyStorage::wait_until_holding(std::chrono::milliseconds timeout) const {
  for (; timeout.count() > 0; --timeout) {
    if (is_holding()) return true;
    detail::faulty::sleep_ms(1);
  }
  return is_holding();
}

void FaultyStorage::full_after(std::uint64_t bytes) noexcept { state_->faults.free_bytes = bytes; }

void FaultyStorage::fail(Operation operation, std::uint64_t times, ErrorCode code) noexcept {
  state_->faults.of(operation).code = code;
  state_->faults.of(operation).failures_left = times;
}

void FaultyStorage::cut_power_after(std::uint64_t operations) noexcept {
  state_->faults.lost_power = false;
  state_->faults.powered_operations = operations;
}

bool FaultyStorage::lost_power() const noexcept { return state_->faults.lost_power; }

void FaultyStorage::settle_after(std::uint32_t polls) noexcept {
  state_->faults.settle_polls = polls;
}

void FaultyStorage::set_can_wait(bool allowed) noexcept { state_->faults.can_wait = allowed; }

void FaultyStorage::heal() noexcept {
  slow_down({});
  full_after(always);
  cut_power_after(always);
  for (detail::faulty::Faults::Kind& kind : state_->faults.kinds) kind.failures_left = 0;
  release();
}

std::uint64_t FaultyStorage::operations() const noexcept {
  std::uint64_t total = 0;
  for (const detail::faulty::Faults::Kind& kind : state_->faults.kinds) total += kind.count;
  return total;
}

std::uint64_t FaultyStorage::operations(Operation operation) const noexcept {
  return state_->faults.of(operation).count;
}

std::uint64_t FaultyStorage::bytes_read() const noexcept { return state_->faults.bytes_read; }

std::uint64_t FaultyStorage::bytes_written() const noexcept { return state_->faults.bytes_written; }

Result<void> FaultyStorage::mount() {
  // A change that the previous store left unsettled is lost, as in a closed browser tab.
  state_->pending = {};
  return state_->pending.submit(state_->faults, Operation::mount, "storage",
                                [this] { return state_->inner->mount(); });
}

Result<std::vector<std::string>> FaultyStorage::list() {
  HITCHLESS_TRY(state_->faults.admit(Operation::list, "storage"));
  return state_->inner->list();
}

Result<std::unique_ptr<Source>> FaultyStorage::open(std::string_view name) {
  HITCHLESS_TRY(state_->faults.admit(Operation::open, name));
  auto source = state_->inner->open(name);
  if (!source) return source;
  return std::make_unique<detail::faulty::FaultySource>(state_->faults, name, std::move(*source));
}

Result<std::unique_ptr<Transaction>> FaultyStorage::begin() {
  HITCHLESS_TRY(state_->faults.admit(Operation::begin, "new file"));
  auto transaction = state_->inner->begin();
  if (!transaction) return transaction;
  return std::make_unique<detail::faulty::FaultyTransaction>(state_->faults, state_->pending,
                                                             std::move(*transaction));
}

Result<void> FaultyStorage::rename(std::string_view from, std::string_view to) {
  return state_->change_file(Operation::rename, from,
                             [this, source = std::string(from), target = std::string(to)] {
                               return state_->inner->rename(source, target);
                             });
}

Result<void> FaultyStorage::remove(std::string_view name) {
  return state_->change_file(Operation::remove, name, [this, target = std::string(name)] {
    return state_->inner->remove(target);
  });
}

Result<bool> FaultyStorage::settle() {
  return state_->pending.settle(state_->faults, *state_->inner);
}

bool FaultyStorage::can_wait() const {
  return state_->faults.can_wait && state_->inner->can_wait();
}

bool FaultyStorage::call_when_settled(void (*resume)(void*), void* argument) {
  return state_->inner->call_when_settled(resume, argument);
}

bool FaultyStorage::suits_any_thread() const { return state_->inner->suits_any_thread(); }

}  // namespace hitchless

#include "storage/shared_storage.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

namespace hitchless::detail {

/// Says whose turn it is at one storage. A handle's turn excludes every other. Stores do not
/// exclude each other: whether two may work at once is between the game and its storage.
class StorageGate : public std::enable_shared_from_this<StorageGate> {
 public:
  /// A file that handles read, whose source is not independent.
  struct HeldFile {
    std::string name;
    std::unique_ptr<Source> source;
    /// No handle is left, and it waits for a turn to be closed.
    bool is_dropped = false;
  };

  /// The same for every store on this storage, since handles outlive theirs.
  static std::shared_ptr<StorageGate> of(std::shared_ptr<Storage> storage) {
    const Storage* wanted = storage.get();
    auto made = std::make_shared<StorageGate>(std::move(storage));
    const std::lock_guard lock(all().mutex);
    for (StorageGate* gate = all().first; gate != nullptr; gate = gate->next_) {
      if (gate->storage_.get() != wanted) continue;
      if (auto alive = gate->weak_from_this().lock()) return alive;
    }
    made->next_ = std::exchange(all().first, made.get());
    return made;
  }

  explicit StorageGate(std::shared_ptr<Storage> storage) : storage_(std::move(storage)) {}
  StorageGate(const StorageGate&) = delete;
  StorageGate& operator=(const StorageGate&) = delete;
  ~StorageGate() {
    const std::lock_guard lock(all().mutex);
    StorageGate** link = &all().first;
    while (*link != nullptr && *link != this) link = &(*link)->next_;
    if (*link != nullptr) *link = next_;
  }

  template <std::invocable<Storage&> Call>
  auto for_store(Call call) {
    const Turn turn(*this, false);
    return call(*storage_);
  }

  template <std::invocable<Storage&> Change>
  Result<void> change(Change start) {
    const Turn turn(*this, false);
    Result<void> started = start(*storage_);
    const std::lock_guard lock(mutex_);
    is_unsettled_ = static_cast<bool>(started);
    outcome_.reset();
    return started;
  }

  Result<bool> settle_for_store() {
    const Turn turn(*this, false);
    if (const std::lock_guard lock(mutex_); outcome_) return *std::exchange(outcome_, {});
    return settle(false);
  }

  /// The store may be waiting for this very thread to pump it, so a handle settles the change
  /// under way itself.
  template <std::invocable Call>
  Result<void> for_handle(Call call) {
    for (;;) {
      {
        const Turn turn(*this, true);
        if (!is_unsettled_ || !is_under_way(settle(true))) return call();
        if (!storage_->can_wait())
          return Error(ErrorCode::would_block, "the storage is busy, and cannot be waited for");
      }
      std::unique_lock lock(mutex_);
      turn_ended_.wait_for(lock, std::chrono::milliseconds(1));
    }
  }

  /// In a turn.
  HeldFile& hold(std::string_view name, std::unique_ptr<Source> source) {
    const std::lock_guard lock(mutex_);
    return held_.emplace_back(HeldFile{std::string(name), std::move(source)});
  }

  /// Never waits for a turn: a handle may die on the game's thread while the store syncs a file.
  void drop(HeldFile& file) noexcept {
    std::unique_lock lock(mutex_);
    file.is_dropped = true;
    close_dropped(lock);
  }

  [[nodiscard]] bool is_held(std::string_view name) {
    const std::lock_guard lock(mutex_);
    return std::any_of(held_.begin(), held_.end(),
                       [&](const HeldFile& file) { return file.name == name; });
  }

 private:
  struct List {
    std::mutex mutex;
    StorageGate* first = nullptr;
  };

  class Turn {
   public:
    Turn(StorageGate& gate, bool is_sole) : gate_(&gate) {
      std::unique_lock lock(gate.mutex_);
      gate.turn_ended_.wait(lock, [&] { return is_sole ? gate.turns_ == 0 : !gate.is_sole_; });
      ++gate.turns_;
      gate.is_sole_ = is_sole;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      std::unique_lock lock(gate_->mutex_);
      gate_->end_turn();
      gate_->close_dropped(lock);
    }

   private:
    StorageGate* gate_;
  };

  /// Never destroyed, since a game may keep its store in a static variable.
  static List& all() {
    alignas(List) static std::array<std::byte, sizeof(List)> memory;
    static List* const list = new (memory.data()) List;
    return *list;
  }

  static bool is_under_way(const Result<bool>& settled) { return settled && !*settled; }

  /// In a turn. With `keep`, the store hears of the end when it next asks.
  Result<bool> settle(bool keep) {
    Result<bool> settled = without_exceptions([&] { return storage_->settle(); });
    const std::lock_guard lock(mutex_);
    is_unsettled_ = is_under_way(settled);
    if (keep && !is_unsettled_) outcome_ = settled;
    return settled;
  }

  void end_turn() noexcept {
    --turns_;
    is_sole_ = false;
    turn_ended_.notify_all();
  }

  void close_dropped(std::unique_lock<std::mutex>& lock) noexcept {
    while (turns_ == 0 && !is_unsettled_) {
      const auto file = std::find_if(held_.begin(), held_.end(),
                                     [](const HeldFile& each) { return each.is_dropped; });
      if (file == held_.end()) return;
      ++turns_;
      is_sole_ = true;
      lock.unlock();
      file->source.reset();
      lock.lock();
      held_.erase(file);
      end_turn();
    }
  }

  // In this order: a source does not outlive its storage.
  std::shared_ptr<Storage> storage_;
  std::list<HeldFile> held_;
  StorageGate* next_ = nullptr;

  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::size_t turns_ = 0;
  bool is_sole_ = false;
  /// Changes only in a turn.
  bool is_unsettled_ = false;
  std::optional<Result<bool>> outcome_;
};

namespace {

/// A source of the store's own, whose calls take the store's turn.
class GatedSource final : public Source {
 public:
  GatedSource(StorageGate& gate, std::unique_ptr<Source>&& inner)
      : gate_(&gate), size_(inner->size()), inner_(std::move(inner)) {}
  GatedSource(const GatedSource&) = delete;
  GatedSource& operator=(const GatedSource&) = delete;
  ~GatedSource() override {
    gate_->for_store([&](Storage&) { inner_.reset(); });
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    return gate_->for_store([&](Storage&) { return inner_->read(offset, out); });
  }
  bool prefetch(std::uint64_t offset, std::uint64_t size) override {
    return gate_->for_store([&](Storage&) { return inner_->prefetch(offset, size); });
  }

 private:
  StorageGate* gate_;
  std::uint64_t size_;
  std::unique_ptr<Source> inner_;
};

class GatedTransaction final : public Transaction {
 public:
  GatedTransaction(StorageGate& gate, std::unique_ptr<Transaction>&& inner) noexcept
      : gate_(&gate), inner_(std::move(inner)) {}
  GatedTransaction(const GatedTransaction&) = delete;
  GatedTransaction& operator=(const GatedTransaction&) = delete;
  ~GatedTransaction() override {
    gate_->for_store([&](Storage&) { inner_.reset(); });
  }

  Result<void> append(std::span<const std::byte> bytes) override {
    return gate_->for_store([&](Storage&) { return inner_->append(bytes); });
  }
  Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
    return gate_->change([&](Storage&) { return inner_->commit(name, keep_old_as); });
  }

 private:
  StorageGate* gate_;
  std::unique_ptr<Transaction> inner_;
};

/// What handles read: a source that is independent already, or else a held file.
class SharedSource final : public Source {
 public:
  SharedSource(std::shared_ptr<StorageGate> gate, std::string_view name,
               std::unique_ptr<Source> inner)
      : gate_(std::move(gate)), size_(inner->size()), independent_(std::move(inner)) {
    if (!independent_->is_independent()) held_ = &gate_->hold(name, std::move(independent_));
  }
  SharedSource(const SharedSource&) = delete;
  SharedSource& operator=(const SharedSource&) = delete;
  ~SharedSource() override {
    if (held_ != nullptr) gate_->drop(*held_);
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    if (held_ == nullptr) return independent_->read(offset, out);
    return gate_->for_handle([&] { return held_->source->read(offset, out); });
  }
  bool prefetch(std::uint64_t offset, std::uint64_t size) override {
    if (held_ == nullptr) return independent_->prefetch(offset, size);
    bool has_arrived = false;
    const Result<void> asked = gate_->for_handle([&]() -> Result<void> {
      has_arrived = held_->source->prefetch(offset, size);
      return {};
    });
    return asked && has_arrived;
  }

 private:
  std::shared_ptr<StorageGate> gate_;
  std::uint64_t size_;
  std::unique_ptr<Source> independent_;
  StorageGate::HeldFile* held_ = nullptr;
};

}  // namespace

SharedStorage::SharedStorage(std::shared_ptr<Storage> storage)
    : gate_(StorageGate::of(std::move(storage))) {}

Result<std::unique_ptr<Source>> SharedStorage::open_shared(std::string_view name) {
  return gate_->for_store([&](Storage& storage) -> Result<std::unique_ptr<Source>> {
    auto source = storage.open(name);
    HITCHLESS_TRY(source);
    return std::make_unique<SharedSource>(gate_, name, std::move(*source));
  });
}

bool SharedStorage::is_held(std::string_view name) const { return gate_->is_held(name); }

Result<void> SharedStorage::mount() {
  return gate_->change([](Storage& storage) { return storage.mount(); });
}

Result<std::vector<std::string>> SharedStorage::list() {
  return gate_->for_store([](Storage& storage) { return storage.list(); });
}

Result<std::unique_ptr<Source>> SharedStorage::open(std::string_view name) {
  return gate_->for_store([&](Storage& storage) -> Result<std::unique_ptr<Source>> {
    auto source = storage.open(name);
    if (!source || (*source)->is_independent()) return source;
    return std::make_unique<GatedSource>(*gate_, std::move(*source));
  });
}

Result<std::unique_ptr<Transaction>> SharedStorage::begin() {
  return gate_->for_store([&](Storage& storage) -> Result<std::unique_ptr<Transaction>> {
    auto transaction = storage.begin();
    HITCHLESS_TRY(transaction);
    return std::make_unique<GatedTransaction>(*gate_, std::move(*transaction));
  });
}

Result<void> SharedStorage::rename(std::string_view from, std::string_view to) {
  return gate_->change([&](Storage& storage) { return storage.rename(from, to); });
}

Result<void> SharedStorage::remove(std::string_view name) {
  return gate_->change([&](Storage& storage) { return storage.remove(name); });
}

Result<bool> SharedStorage::settle() { return gate_->settle_for_store(); }

bool SharedStorage::can_wait() const {
  return gate_->for_store([](const Storage& storage) { return storage.can_wait(); });
}

bool SharedStorage::call_when_settled(void (*resume)(void*), void* argument) {
  return gate_->for_store(
      [&](Storage& storage) { return storage.call_when_settled(resume, argument); });
}

bool SharedStorage::suits_any_thread() const {
  return gate_->for_store([](const Storage& storage) { return storage.suits_any_thread(); });
}

}  // namespace hitchless::detail

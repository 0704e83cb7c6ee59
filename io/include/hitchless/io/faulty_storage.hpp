// Storage that misbehaves on request, for testing a game's error handling.
#pragma once

#include <hitchless/io/storage.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

/// Passes every call on to another storage until it is told to be slow, stuck, full or broken.
/// An operation that it fails never reaches that storage. Any thread may call the controls and
/// counters while a store is using it.
class FaultyStorage final : public Storage {
 public:
  /// `settle` stands for the moment when a change put off by `settle_after` takes effect.
  enum class Operation : std::uint8_t {
    mount,
    list,
    open,
    read,
    begin,
    append,
    commit,
    rename,
    remove,
    settle,
  };

  static constexpr std::uint64_t always = ~std::uint64_t{0};

  /// `inner` must not be null.
  explicit FaultyStorage(std::shared_ptr<Storage> inner);
  ~FaultyStorage() override;
  FaultyStorage(const FaultyStorage&) = delete;
  FaultyStorage& operator=(const FaultyStorage&) = delete;

  /// Every operation but `settle` takes this much longer.
  void slow_down(std::chrono::milliseconds delay) noexcept;

  /// Holds every operation but `settle`, or those of one kind, until another thread calls
  /// `release`. Release them before destroying the store.
  void block() noexcept;
  void block(Operation operation) noexcept;
  void release() noexcept;

  /// Whether a call is being held now.
  [[nodiscard]] bool is_holding() const noexcept;

  /// False if no call was held within the time.
  [[nodiscard]] bool wait_until_holding(
      std::chrono::milliseconds timeout = std::chrono::seconds(30)) const;

  /// Takes this many more bytes. From the first append that does not fit, all are `storage_full`.
  void full_after(std::uint64_t bytes) noexcept;

  /// Fails the next `times` operations of this kind.
  void fail(Operation operation, std::uint64_t times = always,
            ErrorCode code = ErrorCode::io) noexcept;

  /// Lets this many more operations through, then fails all. What has not committed and settled by
  /// then is lost: open a new store on the inner storage to see what a restart would find.
  void cut_power_after(std::uint64_t operations) noexcept;

  /// Whether an operation has run into the power cut.
  [[nodiscard]] bool lost_power() const noexcept;

  /// Puts off each later change until `settle` has answered false this many times.
  void settle_after(std::uint32_t polls) noexcept;

  /// With false, the store may not wait for a change, as in a browser.
  void set_can_wait(bool allowed) noexcept;

  /// Ends every fault. The counters, `settle_after` and `set_can_wait` stay as they are.
  void heal() noexcept;

  /// Operations begun so far, failed and held ones included.
  [[nodiscard]] std::uint64_t operations() const noexcept;
  [[nodiscard]] std::uint64_t operations(Operation operation) const noexcept;

  [[nodiscard]] std::uint64_t bytes_read() const noexcept;
  [[nodiscard]] std::uint64_t bytes_written() const noexcept;

  Result<void> mount() override;
  Result<std::vector<std::string>> list() override;
  Result<std::unique_ptr<Source>> open(std::string_view name) override;
  Result<std::unique_ptr<Transaction>> begin() override;
  Result<void> rename(std::string_view from, std::string_view to) override;
  Result<void> remove(std::string_view name) override;
  Result<bool> settle() override;
  [[nodiscard]] bool can_wait() const override;
  bool call_when_settled(void (*resume)(void*), void* argument) override;
  [[nodiscard]] bool suits_any_thread() const override;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace hitchless

#include "store/runner.hpp"

namespace hitchless::detail::store {
namespace {

/// Has no thread and asks nothing of the system, so waiting is polling.
class InlineRunner final : public Runner {
 public:
  Result<void> start_thread(Steppable& /*work*/, StoreHooks* /*hooks*/) noexcept override {
    return Error(ErrorCode::unsupported, "the safe backend has no threads");
  }
  void stop_thread() noexcept override {}
  void wake() noexcept override {}
  [[nodiscard]] std::uint64_t steps() const noexcept override { return 0; }
  void wait_for_step(std::uint64_t /*seen*/, Duration /*timeout*/) noexcept override {}

  [[nodiscard]] bool try_take_turn() noexcept override { return !turn_taken_.exchange(true); }
  void end_turn() noexcept override { turn_taken_ = false; }
  void pause() noexcept override {}

 private:
  std::atomic<bool> turn_taken_{false};
};

}  // namespace

Shared<Runner> make_runner(Allocator* allocator) noexcept {
  return Shared<Runner>::adopt(Counted::make<InlineRunner>(allocator).detach());
}

}  // namespace hitchless::detail::store

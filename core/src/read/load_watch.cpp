#include <hitchless/core/detail/read/load_watch.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>

namespace hitchless::detail {
namespace {

/// Changed only under the mutex. It is null while no capture runs, and a read then takes no lock.
constinit std::atomic<LoadWatch*> first_watch{nullptr};

std::mutex& watches_mutex() noexcept {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

LoadWatch::LoadWatch(LoadWatch&& other) noexcept {
  watch(other.watched_);
  other.watch(nullptr);
}

void LoadWatch::watch(const void* object) noexcept {
  if (object == watched_) return;
  const std::lock_guard lock(watches_mutex());
  if (watched_ == nullptr) {
    next_ = first_watch.exchange(this);
  } else if (object == nullptr && first_watch == this) {
    first_watch = next_;
  } else if (object == nullptr) {
    LoadWatch* before = first_watch;
    while (before->next_ != this) before = before->next_;
    before->next_ = next_;
  }
  watched_ = object;
}

void before_load_into(const void* object, std::size_t size) {
  const auto is_inside = [&](const void* watched) {
    return reinterpret_cast<std::uintptr_t>(watched) - reinterpret_cast<std::uintptr_t>(object) <
           size;
  };
  while (first_watch.load(std::memory_order_relaxed) != nullptr) {
    std::unique_lock lock(watches_mutex());
    LoadWatch* found = first_watch;
    while (found != nullptr && !is_inside(found->watched_)) found = found->next_;
    lock.unlock();
    if (found == nullptr) return;
    found->watch(nullptr);
    found->before_load();
  }
}

}  // namespace hitchless::detail

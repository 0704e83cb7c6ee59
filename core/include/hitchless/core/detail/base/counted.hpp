#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/detail/base/shared.hpp>

#include <atomic>
#include <concepts>
#include <cstdint>
#include <new>

namespace hitchless::detail {

/// Starts with one reference. Any thread may add or drop one.
class Counted {
 public:
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  /// Null when memory runs out.
  template <std::derived_from<Counted> T, class... Arguments>
  static Shared<T> make(Allocator* allocator, Arguments&&... arguments) {
    void* memory = allocate(allocator, sizeof(T));
    if (memory == nullptr) return {};
    T* object = new (memory) T(std::forward<Arguments>(arguments)...);
    Counted* counted = object;
    counted->home_ = {allocator, memory, sizeof(T)};
    return Shared<T>::adopt(object);
  }

  /// Whether the caller's reference is the only one. If so, all that other threads did with the
  /// object is over.
  [[nodiscard]] bool is_unique() const noexcept {
    return references_.load(std::memory_order_acquire) == 1;
  }

 protected:
  Counted() = default;

  /// Runs when the last reference goes. An override may keep the object for reuse instead.
  virtual void unreferenced() noexcept { destroy(); }

  void destroy() noexcept {
    const Home home = home_;
    this->~Counted();
    deallocate(home.allocator, home.memory, home.size);
  }

 private:
  friend void retain(Counted* counted) noexcept;
  friend void release(Counted* counted) noexcept;

  struct Home {
    Allocator* allocator = nullptr;
    void* memory = nullptr;
    std::size_t size = 0;
  };

  std::atomic<std::uint32_t> references_{1};
  Home home_;
};

}  // namespace hitchless::detail

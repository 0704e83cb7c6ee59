#pragma once

#include <utility>

namespace hitchless::detail {

/// The reference count of an object that lives behind a public handle.
class Counted;
void retain(Counted* counted) noexcept;
void release(Counted* counted) noexcept;

/// Shares a `T`, which derives from `Counted` and need only be complete where it is used.
template <class T>
class Shared {
 public:
  Shared() noexcept = default;
  Shared(const Shared& other) noexcept : counted_(other.counted_) { retain(counted_); }
  Shared(Shared&& other) noexcept : counted_(std::exchange(other.counted_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(counted_, other.counted_);
    return *this;
  }
  ~Shared() { release(counted_); }

  /// Takes over a reference that the caller holds.
  static Shared adopt(T* object) noexcept {
    Shared shared;
    shared.counted_ = object;
    return shared;
  }
  /// Takes a new reference.
  static Shared share(T* object) noexcept {
    retain(object);
    return adopt(object);
  }
  /// Hands the reference to the caller.
  [[nodiscard]] T* detach() noexcept { return static_cast<T*>(std::exchange(counted_, nullptr)); }

  explicit operator bool() const noexcept { return counted_ != nullptr; }
  [[nodiscard]] T* get() const noexcept { return static_cast<T*>(counted_); }
  T* operator->() const noexcept { return get(); }
  T& operator*() const noexcept { return *get(); }

 private:
  Counted* counted_ = nullptr;
};

}  // namespace hitchless::detail

// Lets a capture that runs over frames end before a load overwrites what it is saving.
#pragma once

#include <cstddef>

namespace hitchless::detail {

/// Tells every watch of something within these bytes, on the calling thread. That is the watch's
/// own, since only one thread at a time may use what it watches.
void before_load_into(const void* object, std::size_t size);

class LoadWatch {
 public:
  LoadWatch& operator=(const LoadWatch&) = delete;

 protected:
  LoadWatch() noexcept = default;
  LoadWatch(LoadWatch&& other) noexcept;
  ~LoadWatch() { watch(nullptr); }

  /// Null ends the watch.
  void watch(const void* object) noexcept;

 private:
  friend void before_load_into(const void* object, std::size_t size);

  /// The watch has ended by then.
  virtual void before_load() = 0;

  const void* watched_ = nullptr;
  LoadWatch* next_ = nullptr;
};

}  // namespace hitchless::detail

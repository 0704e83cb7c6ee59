// A store's work as a timeline. Link `hitchless::meter`.
#pragma once

#include <hitchless/io/store_options.hpp>

#include <memory>
#include <string>

namespace hitchless {

/// Give it as `StoreOptions::hooks`, or call it from your own. The game may add zones of its own,
/// such as its frames, whose names are copied up to 42 bytes. Recording takes a lock and allocates
/// nothing.
class Trace : public StoreHooks {
 public:
  /// It keeps the latest `capacity` events, at 64 bytes each.
  explicit Trace(std::size_t capacity = 200'000, const Clock* clock = nullptr);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() override;

  void begin_zone(const char* name) noexcept override;
  void end_zone(const char* name) noexcept override;
  void queue_changed(std::int64_t bytes) noexcept override;
  void thread_started() noexcept override;

  /// In Chrome's trace format, which Perfetto opens. The store may be at work meanwhile.
  [[nodiscard]] std::string json() const;

 private:
  class Events;

  std::unique_ptr<Events> events_;
};

}  // namespace hitchless

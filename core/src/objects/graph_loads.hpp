#pragma once

#include <hitchless/core/detail/read/index.hpp>

#include <atomic>

namespace hitchless::detail {

class GraphLoad;

/// What each thread has loaded of one section's objects.
class GraphLoads {
 public:
  GraphLoads() noexcept = default;
  GraphLoads(const GraphLoads&) = delete;
  GraphLoads& operator=(const GraphLoads&) = delete;
  ~GraphLoads() { clear(); }

  /// A thread is known by its log. Any number of them may call this at once.
  GraphLoad& of(const LossLog& thread, const Index& section);
  void clear() noexcept {
    if (first_.load(std::memory_order_relaxed) != nullptr) destroy_all();
  }

 private:
  struct Item;

  void destroy_all() noexcept;

  std::atomic<Item*> first_{nullptr};
};

/// The innermost load that has a read under way on the log's thread, or null.
GraphLoad*& open_graph_of(LossLog& log) noexcept;

/// The thread's outermost read of this section has ended.
void end_graph_read(GraphLoad*& open, const Index& section) noexcept;

}  // namespace hitchless::detail

#pragma once

#include <hitchless/core/detail/base/shared.hpp>

namespace hitchless {

namespace detail {

class GraphLoad;
struct KeptLoads;

}  // namespace detail

/// Add one to the `Context` of reads to say which of them belong together. Those that have it share
/// their objects, on whichever thread they run, and share none with other reads. It owns the
/// objects that only raw or weak pointers took, and frees them when it is destroyed. It keeps the
/// sections that were read with it. One thread at a time may use it.
class ObjectGraph {
 public:
  ObjectGraph() noexcept = default;
  ObjectGraph(ObjectGraph&&) noexcept = default;
  ObjectGraph& operator=(ObjectGraph&&) noexcept = default;
  ~ObjectGraph() = default;

 private:
  friend class detail::GraphLoad;

  detail::Shared<detail::KeptLoads> loads_;
};

}  // namespace hitchless

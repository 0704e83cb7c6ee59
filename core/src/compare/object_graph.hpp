// The shared objects that a value reaches, as a graph whose word does not depend on their numbers.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

#include "compare/digest.hpp"

namespace hitchless::detail::comparing {

struct GraphEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  /// From the way to the reference inside `from`.
  std::uint64_t label = 0;
};

/// Renames nodes that share a name until their edges tell no more of them apart. The new names do
/// not depend on the order of nodes or edges. It takes time in proportion to the edges and two
/// logarithms. False if memory ran out.
[[nodiscard]] bool refine_names(Vector<std::uint64_t>& names,
                                std::span<const GraphEdge> edges) noexcept;

/// The nodes are the root, the objects that references lead to, and those elements of sets and maps
/// that hold references, since nothing else gives such an element a place.
class ObjectGraph {
 public:
  /// It allocates only if the section has objects.
  ObjectGraph(const Place& root, Digester& digester) noexcept;

  /// Nothing else is of use then.
  [[nodiscard]] bool ran_out_of_memory() const noexcept { return failed_; }

  /// 0 if there is no reference. The root's own values are not in it.
  [[nodiscard]] std::uint64_t word() const noexcept { return word_; }
  /// It tells the object from others with the same values, as far as anything does. 0 if the root
  /// does not reach it.
  [[nodiscard]] std::uint64_t name_of(std::uint32_t object) const noexcept {
    return node_of_[object] != 0 ? names_[node_of_[object]] : 0;
  }
  [[nodiscard]] bool is_owned(std::uint32_t object) const noexcept {
    return holds_[object] != Hold::shared;
  }

 private:
  enum class Hold : std::uint8_t { shared, owned, owned_and_observed };

  void add_all(const Place& root) noexcept;
  void add_owned(const Place& owner, std::uint32_t from, std::uint64_t label) noexcept;
  void add_edges(const Place& value, std::uint32_t from, std::uint64_t label) noexcept;
  void add_reference(const Place& reference, std::uint32_t from, std::uint64_t label) noexcept;
  void add_unordered(const Place& element, std::uint32_t from, std::uint64_t label) noexcept;
  void check(bool succeeded) noexcept { failed_ = failed_ || !succeeded; }

  Digester& digester_;
  /// By node. The root is node 0.
  Vector<std::uint64_t> names_;
  Vector<GraphEdge> edges_;
  /// By object.
  Vector<std::uint32_t> node_of_;
  Vector<Hold> holds_;
  /// The objects, in the order that they were met.
  Vector<std::uint32_t> reached_;
  std::uint64_t word_ = 0;
  bool failed_ = false;
};

}  // namespace hitchless::detail::comparing

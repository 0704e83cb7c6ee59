#include "compare/object_graph.hpp"

#include <algorithm>

#include "read/document_data.hpp"

namespace hitchless::detail::comparing {

ObjectGraph::ObjectGraph(const Place& root, Digester& digester) noexcept
    : digester_(digester),
      names_(root.index != nullptr ? DocumentData::of(*root.index).content.allocator() : nullptr),
      edges_(names_.allocator()),
      node_of_(names_.allocator()),
      holds_(names_.allocator()),
      reached_(names_.allocator()) {
  if (root.type == nullptr || object_count(*root.index) == 0) return;
  const std::size_t room = std::size_t{object_count(*root.index)} + 1;
  check(node_of_.resize(room) && reached_.reserve(room) && names_.reserve(room) &&
        edges_.reserve(room) && holds_.resize(room) && names_.push_back(0));
  if (failed_) return;
  std::fill(holds_.begin(), holds_.end(), Hold::shared);
  add_all(root);

  // Only now is it known which owned objects are nodes, and no mere part of their holders.
  bool is_any_observed = false;
  for (const std::uint32_t object : reached_) {
    if (holds_[object] != Hold::owned) continue;
    holds_[object] = Hold::owned_and_observed;
    is_any_observed = true;
  }
  if (is_any_observed) add_all(root);

  check(!failed_ && refine_names(names_, edges_.span()));
  if (failed_) return;
  for (const GraphEdge& edge : edges_)
    word_ += mix(mix(names_[edge.from] + edge.label) + names_[edge.to]);
}

void ObjectGraph::add_all(const Place& root) noexcept {
  std::fill(node_of_.begin(), node_of_.end(), 0);
  names_.truncate(1);
  edges_.truncate(0);
  reached_.truncate(0);
  add_edges(root, 0, 0);
  for (std::size_t next = 0; next < reached_.size() && !failed_; ++next)
    add_edges(object_at(root, reached_[next]), node_of_[reached_[next]], 0);
}

void ObjectGraph::add_edges(const Place& value, std::uint32_t from, std::uint64_t label) noexcept {
  if (failed_ || !value.type->has_references) return;
  if (is_owner(*value.type)) {
    add_owned(value, from, label);
  } else if (value.kind() == Kind::reference) {
    add_reference(value, from, label);
  } else if (value.kind() == Kind::optional) {
    if (size_of(value) != 0) add_edges(content_of(value), from, label);
  } else if (const Place owner = owner_in(value); owner.type != nullptr) {
    add_owned(owner, from, label);
  } else if (value.has_members()) {
    for (MemberWalk walk(value); walk.next();) {
      if (walk.place().type->has_references)
        add_edges(walk.place(), from, mix(label + salt_of(walk.key(), Sort::members)));
    }
  } else if (value.type->element->has_references) {
    std::uint64_t index = 0;
    for (ElementWalk walk(value); walk.next();) {
      if (value.type->collection != Collection::list) {
        add_unordered(walk.place(), from, label);
      } else {
        add_edges(walk.place(), from, mix(label + salt_of({index++, true}, Sort::elements)));
      }
    }
  }
}

void ObjectGraph::add_owned(const Place& owner, std::uint32_t from, std::uint64_t label) noexcept {
  const std::uint32_t object = identity_of(owner);
  if (object == 0) return;
  if (holds_[object] == Hold::owned_and_observed) {
    add_reference(owner, from, label);
    return;
  }
  holds_[object] = Hold::owned;
  add_edges(target_of(owner), from, label);
}

void ObjectGraph::add_reference(const Place& reference, std::uint32_t from,
                                std::uint64_t label) noexcept {
  const std::uint32_t object = identity_of(reference);
  if (object == 0) return;
  if (node_of_[object] == 0) {
    node_of_[object] = static_cast<std::uint32_t>(names_.size());
    check(names_.push_back(digester_.term_of(target_of(reference))) && reached_.push_back(object));
  }
  check(edges_.push_back({from, node_of_[object], label}));
}

void ObjectGraph::add_unordered(const Place& element, std::uint32_t from,
                                std::uint64_t label) noexcept {
  const auto node = static_cast<std::uint32_t>(names_.size());
  const std::size_t edges_before = edges_.size();
  check(names_.push_back(0));
  add_edges(element, node, 0);
  if (edges_.size() == edges_before) {
    names_.truncate(node);
    return;
  }
  names_[node] = digester_.term_of(element, {1, true});
  check(edges_.push_back({from, node, label}));
}

}  // namespace hitchless::detail::comparing

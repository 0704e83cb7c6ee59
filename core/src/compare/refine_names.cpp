// Colour refinement in the manner of Hopcroft: the largest part of a group that splits keeps its
// name, so a node is renamed at most a logarithm of times, and only its neighbours are looked at.
#include <algorithm>
#include <numeric>

#include "compare/object_graph.hpp"

namespace hitchless::detail::comparing {
namespace {

class Refinement {
 public:
  explicit Refinement(Vector<std::uint64_t>& names) noexcept
      : names_(names),
        order_(names.allocator()),
        nodes_(names.allocator()),
        groups_(names.allocator()),
        links_(names.allocator()),
        renamed_(names.allocator()),
        touched_(names.allocator()) {}

  bool run(std::span<const GraphEdge> edges) noexcept {
    const std::size_t count = names_.size();
    if (!order_.resize(count)) return false;
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(), [&](auto a, auto b) { return names_[a] < names_[b]; });
    const auto same_name = [&](auto a, auto b) { return names_[a] == names_[b]; };
    if (std::adjacent_find(order_.begin(), order_.end(), same_name) == order_.end()) return true;

    // No list outgrows this, so nothing below can fail.
    if (!nodes_.resize(count + 1) || !groups_.reserve(count) || !touched_.reserve(count) ||
        !links_.resize(2 * edges.size()) || !renamed_.append(order_.span())) {
      return false;
    }
    link(edges);
    for (std::uint32_t begin = 0, end = 0; begin != count; begin = end) {
      while (end != count && same_name(order_[begin], order_[end])) ++end;
      add_group(begin, end);
    }
    for (std::uint64_t round = 1; !renamed_.empty(); ++round) {
      for (const std::uint32_t node : renamed_) {
        for (const Link& to : links_of(node)) touch(to.node, mix(names_[node] + to.label));
      }
      renamed_.truncate(0);
      for (const std::uint32_t group : touched_) split(groups_[group], round);
      touched_.truncate(0);
    }
    add_sizes_of_pieces();
    return true;
  }

 private:
  struct Node {
    std::uint64_t sum = 0;
    std::uint32_t group = 0;
    /// In `order_`.
    std::uint32_t position = 0;
    std::uint32_t first_link = 0;
    bool is_counted = false;
  };
  /// The nodes with one name, as a stretch of `order_`. Those that have a sum come first.
  struct Group {
    std::uint32_t begin = 0;
    std::uint32_t touched_end = 0;
    std::uint32_t end = 0;
  };
  struct Link {
    std::uint64_t label = 0;
    std::uint32_t node = 0;
  };

  static void add(Vector<std::uint32_t>& list, std::uint32_t item) noexcept {
    [[maybe_unused]] const bool had_room = list.push_back(item);
    HITCHLESS_ASSERT(had_room);
  }

  void link(std::span<const GraphEdge> edges) noexcept {
    for (const GraphEdge& edge : edges) {
      ++nodes_[edge.from].first_link;
      ++nodes_[edge.to].first_link;
    }
    std::uint32_t total = 0;
    for (Node& node : nodes_) node.first_link = total += node.first_link;
    for (const GraphEdge& edge : edges) {
      links_[--nodes_[edge.from].first_link] = {edge.label, edge.to};
      links_[--nodes_[edge.to].first_link] = {~edge.label, edge.from};
    }
  }
  [[nodiscard]] std::span<const Link> links_of(std::uint32_t node) const noexcept {
    const std::uint32_t first = nodes_[node].first_link;
    return links_.span().subspan(first, nodes_[node + 1].first_link - first);
  }
  [[nodiscard]] bool is_alone(std::uint32_t node) const noexcept {
    const Group& group = groups_[nodes_[node].group];
    return group.end - group.begin == 1;
  }

  void add_group(std::uint32_t begin, std::uint32_t end) noexcept {
    for (std::uint32_t i = begin; i != end; ++i) {
      nodes_[order_[i]].group = static_cast<std::uint32_t>(groups_.size());
      nodes_[order_[i]].position = i;
    }
    HITCHLESS_ASSERT(groups_.size() < groups_.capacity());
    static_cast<void>(groups_.push_back({begin, begin, end}));
  }

  void touch(std::uint32_t number, std::uint64_t term) noexcept {
    if (is_alone(number)) return;
    Node& node = nodes_[number];
    Group& group = groups_[node.group];
    if (node.position >= group.touched_end) {
      if (group.touched_end == group.begin) add(touched_, node.group);
      const std::uint32_t other = std::exchange(order_[group.touched_end], number);
      order_[node.position] = other;
      nodes_[other].position = node.position;
      node.position = group.touched_end++;
    }
    node.sum += term;
  }

  void split(Group& group, std::uint64_t round) noexcept {
    const Group whole = group;
    const auto sum_at = [&](std::uint32_t position) { return nodes_[order_[position]].sum; };
    const auto end_of_part = [&](std::uint32_t begin) {
      if (begin == whole.touched_end) return whole.end;
      std::uint32_t end = begin;
      while (end != whole.touched_end && sum_at(end) == sum_at(begin)) ++end;
      return end;
    };
    const auto touched = order_.span().subspan(whole.begin, whole.touched_end - whole.begin);
    std::sort(touched.begin(), touched.end(),
              [&](auto a, auto b) { return nodes_[a].sum < nodes_[b].sum; });

    group.begin = whole.touched_end;
    for (std::uint32_t begin = whole.begin, end = 0; begin != whole.touched_end; begin = end) {
      end = end_of_part(begin);
      if (end - begin > group.end - group.begin) group = {begin, begin, end};
    }
    for (std::uint32_t begin = whole.begin, end = 0; begin != whole.end; begin = end) {
      end = end_of_part(begin);
      if (begin == group.begin) continue;
      const std::uint64_t name = mix(names_[order_[begin]] + mix(sum_at(begin) + round));
      for (std::uint32_t i = begin; i != end; ++i) {
        names_[order_[i]] = name;
        add(renamed_, order_[i]);
      }
      add_group(begin, end);
    }
    for (std::uint32_t i = whole.begin; i != whole.touched_end; ++i) {
      nodes_[order_[i]].sum = 0;
      nodes_[order_[i]].position = i;
    }
  }

  /// Edges alone do not tell a ring of six like objects in a set from two rings of three.
  void add_sizes_of_pieces() noexcept {
    Vector<std::uint32_t>& piece = renamed_;
    const auto join = [&](std::uint32_t node) {
      if (!is_alone(node) && !std::exchange(nodes_[node].is_counted, true)) add(piece, node);
    };
    for (const std::uint32_t first : order_) {
      join(first);
      // NOLINTNEXTLINE(modernize-loop-convert): it grows
      for (std::size_t next = 0; next < piece.size(); ++next) {
        for (const Link& to : links_of(piece[next])) join(to.node);
      }
      for (const std::uint32_t node : piece) names_[node] += piece.size();
      piece.truncate(0);
    }
  }

  Vector<std::uint64_t>& names_;
  Vector<std::uint32_t> order_;
  /// One more than there are, for the end of the last one's links.
  Vector<Node> nodes_;
  Vector<Group> groups_;
  /// Each edge, from both of its ends.
  Vector<Link> links_;
  /// The nodes that the last round renamed, and the groups that this one has reached.
  Vector<std::uint32_t> renamed_;
  Vector<std::uint32_t> touched_;
};

}  // namespace

bool refine_names(Vector<std::uint64_t>& names, std::span<const GraphEdge> edges) noexcept {
  return Refinement(names).run(edges);
}

}  // namespace hitchless::detail::comparing

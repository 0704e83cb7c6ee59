#include "profile/cost_tree.hpp"

#include <algorithm>
#include <cmath>

namespace hitchless::detail {
namespace {

using Cost = CaptureProfile::Cost;

/// What turns the measured costs of a node into those of the whole capture.
struct CostScale {
  double time = 1;
  double bytes = 1;
  double count = 1;
  bool is_estimate = false;
};

std::uint64_t scaled(std::uint64_t number, double scale) {
  return static_cast<std::uint64_t>(std::llround(static_cast<double>(number) * scale));
}

class CostLister {
 public:
  CostLists list(const CostNode& capture) && {
    for (const auto& [name, section] : capture.children) {
      lists_.sections.push_back(cost_of(section, name.first, {}));
      add_keys(section, lists_.sections.back(), lists_.sections.back().name + ": ");
    }
    for (auto& [name, cost] : types_) lists_.types.push_back(std::move(cost));
    for (std::vector<Cost>* costs : {&lists_.sections, &lists_.keys, &lists_.types}) {
      std::stable_sort(costs->begin(), costs->end(),
                       [](const Cost& a, const Cost& b) { return a.time > b.time; });
    }
    return std::move(lists_);
  }

 private:
  static Cost cost_of(const CostNode& node, const std::string& step, CostScale scale,
                      const std::string& path = {}) {
    const auto nanoseconds = static_cast<std::uint64_t>(node.total.time.count());
    Cost cost{.name = path + step,
              .count = scaled(node.count, scale.count),
              .bytes = scaled(node.total.bytes, scale.bytes),
              .time = std::chrono::nanoseconds(scaled(nanoseconds, scale.time)),
              .is_estimate = scale.is_estimate};
    if (step != "*") return cost;
    if (cost.count == 1) {
      cost.name = path + node.slowest;
    } else {
      cost.slowest = node.slowest;
      cost.slowest_time = node.slowest_time;
    }
    return cost;
  }

  /// Returns what the keys inside `node`, which costs `whole`, come to.
  Spent add_keys(const CostNode& node, const Cost& whole, const std::string& path) {
    const CostScale scale{
        share_of(static_cast<double>(whole.time.count()),
                 static_cast<double>(node.sampled.time.count())),
        share_of(static_cast<double>(whole.bytes), static_cast<double>(node.sampled.bytes)),
        share_of(static_cast<double>(whole.count), node.sampled_count),
        whole.is_estimate || node.has_gaps};
    Spent inside;
    for (const auto& [name, child] : node.children) {
      Cost cost = cost_of(child, name.first, scale, path);
      cost.type = name.second;
      inside += {cost.time, cost.bytes};
      add_type(cost, add_keys(child, cost, cost.name + '/'));
      lists_.keys.push_back(std::move(cost));
    }
    return inside;
  }

  void add_type(const Cost& key, const Spent& inside) {
    Cost& type = types_.try_emplace(key.type, Cost{.name = key.type}).first->second;
    type.count += key.count;
    type.bytes += key.bytes - std::min(key.bytes, inside.bytes);
    type.time += key.time - std::min(key.time, inside.time);
    type.is_estimate = type.is_estimate || key.is_estimate;
  }

  CostLists lists_;
  std::map<std::string, Cost> types_;
};

}  // namespace

CostNode& CostNode::child(std::string step, std::string type) {
  auto name = std::pair(std::move(step), std::move(type));
  if (children.size() >= most_names && !children.contains(name)) name.first = "*";
  return children[name];
}

void CostNode::merge(const CostNode& other) {
  count += other.count;
  total += other.total;
  sampled_count += other.sampled_count;
  sampled += other.sampled;
  has_gaps = has_gaps || other.has_gaps;
  if (other.slowest_time >= slowest_time) {
    slowest = other.slowest;
    slowest_time = other.slowest_time;
  }
  for (const auto& [name, node] : other.children) child(name.first, name.second).merge(node);
}

CostLists list_costs(const CostNode& capture) { return CostLister().list(capture); }

}  // namespace hitchless::detail

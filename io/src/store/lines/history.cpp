#include "store/lines/history.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <tuple>

namespace hitchless::detail::store {

History::History(std::span<const SaveRecord* const> saves)
    : ranks_(saves.size()), edges_(saves.size()) {
  std::vector<std::size_t> by_sequence(saves.size());
  std::iota(by_sequence.begin(), by_sequence.end(), 0);
  std::sort(by_sequence.begin(), by_sequence.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(saves[a]->sequence, saves[a]->time, b) <
           std::tie(saves[b]->sequence, saves[b]->time, a);
  });
  for (std::size_t rank = 0; rank < saves.size(); ++rank) ranks_[by_sequence[rank]] = rank;
  link(saves, by_sequence);
  sort(saves);
}

// A store numbers its saves above all that it knows of, so those have been met already.
void History::link(std::span<const SaveRecord* const> saves,
                   std::span<const std::size_t> by_sequence) {
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::size_t> met;
  std::optional<std::size_t> last_without_lineage;
  for (const std::size_t save : by_sequence) {
    const Lineage& lineage = saves[save]->lineage;
    const auto link_to = [&](const RunPoint& point, bool settles) {
      auto found = met.upper_bound({point.run, point.depth});
      if (found != met.begin() && (--found)->first.first == point.run)
        edges_[save].push_back({found->second, settles});
    };
    link_to(lineage.self, true);
    for (const auto* points : {&lineage.ancestors, &lineage.left, &lineage.seen}) {
      for (const RunPoint& point : *points) link_to(point, true);
    }
    for (const RunPoint& point : lineage.passed) link_to(point, false);
    met[{lineage.self.run, lineage.self.depth}] = save;
    if (saves[save]->has_lineage) continue;

    // Such saves have only their numbers. Where the clock disagrees, they may be two machines'.
    if (const auto before = std::exchange(last_without_lineage, save)) {
      edges_[save].push_back({*before, saves[*before]->time <= saves[save]->time});
    }
  }
}

void History::sort(std::span<const SaveRecord* const> saves) {
  std::vector<std::size_t> later_count(saves.size());
  for (const std::vector<Edge>& edges : edges_) {
    for (const Edge& edge : edges) ++later_count[edge.earlier];
  }
  // The saves that no remaining one is later than.
  std::priority_queue<std::tuple<Timestamp, std::size_t, std::size_t>> tips;
  const auto add_tip = [&](std::size_t save) {
    tips.emplace(saves[save]->time, ranks_[save], save);
  };
  for (std::size_t save = 0; save < saves.size(); ++save) {
    if (later_count[save] == 0) add_tip(save);
  }
  while (!tips.empty()) {
    order_.push_back(std::get<2>(tips.top()));
    tips.pop();
    for (const Edge& edge : edges_[order_.back()]) {
      if (--later_count[edge.earlier] == 0) add_tip(edge.earlier);
    }
  }
}

void History::mark_settled_by(std::size_t save, std::vector<bool>& marks) const {
  for (std::vector<std::size_t> open{save}; !open.empty();) {
    const std::size_t next = open.back();
    open.pop_back();
    if (marks[next]) continue;
    marks[next] = true;
    for (const Edge& edge : edges_[next]) {
      if (edge.settles) open.push_back(edge.earlier);
    }
  }
}

}  // namespace hitchless::detail::store

#include "store/lines/retention.hpp"

#include <algorithm>
#include <tuple>

namespace hitchless::detail::store {
namespace {

/// Of the other lines, the latest keep all that the game's own does, and these many their newest.
constexpr std::size_t whole_lines = 8;
constexpr std::size_t spared_lines = 32;
/// Counted apart, so that a player who reloads all evening pushes out no other machine's session.
constexpr std::size_t latest_branches = 2;
constexpr std::size_t longest_branches = 4;

void sort_latest_first(std::vector<StoredSave>& saves) {
  std::sort(saves.begin(), saves.end(), [](const StoredSave& a, const StoredSave& b) {
    return std::tie(a.record.sequence, a.file) > std::tie(b.record.sequence, b.file);
  });
}

/// The line that was played last comes first.
std::vector<Line> group_into_lines(std::vector<StoredSave> saves) {
  sort_latest_first(saves);
  std::vector<Line> lines;
  for (StoredSave& save : saves) {
    // A save without lineage names only its parent, so the line's oldest is asked too.
    auto line = std::find_if(lines.begin(), lines.end(), [&](const Line& each) {
      return each.saves.front().record.descends_from(save.record) ||
             each.saves.back().record.descends_from(save.record);
    });
    if (line == lines.end()) line = lines.emplace(line);
    line->saves.push_back(std::move(save));
  }
  std::sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) {
    const SaveRecord& first = a.saves.front().record;
    const SaveRecord& second = b.saves.front().record;
    return std::tie(first.time, first.sequence) > std::tie(second.time, second.sequence);
  });
  return lines;
}

}  // namespace

std::vector<Line> plan_rotation(std::vector<StoredSave> saves, const SaveRecord& newest,
                                std::uint32_t keep) {
  Line own{{}, keep};
  std::vector<StoredSave> others;
  for (StoredSave& save : saves) {
    // A later save of the same run may have committed first.
    const bool is_own = newest.descends_from(save.record) ||
                        save.record.lineage.self.run == newest.lineage.self.run;
    (is_own ? own.saves : others).push_back(std::move(save));
  }
  sort_latest_first(own.saves);

  std::vector<Line> lines = group_into_lines(std::move(others));
  // By length and then by age, so that the hours before an old save was loaded outlast many deaths.
  std::vector<std::tuple<std::uint32_t, std::uint64_t, Line*>> branches;
  std::size_t rank = 0;
  std::size_t branch_rank = 0;
  for (Line& line : lines) {
    const SaveRecord& tip = line.saves.front().record;
    if (includes(newest.lineage.left, tip.lineage.self)) {
      if (++branch_rank <= latest_branches) {
        line.keep = 1;
      } else {
        branches.emplace_back(tip.saves_since_parting(newest), tip.sequence, &line);
      }
    } else if (++rank <= spared_lines) {
      line.keep = rank <= whole_lines ? keep : 1;
    }
  }
  std::sort(branches.begin(), branches.end(), std::greater());
  branches.resize(std::min(branches.size(), longest_branches));
  for (const auto& branch : branches) std::get<Line*>(branch)->keep = 1;
  lines.insert(lines.begin(), std::move(own));
  return lines;
}

std::vector<Line> plan_set_aside(std::vector<StoredSave> saves) {
  std::vector<Line> lines = group_into_lines(std::move(saves));
  for (Line& line : std::span(lines).first(std::min(lines.size(), spared_lines))) line.keep = 1;
  return lines;
}

}  // namespace hitchless::detail::store

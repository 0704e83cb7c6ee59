#include "compare/alignment.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace hitchless::detail::comparing {
namespace {

/// The search for the fewest edits keeps the square of this many numbers.
constexpr std::int64_t most_searched_edits = 1024;
constexpr std::int64_t search_steps_per_element = 64;

std::uint64_t edits_in(const std::vector<Gap>& gaps) {
  std::uint64_t edits = 0;
  for (const Gap& gap : gaps) edits += std::max(gap.a_size(), gap.b_size());
  return edits;
}

void append_gap(std::vector<Gap>& gaps, const Gap& gap) {
  if (!gaps.empty() && gaps.back().a_end == gap.a && gaps.back().b_end == gap.b) {
    gaps.back().a_end = gap.a_end;
    gaps.back().b_end = gap.b_end;
  } else if (gap.a_size() != 0 || gap.b_size() != 0) {
    gaps.push_back(gap);
  }
}

/// Ukkonen's search: how far each diagonal is reached with no edit, with one, and so on.
class EditSearch {
 public:
  EditSearch(Words a, Words b, const Gap& within)
      : a_(a.subspan(within.a, within.a_size())),
        b_(b.subspan(within.b, within.b_size())),
        within_(within) {}

  /// False if it takes more than `most` edits, or too long to tell.
  bool run(std::int64_t most) {
    const std::int64_t rows = std::ssize(a_);
    const std::int64_t columns = std::ssize(b_);
    most = std::min(most, most_searched_edits);
    if (std::max(rows - columns, columns - rows) > most) return false;
    std::int64_t steps_left = search_steps_per_element * (rows + columns);
    for (edits_ = 0; edits_ <= most && steps_left > 0; ++edits_) {
      for (std::int64_t diagonal = -edits_; diagonal <= edits_; ++diagonal) {
        const std::int64_t start = edits_ == 0 ? 0 : best_edit(edits_, diagonal).row;
        std::int64_t row = start;
        while (row >= 0 && row < rows && row + diagonal < columns &&
               a_[static_cast<std::size_t>(row)] == b_[static_cast<std::size_t>(row + diagonal)]) {
          ++row;
        }
        reached_.push_back(row);
        steps_left -= 1 + row - start;
        if (row == rows && row + diagonal == columns) return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::vector<Gap> gaps() const {
    std::vector<Gap> backwards;
    std::int64_t diagonal = std::ssize(b_) - std::ssize(a_);
    const auto from = [](std::uint32_t first, std::int64_t passed) {
      return static_cast<std::uint32_t>(first + passed);
    };
    for (std::int64_t edits = edits_; edits != 0; --edits) {
      const Edit edit = best_edit(edits, diagonal);
      const std::int64_t row = reached(edits - 1, edit.from_diagonal);
      backwards.push_back({from(within_.a, row), from(within_.a, edit.row),
                           from(within_.b, row + edit.from_diagonal),
                           from(within_.b, edit.row + diagonal)});
      diagonal = edit.from_diagonal;
    }
    std::vector<Gap> gaps;
    for (; !backwards.empty(); backwards.pop_back()) append_gap(gaps, backwards.back());
    return gaps;
  }

 private:
  struct Edit {
    /// After it; negative if there is no such edit.
    std::int64_t row = -1;
    std::int64_t from_diagonal = 0;
  };

  [[nodiscard]] std::int64_t reached(std::int64_t edits, std::int64_t diagonal) const {
    if (diagonal < -edits || diagonal > edits) return -1;
    return reached_[static_cast<std::size_t>((edits * edits) + edits + diagonal)];
  }

  /// Of a change, a removal and an insertion, the first that gets furthest.
  [[nodiscard]] Edit best_edit(std::int64_t edits, std::int64_t diagonal) const {
    Edit best;
    for (const std::int64_t from : {diagonal, diagonal + 1, diagonal - 1}) {
      const std::int64_t before = reached(edits - 1, from);
      const std::int64_t row = before + (from < diagonal ? 0 : 1);
      if (before >= 0 && row > best.row && row <= std::ssize(a_) &&
          row + diagonal <= std::ssize(b_)) {
        best = {row, from};
      }
    }
    return best;
  }

  Words a_;
  Words b_;
  Gap within_;
  std::vector<std::int64_t> reached_;
  std::int64_t edits_ = 0;
};

Gap without_equal_ends(Words a, Words b, Gap gap) {
  while (gap.a_size() != 0 && gap.b_size() != 0 && a[gap.a] == b[gap.b]) {
    ++gap.a;
    ++gap.b;
  }
  while (gap.a_size() != 0 && gap.b_size() != 0 && a[gap.a_end - 1] == b[gap.b_end - 1]) {
    --gap.a_end;
    --gap.b_end;
  }
  return gap;
}

std::vector<Gap> gaps_by_position(Words a, Words b, const Gap& within) {
  std::vector<Gap> gaps;
  std::uint32_t i = within.a;
  std::uint32_t j = within.b;
  for (; i != within.a_end && j != within.b_end; ++i, ++j) {
    if (a[i] != b[j]) append_gap(gaps, {i, i + 1, j, j + 1});
  }
  append_gap(gaps, {i, within.a_end, j, within.b_end});
  return gaps;
}

/// Each word that comes once, with its index, sorted.
std::vector<std::pair<std::uint64_t, std::uint32_t>> lone_words(Words words, std::uint32_t begin,
                                                                std::uint32_t end) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> all;
  all.reserve(end - begin);
  for (std::uint32_t i = begin; i != end; ++i) all.emplace_back(words[i], i);
  std::sort(all.begin(), all.end());
  std::size_t kept = 0;
  for (std::size_t first = 0, next = 0; first != all.size(); first = next) {
    while (next != all.size() && all[next].first == all[first].first) ++next;
    if (next == first + 1) all[kept++] = all[first];
  }
  all.resize(kept);
  return all;
}

using Anchor = std::pair<std::uint32_t, std::uint32_t>;

/// The most elements that come once in each list, and in the same order.
std::vector<Anchor> anchors_in(Words a, Words b, const Gap& within) {
  const auto in_a = lone_words(a, within.a, within.a_end);
  const auto in_b = lone_words(b, within.b, within.b_end);
  std::vector<Anchor> common;
  auto other = in_b.begin();
  for (const auto& [word, index] : in_a) {
    while (other != in_b.end() && other->first < word) ++other;
    if (other != in_b.end() && other->first == word) common.emplace_back(index, other->second);
  }
  std::sort(common.begin(), common.end());

  // For each length, the ascending run that ends lowest; and for each anchor, the one before it.
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> previous(common.size());
  for (std::uint32_t i = 0; i < common.size(); ++i) {
    const auto end = std::partition_point(ends.begin(), ends.end(), [&](std::uint32_t last) {
      return common[last].second < common[i].second;
    });
    if (end != ends.begin()) previous[i] = *std::prev(end);
    (end != ends.end() ? *end : ends.emplace_back()) = i;
  }
  std::vector<Anchor> longest(ends.size());
  std::uint32_t last = ends.empty() ? 0 : ends.back();
  for (std::size_t length = longest.size(); length != 0; --length)
    longest[length - 1] = common[std::exchange(last, previous[last])];
  return longest;
}

std::vector<Gap> gaps_within(Words a, Words b, Gap within, bool may_anchor) {
  within = without_equal_ends(a, b, within);
  std::vector<Gap> in_place = gaps_by_position(a, b, within);
  const auto edits_in_place = static_cast<std::int64_t>(edits_in(in_place));
  if (within.a_size() == 0 || within.b_size() == 0 || edits_in_place < 2) return in_place;
  // Elements are only taken to have moved if that explains the lists in fewer edits.
  if (EditSearch search(a, b, within); search.run(edits_in_place - 1)) return search.gaps();
  if (!may_anchor) return in_place;

  std::vector<Anchor> anchors = anchors_in(a, b, within);
  if (anchors.empty()) return in_place;
  anchors.emplace_back(within.a_end, within.b_end);
  std::vector<Gap> anchored;
  Anchor from{within.a, within.b};
  for (const Anchor& to : anchors) {
    for (const Gap& gap : gaps_within(a, b, {from.first, to.first, from.second, to.second}, false))
      append_gap(anchored, gap);
    from = {to.first + 1, to.second + 1};
  }
  return edits_in(anchored) < edits_in(in_place) ? std::move(anchored) : std::move(in_place);
}

Gap all_of_both(Words a, Words b) {
  return {0, static_cast<std::uint32_t>(a.size()), 0, static_cast<std::uint32_t>(b.size())};
}

}  // namespace

std::vector<Gap> gaps_between(Words a, Words b) {
  return gaps_within(a, b, all_of_both(a, b), true);
}

std::vector<Gap> gaps_in_place(Words a, Words b) {
  return gaps_by_position(a, b, all_of_both(a, b));
}

}  // namespace hitchless::detail::comparing

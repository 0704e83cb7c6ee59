#include "compare/matching.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

namespace hitchless::detail::comparing {
namespace {

using WordsAndIndices = std::vector<std::pair<std::uint64_t, std::uint32_t>>;

WordsAndIndices sorted_by_word(const std::vector<std::uint32_t>& indices,
                               const Matching::WordAt& word_at) {
  WordsAndIndices all;
  all.reserve(indices.size());
  for (const std::uint32_t index : indices) all.emplace_back(word_at(index), index);
  std::sort(all.begin(), all.end());
  return all;
}

bool repeats_a_word(const WordsAndIndices& sorted) {
  const auto same_word = [](const auto& a, const auto& b) { return a.first == b.first; };
  return std::adjacent_find(sorted.begin(), sorted.end(), same_word) != sorted.end();
}

/// What a pointer or variant holds. A few steps only, since references may form a cycle.
Place held_by(Place value) {
  for (int step = 0; step < 4; ++step) {
    if (value.kind() == Kind::reference) {
      value = target_of(value);
    } else if (value.kind() == Kind::optional) {
      value = unwrapped(value);
    } else if (value.kind() == Kind::scope && size_of(value) == 1) {
      MemberWalk only(value);
      only.next();
      value = only.place();
    }
  }
  return value;
}

}  // namespace

Elements::Elements(const Place& list) : list_(list), size_(size_of(list)) {
  if (type().fixed_size != 0) return;
  starts_.reserve(size_);
  for (ElementWalk walk(list); walk.next();) starts_.push_back(walk.place().at);
}

Matching::Matching(std::uint32_t a_size, std::uint32_t b_size)
    : partners_(a_size, none), left_in_a_(a_size), left_in_b_(b_size) {
  std::iota(left_in_a_.begin(), left_in_a_.end(), 0);
  std::iota(left_in_b_.begin(), left_in_b_.end(), 0);
}

bool Matching::match(const WordAt& word_in_a, const WordAt& word_in_b) {
  const WordsAndIndices a = sorted_by_word(left_in_a_, word_in_a);
  const WordsAndIndices b = sorted_by_word(left_in_b_, word_in_b);
  std::vector<bool> is_taken(left_in_b_.empty() ? 0 : std::size_t{left_in_b_.back()} + 1);
  auto other = b.begin();
  for (const auto& [word, index] : a) {
    while (other != b.end() && other->first < word) ++other;
    if (other == b.end() || other->first != word) continue;
    partners_[index] = other->second;
    is_taken[(other++)->second] = true;
  }
  std::erase_if(left_in_a_, [&](std::uint32_t index) { return partners_[index] != none; });
  std::erase_if(left_in_b_, [&](std::uint32_t index) { return is_taken[index]; });
  return !repeats_a_word(a) && !repeats_a_word(b);
}

std::optional<KeyId> identifying_member(const Candidates& a, const Candidates& b) {
  constexpr std::uint32_t most_tried = 64;
  constexpr std::uint32_t most_members = 32;
  struct Seen {
    KeyId member;
    std::uint32_t ordinal = 0;
    std::uint32_t in_a = 0;
    std::uint32_t in_b = 0;
  };
  std::unordered_map<std::uint64_t, Seen> by_term;
  const std::uint32_t tried = std::min(a.count, most_tried);
  for (std::uint32_t i = 0; i < tried; ++i) {
    const Place value =
        held_by(a.at(static_cast<std::uint32_t>(std::uint64_t{i} * a.count / tried)));
    for (MemberWalk walk(value); walk.next() && walk.ordinal() < most_members;) {
      const std::uint64_t term = a.digester.term_of(walk.place(), walk.key());
      ++by_term.try_emplace(term, Seen{walk.key(), walk.ordinal()}).first->second.in_a;
    }
  }
  for (std::uint32_t i = 0; i < b.count && !by_term.empty(); ++i) {
    for (MemberWalk walk(held_by(b.at(i))); walk.next() && walk.ordinal() < most_members;) {
      const auto seen = by_term.find(b.digester.term_of(walk.place(), walk.key()));
      if (seen != by_term.end()) ++seen->second.in_b;
    }
  }
  // Of members that do equally well, the first.
  std::map<std::pair<std::uint32_t, KeyId>, std::uint32_t> scores;
  for (const auto& [term, seen] : by_term) {
    if (seen.in_a == 1 && seen.in_b == 1) ++scores[{seen.ordinal, seen.member}];
  }
  const auto best =
      std::max_element(scores.begin(), scores.end(),
                       [](const auto& x, const auto& y) { return x.second < y.second; });
  if (best == scores.end() || 2 * best->second < std::min(tried, b.count)) return std::nullopt;
  return best->first.second;
}

std::uint64_t identity_term(Digester& digester, const Place& value, KeyId member) {
  const Place found = find_member(held_by(value), member).place;
  return found.type != nullptr ? digester.term_of(found, member) : digester.term_of(value);
}

}  // namespace hitchless::detail::comparing

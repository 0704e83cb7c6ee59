// The part of `Differ` that compares lists, sets and maps.
#include <algorithm>

#include "compare/differ.hpp"
#include "compare/value_text.hpp"

namespace hitchless::detail::comparing {
namespace {

constexpr KeyId key_part{0, true};
constexpr KeyId value_part{1, true};

bool holds_pairs(const Elements& elements) {
  const View<const Field> fields(elements.type().fields);
  return fields.size() == 2 && fields[0].key == key_part && fields[1].key == value_part;
}

/// Format 1 and messages store a map as a list, so such a list may be one.
bool is_like_a_map(const Elements& elements) {
  if (elements.list().kind() != Kind::array || !holds_pairs(elements)) return false;
  const Sort key = sort_of(*elements.type().fields.front().type);
  return key == Sort::integer || key == Sort::string;
}

/// What finds the element in its collection.
Place key_of(const Place& element, bool by_key) {
  return by_key ? find_member(element, key_part).place : element;
}

bool is_pointer(const Place& value) {
  return value.kind() == Kind::reference || owner_in(value).type != nullptr;
}

Matching::WordAt terms_of(Digester& digester, const Elements& elements, bool by_key) {
  return [&, by_key](std::uint32_t i) { return digester.term_of(key_of(elements[i], by_key)); };
}

std::vector<std::uint64_t> all_terms(Digester& digester, const Elements& elements) {
  std::vector<std::uint64_t> terms;
  terms.reserve(elements.size());
  for (ElementWalk walk(elements.list()); walk.next();)
    terms.push_back(digester.term_of(walk.place()));
  return terms;
}

}  // namespace

void Differ::compare_elements(const Elements& a, const Elements& b, const Way& way) {
  const Type& type_a = *a.list().type;
  const Type& type_b = *b.list().type;
  const auto either_is = [&](Collection collection) {
    return type_a.collection == collection || type_b.collection == collection;
  };
  if (!either_is(Collection::set) && !either_is(Collection::map)) {
    compare_lists(a, b, way);
    return;
  }
  if (either_is(Collection::list) && a.size() != 0 && b.size() != 0)
    report_retyped(type_a, type_b, way);
  compare_unordered(a, b, either_is(Collection::map) && holds_pairs(a) && holds_pairs(b), way);
}

void Differ::compare_lists(const Elements& a, const Elements& b, const Way& way) {
  // With nothing to choose from, nothing need be digested.
  if (a.size() <= 1 && b.size() <= 1 && !is_like_a_map(a)) {
    compare_pairs(a, b, {0, a.size(), 0, b.size()}, way);
    return;
  }

  const bool is_fixed = a.list().kind() == Kind::fixed_array && a.size() == b.size();
  const std::vector<Gap> gaps = (is_fixed ? gaps_in_place : gaps_between)(
      all_terms(a_.digester, a), all_terms(b_.digester, b));
  if (!gaps.empty() && compare_lists_as_maps(a, b, way)) return;

  // Where elements have changed, one of their members may still tell which is which.
  std::optional<KeyId> identity;
  const auto is_unclear = [](const Gap& gap) {
    return gap.a_size() != 0 && gap.b_size() != 0 && gap.a_size() + gap.b_size() > 2;
  };
  if (!is_fixed && std::any_of(gaps.begin(), gaps.end(), is_unclear)) {
    const Gap all{gaps.front().a, gaps.back().a_end, gaps.front().b, gaps.back().b_end};
    identity = identifying_member(
        {a_.digester, all.a_size(), [&](std::uint32_t i) { return a[all.a + i]; }},
        {b_.digester, all.b_size(), [&](std::uint32_t i) { return b[all.b + i]; }});
  }
  const bool leads_on = may_lead_on(a.type());
  Gap last;
  for (const Gap& gap : gaps) {
    if (is_done()) return;
    if (leads_on) compare_pairs(a, b, {last.a_end, gap.a, last.b_end, gap.b}, way);
    if (identity && is_unclear(gap)) {
      compare_gap(a, b, gap, *identity, way);
    } else {
      compare_pairs(a, b, gap, way);
    }
    last = gap;
  }
  if (leads_on) compare_pairs(a, b, {last.a_end, a.size(), last.b_end, b.size()}, way);
}

bool Differ::compare_lists_as_maps(const Elements& a, const Elements& b, const Way& way) {
  if (!is_like_a_map(a) || !is_like_a_map(b)) return false;
  Matching matching(a.size(), b.size());
  if (!matching.match(terms_of(a_.digester, a, true), terms_of(b_.digester, b, true))) return false;
  compare_matched(matching, a, b, true, way);
  // The order still counts. The first entry that has come before another stands for all.
  std::uint32_t highest = 0;
  for (std::uint32_t i = 0; i < a.size(); ++i) {
    const std::uint32_t partner = matching.partner_of(i);
    if (partner == Matching::none) continue;
    if (partner < highest) {
      report(Change::changed, {&way, &a, i, true}, "at index " + std::to_string(i),
             "earlier in the order, at index " + std::to_string(partner));
      break;
    }
    highest = partner;
  }
  return true;
}

// One by one from the start. What is left over of either list is one difference.
void Differ::compare_pairs(const Elements& a, const Elements& b, Gap stretch, const Way& way) {
  for (; stretch.a_size() != 0 && stretch.b_size() != 0; ++stretch.a, ++stretch.b) {
    if (is_done()) return;
    compare(a[stretch.a], b[stretch.b], {&way, &a, stretch.a});
  }
  const bool is_removal = stretch.a_size() != 0;
  const std::uint32_t count = stretch.a_size() + stretch.b_size();
  if (count == 0) return;
  const Way first{&way, is_removal ? &a : &b, is_removal ? stretch.a : stretch.b};
  std::string text = value_text((*first.elements)[first.index], options_);
  if (count > 1) text += " and the next " + std::to_string(count - 1);
  if (is_removal) {
    report(Change::removed, first, std::move(text), {});
  } else {
    report(Change::added, first, {}, std::move(text));
  }
}

void Differ::compare_gap(const Elements& a, const Elements& b, const Gap& gap, KeyId identity,
                         const Way& way) {
  std::vector<std::uint64_t> in_a;
  std::vector<std::uint64_t> in_b;
  for (std::uint32_t i = gap.a; i != gap.a_end; ++i)
    in_a.push_back(identity_term(a_.digester, a[i], identity));
  for (std::uint32_t i = gap.b; i != gap.b_end; ++i)
    in_b.push_back(identity_term(b_.digester, b[i], identity));
  Gap rest = gap;
  for (const Gap& inner : gaps_between(in_a, in_b)) {
    // Those before it are as many in each list, so they are paired as they should be.
    compare_pairs(a, b, {rest.a, gap.a + inner.a_end, rest.b, gap.b + inner.b_end}, way);
    rest.a = gap.a + inner.a_end;
    rest.b = gap.b + inner.b_end;
  }
  compare_pairs(a, b, rest, way);
}

void Differ::compare_unordered(const Elements& a, const Elements& b, bool by_key, const Way& way) {
  Matching matching(a.size(), b.size());
  const auto match = [&](bool keys_alone) {
    matching.match(terms_of(a_.digester, a, keys_alone), terms_of(b_.digester, b, keys_alone));
  };
  if (may_lead_on(a.type())) {
    // Objects with equal values are told apart by what surrounds them.
    for (Side* side : {&a_, &b_}) side->digester.use_for_objects(side->names);
    match(false);
    for (Side* side : {&a_, &b_}) side->digester.use_for_objects(side->words);
  }
  match(false);
  if (by_key) match(true);
  match_changed_objects(matching, a, b, by_key);
  compare_matched(matching, a, b, by_key, way);
}

// A plain element that changes is another one, but an object stays itself.
void Differ::match_changed_objects(Matching& matching, const Elements& a, const Elements& b,
                                   bool by_key) {
  const std::vector<std::uint32_t>& in_a = matching.left_in_a();
  const std::vector<std::uint32_t>& in_b = matching.left_in_b();
  if (in_a.empty() || in_b.empty() || !is_pointer(key_of(a[in_a[0]], by_key))) return;
  const auto size = [](const auto& left) { return static_cast<std::uint32_t>(left.size()); };
  const auto identity = identifying_member(
      {a_.digester, size(in_a), [&](std::uint32_t i) { return key_of(a[in_a[i]], by_key); }},
      {b_.digester, size(in_b), [&](std::uint32_t i) { return key_of(b[in_b[i]], by_key); }});
  if (identity) {
    matching.match(
        [&](std::uint32_t i) {
          return identity_term(a_.digester, key_of(a[i], by_key), *identity);
        },
        [&](std::uint32_t i) {
          return identity_term(b_.digester, key_of(b[i], by_key), *identity);
        });
  }
  const auto alike = [](std::uint32_t /*index*/) { return std::uint64_t{0}; };
  if (in_a.size() == 1 && in_b.size() == 1) matching.match(alike, alike);
}

void Differ::compare_matched(const Matching& matching, const Elements& a, const Elements& b,
                             bool by_key, const Way& way) {
  const auto value_of = [&](const Place& element) {
    return by_key ? find_member(element, value_part).place : element;
  };
  for (std::uint32_t i = 0; i < a.size() && !is_done(); ++i) {
    const std::uint32_t partner = matching.partner_of(i);
    const Way inner{&way, &a, i, by_key};
    if (partner == Matching::none) {
      report_lone(Change::removed, value_of(a[i]), inner);
    } else if (may_lead_on(a.type()) ||
               a_.digester.term_of(a[i]) != b_.digester.term_of(b[partner])) {
      if (by_key && may_lead_on(*key_of(a[i], true).type)) {
        const Way pair{&way, &a, i};
        compare(key_of(a[i], true), key_of(b[partner], true),
                {.outer = &pair, .key = {key_part, {}}});
      }
      compare(value_of(a[i]), value_of(b[partner]), inner);
    }
  }
  for (const std::uint32_t i : matching.left_in_b()) {
    if (!is_done()) report_lone(Change::added, value_of(b[i]), {&way, &b, i, by_key});
  }
}

}  // namespace hitchless::detail::comparing

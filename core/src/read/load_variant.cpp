#include <hitchless/core/detail/mapping/map_variant.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>

#include <algorithm>

#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

/// How well a stored type suits an alternative of another name; the best comes first.
enum class Kinship : std::uint8_t { same, resized, other_number, none };

bool is_list(const Type& type) {
  return type.kind == Kind::array || type.kind == Kind::fixed_array || type.kind == Kind::blob;
}

// Structs of different names are never akin: an alternative that was removed must not turn into
// another. Recurses as deep as `wanted` is spelled out in its name.
Kinship kinship(const Type& stored, const Type& wanted) {
  if (is_list(stored) && is_list(wanted)) return kinship(*stored.element, *wanted.element);
  if (stored.kind != wanted.kind) {
    const auto counts = [](Kind kind) { return is_number(kind) && kind != Kind::boolean; };
    if (!counts(stored.kind) || !counts(wanted.kind)) return Kinship::none;
    return is_real(stored.kind) == is_real(wanted.kind) ? Kinship::resized : Kinship::other_number;
  }
  if (stored.kind == Kind::scope) return Kinship::none;
  if (stored.kind == Kind::optional) return kinship(*stored.element, *wanted.element);
  if (stored.kind != Kind::record) return Kinship::same;
  if (!stored.name.empty() && stored.name == wanted.name) return Kinship::same;
  if (stored.role == Role::none || stored.role != wanted.role ||
      stored.fields.size() != wanted.fields.size()) {
    return Kinship::none;
  }
  Kinship worst = Kinship::same;
  for (std::size_t i = 0; i < stored.fields.size(); ++i)
    worst = std::max(worst, kinship(*stored.fields[i].type, *wanted.fields[i].type));
  return worst;
}

Kinship kinship(const Type& stored, const Alternative& alternative) {
  if (alternative.type == nullptr) return Kinship::none;
  // An enum may have been a number until it was given names.
  if (alternative.is_enum && alternative.type->kind == Kind::string && is_number(stored.kind))
    return is_real(stored.kind) ? Kinship::none : Kinship::resized;
  return kinship(stored, *alternative.type);
}

bool load_akin(const Place& stored, std::span<const Alternative> alternatives, void* variant) {
  for (const Kinship wanted : {Kinship::same, Kinship::resized, Kinship::other_number}) {
    for (const Alternative& alternative : alternatives) {
      if (kinship(*stored.type, alternative) != wanted) continue;
      // What an earlier candidate refused says nothing about this one.
      forgive(stored);
      if (alternative.load(stored, variant)) return true;
    }
  }
  return false;
}

/// Whether the entry's name says more than its type does: the game gave it, or it tells a time
/// point from a duration.
bool name_says_more(const MemberWalk& entry) {
  const Kind kind = entry.place().kind();
  if (kind == Kind::duration) return true;
  const Kind named = entry.place().type->id == char_id ? Kind::u8 : kind;
  return is_builtin(kind) && entry.key() != id_of(Key::from(to_string(named)));
}

}  // namespace

bool load_variant(const Place& in, std::span<const Alternative> alternatives, void* variant) {
  const Place stored = unwrapped(in);
  if (stored.type == nullptr || (stored.kind() == Kind::scope && size_of(stored) == 0)) {
    const auto none = std::find_if(alternatives.begin(), alternatives.end(),
                                   [](const Alternative& one) { return one.type == nullptr; });
    return none != alternatives.end() && none->load(stored, variant);
  }
  // Saved before it became a variant.
  if (stored.kind() != Kind::scope) return load_akin(stored, alternatives, variant);
  if (size_of(stored) != 1) return false;

  MemberWalk entry(stored);
  entry.next();
  for (const Alternative& one : alternatives) {
    if (one.type == nullptr || entry.key().is_number ||
        std::find(one.keys.begin(), one.keys.end(), entry.key().value) == one.keys.end()) {
      continue;
    }
    if (stored.options.report != nullptr)
      report_taken(stored, entry.ordinal(), {{one.keys.front(), false}, one.name});
    return one.load(entry.place(), variant);
  }
  if (!name_says_more(entry) && load_akin(entry.place(), alternatives, variant)) return true;
  report_unknown(in, name_of_choice(entry));
  return false;
}

}  // namespace hitchless::detail

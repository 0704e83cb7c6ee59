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

/// How an object suits an alternative; the better compares greater.
struct Fit {
  /// Its members that the alternative has fields for. A map takes them all.
  std::uint32_t known = 0;
  bool is_struct = false;
  /// The struct has no other fields.
  bool is_whole = false;

  auto operator<=>(const Fit&) const = default;
};

std::optional<Fit> fit_of(const Place& object, const Alternative& alternative) {
  const Type* type = alternative.type;
  while (type != nullptr && type->kind == Kind::optional) type = type->element;
  if (type == nullptr || (alternative.is_empty && size_of(object) != 0)) return std::nullopt;
  if (type->kind == Kind::scope) return Fit{0, alternative.is_empty, alternative.is_empty};
  if (type->collection == Collection::map) return Fit{size_of(object)};
  if (type->kind != Kind::record) return std::nullopt;
  Fit fit{.is_struct = true};
  for (MemberWalk walk(object); walk.next();) {
    const KeyId key = key_of_named_field(walk, *type);
    const auto has_key = [&](const Field& field) { return field.key == key; };
    if (std::any_of(type->fields.begin(), type->fields.end(), has_key)) ++fit.known;
  }
  fit.is_whole = fit.known == type->fields.size();
  return fit.known != 0 || size_of(object) == 0 ? std::optional(fit) : std::nullopt;
}

/// A loosely typed value does not name its alternative. An object goes to the one that suits it
/// best, and is refused if two do so equally. Anything else goes to the first that takes it.
bool load_unnamed(const Place& stored, std::span<const Alternative> alternatives, void* variant) {
  if (stored.kind() != Kind::scope || (size_of(stored) != 0 && is_numbered_scope(stored))) {
    return std::any_of(alternatives.begin(), alternatives.end(), [&](const Alternative& one) {
      forgive(stored);
      return one.type != nullptr && one.load(stored, variant);
    });
  }
  const Alternative* chosen = nullptr;
  std::optional<Fit> best;
  for (const Alternative& one : alternatives) {
    const auto fit = fit_of(stored, one);
    if (!fit || fit < best) continue;
    chosen = fit == best ? nullptr : &one;
    best = fit;
  }
  return chosen != nullptr && chosen->load(stored, variant);
}

}  // namespace

bool load_variant(const Place& in, std::span<const Alternative> alternatives, void* variant) {
  const Place stored = unwrapped(in);
  if (stored.type == nullptr || (stored.kind() == Kind::scope && size_of(stored) == 0)) {
    const auto none = std::find_if(alternatives.begin(), alternatives.end(),
                                   [](const Alternative& one) { return one.type == nullptr; });
    if (none != alternatives.end()) return none->load(stored, variant);
    if (stored.type == nullptr) return false;
  }
  const auto load_loose = [&] {
    return is_loose(stored) && load_unnamed(stored, alternatives, variant);
  };
  // Saved before it became a variant.
  if (stored.kind() != Kind::scope) return load_akin(stored, alternatives, variant) || load_loose();
  if (size_of(stored) != 1) return load_loose();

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
  if (load_loose()) return true;
  if (!name_says_more(entry) && load_akin(entry.place(), alternatives, variant)) return true;
  report_unknown(in, name_of_choice(entry));
  return false;
}

}  // namespace hitchless::detail

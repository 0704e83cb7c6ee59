#include "schema.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "type_names.hpp"

namespace hitchless::json {
namespace {

using detail::builtin_type;
using detail::Type;

constexpr std::string_view suffix_starts = "[?(";

/// Takes `?`, `[]`, `[3]` or `(1/1000s)` off the front.
std::optional<Type> take_suffix(std::string_view& text, const Type* element) {
  const std::string_view suffix = text.substr(0, text.find_first_of(suffix_starts, 1));
  text.remove_prefix(suffix.size());
  if (suffix == "?") return Type{.kind = Kind::optional, .element = element};
  if (suffix == "[]") return Type{.kind = Kind::array, .element = element};
  if (suffix.starts_with('[') && suffix.ends_with(']')) {
    const auto length = parse_whole<std::uint32_t>(suffix.substr(1, suffix.size() - 2)).value_or(0);
    if (length != 0) return Type{.kind = Kind::fixed_array, .element = element, .length = length};
  }
  const std::size_t slash = suffix.find('/');
  if (!suffix.starts_with('(') || !suffix.ends_with("s)") || slash == std::string_view::npos ||
      !detail::is_number(element->kind) || element->kind == Kind::boolean) {
    return std::nullopt;
  }
  const auto part = [&](std::size_t from, std::size_t to) {
    return parse_whole<std::uint64_t>(suffix.substr(from, to - from)).value_or(0);
  };
  const Type duration{.kind = Kind::duration,
                      .element = element,
                      .numerator = part(1, slash),
                      .denominator = part(slash + 1, suffix.size() - 2)};
  if (duration.numerator == 0 || duration.denominator == 0) return std::nullopt;
  return duration;
}

// What was seen among the values at one depth of nested arrays.
enum Seen : unsigned {
  seen_null = 1U << 0,
  seen_bool = 1U << 1,
  seen_number = 1U << 2,
  seen_string = 1U << 3,
  seen_array = 1U << 4,
  seen_object = 1U << 5,
  seen_any_value = seen_bool | seen_number | seen_string | seen_array | seen_object,
  not_i32 = 1U << 6,
  not_i64 = 1U << 7,
  not_u64 = 1U << 8,
  not_f64 = 1U << 9,
};

unsigned misfits_of(std::string_view number) {
  if (parse_whole<std::int32_t>(number)) return number.starts_with('-') ? not_u64 : 0U;
  const auto as_signed = parse_whole<std::int64_t>(number);
  const auto as_unsigned = parse_whole<std::uint64_t>(number);
  const std::uint64_t magnitude =
      as_unsigned.value_or(0 - static_cast<std::uint64_t>(as_signed.value_or(0)));
  return not_i32 | (as_signed ? 0U : not_i64) | (as_unsigned ? 0U : not_u64) |
         (magnitude > max_exact_integer ? not_f64 : 0U);
}

void survey(const Node& value, std::size_t depth, std::vector<unsigned>& levels) {
  if (levels.size() <= depth) levels.resize(depth + 1);
  levels[depth] |= 1U << static_cast<unsigned>(value.syntax());
  if (value.is(Syntax::number)) levels[depth] |= misfits_of(value.text());
  if (!value.is(Syntax::array)) return;
  for (const Node element : value) survey(element, depth + 1, levels);
}

/// Null if no one type holds all the numbers exactly.
const Type* number_type(unsigned seen) {
  if ((seen & not_i32) == 0) return builtin_type(Kind::i32);
  if ((seen & not_i64) == 0) return builtin_type(Kind::i64);
  if ((seen & not_u64) == 0) return builtin_type(Kind::u64);
  return (seen & not_f64) == 0 ? builtin_type(Kind::f64) : nullptr;
}

}  // namespace

Result<void> check_name(const Node& where, std::string_view name) {
  if (name.size() <= detail::wire::max_name_size) return {};
  return where.wrong({"a name is longer than ", detail::wire::max_name_size, " bytes"});
}

const Type* Schema::intern(const Type& container) {
  const std::tuple key(container.kind, container.element, container.length, container.numerator,
                       container.denominator);
  return &containers_.try_emplace(key, container).first->second;
}

Result<const Type*> Schema::parse(std::string_view expression) {
  const std::string_view name = expression.substr(0, expression.find_first_of(suffix_starts));
  const auto named = named_.find(name);
  const Type* type = named != named_.end() ? &named->second : find_builtin(name);
  if (type == nullptr) {
    return Error(ErrorCode::damaged,
                 {"there is no type \"", printable(name), "\"; write a colon in a name as %3a"});
  }
  for (std::string_view rest = expression.substr(name.size()); !rest.empty();) {
    const auto container = take_suffix(rest, type);
    if (!container) {
      return Error(ErrorCode::damaged,
                   {"type \"", printable(expression),
                    "\": a name is followed only by [], [3], ? or, for a number, (1/1000s)"});
    }
    type = intern(*container);
  }
  return type;
}

Result<void> Schema::define(const Node& table) {
  if (!table.is(Syntax::object)) return table.is_not("an object");
  for (const Node definition : table) {
    const std::string_view name = definition.key().text();
    if (name.find_first_of(suffix_starts) != std::string_view::npos ||
        find_builtin(name) != nullptr || !named_.try_emplace(name).second) {
      return definition.key().is_not("a new name for a type");
    }
  }
  for (const Node definition : table) {
    Defined& type = named_[definition.key().text()];
    HITCHLESS_TRY(definition.is(Syntax::string) ? define_container(type, definition)
                                                : define_record(type, definition));
  }
  return {};
}

Result<void> Schema::define_container(Defined& container, const Node& definition) {
  if (definition.text().find_first_of(suffix_starts) == std::string_view::npos) {
    return definition.is_not("a struct's definition or a container type");
  }
  const auto type = parse(definition.text());
  if (!type) return definition.locate(type.error());
  static_cast<Type&>(container) = **type;
  return {};
}

Result<void> Schema::define_history(Defined& type, const Node& definition) {
  if (const auto version = definition.find("data_version")) {
    const auto number = version->number(Kind::u32);
    HITCHLESS_TRY(number);
    type.written_at = static_cast<std::uint32_t>(*number);
  }
  const auto steps = definition.find("migrations");
  if (!steps) return {};
  if (!steps->is(Syntax::array) || steps->size() > UINT16_MAX) {
    return steps->is_not("an array of at most 65535 steps");
  }
  for (const Node step : *steps) {
    if (!step.is(Syntax::array) || step.size() != 2) return step.is_not("[version, owner]");
    auto part = step.begin();
    const auto version = (*part).number(Kind::u32);
    const auto owner = (*++part).number(Kind::u32);
    HITCHLESS_TRY(version);
    HITCHLESS_TRY(owner);
    type.migration_list.push_back(
        {static_cast<std::uint32_t>(*version), static_cast<std::uint32_t>(*owner)});
  }
  type.migrations = type.migration_list;
  type.lists_migrations = true;
  return {};
}

Result<void> Schema::define_record(Defined& record, const Node& definition) {
  HITCHLESS_TRY(definition.allow_only({"name", "role", "data_version", "migrations", "fields"}));
  HITCHLESS_TRY(define_history(record, definition));
  if (has_history(record) && !definition.find("fields")) {
    record.kind = Kind::scope;
    return definition.allow_only({"data_version", "migrations"});
  }
  const auto name = definition.find("name").value_or(definition.key()).bytes();
  HITCHLESS_TRY(name);
  HITCHLESS_TRY(check_name(definition, *name));
  record.kind = Kind::record;
  record.name = record.stored_name = *name;
  if (const auto role = definition.find("role")) {
    const auto index = role->choice(role_names);
    HITCHLESS_TRY(index);
    record.role = static_cast<Role>(*index);
  }

  const auto fields = definition.find("fields");
  if (!fields || !fields->is(Syntax::object) || fields->size() == 0 ||
      fields->size() > UINT16_MAX) {
    return definition.wrong({"a struct needs \"fields\", an object of 1 to 65535 members"});
  }
  record.keys.reserve(fields->size());
  for (const Node field : *fields) {
    auto key = parse_named_key(field.key().text());
    if (!key) return field.key().locate(key.error());
    HITCHLESS_TRY(check_name(field.key(), key->name));
    if (!record.ordinals.try_emplace(key->id, record.keys.size()).second) {
      return field.key().is_not("a new field");
    }
    if (!field.is(Syntax::string)) return field.is_not("a type");
    const auto type = parse(field.text());
    if (!type) return field.locate(type.error());
    const NamedKey& kept = record.keys.emplace_back(std::move(*key));
    record.field_list.push_back({kept.id, kept.name, *type});
    record.numbered = record.numbered && kept.id.is_number && kept.id.value < fields->size();
    record.spelled_keys.push_back(field.key().text());
  }
  record.fields = record.field_list;
  return {};
}

Result<std::size_t> Schema::find_field(const Type& record, const Node& key, std::size_t likely) {
  const auto& defined = static_cast<const Defined&>(record);
  if (likely < defined.keys.size() && defined.spelled_keys[likely] == key.text()) return likely;
  const auto parsed = parse_named_key(key.text());
  if (!parsed) return key.locate(parsed.error());
  const auto found = defined.ordinals.find(parsed->id);
  if (found != defined.ordinals.end()) return found->second;
  return key.wrong({"struct ", printable(record.name), " has no field \"", printable(key.text()),
                    R"("; its fields are listed under "types")"});
}

std::size_t Schema::field_at(const Type& record, std::size_t index) {
  const auto& defined = static_cast<const Defined&>(record);
  return defined.numbered ? defined.ordinals.find({index, true})->second : index;
}

const Type* Schema::unify(std::span<const unsigned> levels) {
  const unsigned seen = levels.empty() ? 0 : levels.front();
  const Type* type = nullptr;
  switch (seen & seen_any_value) {
    case 0:
    case seen_number:
      type = number_type(seen);
      break;
    case seen_bool:
      type = builtin_type(Kind::boolean);
      break;
    case seen_string:
      type = builtin_type(Kind::string);
      break;
    case seen_array:
      if (const Type* element = unify(levels.subspan(1))) {
        type = intern({.kind = Kind::array, .element = element});
        break;
      }
      [[fallthrough]];
    case seen_object:
    case seen_object | seen_array:
      type = builtin_type(Kind::scope);
      break;
    default:
      break;
  }
  if (type == nullptr || (seen & seen_null) == 0) return type;
  return intern({.kind = Kind::optional, .element = type});
}

const Type* Schema::infer(const Node& value) {
  std::vector<unsigned> levels;
  survey(value, 0, levels);
  return unify(levels);
}

}  // namespace hitchless::json

// Recursion here is as deep as the JSON or the nesting of structs, which are both bounded.
#include "schema.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "type_names.hpp"

namespace hitchless::json {
namespace {

constexpr std::string_view suffix_starts = "[?(";
/// No struct may lie so deep in others, so it must lie in itself.
constexpr std::size_t max_waiting_types = 128;

/// The container that `?`, `[]`, `[set]`, `[map]`, `[3]` or `(1/1000s)` makes, without its element.
std::optional<TypeBuilder::Definition> container_spelled(std::string_view suffix) {
  if (suffix == "?") return {{.kind = Kind::optional}};
  for (const Collection collection : {Collection::list, Collection::set, Collection::map}) {
    if (suffix == suffix_of(collection)) return {{.kind = Kind::array, .collection = collection}};
  }
  if (suffix.starts_with('[') && suffix.ends_with(']')) {
    const auto length = parse_whole<std::uint32_t>(suffix.substr(1, suffix.size() - 2)).value_or(0);
    if (length != 0) return {{.kind = Kind::fixed_array, .length = length}};
  }
  const std::size_t slash = suffix.find('/');
  if (!suffix.starts_with('(') || !suffix.ends_with("s)") || slash == std::string_view::npos)
    return std::nullopt;
  const auto part = [&](std::size_t from, std::size_t to) {
    return parse_whole<std::uint64_t>(suffix.substr(from, to - from)).value_or(0);
  };
  return {{.kind = Kind::duration, .period = {part(1, slash), part(slash + 1, suffix.size() - 2)}}};
}

/// The result refers to `steps`.
Result<StoredType::History> history_in(const Node& definition,
                                       std::vector<StoredType::History::Step>& steps) {
  StoredType::History history;
  if (const auto version = definition.find("data_version")) {
    const auto number = version->number<std::uint32_t>();
    HITCHLESS_TRY(number);
    history.data_version = *number;
  }
  const auto list = definition.find("migrations");
  if (!list) return history;
  if (!list->is(Syntax::array)) return list->is_not("an array of steps");
  for (const Node step : *list) {
    if (!step.is(Syntax::array) || step.size() != 2) return step.is_not("[version, owner]");
    auto part = step.begin();
    const auto version = (*part).number<std::uint32_t>();
    const auto owner = (*++part).number<std::uint32_t>();
    HITCHLESS_TRY(version);
    HITCHLESS_TRY(owner);
    steps.push_back({*version, *owner});
  }
  history.steps = steps;
  return history;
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

/// Missing if no one type holds all the numbers exactly.
Kind number_kind(unsigned seen) {
  if ((seen & not_i32) == 0) return Kind::i32;
  if ((seen & not_i64) == 0) return Kind::i64;
  if ((seen & not_u64) == 0) return Kind::u64;
  return (seen & not_f64) == 0 ? Kind::f64 : Kind::missing;
}

}  // namespace

Result<void> Schema::define(const Node& table) {
  if (!table.is(Syntax::object)) return table.is_not("an object");
  for (const Node definition : table) {
    const std::string_view name = definition.key().text();
    if (name.find_first_of(suffix_starts) != std::string_view::npos || find_builtin(name) ||
        entries_.contains(name)) {
      return definition.key().is_not("a new name for a type");
    }
    HITCHLESS_TRY(declare(name, definition, true));
  }
  return define_declared();
}

Result<StoredType> Schema::parse(std::string_view expression, const Node& where) {
  auto type = inner_type(expression, where, std::nullopt);
  HITCHLESS_TRY(define_declared());
  return type;
}

Result<const Schema::Entry*> Schema::declare(std::string_view text, const Node& where,
                                             bool is_name) {
  if (const auto known = entries_.find(text); known != entries_.end()) return &known->second;
  if (!is_name && text.find_first_of(suffix_starts) == std::string_view::npos)
    return where.wrong(
        {"there is no type \"", printable(text), "\"; write a colon in a name as %3a"});
  if (entries_.size() > INT16_MAX)
    return where.wrong({"there are more types than a section holds"});
  const auto type = builder_.declare();
  HITCHLESS_TRY(type);
  const Entry& entry = entries_.emplace(text, Entry{text, *type, where, is_name}).first->second;
  undefined_.push_back(&entry);
  return &entry;
}

Result<void> Schema::define_declared() {
  // Defining one type may declare more.
  for (std::size_t i = 0; i < undefined_.size(); ++i)  // NOLINT(modernize-loop-convert)
    HITCHLESS_TRY(define(*undefined_[i], 0));
  undefined_.clear();
  return {};
}

Result<void> Schema::define(const Entry& entry, std::size_t depth) {
  if (entry.type.kind() != Kind::missing) return {};
  if (depth > max_waiting_types)
    return entry.where.wrong({"a type is nested too deeply, or in itself"});
  if (!entry.is_name) return define_container(entry, entry.text, depth);
  if (!entry.where.is(Syntax::string)) return define_record(entry, depth);
  if (entry.where.text().find_first_of(suffix_starts) == std::string_view::npos)
    return entry.where.is_not("a struct's definition or a container type");
  return define_container(entry, entry.where.text(), depth);
}

Result<StoredType> Schema::inner_type(std::string_view text, const Node& where,
                                      std::optional<std::size_t> needed_at_depth) {
  if (const StoredType builtin = find_builtin(text)) return builtin;
  const auto entry = declare(text, where);
  HITCHLESS_TRY(entry);
  if (needed_at_depth) HITCHLESS_TRY(define(**entry, *needed_at_depth + 1));
  return (*entry)->type;
}

Result<void> Schema::complete(const Entry& entry, const TypeBuilder::Definition& definition) {
  const auto defined = builder_.define(definition, entry.type);
  if (defined) return {};
  if (defined.error().code() != ErrorCode::invalid_argument) return defined.error();
  return entry.where.wrong({"type \"", printable(entry.text), "\": ", defined.error().message()});
}

Result<void> Schema::define_container(const Entry& entry, std::string_view expression,
                                      std::size_t depth) {
  const std::size_t suffix = expression.find_last_of(suffix_starts);
  auto container = container_spelled(expression.substr(suffix));
  if (!container) {
    return entry.where.wrong({"type \"", printable(expression),
                              "\": a name is followed only by [], [3], [set], [map], ? or, for a "
                              "number, (1/1000s)"});
  }
  const bool can_wait = container->kind == Kind::array || container->kind == Kind::optional;
  const auto element = inner_type(expression.substr(0, suffix), entry.where,
                                  can_wait ? std::nullopt : std::optional(depth));
  HITCHLESS_TRY(element);
  container->element = *element;
  return complete(entry, *container);
}

Result<void> Schema::define_record(const Entry& entry, std::size_t depth) {
  const Node& definition = entry.where;
  HITCHLESS_TRY(definition.allow_only({"name", "role", "data_version", "migrations", "fields"}));
  std::vector<StoredType::History::Step> steps;
  const auto history = history_in(definition, steps);
  HITCHLESS_TRY(history);
  const auto members = definition.find("fields");
  if (!members && has_history(*history)) {
    HITCHLESS_TRY(definition.allow_only({"data_version", "migrations"}));
    return complete(entry, {.kind = Kind::scope, .history = *history});
  }
  if (!members || !members->is(Syntax::object))
    return definition.wrong({"a struct needs \"fields\", an object of 1 to 65535 members"});

  const auto name = definition.find("name").value_or(definition.key()).bytes();
  HITCHLESS_TRY(name);
  const auto role_name = definition.find("role");
  const auto role = role_name ? role_name->choice(role_names) : std::uint8_t{0};
  HITCHLESS_TRY(role);

  std::vector<std::string> names;
  names.reserve(members->size());
  std::vector<StoredType::Field> fields;
  for (const Node member : *members) {
    const auto key = member.key().as_key();
    HITCHLESS_TRY(key);
    if (!member.is(Syntax::string)) return member.is_not("a type");
    const auto type = inner_type(member.text(), member, depth);
    HITCHLESS_TRY(type);
    fields.push_back({*key, names.emplace_back(name_in(member.key().text())), *type});
  }
  return complete(
      entry,
      {.name = *name, .role = static_cast<Role>(*role), .fields = fields, .history = *history});
}

StoredType Schema::container_of(Kind kind, StoredType element) {
  if (!element) return {};
  StoredType& container = (kind == Kind::array ? inferred_arrays_ : inferred_optionals_)[element];
  if (!container) {
    if (const auto made = builder_.define({.kind = kind, .element = element})) container = *made;
  }
  return container;
}

StoredType Schema::unify(std::span<const unsigned> levels) {
  const unsigned seen = levels.empty() ? 0 : levels.front();
  StoredType type;
  switch (seen & seen_any_value) {
    case 0:
    case seen_number:
      type = TypeBuilder::builtin(number_kind(seen));
      break;
    case seen_bool:
      type = TypeBuilder::builtin(Kind::boolean);
      break;
    case seen_string:
      type = TypeBuilder::builtin(Kind::string);
      break;
    case seen_array:
      type = container_of(Kind::array, unify(levels.subspan(1)));
      if (type) break;
      [[fallthrough]];
    case seen_object:
    case seen_object | seen_array:
      type = TypeBuilder::builtin(Kind::scope);
      break;
    default:
      break;
  }
  return (seen & seen_null) == 0 ? type : container_of(Kind::optional, type);
}

StoredType Schema::infer(const Node& value) {
  std::vector<unsigned> levels;
  survey(value, 0, levels);
  return unify(levels);
}

}  // namespace hitchless::json

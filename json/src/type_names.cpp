#include "type_names.hpp"

#include "spelling.hpp"

namespace hitchless::json {
namespace {

/// Empty for a type that has a definition.
std::string_view builtin_name(StoredType type) {
  if (type.is_char()) return "char";
  return TypeBuilder::builtin(type.kind()) ? to_string(type.kind()) : std::string_view();
}

/// A record needs a name, and so do a scope with a history and a container that holds itself or
/// nests very deeply.
bool needs_name(StoredType type) {
  if (has_history(type.history())) return true;
  StoredType inner = type;
  for (int depth = 0; depth < 16; ++depth, inner = inner.element()) {
    if (!builtin_name(inner).empty()) return false;
    if (inner.kind() == Kind::record) return inner == type;
  }
  return true;
}

std::string_view role_name(Role role) {
  const auto index = static_cast<std::size_t>(role);
  return index < role_names.size() ? role_names[index] : std::string_view();
}

std::string preferred_name(StoredType type) {
  std::string name;
  for (const char c : type.name().substr(0, 64)) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_') {
      name += c;
    } else if (!name.empty() && name.back() != '.') {
      name += '.';
    }
  }
  if (name.ends_with('.')) name.pop_back();
  if (name.empty() && type.role() != Role::none) name = role_name(type.role());
  if (name.empty() && type.kind() == Kind::scope) name = "versioned";
  if (name.empty()) name = type.kind() == Kind::record ? "struct" : "nested";
  return name;
}

void print_history(Printer& out, const StoredType::History& history) {
  if (history.data_version) out.member("data_version") += std::to_string(*history.data_version);
  if (!history.steps) return;
  out.member("migrations");
  out.open('[', Printer::one_line);
  for (const StoredType::History::Step& step : *history.steps) {
    out.item();
    out.text() += '[' + std::to_string(step.version) + ", " + std::to_string(step.owner) + ']';
  }
  out.close(']');
}

}  // namespace

StoredType find_builtin(std::string_view name) {
  if (name == "char") return TypeBuilder::character();
  if (name == to_string(Kind::reference)) return TypeBuilder::builtin(Kind::reference);
  for (auto kind = static_cast<int>(Kind::boolean); kind <= static_cast<int>(Kind::scope); ++kind) {
    if (name == to_string(static_cast<Kind>(kind)))
      return TypeBuilder::builtin(static_cast<Kind>(kind));
  }
  return {};
}

std::string_view suffix_of(Collection collection) {
  if (collection == Collection::list) return "[]";
  return collection == Collection::set ? "[set]" : "[map]";
}

bool has_history(const StoredType::History& history) {
  return history.data_version || (history.steps && !history.steps->empty());
}

const std::string& TypeNames::text_of(StoredType type) {
  if (const auto known = texts_.find(type); known != texts_.end()) return known->second;
  return texts_.emplace(type, needs_name(type) ? new_name(type) : spell_out(type)).first->second;
}

std::string TypeNames::spell_out(StoredType type) {
  if (!builtin_name(type).empty()) return std::string(builtin_name(type));
  const std::string& element = text_of(type.element());
  switch (type.kind()) {
    case Kind::array:
      return element + std::string(suffix_of(type.collection()));
    case Kind::fixed_array:
      return element + '[' + std::to_string(type.length()) + ']';
    case Kind::optional:
      return element + '?';
    default:
      return element + '(' + std::to_string(type.period().numerator) + '/' +
             std::to_string(type.period().denominator) + "s)";
  }
}

std::string TypeNames::new_name(StoredType type) {
  named_.push_back(type);
  const std::string name = preferred_name(type);
  const std::size_t use = ++name_uses_[name] + (find_builtin(name) ? 1 : 0);
  return use == 1 ? name : name + '-' + std::to_string(use);
}

void TypeNames::print_record(Printer& out, StoredType type, const KeyNames* key_names) {
  out.open('{');
  if (type.name() != text_of(type)) {
    out.member("name");
    out.string(type.name());
  }
  if (type.role() != Role::none) {
    out.member("role");
    const std::string_view role = role_name(type.role());
    out.string(role.empty() ? std::to_string(static_cast<int>(type.role())) : role);
  }
  print_history(out, type.history());
  out.member("fields");
  out.open('{', type.field_count() <= 4 ? Printer::one_line : 1);
  for (std::size_t i = 0; i < type.field_count(); ++i) {
    const StoredType::Field field = type.field(i);
    out.member(key_text(field.key, field.name, key_names));
    out.string(text_of(field.type));
  }
  out.close('}');
  out.close('}');
}

void TypeNames::print_definitions(Printer& out, const KeyNames* key_names) {
  if (named_.empty()) return;
  out.member("types");
  out.open('{');
  // Defining one type may name more.
  for (std::size_t i = 0; i < named_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const StoredType type = named_[i];
    out.member(text_of(type));
    if (type.kind() == Kind::record) {
      print_record(out, type, key_names);
    } else if (type.kind() == Kind::scope) {
      out.open('{');
      print_history(out, type.history());
      out.close('}');
    } else {
      out.string(spell_out(type));
    }
  }
  out.close('}');
}

std::string type_text(const Value& value) {
  return value ? TypeNames().text_of(StoredType(value)) : std::string(to_string(Kind::missing));
}

}  // namespace hitchless::json

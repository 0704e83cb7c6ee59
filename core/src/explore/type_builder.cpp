#include <hitchless/core/type_builder.hpp>

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <atomic>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace hitchless {
namespace detail {
namespace {

Error impossible_type(std::string_view problem) { return {ErrorCode::invalid_argument, problem}; }

/// A save's are odd.
std::uint32_t new_origin() noexcept {
  static constinit std::atomic<std::uint32_t> last{0};
  return last += 2;
}

bool is_key_and_value(const Type& type) {
  return type.fields.size() == 2 && type.fields[0].key == KeyId{0, true} &&
         type.fields[1].key == KeyId{1, true};
}

Error not_a_pair() { return impossible_type("a map holds records with the keys 0 and 1"); }

Result<void> check_inner(StoredType inner, bool may_be_declared) {
  if (!inner) return impossible_type("an element or field has no type");
  if (definition_of(inner)->is_range)
    return impossible_type("an array that was written in parts cannot lie inside another type");
  if (inner.kind() != Kind::missing || may_be_declared) return {};
  return impossible_type("only an array or an optional may hold a type that is not defined yet");
}

Result<void> check_record(const TypeBuilder::Definition& record) {
  if (record.fields.empty() || record.fields.size() > UINT16_MAX)
    return impossible_type("a record has 1 to 65535 fields");
  if (static_cast<std::uint8_t>(record.role) == wire::no_migrations_role)
    return impossible_type("there is no role 128");
  std::vector<KeyId> keys;
  std::size_t longest_name = record.name.size();
  for (const StoredType::Field& field : record.fields) {
    HITCHLESS_TRY(check_inner(field.type, false));
    keys.push_back(id_of(field.key));
    longest_name = std::max({longest_name, field.name.size(), field.key.name().size()});
  }
  if (longest_name > wire::max_name_size) return impossible_type("a name has at most 65535 bytes");
  std::sort(keys.begin(), keys.end());
  if (std::adjacent_find(keys.begin(), keys.end()) == keys.end()) return {};
  return impossible_type("two fields have one key");
}

Result<void> check_definition(const TypeBuilder::Definition& type) {
  if (type.history.steps && type.history.steps->size() > UINT16_MAX)
    return impossible_type("a history has at most 65535 steps");
  switch (type.kind) {
    case Kind::scope:
      return {};
    case Kind::record:
      return check_record(type);
    case Kind::array:
    case Kind::optional:
      return check_inner(type.element, true);
    case Kind::fixed_array:
      if (type.length == 0) return impossible_type("a fixed array has at least one element");
      return check_inner(type.element, false);
    case Kind::duration:
      if (!is_number(type.element.kind()) || type.element.kind() == Kind::boolean)
        return impossible_type("a duration counts in numbers");
      if (type.period.numerator != 0 && type.period.denominator != 0) return {};
      return impossible_type("neither part of a period may be 0");
    default:
      return impossible_type("that kind is built in, and needs no definition");
  }
}

}  // namespace

/// A type, and all that it points to but other types.
struct BuiltType {
  void fill(const TypeBuilder::Definition& from) {
    type = {.kind = from.kind, .origin = type.origin};
    if (from.kind == Kind::record) fill_record(from);
    if (from.kind == Kind::record || from.kind == Kind::scope) {
      if (const auto& given = from.history.steps) steps.assign(given->begin(), given->end());
      type.migrations = steps;
      type.lists_migrations = from.history.steps.has_value();
      type.written_at = from.history.data_version.value_or(section_version);
      // Without a history it is the built-in scope.
      if (from.kind == Kind::scope) type.id = builtin_type(Kind::scope)->id;
      return;
    }
    type.element = definition_of(from.element);
    if (from.kind == Kind::array) type.collection = from.collection;
    if (from.kind == Kind::fixed_array) type.length = from.length;
    if (from.kind != Kind::duration) return;
    type.numerator = from.period.numerator;
    type.denominator = from.period.denominator;
  }

  void fill_record(const TypeBuilder::Definition& from) {
    type.role = from.role;
    names.assign(1, std::string(from.name));
    for (const StoredType::Field& field : from.fields)
      names.emplace_back(field.name.empty() ? field.key.name() : field.name);
    type.name = names.front();
    fields.clear();
    for (const StoredType::Field& field : from.fields)
      fields.push_back({id_of(field.key), names[fields.size() + 1], definition_of(field.type)});
    type.fields = fields;
  }

  Type type{.origin = new_origin()};
  std::vector<std::string> names;
  std::vector<Field> fields;
  std::vector<Migration> steps;
  /// A map holds it, though it is only declared.
  bool must_be_pair = false;
};

}  // namespace detail

class TypeBuilder::Types final : public detail::Counted {
 public:
  static Result<Types*> of(detail::Shared<Types>& types) {
    if (!types) types = make<Types>(nullptr);
    if (!types) return detail::out_of_memory();
    return types.get();
  }

  StoredType declare() {
    detail::BuiltType& built = built_.emplace_back();
    declared_[&built.type] = &built;
    return StoredType(&built.type);
  }

  Result<StoredType> define(const Definition& definition, StoredType declared) {
    HITCHLESS_TRY(detail::check_definition(definition));
    detail::BuiltType* built = find_declared(declared ? declared : declare());
    if (built == nullptr)
      return detail::impossible_type("the type is defined already, or by another builder");
    // It is whole before it takes its place, so that a failure leaves the type undefined.
    detail::BuiltType made;
    made.fill(definition);
    HITCHLESS_TRY(measure(made.type));
    if (built->must_be_pair && !detail::is_key_and_value(made.type)) return detail::not_a_pair();
    if (made.type.collection == Collection::map) {
      detail::BuiltType* pair = find_declared(definition.element);
      if (pair == built || (pair == nullptr && !detail::is_key_and_value(*made.type.element)))
        return detail::not_a_pair();
      if (pair != nullptr) pair->must_be_pair = true;
    }
    *built = std::move(made);
    declared_.erase(&built->type);
    return StoredType(&built->type);
  }

 private:
  detail::BuiltType* find_declared(StoredType type) const {
    const auto found = declared_.find(definition_of(type));
    return found != declared_.end() ? found->second : nullptr;
  }

  /// Records and fixed arrays directly inside one another. They are defined, and so not too deep.
  std::uint32_t nesting_of(const detail::Type& type) {  // NOLINT(misc-no-recursion)
    if (type.kind != Kind::record && type.kind != Kind::fixed_array) return 0;
    const auto known = nestings_.find(&type);
    if (known != nestings_.end() && known->second.origin == type.origin) return known->second.depth;
    const std::uint32_t depth = nesting_inside(type) + 1;
    nestings_[&type] = {type.origin, depth};
    return depth;
  }
  std::uint32_t nesting_inside(const detail::Type& type) {  // NOLINT(misc-no-recursion)
    std::uint32_t depth = type.kind == Kind::fixed_array ? nesting_of(*type.element) : 0;
    for (const detail::Field& field : type.fields) depth = std::max(depth, nesting_of(*field.type));
    return depth;
  }

  Result<void> measure(detail::Type& type) {
    if (nesting_inside(type) >= detail::wire::max_type_nesting)
      return detail::impossible_type("records and fixed arrays are nested more than 64 deep");
    std::uint64_t size = 0;
    bool is_fixed = true;
    if (type.kind == Kind::duration) size = type.element->fixed_size;
    if (type.kind == Kind::fixed_array)
      size = std::uint64_t{type.element->fixed_size} * type.length;
    for (const detail::Field& field : type.fields) {
      size += field.type->fixed_size;
      is_fixed = is_fixed && field.type->fixed_size != 0;
    }
    if (size > detail::wire::max_section_size)
      return detail::impossible_type("a value would be larger than a section");
    type.fixed_size = is_fixed ? static_cast<std::uint32_t>(size) : 0;
    return {};
  }

  struct Nesting {
    std::uint32_t origin = 0;
    std::uint32_t depth = 0;
  };

  std::deque<detail::BuiltType> built_;
  /// Those that are not defined yet.
  std::unordered_map<const detail::Type*, detail::BuiltType*> declared_;
  std::unordered_map<const detail::Type*, Nesting> nestings_;
};

StoredType TypeBuilder::builtin(Kind kind) noexcept {
  const bool is_builtin =
      (kind >= Kind::boolean && detail::is_builtin(kind)) || kind == Kind::reference;
  return StoredType(is_builtin ? detail::builtin_type(kind) : nullptr);
}

StoredType TypeBuilder::character() noexcept {
  return StoredType(&detail::builtin_types[detail::char_id]);
}

Result<StoredType> TypeBuilder::declare() noexcept {
  return detail::without_exceptions([&]() -> Result<StoredType> {
    const auto types = Types::of(types_);
    HITCHLESS_TRY(types);
    return (*types)->declare();
  });
}

Result<StoredType> TypeBuilder::define(const Definition& definition, StoredType declared) noexcept {
  return detail::without_exceptions([&]() -> Result<StoredType> {
    const auto types = Types::of(types_);
    HITCHLESS_TRY(types);
    return (*types)->define(definition, declared);
  });
}

}  // namespace hitchless

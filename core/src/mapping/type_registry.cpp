#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/type_registry.hpp>

#include <algorithm>
#include <list>
#include <string>
#include <unordered_map>

#include "objects/choice.hpp"

namespace hitchless {
namespace detail {
namespace {

/// What an object is stored under if it has no name, and is of its pointer's own class.
constexpr std::string_view own_type_name = "(own type)";

/// What the compiler calls the type of a `std::type_info`. Empty for none.
std::string_view name_in([[maybe_unused]] const void* info) {
#if HITCHLESS_HAS_RTTI
  if (info != nullptr) return static_cast<const std::type_info*>(info)->name();
#endif
  return {};
}

/// libc++ compares addresses, which differ between libraries that hide their symbols. There the
/// name decides, except in an unnamed namespace or a function, where two types may share one.
bool is_same_type([[maybe_unused]] const void* a, [[maybe_unused]] const void* b) {
#if HITCHLESS_HAS_RTTI
  if (*static_cast<const std::type_info*>(a) == *static_cast<const std::type_info*>(b)) return true;
#endif
  const std::string_view name = name_in(a);
  return name == name_in(b) && !name.starts_with('Z') &&
         name.find("_GLOBAL__N") == std::string_view::npos;
}

}  // namespace

struct RegistryData final : Counted {
  struct OwnName {
    std::string text;
  };
  /// Every `RegisteredType` of a registry is one of these.
  struct Item : OwnName, RegisteredType, SavedType {
    Item(std::string_view stable_name, const TypeOperations& operations)
        : OwnName{std::string(stable_name)},
          RegisteredType(text, operations),
          SavedType{operations.casts.front().base, operations.size, builtin_type(Kind::scope),
                    &put_named} {}
  };

  static void put_named(Encoder& out, const SavedType& saved, const void* object) {
    const RegisteredType& type = static_cast<const Item&>(saved);
    if (!out.enter_scope()) return;
    operations_of(type).value.write(out, type.key(), object);
    if (out.leave_scope()) out.put_number(wire::end_tag, 2);
  }

  /// Null unless the object is of a type that is registered, and not merely derived from one.
  static const RegisteredType* type_of(const TypeRegistry& registry, const DynamicType& dynamic) {
    const auto matches = [&](const RegisteredType& type) {
      const void* info = operations_of(type).info;
      return info == nullptr || dynamic.info == nullptr || is_same_type(info, dynamic.info);
    };
    if (!registry.data_) return nullptr;
    if (!dynamic.name.empty()) {
      const RegisteredType* named = registry.find(Key::from(dynamic.name));
      return named != nullptr && matches(*named) ? named : nullptr;
    }
    const auto& by_address = registry.data_->by_info_address;
    if (const auto found = by_address.find(dynamic.info); found != by_address.end())
      return found->second;
    for (auto [at, end] = registry.data_->by_info.equal_range(name_in(dynamic.info)); at != end;
         ++at) {
      if (dynamic.info != nullptr && matches(*at->second)) return at->second;
    }
    return nullptr;
  }

  static const RegisteredType* find(const TypeRegistry& registry, TypeId type) {
    return registry.find(type);
  }

  template <class Test>
  static bool has_any(const TypeRegistry& registry, const Test& test) {
    return registry.data_ &&
           std::any_of(registry.data_->items.begin(), registry.data_->items.end(), test);
  }

  /// Its types all have this one name, so none is found by it.
  static void add_unnamed(TypeRegistry& registry, const TypeOperations& operations) {
    if (registry.insert(own_type_name, {}, operations)) registry.data_->by_name.clear();
  }
  static void add(TypeRegistry& registry, std::string_view name, const TypeOperations& operations) {
    // A save that needs the type says that it is missing.
    static_cast<void>(registry.insert(name, {}, operations));
  }

  std::list<Item> items;
  std::unordered_map<std::uint64_t, const RegisteredType*> by_name;
  std::unordered_multimap<std::uint64_t, const RegisteredType*> by_type_hash;
  std::unordered_multimap<std::string_view, const RegisteredType*> by_info;
  /// A short cut for those of one module.
  std::unordered_map<const void*, const RegisteredType*> by_info_address;
};

namespace {

struct ProgramTypes {
  TypeRegistry named;
  TypeRegistry unnamed;
  std::string_view advice;
};

/// Null until a library uses them. They are never destroyed, as a game may save while it exits.
constinit ProgramTypes* program_types = nullptr;

/// The first answer of `find(registry)`, from the context's registry or else the program's.
template <class Find>
const RegisteredType* find_in_any(const Context& context, const Find& find) {
  const auto* own = context.find<TypeRegistry>();
  const RegisteredType* type = own != nullptr ? find(*own) : nullptr;
  if (type == nullptr && program_types != nullptr) type = find(program_types->named);
  if (type == nullptr && program_types != nullptr) type = find(program_types->unnamed);
  return type;
}

const RegisteredType* type_in_any(const Context& context, DynamicType dynamic) {
  return find_in_any(context, [&](const TypeRegistry& registry) {
    // Another library's names need not be those that the objects give for themselves.
    if (program_types != nullptr && &registry == &program_types->named) dynamic.name = {};
    return RegistryData::type_of(registry, dynamic);
  });
}

const BaseCast* cast_to(const RegisteredType* type, TypeId base, const void* base_info) {
  if (type == nullptr) return nullptr;
  const TypeOperations& operations = operations_of(*type);
  for (const BaseCast& cast : operations.casts) {
    if (cast.base == base) return &cast;
  }
  const bool derives = operations.derives_from != nullptr && base_info != nullptr &&
                       operations.derives_from(base_info);
  return derives ? &operations.casts.back() : nullptr;
}

bool has_program_type_for(const PointerType& pointer) {
  const auto fits = [&](const RegisteredType& type) {
    return cast_to(&type, pointer.base, pointer.base_info) != nullptr;
  };
  return program_types != nullptr && (RegistryData::has_any(program_types->named, fits) ||
                                      RegistryData::has_any(program_types->unnamed, fits));
}

const void* whole_address(const BaseCast& cast, const Pointee& pointee) {
  return cast.from_base != nullptr ? cast.from_base(pointee.object) : pointee.type.address;
}

Error unregistered(const DynamicType& type, const Context& context) {
  const std::string_view name = type.info != nullptr ? name_in(type.info) : type.name;
  return {ErrorCode::invalid_argument,
          {"a pointer holds an object of type \"", name,
           context.find<TypeRegistry>() != nullptr
               ? "\", which the TypeRegistry does not have for that base class. List every "
                 "base that a pointer holds it as: add<Type, Bases...>(name)"
               : "\", which needs a TypeRegistry in the context",
           program_types != nullptr ? program_types->advice : ""}};
}

constinit const Type owner_of_pointee{.kind = Kind::reference,
                                      .element = builtin_type(Kind::scope)};

}  // namespace

void use_program_types(std::string_view advice) noexcept {
  if (program_types == nullptr) program_types = new (std::nothrow) ProgramTypes{{}, {}, advice};
}

void add_program_type(std::string_view name, const TypeOperations& operations) noexcept {
  if (program_types == nullptr) return;
  if (name.empty()) {
    RegistryData::add_unnamed(program_types->unnamed, operations);
  } else {
    RegistryData::add(program_types->named, name, operations);
  }
}

SavedObject whole_object(Encoder& out, const Pointee& pointee, bool is_required) {
  const Context& context = *out.settings().context;
  const RegisteredType* type = type_in_any(context, pointee.type);
  if (const BaseCast* cast = cast_to(type, pointee.base, pointee.base_info))
    return {static_cast<const RegistryData::Item*>(type), whole_address(*cast, pointee)};
  if (type == nullptr && !is_required) return {};
  out.fail(unregistered(pointee.type, context));
  return {};
}

void put_pointee(Encoder& out, const Pointee& pointee) {
  const SavedObject whole = whole_object(out, pointee, true);
  if (whole.type == nullptr) return;
  const RegisteredType& type = static_cast<const RegistryData::Item&>(*whole.type);
  const TypeOperations& operations = operations_of(type);
  const auto is_observed = [&](const BaseCast& cast) { return out.is_observed(*cast.observed); };
  if (std::none_of(operations.casts.begin(), operations.casts.end(), is_observed)) {
    operations.value.write(out, type.key(), whole.address);
    return;
  }

  out.put_entry_header({owner_key, {}}, owner_of_pointee);
  put_owner(out, {whole.type->id, whole.address});
  if (!out.enter()) return;
  RegistryData::put_named(out, *whole.type, whole.address);
  out.leave();
  out.end_entry(Key(owner_key), owner_of_pointee);
}

Choice choose_registered(const Place& object, const PointerType& pointer, const Pointee& present) {
  Choice choice{.value = unwrapped(object), .base_info = pointer.base_info};
  const Context& context = object.context();
  if (choice.value.type == nullptr) return choice;

  const BaseCast* cast = nullptr;
  const auto fitting = [&](const RegisteredType* found) {
    cast = cast_to(found, pointer.base, pointer.base_info);
    return cast != nullptr ? found : nullptr;
  };
  const auto find_own = [&](const TypeRegistry& registry) {
    return fitting(RegistryData::find(registry, pointer.base));
  };
  const RegisteredType* type = nullptr;
  if (choice.value.kind() == Kind::scope && size_of(choice.value) == 1) {
    MemberWalk walk(choice.value);
    walk.next();
    const Key key(walk.key());
    constexpr KeyId own_type_key{Xxh64::of(own_type_name), false};
    type = find_in_any(context, [&](const TypeRegistry& registry) {
      return walk.key() == own_type_key ? find_own(registry) : fitting(registry.find(key));
    });
    if (type == nullptr) {
      choice.lacks_registry =
          context.find<TypeRegistry>() == nullptr && !has_program_type_for(pointer);
      if (!choice.lacks_registry) choice.unknown = name_of_choice(walk);
      return choice;
    }
    report_taken(choice.value, walk.ordinal(),
                 {walk.key(), type->key() == key ? type->name() : std::string_view()});
    choice.value = walk.place();
  } else {
    // Data without a name was saved before the class had virtual functions.
    type = find_in_any(context, find_own);
  }
  if (type == nullptr || operations_of(*type).maker.create == nullptr) return choice;
  choice.maker = &operations_of(*type).maker;
  choice.to_base = cast->to_base;
  if (present.object != nullptr && !operations_of(*type).is_made_anew &&
      type_in_any(context, present.type) == type) {
    choice.present = const_cast<void*>(whole_address(*cast, present));
  }
  return choice;
}

}  // namespace detail

Result<void> TypeRegistry::insert(std::string_view name,
                                  std::initializer_list<std::string_view> former_names,
                                  const detail::TypeOperations& operations) noexcept {
  using detail::RegistryData;
  if (name.empty()) return Error(ErrorCode::invalid_argument, "a registered type needs a name");
  const detail::TypeId id = operations.casts.front().base;
  if (const RegisteredType* same = find(id)) {
    return Error(ErrorCode::already_exists,
                 {"the type for \"", name, "\" is registered already, as \"", same->name(), "\""});
  }
  return detail::without_exceptions([&]() -> Result<void> {
    // Everything that can fail happens aside, so that a failure changes nothing.
    RegistryData added;
    const RegisteredType* type = &added.items.emplace_back(name, operations);
    const auto add_name = [&](std::string_view one) -> Result<void> {
      if (const RegisteredType* owner = find(Key::from(one))) {
        return Error(ErrorCode::already_exists, {"the name \"", one, "\" belongs to the type \"",
                                                 owner->name(), "\" already"});
      }
      added.by_name.emplace(Key::from(one).value(), type);
      return {};
    };
    HITCHLESS_TRY(add_name(name));
    for (const std::string_view former : former_names) HITCHLESS_TRY(add_name(former));
    added.by_type_hash.emplace(id.hash(), type);
    if (operations.info != nullptr) {
      added.by_info.emplace(detail::name_in(operations.info), type);
      added.by_info_address.emplace(operations.info, type);
    }

    if (!data_) data_ = detail::Counted::make<RegistryData>(nullptr);
    if (!data_) return detail::out_of_memory();
    data_->by_name.reserve(data_->by_name.size() + added.by_name.size());
    data_->by_type_hash.reserve(data_->by_type_hash.size() + 1);
    data_->by_info.reserve(data_->by_info.size() + 1);
    data_->by_info_address.reserve(data_->by_info_address.size() + 1);
    data_->items.splice(data_->items.end(), added.items);
    data_->by_name.merge(added.by_name);
    data_->by_type_hash.merge(added.by_type_hash);
    data_->by_info.merge(added.by_info);
    data_->by_info_address.merge(added.by_info_address);
    return {};
  });
}

const RegisteredType* TypeRegistry::find(const Key& name) const noexcept {
  if (!data_ || name.is_number()) return nullptr;
  const auto found = data_->by_name.find(name.value());
  return found != data_->by_name.end() ? found->second : nullptr;
}

const RegisteredType* TypeRegistry::find(detail::TypeId type) const noexcept {
  if (!data_) return nullptr;
  for (auto [at, end] = data_->by_type_hash.equal_range(type.hash()); at != end; ++at) {
    if (operations_of(*at->second).casts.front().base == type) return at->second;
  }
  return nullptr;
}

}  // namespace hitchless

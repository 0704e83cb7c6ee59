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

  std::list<Item> items;
  std::unordered_map<std::uint64_t, const RegisteredType*> by_name;
  std::unordered_multimap<std::uint64_t, const RegisteredType*> by_type_hash;
  std::unordered_multimap<std::string_view, const RegisteredType*> by_info;
  /// A short cut for those of one module.
  std::unordered_map<const void*, const RegisteredType*> by_info_address;
};

namespace {

const BaseCast* cast_to(const RegisteredType* type, TypeId base) {
  if (type == nullptr) return nullptr;
  for (const BaseCast& cast : operations_of(*type).casts) {
    if (cast.base == base) return &cast;
  }
  return nullptr;
}

Error unregistered(const DynamicType& type) {
  const std::string_view name = type.info != nullptr ? name_in(type.info) : type.name;
  return {ErrorCode::invalid_argument,
          {"a pointer holds an object of type \"", name,
           "\", which the TypeRegistry does not have for that base class"}};
}

constinit const Type owner_of_pointee{.kind = Kind::reference, .element = builtin_type(Kind::scope)};

}  // namespace

SavedObject whole_object(Encoder& out, const Pointee& pointee, bool is_required) {
  const auto* registry = out.settings().context->find<TypeRegistry>();
  const RegisteredType* type =
      registry != nullptr ? RegistryData::type_of(*registry, pointee.type) : nullptr;
  if (const BaseCast* cast = cast_to(type, pointee.base))
    return {static_cast<const RegistryData::Item*>(type), cast->from_base(pointee.object)};
  if (type != nullptr || (is_required && registry != nullptr)) {
    out.fail(unregistered(pointee.type));
  } else if (is_required) {
    out.fail({ErrorCode::invalid_argument,
              "saving a pointer to a polymorphic type needs a TypeRegistry in the context"});
  }
  return {};
}

void put_pointee(Encoder& out, const Pointee& pointee) {
  const SavedObject whole = whole_object(out, pointee, true);
  if (whole.type == nullptr) return;
  const RegisteredType& type = static_cast<const RegistryData::Item&>(*whole.type);
  const TypeOperations& operations = operations_of(type);
  const auto is_observed = [&](const BaseCast& cast) { return out.is_observed(*cast.observed); };
  if (std::none_of(operations.casts.begin(), operations.casts.end(), is_observed))
    return operations.value.write(out, type.key(), whole.address);

  out.put_entry_header({owner_key, {}}, owner_of_pointee);
  put_owner(out, {whole.type->id, whole.address});
  if (!out.enter()) return;
  RegistryData::put_named(out, *whole.type, whole.address);
  out.leave();
  out.end_entry(Key(owner_key), owner_of_pointee);
}

Choice choose_registered(const Place& object, TypeId base, const Pointee& present) {
  Choice choice{.value = unwrapped(object)};
  const auto* registry = object.context().find<TypeRegistry>();
  if (registry == nullptr || choice.value.type == nullptr) return choice;

  const RegisteredType* type = nullptr;
  if (choice.value.kind() == Kind::scope && size_of(choice.value) == 1) {
    MemberWalk walk(choice.value);
    walk.next();
    type = registry->find(Key(walk.key()));
    if (cast_to(type, base) == nullptr) {
      choice.unknown = name_of_choice(walk);
      return choice;
    }
    report_taken(choice.value, walk.ordinal(),
                 {walk.key(), type->key() == Key(walk.key()) ? type->name() : std::string_view()});
    choice.value = walk.place();
  } else {
    // Data without a name was saved before the class had virtual functions.
    type = RegistryData::find(*registry, base);
  }
  if (type == nullptr || operations_of(*type).maker.create == nullptr) return choice;
  const BaseCast& cast = *cast_to(type, base);
  choice.maker = &operations_of(*type).maker;
  choice.to_base = cast.to_base;
  if (present.object != nullptr && RegistryData::type_of(*registry, present.type) == type)
    choice.present = const_cast<void*>(cast.from_base(present.object));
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

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/type_registry.hpp>

#include <list>
#include <string>
#include <unordered_map>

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
  struct Item {
    Item(std::string_view stable_name, const TypeOperations& operations)
        : name(stable_name), type(name, operations) {}

    std::string name;
    RegisteredType type;
  };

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

LoadedPointee load_as(const RegisteredType& type, const BaseCast& cast, const Place& stored,
                      const RegisteredType* present_type, const void* present) {
  const TypeOperations& operations = operations_of(type);
  if (present_type == &type)
    return {operations.load(stored, const_cast<void*>(cast.from_base(present))), false, nullptr};

  struct Owned {
    void* object;
    void (*destroy)(void*);
    ~Owned() { destroy(object); }
  };
  if (operations.create == nullptr) return {};
  Owned fresh{operations.create(), operations.destroy};
  if (!operations.load(stored, fresh.object)) return {};
  return {true, true, cast.to_base(std::exchange(fresh.object, nullptr))};
}

}  // namespace

void put_pointee(Encoder& out, const Pointee& pointee) {
  const auto* registry = out.settings().context->find<TypeRegistry>();
  if (registry == nullptr) {
    out.fail({ErrorCode::invalid_argument,
              "saving a pointer to a polymorphic type needs a TypeRegistry in the context"});
    return;
  }
  const RegisteredType* type = RegistryData::type_of(*registry, pointee.type);
  const BaseCast* cast = cast_to(type, pointee.base);
  if (cast == nullptr) {
    out.fail(unregistered(pointee.type));
    return;
  }
  operations_of(*type).value.write(out, type->key(), cast->from_base(pointee.object));
}

LoadedPointee load_pointee(const Place& in, const Pointee& present) {
  constexpr LoadedPointee null{true, true, nullptr};
  Place stored = unwrapped(in);
  if (stored.type == nullptr || (stored.kind() == Kind::scope && size_of(stored) == 0)) return null;
  const auto* registry = in.context().find<TypeRegistry>();
  if (registry == nullptr) return {};

  // Data without a name was saved before the class had virtual functions.
  const RegisteredType* type = RegistryData::find(*registry, present.base);
  if (stored.kind() == Kind::scope && size_of(stored) == 1) {
    MemberWalk walk(stored);
    walk.next();
    type = registry->find(Key(walk.key()));
    if (cast_to(type, present.base) == nullptr) {
      report_unknown(in, name_of_choice(walk));
      return null;
    }
    report_taken(stored, walk.ordinal(),
                 {walk.key(), type->key() == Key(walk.key()) ? type->name() : std::string_view()});
    stored = walk.place();
  }
  if (type == nullptr) return {};
  const RegisteredType* present_type =
      present.object != nullptr ? RegistryData::type_of(*registry, present.type) : nullptr;
  return load_as(*type, *cast_to(type, present.base), stored, present_type, present.object);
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
    const RegisteredType* type = &added.items.emplace_back(name, operations).type;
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
    if (operations.info != nullptr) added.by_info.emplace(detail::name_in(operations.info), type);

    if (!data_) data_ = detail::Counted::make<RegistryData>(nullptr);
    if (!data_) return detail::out_of_memory();
    data_->by_name.reserve(data_->by_name.size() + added.by_name.size());
    data_->by_type_hash.reserve(data_->by_type_hash.size() + 1);
    data_->by_info.reserve(data_->by_info.size() + 1);
    data_->items.splice(data_->items.end(), added.items);
    data_->by_name.merge(added.by_name);
    data_->by_type_hash.merge(added.by_type_hash);
    data_->by_info.merge(added.by_info);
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

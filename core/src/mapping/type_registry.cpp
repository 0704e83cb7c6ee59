#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/type_registry.hpp>

#include <list>
#include <string>
#include <unordered_map>

namespace hitchless {
namespace detail {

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
      const auto has_info = operations_of(type).has_info;
      return has_info == nullptr || dynamic.info == nullptr || has_info(dynamic.info);
    };
    if (!registry.data_) return nullptr;
    if (!dynamic.name.empty()) {
      const RegisteredType* named = registry.find(Key::from(dynamic.name));
      return named != nullptr && matches(*named) ? named : nullptr;
    }
    for (auto [at, end] = registry.data_->by_info.equal_range(dynamic.hash); at != end; ++at) {
      if (dynamic.info != nullptr && matches(*at->second)) return at->second;
    }
    return nullptr;
  }

  static const RegisteredType* marked(const TypeRegistry& registry, const char* mark) {
    return registry.find_marked(mark);
  }

  std::list<Item> items;
  std::unordered_map<std::uint64_t, const RegisteredType*> by_name;
  std::unordered_map<const char*, const RegisteredType*> by_mark;
  std::unordered_multimap<std::size_t, const RegisteredType*> by_info;
};

namespace {

const BaseCast* cast_to(const RegisteredType* type, const char* base) {
  if (type == nullptr) return nullptr;
  for (const BaseCast& cast : operations_of(*type).casts) {
    if (cast.base == base) return &cast;
  }
  return nullptr;
}

Error unregistered(const DynamicType& type) {
  std::string_view name = type.name;
#if HITCHLESS_HAS_RTTI
  if (type.info != nullptr) name = static_cast<const std::type_info*>(type.info)->name();
#endif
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
  const RegisteredType* type = RegistryData::marked(*registry, present.base);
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
  const char* mark = operations.casts.front().base;
  if (const RegisteredType* same = find_marked(mark)) {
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
    added.by_mark.emplace(mark, type);
    if (operations.has_info != nullptr) added.by_info.emplace(operations.info_hash, type);

    if (!data_) data_ = detail::Counted::make<RegistryData>(nullptr);
    if (!data_) return detail::out_of_memory();
    data_->by_name.reserve(data_->by_name.size() + added.by_name.size());
    data_->by_mark.reserve(data_->by_mark.size() + 1);
    data_->by_info.reserve(data_->by_info.size() + 1);
    data_->items.splice(data_->items.end(), added.items);
    data_->by_name.merge(added.by_name);
    data_->by_mark.merge(added.by_mark);
    data_->by_info.merge(added.by_info);
    return {};
  });
}

const RegisteredType* TypeRegistry::find(const Key& name) const noexcept {
  if (!data_ || name.is_number()) return nullptr;
  const auto found = data_->by_name.find(name.value());
  return found != data_->by_name.end() ? found->second : nullptr;
}

const RegisteredType* TypeRegistry::find_marked(const char* mark) const noexcept {
  if (!data_) return nullptr;
  const auto found = data_->by_mark.find(mark);
  return found != data_->by_mark.end() ? found->second : nullptr;
}

}  // namespace hitchless

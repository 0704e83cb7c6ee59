// Types that are chosen at run time, stored under names that no compiler or refactoring changes.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/detail/mapping/value_operations.hpp>

#include <initializer_list>

namespace hitchless {

namespace detail {

struct RegistryData;

/// Converts between a type's address and that of one of its bases.
struct BaseCast {
  TypeId base = {};
  void* (*to_base)(void* object, const void* base_info) = nullptr;
  /// Null where RTTI does it.
  const void* (*from_base)(const void* base) = nullptr;
  const ObservedMark* observed = nullptr;
};

struct TypeOperations {
  /// The first is the type itself.
  std::span<const BaseCast> casts;
  ValueOperations value;
  /// For pointers. Its functions are null unless a load can construct the type.
  ObjectMaker maker;
  std::size_t size = 0;
  /// A `std::type_info`. Null without RTTI.
  const void* info = nullptr;
  /// For a type whose bases are only known at run time. The last of `casts` serves for them all.
  bool (*derives_from)(const void* base_info) = nullptr;
  /// A load makes a new object even where the pointer holds one of this type.
  bool is_made_anew = false;
};

// The *program's types* are those that another library has registered while the program started.
// Pointers fall back on them where the context's registry does not have a type.

/// `advice` ends the error for a type that is not registered. It is a literal.
void use_program_types(std::string_view advice) noexcept;
/// Without a name, it only serves pointers to that very class. A name that is taken changes
/// nothing.
void add_program_type(std::string_view name, const TypeOperations& operations) noexcept;

template <class T, class Base>
constexpr BaseCast base_cast() {
  return {type_id<Base>,
          [](void* object, const void* /*base_info*/) -> void* {
            return static_cast<Base*>(static_cast<T*>(object));
          },
          [](const void* address) -> const void* {
            const auto* base = static_cast<const Base*>(address);
            if constexpr (requires { static_cast<const T*>(base); }) {
              return static_cast<const T*>(base);
            } else {
              return dynamic_cast<const void*>(base);  // A virtual base.
            }
          },
          &observed_mark<Base>};
}

template <class W, class T, class... Bases>
TypeOperations make_operations() {
  static constexpr std::array casts{base_cast<T, T>(), base_cast<T, Bases>()...};
  TypeOperations operations;
  operations.casts = casts;
  operations.value = value_operations<W, T>;
  operations.size = sizeof(T);
  if constexpr (HasOwnMaker<T>) {
    operations.maker = maker_of<T>();
    operations.is_made_anew = true;
  } else if constexpr (Constructible<T>) {
    operations.maker = maker_of<T>();
    if constexpr (std::is_polymorphic_v<T>) operations.maker.share = &share_object<T>;
  }
#if HITCHLESS_HAS_RTTI
  operations.info = &typeid(T);
#endif
  return operations;
}

}  // namespace detail

/// One type of a registry, for code that holds objects as `void*`, such as a component store.
/// Valid while the registry lives. Every `object` is the address of an object of just that type.
class RegisteredType {
 public:
  RegisteredType(std::string_view name, const detail::TypeOperations& operations) noexcept
      : name_(name), key_(Key::from(name)), operations_(operations) {}

  [[nodiscard]] std::string_view name() const noexcept { return name_; }
  [[nodiscard]] const Key& key() const noexcept { return key_; }

  /// Writes the object under `key()`.
  template <class C>
  void write(detail::BasicWriter<C>& out, const void* object) const {
    operations_.value.write(encoder_of(out), key_, object);
  }

  /// False, if the value is missing or does not fit, leaves the object as it was.
  bool read(const Value& in, void* object) const { return operations_.value.read(in, object); }

  friend const detail::TypeOperations& operations_of(const RegisteredType& type) noexcept {
    return type.operations_;
  }

 private:
  std::string_view name_;
  Key key_;
  detail::TypeOperations operations_;
};

/// Add it to the `Context` of saves and loads, and a pointer to a base class works like any other
/// type. Fill it at start-up; after that any threads may use it at once, and it allocates nothing.
class TypeRegistry {
 public:
  TypeRegistry() noexcept = default;
  TypeRegistry(TypeRegistry&&) noexcept = default;
  TypeRegistry& operator=(TypeRegistry&&) noexcept = default;
  ~TypeRegistry() = default;

  /// Registers `T`, which is described or has a formatter, for pointers to itself and to `Bases`.
  /// Names are copied. If the type or one of the names is taken, nothing changes.
  /// Needs <hitchless/writer.hpp>.
  template <detail::Loadable T, class... Bases>
    requires(std::derived_from<T, Bases> && ...)
  Result<void> add(std::string_view name,
                   std::initializer_list<std::string_view> former_names = {}) {
    static_assert(sizeof...(Bases) == 0 || detail::Constructible<T> || detail::HasOwnMaker<T>,
                  "A type that is loaded through a pointer needs a default constructor, "
                  "or hitchless_construct.");
    return insert(name, former_names, detail::make_operations<Writer, T, Bases...>());
  }

  /// By its name or a former one. Null if there is none.
  [[nodiscard]] const RegisteredType* find(const Key& name) const noexcept;

  template <detail::Loadable T>
  [[nodiscard]] const RegisteredType* find() const noexcept {
    return find(detail::type_id<T>);
  }

 private:
  friend struct detail::RegistryData;

  Result<void> insert(std::string_view name, std::initializer_list<std::string_view> former_names,
                      const detail::TypeOperations& operations) noexcept;
  [[nodiscard]] const RegisteredType* find(detail::TypeId type) const noexcept;

  detail::Shared<detail::RegistryData> data_;
};

}  // namespace hitchless

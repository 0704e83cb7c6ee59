// Pointers are Hitchless's own. This makes their objects as cereal would, and passes on the classes
// that CEREAL_REGISTER_TYPE names.
#pragma once

#include <hitchless/core/type_registry.hpp>
#include <hitchless/detail/cereal/formatters.hpp>
#include <hitchless/pointers.hpp>

#include <cereal/types/memory.hpp>

#include <cstring>
#include <mutex>
#include <unordered_set>

namespace hitchless::detail {
namespace bridge {

/// The memory that waits for its `load_and_construct`. Any thread may come to free it.
class Unconstructed {
 public:
  static void add(const void* memory) {
    const std::lock_guard lock(all().mutex_);
    all().addresses_.insert(memory);
  }
  /// Whether it was there.
  static bool remove(const void* memory) noexcept {
    const std::lock_guard lock(all().mutex_);
    return all().addresses_.erase(memory) != 0;
  }

 private:
  /// Never destroyed, since a global pointer may outlast it.
  static Unconstructed& all() {
    static auto* const instance = new Unconstructed();
    return *instance;
  }

  std::mutex mutex_;
  std::unordered_set<const void*> addresses_;
};

/// An object has its address before it is constructed, so that what it loads can point back to it.
template <class T>
struct Constructor {
  static void* create() {
    std::unique_ptr<T, void (*)(T*)> memory(std::allocator<T>().allocate(1), &free_memory);
    // A shared pointer writes to an enable_shared_from_this in it, which must seem empty.
    std::memset(static_cast<void*>(memory.get()), 0, sizeof(T));
    Unconstructed::add(memory.get());
    return memory.release();
  }
  static void destroy(void* object) {
    if (!Unconstructed::remove(object)) std::destroy_at(static_cast<T*>(object));
    free_memory(static_cast<T*>(object));
  }
  static std::shared_ptr<void> share(void* object) {
    return std::shared_ptr<T>(static_cast<T*>(object), &destroy);
  }

  static bool load(const Place& stored, void* memory) {
    const Place in = unwrapped(stored);
    if (!in.has_members()) {
      report_refused(stored, *type_of<T>());
      return false;
    }
    T* const object = static_cast<T*>(memory);
    bool is_constructed = false;
    In::take_scope(Reader(in), nullptr, [&](In& archive) {
      archive.is_split_ = true;
      const auto construct = [&](const auto& restore) {
        cereal::memory_detail::LoadAndConstructLoadWrapper<In, T> wrapper(object, [&] {
          restore();
          is_constructed = Unconstructed::remove(object);
        });
        cereal::access::member_serialize(archive, wrapper);
      };
      if constexpr (cereal::traits::has_shared_from_this<T>::value) {
        cereal::memory_detail::EnableSharedStateHelper<T> shared_state(object);
        construct([&] { shared_state.restore(); });
      } else {
        construct([] {});
      }
      if (!is_constructed) throw cereal::Exception("load_and_construct constructed nothing");
    });
    return is_constructed;
  }

 private:
  static void free_memory(T* memory) { std::allocator<T>().deallocate(memory, 1); }
};

inline void use_cereals_types() noexcept {
  use_program_types(
      ". For cereal, CEREAL_REGISTER_TYPE must come after <hitchless/cereal.hpp>, and the class "
      "must name its base with cereal::base_class or CEREAL_REGISTER_POLYMORPHIC_RELATION");
}
inline const bool uses_cereals_types = (use_cereals_types(), true);

/// cereal's casts from a `T` to that base, the last one first. Null if it knows of none.
template <class T>
const std::vector<const cereal::detail::PolymorphicCaster*>* way_to(const void* base_info) {
  const auto& bases =
      cereal::detail::StaticObject<cereal::detail::PolymorphicCasters>::getInstance().map;
  const auto base = bases.find(*static_cast<const std::type_info*>(base_info));
  if (base == bases.end()) return nullptr;
  const auto way = base->second.find(typeid(T));
  return way != base->second.end() ? &way->second : nullptr;
}

/// Which bases a class has is not known in time, so it is observed if any type is.
inline constinit const ObservedMark any_observed{1};

/// A class that constructs itself gets no `read`. cereal never compiles its `serialize` for loading
/// a pointer, so that may list const members.
template <class T>
TypeOperations operations_for_pointers() {
  if constexpr (ConstructsItself<T>) {
    static constexpr std::array casts{base_cast<T, T>()};
    constexpr auto write = [](Encoder& out, const Key& key, const void* object) {
      Writer(out).write(key, *static_cast<const T*>(object));
    };
    return {.casts = casts,
            .value = {.write = write},
            .maker = maker_of<T>(),
            .size = sizeof(T),
            .info = &typeid(T),
            .is_made_anew = true};
  } else {
    return make_operations<Writer, T>();
  }
}

template <class T>
bool register_class(std::string_view name) {
  constexpr auto to_any_base = [](void* object, const void* base_info) {
    const auto& way = *way_to<T>(base_info);
    for (auto step = way.rbegin(); step != way.rend(); ++step) object = (*step)->upcast(object);
    return object;
  };
  static constexpr std::array casts{base_cast<T, T>(),
                                    BaseCast{{}, to_any_base, nullptr, &any_observed}};
  TypeOperations operations = operations_for_pointers<T>();
  if (!name.empty()) {
    operations.casts = casts;
    operations.derives_from = [](const void* base_info) { return way_to<T>(base_info) != nullptr; };
  }
  use_cereals_types();
  add_program_type(name, operations);
  return true;
}

// These are set while the program starts.
template <class T>
inline const bool is_registered = register_class<T>(cereal::detail::binding_name<T>::name());
template <class T>
inline const bool is_enlisted = register_class<T>({});

}  // namespace bridge

template <bridge::Bridged T>
  requires(!std::is_abstract_v<T>)
struct OwnMaker<T> {
  static constexpr ObjectMaker maker() {
    ObjectMaker made{.id = type_id<T>, .stored = type_of<T>()};
    if constexpr (bridge::ConstructsItself<T>) {
      made.load = &bridge::Constructor<T>::load;
      made.create = &bridge::Constructor<T>::create;
      made.destroy = &bridge::Constructor<T>::destroy;
      made.share = &bridge::Constructor<T>::share;
    } else {
      made.load = [](const Place& in, void* object) {
        return load_value(in, *static_cast<T*>(object));
      };
      made.create = []() -> void* { return cereal::access::construct<T>(); };
      made.destroy = [](void* object) { delete static_cast<T*>(object); };
      made.share = &share_object<T>;
    }
    return made;
  }
  static void enlist() { static_cast<void>(&bridge::is_enlisted<T>); }
};

}  // namespace hitchless::detail

/// cereal instantiates this for each registered class.
template <class T>
struct cereal::detail::create_bindings<hitchless::CerealOutputArchive, T> {
  static void save(bool /*has_functions*/) {
    // One that has moved to a description stays registered.
    if constexpr (hitchless::detail::family_of<T>() != hitchless::detail::Family::unknown)
      static_cast<void>(&hitchless::detail::bridge::is_registered<T>);
  }
  static void load(bool /*has_functions*/) {}
};

CEREAL_REGISTER_ARCHIVE(hitchless::CerealOutputArchive)

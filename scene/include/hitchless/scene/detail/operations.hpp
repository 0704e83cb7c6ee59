// What a scene can do with an object or component of the game's, with the type erased.
#pragma once

#include <hitchless/core/detail/mapping/value_operations.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>
#include <hitchless/core/detail/write/prefetch.hpp>
#include <hitchless/scene/detail/members.hpp>
#include <hitchless/scene/save_rules.hpp>

namespace hitchless::detail {

/// Null where the type has nothing to do.
struct Operations {
  TypeId type = {};
  std::size_t size = 0;
  /// For a type that is saved like any value.
  ValueOperations value = {};
  /// The type's own members, which come first. `load` is false if the data was refused.
  void (*save)(Writer&, const Key&, const void*, const SaveEvent&) = nullptr;
  bool (*load)(const Value&, void*, const LoadEvent&) = nullptr;
  void (*before_save)(void*, const SaveEvent&) = nullptr;
  void (*after_save)(void*, const SaveEvent&) = nullptr;
  void (*post_load)(void*, const LoadEvent&) = nullptr;
  std::string_view (*name)(const void*) = nullptr;
  void (*write_traits)(Writer&, const void*, const SaveRules&) = nullptr;
  bool (*read_traits)(const Reader&, void*) = nullptr;
  /// Asks for what the object has on the heap.
  void (*prefetch)(const void*) = nullptr;

  HITCHLESS_INLINE void write(Writer& out, const Key& key, const void* object,
                              const SaveEvent& event) const {
    if (value.write != nullptr) {
      value.write(encoder_of(out), key, object);
    } else if (save != nullptr) {
      save(out, key, object, event);
    }
  }
  /// False if the data was refused.
  bool read(const Value& in, void* object, const LoadEvent& event) const {
    if (load != nullptr) return load(in, object, event);
    return !in || value.read == nullptr || value.read(in, object);
  }
};

/// Anything that the game can register and a load can change.
template <class T>
concept Registrable = Loadable<T> && !std::is_pointer_v<T>;
template <class T>
concept HasState = SavesItself<T> || family_of<T>() != Family::unknown;

template <class T>
concept HasName = requires(const T& object) { SceneTraits<T>::name(object); };
template <class T>
concept SavesName =
    HasName<T> && requires(T& object) { SceneTraits<T>::set_name(object, std::string_view()); };
template <class T>
concept SavesActive =
    requires(T& object) { SceneTraits<T>::set_active(object, SceneTraits<T>::active(object)); };
template <class T>
concept SavesTransform = requires(T& object, Space space) {
  SceneTraits<T>::set_transform(object, space, SceneTraits<T>::transform(object, space));
};

template <class T>
void write_traits(Writer& out, const void* erased, const SaveRules& rules) {
  const T& object = *static_cast<const T*>(erased);
  if constexpr (SavesName<T>) {
    if (rules.name) out.write("name", SceneTraits<T>::name(object));
  }
  if constexpr (SavesActive<T>) {
    if (rules.active) out.write("active", static_cast<bool>(SceneTraits<T>::active(object)));
  }
  if constexpr (SavesTransform<T>) {
    if (rules.transform == Space::local) {
      out.write("local_transform", SceneTraits<T>::transform(object, Space::local));
    } else if (rules.transform) {
      out.write("world_transform", SceneTraits<T>::transform(object, Space::world));
    }
  }
}

template <class T>
bool read_traits(const Reader& in, void* erased) {
  T& object = *static_cast<T*>(erased);
  bool all_read = true;
  const auto read = [&](const Key& key, auto value, auto set) {
    const Value stored = in.value(key);
    if (!stored) return;
    const LossWatch losses(place_of(stored));
    if (!stored.read(value)) all_read = false;
    if (!losses.refused_whole()) set(value);
  };
  if constexpr (SavesName<T>) {
    read("name", std::string_view(),
         [&](std::string_view name) { SceneTraits<T>::set_name(object, name); });
  }
  if constexpr (SavesTransform<T>) {
    const Space space = in.contains("world_transform") ? Space::world : Space::local;
    read(space == Space::world ? Key("world_transform") : Key("local_transform"),
         SceneTraits<T>::transform(object, space),
         [&](const auto& transform) { SceneTraits<T>::set_transform(object, space, transform); });
  }
  if constexpr (SavesActive<T>) {
    read("active", true, [&](bool active) { SceneTraits<T>::set_active(object, active); });
  }
  return all_read;
}

template <class T>
void call_save(Writer& out, const Key& key, const void* object, const SaveEvent& event) {
  out.scope(key, [&](Writer& inner) {
    call_member(SaveMember(), *static_cast<const T*>(object), event, inner);
  });
}

template <class T>
bool call_load(const Value& in, void* object, const LoadEvent& event) {
  const Reader scope = in.scope();
  return accepted(
             [&] { return call_member(LoadMember(), *static_cast<T*>(object), event, scope); }) &&
         (scope || !in);
}

template <class Member, class T, class Event>
constexpr auto hook_of() -> void (*)(void*, const Event&) {
  if constexpr (Callable<Member, T, Event>) {
    return [](void* object, const Event& event) {
      call_member(Member(), *static_cast<T*>(object), event);
    };
  } else {
    static_assert(!has_member_named<Member, T>,
                  "before_save and after_save must be public and take a const SaveEvent& or "
                  "nothing, and post_load a const LoadEvent& or nothing.");
    return nullptr;
  }
}

template <class T>
constexpr Operations make_object_operations() {
  check_members<T>();
  Operations made{.type = type_id<T>, .size = sizeof(T)};
  if constexpr (SavesItself<T>) {
    made.save = &call_save<T>;
  } else if constexpr (HasState<T>) {
    made.value = value_operations<Writer, T>;
    if constexpr (Mapping<T>::fixed_size == 0)
      made.prefetch = [](const void* object) { prefetch_contents(*static_cast<const T*>(object)); };
  }
  if constexpr (LoadsItself<T>) made.load = &call_load<T>;
  made.before_save = hook_of<BeforeSaveMember, T, SaveEvent>();
  made.after_save = hook_of<AfterSaveMember, T, SaveEvent>();
  made.post_load = hook_of<PostLoadMember, T, LoadEvent>();
  if constexpr (HasName<T>) {
    using Name = decltype(SceneTraits<T>::name(std::declval<const T&>()));
    static_assert(std::is_reference_v<Name> || std::is_trivially_destructible_v<Name>,
                  "SceneTraits::name must return a view or a reference, not a new string.");
    made.name = [](const void* object) -> std::string_view {
      return SceneTraits<T>::name(*static_cast<const T*>(object));
    };
  }
  if constexpr (SavesName<T> || SavesActive<T> || SavesTransform<T>) {
    made.write_traits = &write_traits<T>;
    made.read_traits = &read_traits<T>;
  }
  return made;
}

template <class T>
inline constexpr Operations object_operations = make_object_operations<T>();

}  // namespace hitchless::detail

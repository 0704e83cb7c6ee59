// Reading the elements of sets and maps.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>

namespace hitchless::detail {

template <class T>
concept SetOrMap = requires { typename T::key_type; };

template <class T>
concept Map = SetOrMap<T> && requires { typename T::mapped_type; };

/// Adds to a set or map, and reports an element that is dropped because its key is there already.
template <SetOrMap T, class... Parts>
void insert_loaded(T& container, const Place& stored, Parts&... parts) {
  const auto size = container.size();
  container.emplace_hint(container.end(), std::move(parts)...);
  if (container.size() == size) report_duplicated(stored);
}

/// Reads one entry of a map. A refused key drops it; a refused value leaves the default.
template <Map T>
bool add_to_map(T& map, const Place& entry) {
  const auto part = [&](std::uint32_t index) {
    return entry.has_members() ? find_member(entry, {index, true}).place
                               : find_element(entry, index);
  };
  const Place stored_key = part(0);
  const Place stored_value = part(1);
  typename T::key_type key{};
  typename T::mapped_type value{};
  if (stored_key.type == nullptr || stored_value.type == nullptr || size_of(entry) != 2) {
    report_refused(entry, *type_of<std::remove_cv_t<typename T::value_type>>());
    return false;
  }
  if (!load_value(stored_key, key)) return false;
  const bool loaded = load_value(stored_value, value) || holds_nothing(stored_value);
  insert_loaded(map, entry, key, value);
  return loaded;
}

/// Reads a scope into a map: numeric keys into integers, recorded names into strings.
template <Map T>
bool load_scope_as_map(const Place& in, T& map) {
  using MapKey = typename T::key_type;
  T fresh = empty_like(map);
  bool any = size_of(in) == 0;
  for (MemberWalk walk(in); walk.next();) {
    MapKey key{};
    if constexpr (std::integral<MapKey>) {
      key = static_cast<MapKey>(walk.key().value);
      if (!walk.key().is_number || static_cast<std::uint64_t>(key) != walk.key().value)
        return false;
    } else if constexpr (std::constructible_from<MapKey, std::string_view>) {
      if (walk.name().empty() && walk.key() != id_of(Key::from({}))) return false;
      key = MapKey(walk.name());
    } else {
      return false;
    }
    typename T::mapped_type value{};
    any = load_value(walk.place(), value) || any || holds_nothing(walk.place());
    fresh.emplace_hint(fresh.end(), std::move(key), std::move(value));
  }
  if (any) map = std::move(fresh);
  return any;
}

}  // namespace hitchless::detail

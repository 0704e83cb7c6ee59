// Reading elements into any container, from any stored one.
#pragma once

#include <hitchless/core/detail/mapping/put_elements.hpp>

namespace hitchless::detail {

/// Whether `in` is a scope whose keys are the numbers from 0 up, and so can be read as a list.
bool is_numbered_scope(const Place& in) noexcept;

/// Calls `visit(const Place&)` for each element. False if `in` is not a list.
template <std::invocable<const Place&> Visit>
bool for_each_element(const Place& in, Visit&& visit) {
  if (in.has_elements()) {
    for (ElementWalk walk(in); walk.next();) visit(walk.place());
    return true;
  }
  if (!is_numbered_scope(in)) return false;
  report_opened(in);
  for (std::uint32_t i = 0, count = size_of(in); i < count; ++i) {
    const FoundMember member = find_member(in, {i, true});
    report_taken(in, member.ordinal);
    visit(member.place);
  }
  return true;
}

/// An empty optional where a plain value is wanted: that element is defaulted, not refused.
inline bool holds_nothing(const Place& element) noexcept {
  return unwrapped(element).type == nullptr;
}

template <class Element, std::same_as<Unpacker> From, class Iterator>
HITCHLESS_INLINE void unpack_elements(From& from, Iterator at, std::size_t count) {
  if constexpr (MayCopyWhole<From, Element, Iterator>) {
    if (count != 0 && is_plain<From, Element>(*at))
      return from.take_objects(std::to_address(at), count);
  }
  for (; count != 0; --count, ++at) Mapping<Element>::unpack(from, *at);
}

/// Reads into elements that exist already. Those that the save lacks or refuses stay as they are.
template <class Element, class Iterator>
bool load_in_place(const Place& in, Iterator at, std::size_t length) {
  const std::size_t count = size_of(in);
  if (count > length) return false;
  std::size_t loaded = 0;
  const bool is_list = for_each_element(in, [&](const Place& element) {
    if (load_value<Element>(element, *at) || holds_nothing(element)) ++loaded;
    ++at;
  });
  if (!is_list || (loaded == 0 && count != 0)) return false;
  if (count != length) report_defaulted(in, {{count, true}, {}});
  if constexpr (std::is_default_constructible_v<Element> && std::is_move_assignable_v<Element>) {
    if (in.options.missing == Missing::reset) {
      for (std::size_t i = count; i < length; ++i, ++at) *at = Element();
    }
  }
  return true;
}

template <class T>
T empty_like(const T& container) {
  if constexpr (requires { T(container.key_comp(), container.get_allocator()); }) {
    return T(container.key_comp(), container.get_allocator());
  } else if constexpr (requires {
                         T(0, container.hash_function(), container.key_eq(),
                           container.get_allocator());
                       }) {
    return T(0, container.hash_function(), container.key_eq(), container.get_allocator());
  } else if constexpr (requires { T(container.get_allocator()); }) {
    return T(container.get_allocator());
  } else {
    return T();
  }
}

/// Replaces `container` with what `add(fresh, element)` makes of each stored element. Refuses the
/// whole only if every element was refused.
template <class T, class Add>
bool load_fresh(const Place& in, T& container, Add&& add) {
  if (!in.has_elements() && in.kind() != Kind::scope) return false;
  const std::size_t count = size_of(in);
  if constexpr (requires { container.max_size(); }) {
    if (count > container.max_size()) return false;
  }
  T fresh = empty_like(container);
  if constexpr (requires { fresh.reserve(count); }) fresh.reserve(count);
  bool any = count == 0;
  const bool is_list = for_each_element(in, [&](const Place& element) {
    any = add(fresh, element) || any || holds_nothing(element);
  });
  if (!is_list || !any) return false;
  container = std::move(fresh);
  return true;
}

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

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

template <class Element>
bool could_load_any_element(const Place& in);

/// False if a `T` would certainly refuse the value, which this tells without building one.
template <class T>
bool could_load(const Place& stored) {
  const Place in = unwrapped(stored);
  if (in.type == nullptr || in.kind() == Kind::reference) return true;
  constexpr Family family = family_of<T>();
  if constexpr (family == Family::derived) {
    return could_load<StandardBase<T>>(in);
  } else if constexpr (family == Family::proxy) {
    return could_load<typename Mapping<T>::Saved>(in);
  } else if constexpr (family == Family::optional) {
    return could_load<typename Mapping<T>::Element>(in);
  } else if constexpr (family == Family::variant) {
    return in.kind() == Kind::scope || Mapping<T>::could_load_any(in);
  } else if constexpr (family == Family::fixed_array) {
    return could_load_any_element<typename Mapping<T>::Element>(in);
  } else if constexpr (family == Family::described || family == Family::tuple) {
    return in.has_members() || Mapping<T>::takes_more_than_members(in);
  } else if constexpr (family == Family::scoped) {
    return in.has_members();
  } else if constexpr (family == Family::number) {
    return is_number(in.kind());
  } else if constexpr (family == Family::text) {
    return in.kind() == Kind::string || in.kind() == Kind::blob;
  } else if constexpr (family == Family::sequence || family == Family::bits ||
                       family == Family::wide_text) {
    return in.has_elements() || in.kind() == Kind::scope;
  } else {
    return true;
  }
}

/// Whether `in` is a list that is empty, or has an element that is worth building an object for.
template <class Element>
bool could_load_any_element(const Place& in) {
  const auto any_in = [&](auto walk) {
    while (walk.next()) {
      if (could_load<Element>(walk.place())) return true;
    }
    return size_of(in) == 0;
  };
  if (in.has_elements()) return any_in(ElementWalk(in));
  return is_numbered_scope(in) && any_in(MemberWalk(in));
}

template <class Element, std::same_as<Unpacker> From, class Iterator>
HITCHLESS_INLINE Iterator unpack_elements(From& from, Iterator at, std::size_t count) {
  if constexpr (MayCopyWhole<From, Element, Iterator>) {
    if (count != 0 && is_plain<From, Element>(*at)) {
      from.take_objects(std::to_address(at), count);
      return std::next(at, static_cast<std::ptrdiff_t>(count));
    }
  }
  for (; count != 0; --count, ++at) Mapping<Element>::unpack(from, *at);
  return at;
}

/// Yields packed elements of one size, so that a container can make its own straight from them.
template <class Element>
class PackedIterator {
 public:
  // NOLINTBEGIN(readability-identifier-naming)
  using iterator_category = std::forward_iterator_tag;
  using value_type = Element;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Element;
  // NOLINTEND(readability-identifier-naming)

  PackedIterator() = default;
  HITCHLESS_INLINE PackedIterator(ByteView bytes, std::size_t index) noexcept
      : bytes_(bytes), index_(index) {}

  HITCHLESS_INLINE Element operator*() const {
    Unpacker at(bytes_, index_ * Mapping<Element>::fixed_size);
    auto element = Element();
    unpack_elements<Element>(at, std::span(std::addressof(element), 1).begin(), 1);
    return element;
  }
  HITCHLESS_INLINE PackedIterator& operator++() noexcept {
    ++index_;
    return *this;
  }
  HITCHLESS_INLINE PackedIterator operator++(int) noexcept { return {bytes_, index_++}; }
  HITCHLESS_INLINE bool operator==(const PackedIterator& other) const noexcept {
    return index_ == other.index_;
  }

 private:
  ByteView bytes_;
  std::size_t index_ = 0;
};

/// Reads into elements that exist already. Those that the save lacks or refuses are treated as a
/// struct's fields are. `default_at(index)` points to an element's default, or is null.
template <class Element, class Iterator, class DefaultAt>
bool load_in_place(const Place& in, Iterator at, std::size_t length, const DefaultAt& default_at) {
  const std::size_t count = size_of(in);
  if (count > length) return false;
  const bool resets = in.options.missing == Missing::reset;
  std::size_t index = 0;
  const auto find = [&]() -> Element* { return default_at(index); };
  const Defaults defaults(find);
  const auto reset = [&] {
    if (Element* fresh = find()) {
      move_into<Element>(*at, *fresh);
    } else if constexpr (std::is_default_constructible_v<Element>) {
      move_into<Element>(*at, Scratch<Element>().emplace());
    }
  };
  bool any = count == 0 || resets;
  const bool is_list = for_each_element(in, [&](const Place& element) {
    const bool loaded = load_value<Element>(element, *at, resets ? &defaults : nullptr);
    if (!loaded && resets) reset();
    any = any || loaded || holds_nothing(element);
    ++at;
    ++index;
  });
  if (!is_list || !any) return false;
  if (count != length) report_defaulted(in, {{count, true}, {}});
  for (; resets && index < length; ++index, ++at) reset();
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

template <class T>
bool can_hold(const T& container, std::size_t count) {
  if constexpr (requires { container.max_size(); }) {
    return count <= static_cast<std::size_t>(container.max_size());
  } else {
    return true;
  }
}

/// Replaces `container` with what `fill(fresh)` builds, if that returns true. The elements of a
/// standard container stay where they were built.
template <class T, std::predicate<T&> Fill>
HITCHLESS_NO_FRAME bool replace_with(T& container, std::size_t count, const Fill& fill) {
  if (!can_hold(container, count)) return false;
  Scratch<T> room;
  T& fresh = room.emplace([&] { return empty_like(container); });
  if constexpr (requires { fresh.reserve(count); }) fresh.reserve(count);
  if (!fill(fresh)) return false;
  container = std::move(fresh);
  return true;
}

/// Replaces `container` with what `add(fresh, element)` makes of each stored element. Refuses the
/// whole only if every element was refused.
template <class Element, class T, class Add>
HITCHLESS_NO_FRAME bool load_fresh(const Place& in, T& container, Add&& add) {
  if (!in.has_elements() && in.kind() != Kind::scope) return false;
  const std::size_t count = size_of(in);
  // A few small elements cost less to build than to ask about.
  if (count > 256 / sizeof(Element) && !could_load_any_element<Element>(in)) return false;
  return replace_with(container, count, [&](T& fresh) {
    bool any = count == 0;
    const bool is_list = for_each_element(in, [&](const Place& element) {
      any = add(fresh, element) || any || holds_nothing(element);
    });
    return is_list && any;
  });
}

template <class T>
concept SetOrMap = requires { typename T::key_type; };

template <class T>
concept Map = SetOrMap<T> && requires { typename T::mapped_type; };

/// Adds a key that is made of `parts`. In a map its value is the default.
template <SetOrMap T, class... Parts>
auto emplace_key(T& container, Parts&&... parts) {
  if constexpr (Map<T>) {
    return container.emplace_hint(container.end(), std::piecewise_construct,
                                  std::forward_as_tuple(std::forward<Parts>(parts)...),
                                  std::tuple<>());
  } else {
    return container.emplace_hint(container.end(), std::forward<Parts>(parts)...);
  }
}

/// Adds the key of `entry` to a set or map. Gives the end if it is refused, or is there already.
template <SetOrMap T>
auto add_key(T& container, const Place& stored_key, const Place& entry) {
  using ItsKey = typename T::key_type;
  const auto size = container.size();
  auto added = container.end();
  if constexpr (Standard<T> && traits_of<ItsKey>.shows_address) {
    // In a node, which keeps its address when it is inserted.
    T spare = empty_like(container);
    auto node = spare.extract(emplace_key(spare));
    if constexpr (Map<T>) {
      if (!load_value(stored_key, node.key())) return added;
    } else {
      if (!load_value(stored_key, node.value())) return added;
    }
    added = container.insert(container.end(), std::move(node));
  } else {
    Scratch<ItsKey> key;
    if (!load_value(stored_key, key.emplace())) return added;
    added = emplace_key(container, std::move(*key));
  }
  if (container.size() != size) return added;
  report_duplicated(entry);
  return container.end();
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
  if (stored_key.type == nullptr || stored_value.type == nullptr || size_of(entry) != 2) {
    report_refused(entry, *type_of<std::remove_cv_t<typename T::value_type>>());
    return false;
  }
  const auto added = add_key(map, stored_key, entry);
  return added != map.end() &&
         (load_value(stored_value, added->second) || holds_nothing(stored_value));
}

/// A scope's key as that of a map: a number as an integer, a recorded name as a string.
template <class MapKey>
std::optional<MapKey> key_for_map(const MemberWalk& member) {
  if constexpr (std::integral<MapKey>) {
    const auto key = static_cast<MapKey>(member.key().value);
    if (member.key().is_number && static_cast<std::uint64_t>(key) == member.key().value) return key;
  } else if constexpr (std::constructible_from<MapKey, std::string_view>) {
    if (!member.name().empty() || member.key() == id_of(Key::from({})))
      return MapKey(member.name());
  }
  return std::nullopt;
}

template <Map T>
bool load_scope_as_map(const Place& in, T& map) {
  return replace_with(map, size_of(in), [&](T& fresh) {
    bool any = size_of(in) == 0;
    for (MemberWalk walk(in); walk.next();) {
      auto key = key_for_map<typename T::key_type>(walk);
      if (!key) return false;
      const auto size = fresh.size();
      const auto added = emplace_key(fresh, std::move(*key));
      if (fresh.size() == size) {
        report_duplicated(walk.place());
      } else {
        any = load_value(walk.place(), added->second) || any || holds_nothing(walk.place());
      }
    }
    return any;
  });
}

}  // namespace hitchless::detail

// Reading elements into any container, from any stored one.
#pragma once

#include <hitchless/core/detail/mapping/put_elements.hpp>
#include <hitchless/core/detail/mapping/record_fields.hpp>
#include <hitchless/core/detail/read/spellings.hpp>

namespace hitchless::detail {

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

/// For the calls of spellings.hpp.
template <class T>
bool load_spelled(const Place& in, void* object) {
  return load_unreported(in, *static_cast<T*>(object));
}

/// An empty optional where a plain value is wanted: that element is defaulted, not refused.
inline bool holds_nothing(const Place& element) noexcept {
  return unwrapped(element).type == nullptr;
}

template <bool HasBaseField, bool HasRole>
bool could_load_record(const Place& stored) {
  const Place in = unwrapped(stored);
  return in.type == nullptr || in.kind() == Kind::reference || in.has_members() || HasBaseField ||
         (HasRole && in.has_elements());
}

template <class T>
bool could_load(const Place& stored);

/// Most structs share one.
template <class T>
constexpr CouldLoad could_load_of() {
  if constexpr (Record<T>) {
    return &could_load_record < Mapping<T>::has_base_field, description_of<T>.role != Role::none > ;
  } else {
    return &could_load<T>;
  }
}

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
    return could_load_any_element(in, &could_load<typename Mapping<T>::Element>);
  } else if constexpr (family == Family::declared) {
    return Declaration<T>::could_load(in);
  } else if constexpr (Record<T>) {
    return could_load_of<T>()(in);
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
    } else if constexpr (Constructible<Element>) {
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

template <class T, class Fill>
HITCHLESS_NO_FRAME bool fill_and_move(T& fresh, T& container, std::size_t count, const Fill& fill) {
  if constexpr (requires { fresh.reserve(count); }) fresh.reserve(count);
  if (!fill(fresh)) return false;
  container = std::move(fresh);
  return true;
}

/// Replaces `container` with what `fill(fresh)` builds, if that returns true. The elements of a
/// standard container stay where they were built.
template <class T, std::predicate<T&> Fill>
HITCHLESS_NO_FRAME bool replace_with(T& container, std::size_t count, const Fill& fill) {
  if (!can_hold(container, count)) return false;
  if constexpr (sizeof(T) <= max_size_on_stack) {
    T fresh = empty_like(container);
    return fill_and_move(fresh, container, count, fill);
  } else {
    Scratch<T> room;
    return fill_and_move(room.emplace([&] { return empty_like(container); }), container, count,
                         fill);
  }
}

/// Whether a list of such structs can be read with their fields matched up once for all.
constexpr bool is_translatable(Traits element) {
  return element.unpackable || (element.packable && !element.shows_address);
}

template <class T>
concept SetOrMap = requires { typename T::key_type; };

template <class T>
concept Map = SetOrMap<T> && requires { typename T::mapped_type; };

/// Adds a key that is made of `parts`. In a map its value is the default.
template <SetOrMap T, class... Parts>
auto emplace_key(T& container, Parts&&... parts) {
  if constexpr (Map<T>) {
    return construct_with<typename T::mapped_type>([&]<class... Values>(Values&&... values) {
      return container.emplace_hint(container.end(), std::piecewise_construct,
                                    std::forward_as_tuple(std::forward<Parts>(parts)...),
                                    std::forward_as_tuple(std::forward<Values>(values)...));
    });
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
    auto node = spare.extract(construct_with<ItsKey>([&]<class... Parts>(Parts&&... parts) {
      return emplace_key(spare, std::forward<Parts>(parts)...);
    }));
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

/// An `AddElement`. A refused key drops a map's entry; a refused value leaves the default.
template <SetOrMap T>
bool add_keyed(void* erased, const Place& entry) {
  T& container = *static_cast<T*>(erased);
  if constexpr (Map<T>) {
    StoredEntry stored;
    if (!split_entry(entry, *type_of<std::remove_cv_t<typename T::value_type>>(), stored))
      return false;
    const auto added = add_key(container, stored.key, entry);
    return added != container.end() &&
           (load_value(stored.value, added->second) || holds_nothing(stored.value));
  } else {
    const auto added = add_key(container, entry, entry);
    return added != container.end();
  }
}

/// A map that is being filled, by code that all maps with such keys share.
template <class MapKey>
struct MapFiller {
  void* map;
  /// Gives the new value, or null if the key is there already.
  void* (*emplace)(void* map, MapKey&& key);
  const Loader* value;
  const Type* entry;

  /// False if the key is there already, or the value was refused.
  bool add(MapKey&& key, const Place& stored_value, const Place& stored_entry) const {
    void* added = emplace(map, std::move(key));
    if (added == nullptr) report_duplicated(stored_entry);
    return added != nullptr &&
           (load_value(stored_value, *value, added, nullptr) || holds_nothing(stored_value));
  }

  /// `add_keyed`, for keys that may be moved once they are loaded.
  static bool add_entry(void* filler, const Place& stored_entry) {
    const MapFiller& self = *static_cast<MapFiller*>(filler);
    StoredEntry stored;
    Scratch<MapKey> key;
    return split_entry(stored_entry, *self.entry, stored) &&
           load_value(stored.key, key.emplace()) &&
           self.add(std::move(*key), stored.value, stored_entry);
  }
};

template <Map T>
void* emplace_erased(void* erased, typename T::key_type&& key) {
  T& map = *static_cast<T*>(erased);
  const auto size = map.size();
  const auto added = emplace_key(map, std::move(key));
  return map.size() != size ? std::addressof(added->second) : nullptr;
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

/// Adds each member of a scope. False if a key does not fit, or if every value was refused.
template <class MapKey>
HITCHLESS_NOINLINE bool add_members(const Place& in, const MapFiller<MapKey>& filler) {
  bool any = size_of(in) == 0;
  for (MemberWalk walk(in); walk.next();) {
    auto key = key_for_map<MapKey>(walk);
    Scratch<MapKey> spelled;
    if (!key && !load_name(walk, &load_spelled<MapKey>, std::addressof(spelled.emplace())))
      return false;
    any = filler.add(std::move(key ? *key : *spelled), walk.place(), walk.place()) || any;
  }
  return any;
}

template <Map T>
HITCHLESS_NO_FRAME bool fill_map(const Place& in, T& map) {
  using MapKey = typename T::key_type;
  MapFiller<MapKey> filler{std::addressof(map), &emplace_erased<T>,
                           &LoaderOf<typename T::mapped_type>::loader,
                           &DefinitionOf<std::remove_cv_t<typename T::value_type>>::type};
  if (in.kind() == Kind::scope) return add_members(in, filler);
  if constexpr (Standard<T> && traits_of<MapKey>.shows_address) {
    return add_elements(in, std::addressof(map), &add_keyed<T>);
  } else {
    return add_elements(in, &filler, &MapFiller<MapKey>::add_entry);
  }
}

}  // namespace hitchless::detail

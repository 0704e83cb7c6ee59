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

template <class Element, class Iterator>
HITCHLESS_INLINE Iterator unpack_elements(const std::byte*& from, Iterator at, std::size_t count) {
  if constexpr (std::is_pointer_v<Iterator> && traits_of<Element>.plain) {
    if (count != 0 && is_plain<Element>(*at)) {
      std::memcpy(static_cast<void*>(at), from, count * sizeof(Element));
      from += count * sizeof(Element);
      return at + count;
    }
  }
  for (; count != 0; --count, ++at) Mapping<Element>::unpack(from, *at);
  return at;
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

}  // namespace hitchless::detail

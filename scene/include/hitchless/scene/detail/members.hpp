// Finds the members of a game's type that a scene calls, and refuses those that it would miss.
#pragma once

#include <hitchless/core/reader.hpp>
#include <hitchless/scene/traits.hpp>
#include <hitchless/writer.hpp>

namespace hitchless {

struct SaveEvent;
struct LoadEvent;

namespace detail {

/// Shows even a private or overloaded member of `T`: beside a second base that has one of the same
/// name, the name is ambiguous.
template <class T, class Namesake>
struct BesideNamesake : T, Namesake {};

// A function object that calls the member of that name, where that compiles.
#define HITCHLESS_SCENE_MEMBER(Member, name)                                        \
  struct Member {                                                                   \
    template <class T, class... Arguments>                                          \
    HITCHLESS_INLINE auto operator()(T& object, Arguments&... arguments) const      \
        -> decltype(object.name(arguments...)) {                                    \
      return object.name(arguments...);                                             \
    }                                                                               \
    struct Namesake {                                                               \
      int name; /* NOLINT(bugprone-macro-parentheses) */                            \
    };                                                                              \
    template <class T>                                                              \
    static constexpr bool is_data =                                                 \
        requires { requires std::is_member_object_pointer_v<decltype(&T::name)>; }; \
    template <class T>                                                              \
    static constexpr bool has_address = requires { &T::name; };                     \
  }
HITCHLESS_SCENE_MEMBER(SaveMember, save);
HITCHLESS_SCENE_MEMBER(LoadMember, load);
HITCHLESS_SCENE_MEMBER(BeforeSaveMember, before_save);
HITCHLESS_SCENE_MEMBER(AfterSaveMember, after_save);
HITCHLESS_SCENE_MEMBER(PostLoadMember, post_load);
#undef HITCHLESS_SCENE_MEMBER

/// Whether it can be called with these arguments, followed by the event or not.
template <class Member, class T, class Event, class... Arguments>
concept Callable = std::invocable<Member, T&, Arguments&..., const Event&> ||
                   std::invocable<Member, T&, Arguments&...>;

template <class Member, class T, class Event, class... Arguments>
  requires Callable<Member, T, Event, Arguments...>
HITCHLESS_INLINE decltype(auto) call_member(Member member, T& object, const Event& event,
                                            Arguments&... arguments) {
  if constexpr (std::invocable<Member, T&, Arguments&..., const Event&>) {
    return member(object, arguments..., event);
  } else {
    return member(object, arguments...);
  }
}

template <class Member, class T>
constexpr bool finds_member() {
  if constexpr (!std::is_class_v<T> || Member::template is_data<T>) {
    return false;
  } else if constexpr (std::is_final_v<T> || std::has_virtual_destructor_v<T>) {
    // Deriving from the second kind fails if its destructor is final or private.
    return Member::template has_address<T>;
  } else {
    return !Member::template has_address<BesideNamesake<T, typename Member::Namesake>>;
  }
}
template <class Member, class T>
inline constexpr bool has_member_named = finds_member<Member, T>();

struct AnyArgument {
  template <class T>
  operator T&() const noexcept;
};

/// Whether some overload takes an `Argument` among up to three parameters.
template <class Member, class T, class Argument, class Any = AnyArgument>
concept Takes =
    std::invocable<Member, T&, Argument&> || std::invocable<Member, T&, Argument&, Any&> ||
    std::invocable<Member, T&, Any&, Argument&> ||
    std::invocable<Member, T&, Argument&, Any&, Any&>;

template <class T>
concept ChoosesHowToSave = requires { SceneTraits<T>::saved_by_members; };
template <class T>
concept IgnoresMembers = ChoosesHowToSave<T> && !SceneTraits<T>::saved_by_members;

template <class T>
concept SavesItself = !IgnoresMembers<T> && Callable<SaveMember, const T, SaveEvent, Writer>;
template <class T>
concept LoadsItself = !IgnoresMembers<T> && Callable<LoadMember, T, LoadEvent, const Reader>;

/// Whether a member that a scene cannot call was meant for it. A type that can be saved without
/// may well have a `load` for some other purpose, so there it must mention a `Stream`.
template <class Member, class T, class Stream>
constexpr bool is_meant_for_scenes() {
  constexpr bool mentions_it = Takes<Member, T, Stream> || Takes<Member, T, Stream*>;
  if constexpr (family_of<T>() == Family::unknown) {
    return mentions_it || has_member_named<Member, T>;
  } else {
    // A parameter such as a bool or a std::any takes anything.
    return mentions_it && !Takes<Member, T, TypeTag<T>> && !Takes<Member, T, TypeTag<T>*>;
  }
}

template <class T>
constexpr void check_members() {
  if constexpr (!IgnoresMembers<T>) {
    if constexpr (!SavesItself<T>) {
      static_assert(!is_meant_for_scenes<SaveMember, T, Writer>(),
                    "A scene cannot call this type's save. Make it public, as void save(Writer&) "
                    "const. If it serves another purpose, put `static constexpr bool "
                    "saved_by_members = false;` in SceneTraits<Type>.");
    }
    if constexpr (!LoadsItself<T>) {
      static_assert(!SavesItself<T> && !is_meant_for_scenes<LoadMember, T, Reader>(),
                    "A scene cannot call this type's load. Make it public, as void load(const "
                    "Reader&). If it serves another purpose, put `static constexpr bool "
                    "saved_by_members = false;` in SceneTraits<Type>.");
    }
    constexpr bool lists_fields = Described<T> || HasProxyFormatter<T> || HasScopeFormatter<T>;
    static_assert(ChoosesHowToSave<T> || !lists_fields || !(SavesItself<T> || LoadsItself<T>),
                  "This type's save or load member, perhaps inherited, would hide its listed "
                  "fields. Say which to use with `static constexpr bool saved_by_members` in "
                  "SceneTraits<Type>.");
  }
}

}  // namespace detail
}  // namespace hitchless

// Which of a type's cereal functions to call, and which types the bridge stores by them.
#pragma once

#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/mapping/families.hpp>

#include <cereal/cereal.hpp>

#include <typeindex>

namespace cereal {

/// A base of both archives, through which the functions in this namespace are found.
struct HitchlessArchive {};

}  // namespace cereal

namespace hitchless {

class CerealOutputArchive;
class CerealInputArchive;

}  // namespace hitchless

namespace hitchless::detail::bridge {

using Out = CerealOutputArchive;
using In = CerealInputArchive;
using Form = cereal::specialization;

// A game's functions are found by their arguments alone.
void CEREAL_SERIALIZE_FUNCTION_NAME() = delete;
void CEREAL_SAVE_FUNCTION_NAME() = delete;
void CEREAL_LOAD_FUNCTION_NAME() = delete;
void CEREAL_SAVE_MINIMAL_FUNCTION_NAME() = delete;
void CEREAL_LOAD_MINIMAL_FUNCTION_NAME() = delete;

template <class T, class Archive>
concept Specialised = cereal::traits::is_specialized<T, Archive>::value;

/// `cereal::specialize` has not chosen another form.
template <class T, class Archive, Form Its>
concept MayUse = !Specialised<T, Archive> ||
                 !std::is_base_of_v<std::false_type, cereal::specialize<Archive, T, Its>>;

// `Version` is the class version, or nothing.

template <class T, class Archive, class... Version>
concept MemberSerializes = requires(Archive& ar, T& object, Version... version) {
  cereal::access::member_serialize(ar, object, version...);
} && MayUse<T, Archive, Form::member_serialize>;

template <class T, class Archive, class... Version>
concept FreeSerializes = requires(Archive& ar, T& object, Version... version) {
  CEREAL_SERIALIZE_FUNCTION_NAME(ar, object, version...);
} && MayUse<T, Archive, Form::non_member_serialize>;

template <class T, class... Version>
concept MemberSaves = requires(Out& ar, const T& object, Version... version) {
  cereal::access::member_save(ar, object, version...);
} && MayUse<T, Out, Form::member_load_save>;

template <class T, class... Version>
concept FreeSaves = requires(Out& ar, const T& object, Version... version) {
  CEREAL_SAVE_FUNCTION_NAME(ar, object, version...);
} && MayUse<T, Out, Form::non_member_load_save>;

template <class T, class... Version>
concept MemberLoads = requires(In& ar, T& object, Version... version) {
  cereal::access::member_load(ar, object, version...);
} && MayUse<T, In, Form::member_load_save>;

template <class T, class... Version>
concept FreeLoads = requires(In& ar, T& object, Version... version) {
  CEREAL_LOAD_FUNCTION_NAME(ar, object, version...);
} && MayUse<T, In, Form::non_member_load_save>;

template <class T, class... Version>
concept MemberSavesMinimal = requires(const Out& ar, const T& object, Version... version) {
  cereal::access::member_save_minimal(ar, object, version...);
} && MayUse<T, Out, Form::member_load_save_minimal>;

template <class T, class... Version>
concept FreeSavesMinimal = requires(const Out& ar, const T& object, Version... version) {
  CEREAL_SAVE_MINIMAL_FUNCTION_NAME(ar, object, version...);
} && MayUse<T, Out, Form::non_member_load_save_minimal>;

template <class T, class... Version>
concept Saves = MemberSerializes<T, Out, Version...> || MemberSaves<T, Version...> ||
                FreeSerializes<T, Out, Version...> || FreeSaves<T, Version...>;

template <class T, class... Version>
concept Loads = MemberSerializes<T, In, Version...> || MemberLoads<T, Version...> ||
                FreeSerializes<T, In, Version...> || FreeLoads<T, Version...>;

/// One function both saves and loads it.
template <class T>
concept Serializes = MemberSerializes<T, In> || MemberSerializes<T, In, std::uint32_t> ||
                     FreeSerializes<T, In> || FreeSerializes<T, In, std::uint32_t>;

template <class T, class... Version>
concept SavesMinimal = MemberSavesMinimal<T, Version...> || FreeSavesMinimal<T, Version...>;

template <class T>
concept HasMinimalFunctions = SavesMinimal<T> || SavesMinimal<T, std::uint32_t>;

/// Functions that are handed an archive to fill or to read.
template <class T>
concept HasArchiveFunctions =
    Saves<T> || Saves<T, std::uint32_t> || Loads<T> || Loads<T, std::uint32_t>;

template <class T, class... Version>
HITCHLESS_INLINE void call_save(Out& ar, const T& object, Version... version) {
  if constexpr (MemberSerializes<T, Out, Version...>) {
    cereal::access::member_serialize(ar, const_cast<T&>(object), version...);
  } else if constexpr (MemberSaves<T, Version...>) {
    cereal::access::member_save(ar, object, version...);
  } else if constexpr (FreeSerializes<T, Out, Version...>) {
    CEREAL_SERIALIZE_FUNCTION_NAME(ar, const_cast<T&>(object), version...);
  } else if constexpr (FreeSaves<T, Version...>) {
    CEREAL_SAVE_FUNCTION_NAME(ar, object, version...);
  } else {
    static_assert(Saves<T>, "This type has a cereal load function, but no const save function.");
  }
}

template <class T, class... Version>
void call_load(In& ar, T& object, Version... version) {
  if constexpr (MemberSerializes<T, In, Version...>) {
    cereal::access::member_serialize(ar, object, version...);
  } else if constexpr (MemberLoads<T, Version...>) {
    cereal::access::member_load(ar, object, version...);
  } else if constexpr (FreeSerializes<T, In, Version...>) {
    CEREAL_SERIALIZE_FUNCTION_NAME(ar, object, version...);
  } else if constexpr (FreeLoads<T, Version...>) {
    CEREAL_LOAD_FUNCTION_NAME(ar, object, version...);
  } else {
    static_assert(Loads<T>, "This type has a cereal save function, but no load function.");
  }
}

template <class T, class... Version>
HITCHLESS_INLINE auto call_save_minimal(const Out& ar, const T& object, Version... version) {
  if constexpr (MemberSavesMinimal<T, Version...>) {
    return cereal::access::member_save_minimal(ar, object, version...);
  } else {
    return CEREAL_SAVE_MINIMAL_FUNCTION_NAME(ar, object, version...);
  }
}

template <class T, class Stored, class... Version>
void call_load_minimal(const In& ar, T& object, const Stored& stored, Version... version) {
  if constexpr (MemberSavesMinimal<T, Version...>) {
    cereal::access::member_load_minimal(ar, object, stored, version...);
  } else {
    CEREAL_LOAD_MINIMAL_FUNCTION_NAME(ar, object, stored, version...);
  }
}

/// As cereal finds it: its CEREAL_CLASS_VERSION may be in another source file.
template <class T>
std::uint32_t class_version() {
  static const std::uint32_t version = [] {
    using Versions = cereal::detail::StaticObject<cereal::detail::Versions>;
    const auto lock = Versions::lock();
    const auto& known = Versions::getInstance().mapping;
    const auto found = known.find(std::type_index(typeid(T)).hash_code());
    return found != known.end() ? found->second
                                : std::uint32_t{cereal::detail::Version<T>::version};
  }();
  return version;
}

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// An archive that does not lead to cereal's own function for all enums.
struct StrangeArchive {};

template <class T>
concept EnumWithFunctions =
    std::is_enum_v<T> && !NamedEnum<T> &&
    (Specialised<T, Out> ||
     requires(const StrangeArchive& ar, const T& value) {
       CEREAL_SAVE_MINIMAL_FUNCTION_NAME(ar, value);
     } ||
     !requires(const Out& ar, const T& value) {
       { CEREAL_SAVE_MINIMAL_FUNCTION_NAME(ar, value) } -> std::same_as<std::underlying_type_t<T>>;
     });

/// cereal's functions for a standard type also take the classes that derive from it.
template <class T>
concept JustItsStandardBase =
    AddsNothing<T> && !Specialised<T, Out> && !MemberSerializes<T, Out> && !MemberSaves<T> &&
    !MemberSerializes<T, Out, std::uint32_t> && !MemberSaves<T, std::uint32_t>;

/// Hitchless has no way of its own to store it. Standard types keep their usual stored forms, and
/// only their elements come here.
template <class T>
concept LeftToCereal =
    EnumWithFunctions<T> ||
    ((std::is_class_v<T> || std::is_union_v<T>) && !Standard<T> && !Described<T> && !OptedIn<T> &&
     !NamesItsResize<T> && !is_instance<T, std::shared_ptr> && !is_instance<T, std::weak_ptr> &&
     !std::same_as<T, std::monostate> && !JustItsStandardBase<T>);

/// Its functions are in use: it has no formatter of its own either.
template <class T>
concept Bridged = requires { typename Formatter<T>::ByCereal; };

template <class T>
concept BridgedAsScope = Bridged<T> && HasArchiveFunctions<T>;

template <class T>
concept ConstructsItself = BridgedAsScope<T> && !std::is_abstract_v<T> &&
                           cereal::traits::has_load_and_construct<T, In>::value;

/// The name that HITCHLESS_FIELDS would give the class, without template arguments. That much is
/// the same for every compiler.
template <class T>
constexpr std::string_view class_name() {
  const std::string_view spelling = spelling_of_type<T>();
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < spelling.size(); ++i) {
    depth += (spelling[i] == '<' ? 1 : 0) - (spelling[i] == '>' ? 1 : 0);
    if (depth == 0 && (spelling[i] == ':' || spelling[i] == ' ')) start = i + 1;
  }
  const std::string_view name = spelling.substr(start);
  return name.substr(0, name.find('<'));
}

}  // namespace hitchless::detail::bridge

// Opt-in: saves and loads types by their cereal functions. Include it where you include a cereal
// archive: before CEREAL_REGISTER_TYPE, and wherever such a type is saved or loaded.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>

#if !HITCHLESS_HAS_EXCEPTIONS || !HITCHLESS_HAS_RTTI
#error \
    "cereal's own headers need exceptions and RTTI. Describe your types for a build without them."
#endif

#include <cereal/cereal.hpp>

#include <hitchless/detail/cereal/formatters.hpp>
#include <hitchless/detail/cereal/pointees.hpp>
#include <hitchless/standard_types.hpp>

CEREAL_SETUP_ARCHIVE_TRAITS(hitchless::CerealInputArchive, hitchless::CerealOutputArchive)

namespace hitchless::detail::bridge {

template <class T>
concept Primitive = std::is_arithmetic_v<T> || is_instance<T, cereal::NameValuePair> ||
                    is_instance<T, cereal::SizeTag> || is_instance<T, cereal::BinaryData>;

template <class Archive>
concept OurArchive = std::same_as<Archive, Out> || std::same_as<Archive, In>;

}  // namespace hitchless::detail::bridge

namespace cereal {

/// So that cereal's traits give the answers that they give for its binary archives.
template <hitchless::detail::bridge::OurArchive Archive, hitchless::detail::bridge::Primitive T>
void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& archive, T& value) {
  archive(value);
}

/// In place of a `UserDataAdapter`, the object of that type in the save's or the reader's context.
template <class UserData, hitchless::detail::bridge::OurArchive Archive>
UserData& get_user_data(Archive& archive) {
  if (auto* data = archive.context().template find<UserData>()) return *data;
  throw Exception("get_user_data finds no object of that type in the context");
}

}  // namespace cereal

// Reading one step of a path.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace hitchless::detail {

/// The type that steps into this list may spell: the key of a map or of any list of pairs, or the
/// element of a set. Otherwise null.
const Type* key_type_of(const Type& list) noexcept;
/// Of an element of such a list.
Place key_of_element(const Type& list, const Place& element) noexcept;

/// Whether bare digits are a key in this list before they are an index.
bool digits_are_keys(const Type& list) noexcept;

/// The stored bytes of the key that a step spells. Nothing if no key of the type is spelled so.
std::optional<std::string> stored_key(const Type& type, std::string_view step);

}  // namespace hitchless::detail

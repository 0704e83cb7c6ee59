// Reading a loosely typed section: one that was made from JSON or the like, where text, lists and
// plain numbers stand in for most types. In any other section these calls find nothing.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

namespace hitchless::detail {

/// A section is loosely typed if it records this name.
inline constexpr std::string_view loose_mark = "$loosely typed";
bool is_loose(const Place& in) noexcept;

using LoadErased = bool (*)(const Place& in, void* object);

/// Has `load` read the list of numbers that `in` spells for a `wanted`: a `Guid` or a colour from
/// text, a fixed array of bool from digits or a number, or an array of code units from UTF-8.
bool load_respelled(const Place& in, const Type& wanted, LoadErased load, void* object);

/// Has `load` read the name of a member as text.
bool load_name(const MemberWalk& member, LoadErased load, void* object);

/// The key of the field that a member names, if that is stored under a number. Else the member's.
KeyId key_of_named_field(const MemberWalk& member, const Type& record) noexcept;

}  // namespace hitchless::detail

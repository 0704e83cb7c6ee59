#pragma once

namespace hitchless {

/// Specialise this to show a scene what an engine's object has. Every member is optional.
///
///   static std::string_view name(const T&);       static void set_name(T&, std::string_view);
///   static bool active(const T&);                 static void set_active(T&, bool);
///   static X transform(const T&, Space);          static void set_transform(T&, Space, const X&);
///
/// `static constexpr bool saved_by_members` says whether the type's `save` and `load` are used. It
/// is needed where the type also has a description or a `Formatter`.
///
/// `X` is any type that Hitchless can save. <hitchless/scene/tree.hpp> needs two more:
///
///   static Identity& identity(T&);
///   static Range children(T&);    // of objects, or of pointers to them
template <class T>
struct SceneTraits {};

}  // namespace hitchless

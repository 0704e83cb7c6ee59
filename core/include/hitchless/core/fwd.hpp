// Names for a game's own headers, without the definitions.
#pragma once

#include <hitchless/backend.hpp>

namespace hitchless {

namespace detail {

template <class C>
class BasicWriter;

}  // namespace detail

/// Writes keyed values. <hitchless/writer.hpp> completes it.
using Writer = detail::BasicWriter<detail::Backend::Cursor>;

class Context;
class Key;
class LoadReport;
class Reader;
class TypeRegistry;
class Value;

}  // namespace hitchless

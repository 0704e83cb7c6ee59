// Names for a game's own headers, without the definitions.
#pragma once

#include <hitchless/config.hpp>
#include <hitchless/core/detail/write/cursor.hpp>

namespace hitchless {

namespace detail {

template <class C>
class BasicWriter;

}  // namespace detail

/// Writes keyed values. <hitchless/writer.hpp> completes it.
#if HITCHLESS_BACKEND_SAFE
using Writer = detail::BasicWriter<detail::IndexCursor>;
#else
using Writer = detail::BasicWriter<detail::PointerCursor>;
#endif

class Context;
class Key;
class LoadReport;
class Reader;
class TypeRegistry;
class Value;

}  // namespace hitchless

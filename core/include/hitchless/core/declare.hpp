// Keeping a description in one source file, so that its code is compiled once.
#pragma once

#include <hitchless/core/detail/mapping/families.hpp>

namespace hitchless::detail {

class Encoder;
struct Loader;
struct Place;
struct Type;

}  // namespace hitchless::detail

/// Says that one source file describes this type, which may be incomplete here. It goes in the
/// type's header, outside any namespace, before anything saves or loads the type.
#define HITCHLESS_DECLARE(...)                           \
  template <>                                            \
  struct hitchless::detail::Declaration<::__VA_ARGS__> { \
    static const Type type;                              \
    static const Loader loader;                          \
    static void put(Encoder& out, const void* object);   \
    static bool could_load(const Place& in);             \
  };

/// Compiles the code of a declared type. It goes in that source file, outside any namespace, after
/// the description and <hitchless/hitchless.hpp>.
#define HITCHLESS_DEFINE(...)                                                                   \
  constinit const hitchless::detail::Type hitchless::detail::Declaration<::__VA_ARGS__>::type = \
      DefinedHere<::__VA_ARGS__>::definition();                                                 \
  constinit const hitchless::detail::Loader                                                     \
      hitchless::detail::Declaration<::__VA_ARGS__>::loader =                                   \
          DefinedHere<::__VA_ARGS__>::make_loader();                                            \
  void hitchless::detail::Declaration<::__VA_ARGS__>::put(Encoder& hitchless_out,               \
                                                          const void* hitchless_object) {       \
    DefinedHere<::__VA_ARGS__>::put(hitchless_out, hitchless_object);                           \
  }                                                                                             \
  bool hitchless::detail::Declaration<::__VA_ARGS__>::could_load(const Place& hitchless_in) {   \
    return DefinedHere<::__VA_ARGS__>::could_load(hitchless_in);                                \
  }

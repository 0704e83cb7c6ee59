// Saving and loading a value whose type is erased: for the type registry, scenes and EnTT.
#pragma once

#include <hitchless/core/detail/write/basic_writer.hpp>
#include <hitchless/core/reader.hpp>

namespace hitchless::detail {

struct ValueOperations {
  void (*write)(Encoder& out, const Key& key, const void* object) = nullptr;
  /// As `Value::read`.
  bool (*read)(const Value& in, void* object) = nullptr;
};

/// `W` is the backend's writer.
template <class W, class T>
inline constexpr ValueOperations value_operations{
    [](Encoder& out, const Key& key, const void* object) {
      W writer(out);
      write_hot(writer, key, *static_cast<const T*>(object));
    },
    [](const Value& in, void* object) {
      return read_value(place_of(in), HotLoaderOf<T>::loader, object);
    }};

}  // namespace hitchless::detail

// msgpack-c with a reused buffer and zone, and strings referenced rather than copied into the zone.
// `msgpack` stores records as maps, which survive changed fields; `msgpack_array` by position.
// Maps are read in place, because MSGPACK_DEFINE_MAP builds a std::map for every object.
#include <msgpack.hpp>

#include "harness/contender.hpp"
#include "peers/fields.hpp"
#include "positional.hpp"

namespace bench {
namespace {

using Packer = msgpack::packer<msgpack::sbuffer>;

// Flattened, because g++ otherwise makes a call and a memcpy for every few bytes.
template <bool keyed, class T>
[[gnu::flatten]] void pack(Packer& packer, const T& value) {
  if constexpr (Struct<T>) {
    constexpr bool as_map = keyed && Record<T>;
    as_map ? packer.pack_map(field_count(value)) : packer.pack_array(field_count(value));
    for_each_field(value, [&](std::string_view name, const auto& field) {
      const auto size = static_cast<std::uint32_t>(name.size());
      if (as_map) packer.pack_str(size).pack_str_body(name.data(), size);
      pack<keyed>(packer, field);
    });
  } else if constexpr (requires { requires Struct<typename T::value_type>; }) {
    packer.pack_array(static_cast<std::uint32_t>(value.size()));
    for (const auto& element : value) pack<keyed>(packer, element);
  } else {
    packer.pack(value);
  }
}

const msgpack::object_array& array_of(const msgpack::object& object) {
  require(object.type == msgpack::type::ARRAY, "expected an array");
  return object.via.array;
}

template <bool keyed, class T>
[[gnu::flatten]] void convert(const msgpack::object& object, T& value) {
  if constexpr (keyed && Record<T>) {
    require(object.type == msgpack::type::MAP, "expected a map");
    const msgpack::object_map& map = object.via.map;
    const auto key_at = [&](std::uint32_t i) { return map.ptr[i].key.as<std::string_view>(); };
    std::uint32_t expected = 0;
    for_each_field(value, [&](std::string_view name, auto& field) {
      const std::uint32_t index = find_key(name, expected++, map.size, key_at);
      if (index < map.size) convert<keyed>(map.ptr[index].val, field);
    });
  } else if constexpr (Struct<T>) {
    const msgpack::object_array& array = array_of(object);
    require(array.size == field_count(value), "wrong number of fields");
    const msgpack::object* next = array.ptr;
    for_each_field(value,
                   [&](std::string_view /*name*/, auto& field) { convert<keyed>(*next++, field); });
  } else if constexpr (requires { requires Struct<typename T::value_type>; }) {
    const msgpack::object_array& array = array_of(object);
    value.reserve(array.size);
    for (std::uint32_t i = 0; i < array.size; ++i) {
      convert<keyed>(array.ptr[i], value.emplace_back());
    }
  } else {
    object.convert(value);
  }
}

bool always_reference(msgpack::type::object_type /*type*/, std::size_t /*size*/, void* /*user*/) {
  return true;
}

template <class T, bool keyed>
class Msgpack {
 public:
  // Clearing a zone keeps only its first chunk, so that one is sized to hold every object.
  explicit Msgpack(const std::vector<T>& data) : zone_(16 * positional::size_of(data)) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    buffer_.clear();
    Packer packer(buffer_);
    watch.time([&] { pack<keyed>(packer, data); });
    return buffer_.size();
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    zone_.clear();
    watch.time([&] {
      convert<keyed>(msgpack::unpack(zone_, buffer_.data(), buffer_.size(), always_reference), out);
    });
  }

 private:
  msgpack::sbuffer buffer_;
  msgpack::zone zone_;
};

template <class T>
using AsMaps = Msgpack<T, true>;
template <class T>
using AsArrays = Msgpack<T, false>;

const bool added = add_to_all<AsMaps>("msgpack", {.slow = true}) &&
                   add_to_all<AsArrays>("msgpack_array", {.slow = true});

}  // namespace
}  // namespace bench

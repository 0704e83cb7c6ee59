// cereal's binary archive through preallocated streams. `cereal` archives member by member, the
// usual way; `cereal_bulk` hands plain structs and arrays of them to `binary_data`.
#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include "harness/contender.hpp"
#include "memory_stream.hpp"
#include "peers/fields.hpp"
#include "positional.hpp"

namespace cereal {

template <class Archive, bench::Struct T>
void serialize(Archive& archive, T& object) {
  bench::for_each_field(object, [&](std::string_view /*name*/, auto& field) { archive(field); });
}

}  // namespace cereal

namespace bench {
namespace {

template <class Archive, class T>
void archive_in_bulk(Archive& archive, T& value) {
  if constexpr (Tuple<T>) {
    archive(cereal::binary_data(&value, sizeof value));
  } else if constexpr (Record<T>) {
    for_each_field(
        value, [&](std::string_view /*name*/, auto& field) { archive_in_bulk(archive, field); });
  } else if constexpr (requires { requires Struct<typename T::value_type>; }) {
    cereal::size_type size = value.size();
    archive(cereal::make_size_tag(size));
    if constexpr (!std::is_const_v<T>) value.resize(size);
    if constexpr (Tuple<typename T::value_type>) {
      archive(cereal::binary_data(value.data(), value.size() * sizeof(typename T::value_type)));
    } else {
      for (auto& element : value) archive_in_bulk(archive, element);
    }
  } else {
    archive(value);
  }
}

template <class T, bool bulk>
class Cereal {
 public:
  // Lengths take 8 bytes here against the positional loop's 4.
  explicit Cereal(const std::vector<T>& data) : stream_(2 * positional::size_of(data)) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    stream_.rewind();
    watch.time([&] { transfer<cereal::BinaryOutputArchive>(stream_, data); });
    return stream_.written().size();
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    MemoryIstream stream(stream_.written());
    watch.time([&] { transfer<cereal::BinaryInputArchive>(stream, out); });
  }

 private:
  template <class Archive>
  static void transfer(auto& stream, auto& items) {
    Archive archive(stream);
    if constexpr (bulk) {
      archive_in_bulk(archive, items);
    } else {
      archive(items);
    }
  }

  MemoryOstream stream_;
};

template <class T>
using ByMember = Cereal<T, false>;
template <class T>
using InBulk = Cereal<T, true>;

const bool added = add_to_all<ByMember>("cereal") && add_to_all<InBulk>("cereal_bulk");

}  // namespace
}  // namespace bench

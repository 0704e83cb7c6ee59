// Loading a value whose C++ type is known only by a table. The general way to read is compiled
// once, in the library, and each type adds only these few constants and small functions.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

namespace hitchless::detail {

/// For `Missing::reset`: finds the value that an object has in a default-constructed copy of the
/// outermost struct around it. That copy is built when it is first needed, and may be moved from.
class Defaults {
 public:
  /// `find()` returns a pointer, which may be null. It must outlive this object.
  template <std::invocable Find>
  explicit Defaults(const Find& find) noexcept
      : call_([](const void* erased) -> void* { return (*static_cast<const Find*>(erased))(); }),
        find_(&find) {}

  [[nodiscard]] void* find() const { return call_(find_); }

 private:
  void* (*call_)(const void*);
  const void* find_;
};

struct Loader;
struct RecordPlan;

using Unpack = Unpacker (*)(Unpacker at, void* object, const Loader& self);

/// A type's `Mapping`, as far as loading needs it.
struct Loader {
  const Type* type = nullptr;
  /// Null if the type has none.
  Unpack unpack = nullptr;
  bool (*load)(const Place& in, void* object, const Defaults* defaults,
               const Loader& self) = nullptr;
  /// Of a struct or tuple that has fields.
  const RecordPlan* plan = nullptr;
  /// For `before_load_into`. A number has 0, since nothing in it can be watched.
  std::size_t object_size = 0;
  std::uint16_t builtin_id = 0;
  /// As in `Traits`.
  bool unpackable = false;
  bool takes_rows = false;
  bool takes_optionals = false;
  /// Of a number that is stored with its own bits, which needs no call; else 0.
  std::uint8_t number_size = 0;
};

/// All fields of one type share one. A field that has no address of its own, such as a property,
/// has a loader of the whole struct that touches only that field.
struct FieldLoader {
  /// Gives the field its default, which may be moved from.
  using Reset = void (*)(void* field, void* its_default, const Loader& loader);

  const Loader* loader = nullptr;
  Reset reset = nullptr;
};

/// Whether values of `stored`, a type of the section of `in`, can go to `loader.unpack`.
HITCHLESS_INLINE bool can_unpack(const Place& in, const Type& stored, const Loader& loader) {
  // A report keeps track of the members of what is not flat.
  return loader.unpack != nullptr && (loader.unpackable || in.options.report == nullptr) &&
         same_layout(in, stored, *loader.type);
}

/// Unpacks the value if it can, and else loads it, looking through optionals. False leaves the
/// object as it was.
bool load_unreported(const Place& in, const Loader& loader, void* object, const Defaults* defaults);

/// The same, and a refusal is reported.
bool load_value(const Place& in, const Loader& loader, void* object, const Defaults* defaults);

/// `Value::read`.
bool read_value(const Place& in, const Loader& loader, void* object);

/// False if a type would certainly refuse the value.
using CouldLoad = bool (*)(const Place& in);

/// Whether `in` is a list that is empty, or has an element that is worth building an object for.
bool could_load_any_element(const Place& in, CouldLoad could_load);

/// The same, but a few small elements cost less to build than to ask about.
bool is_worth_building(const Place& in, std::size_t element_size, CouldLoad could_load);

/// Whether `in` is a scope whose keys are the numbers from 0 up, and so can be read as a list.
bool is_numbered_scope(const Place& in) noexcept;

/// Adds what it makes of a stored element to a container. False if the element was refused.
using AddElement = bool (*)(void* container, const Place& element);

/// Adds each element. False if `in` is no list, or if every element was refused.
bool add_elements(const Place& in, void* container, AddElement add);

/// What the quick ways to load a standard list need of it.
struct ListLoader {
  const Loader* element = nullptr;
  /// Reads `count` elements, from index `first` on, of `total`. Null if they cannot be unpacked.
  Unpacker (*unpack_run)(Unpacker at, void* list, std::size_t first, std::size_t count,
                         std::size_t total) = nullptr;
  /// Empties it, with room for so many.
  void (*restart)(void* list, std::size_t capacity) = nullptr;
  /// Adds a new element. Null unless the elements are flat structs.
  void* (*add)(void* list) = nullptr;
};

/// Loads a list that is empty, or whose elements can be unpacked or translated. False has done
/// nothing.
bool load_list_quickly(const Place& in, const ListLoader& loader, void* list);

/// A `std::vector` whose elements are known by their loader.
struct VectorLoader : Loader {
  /// What becomes of the elements that are there. Those that are reused are as good as new for
  /// `unpack`.
  enum class Old : std::uint8_t { dropped, reused, kept };

  const Loader* element = nullptr;
  CouldLoad could_load = nullptr;
  /// Gives the memory of the elements.
  std::span<std::byte> (*resize)(void* list, std::size_t count, Old old) = nullptr;
  FieldLoader::Reset replace = nullptr;
  std::size_t element_size = 0;
  bool is_translatable = false;
};

Unpacker unpack_vector(Unpacker at, void* list, const Loader& self);
/// `fresh` is an empty list to work in.
bool load_vector(const Place& in, const VectorLoader& loader, void* list, void* fresh);

/// A `std::optional` whose value is known by its loader.
struct OptionalLoader : Loader {
  enum class Change : std::uint8_t { nothing, empty, fill };

  const FieldLoader* element = nullptr;
  /// Gives the value afterwards, or null.
  void* (*change)(void* optional, Change what) = nullptr;
};

Unpacker unpack_optional(Unpacker at, void* optional, const Loader& self);
void reset_optional(void* optional, void* its_default, const Loader& self);
bool load_optional(const Place& in, void* optional, const Defaults* defaults, const Loader& self);

/// The two parts of a map's entry.
struct StoredEntry {
  Place key;
  Place value;
};
/// False, after reporting it, if the entry is no pair.
bool split_entry(const Place& entry, const Type& wanted, StoredEntry& parts);

}  // namespace hitchless::detail

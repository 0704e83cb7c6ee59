// Writing values whose types are known only at run time, and changing one value of a section.
// Whatever does not fit its type fails the writer, and so the save.
#pragma once

#include <hitchless/core/stored_type.hpp>
#include <hitchless/writer.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hitchless {

class ValueWriter;

namespace detail {

/// Refers to a callback, whatever its type, for the length of one call.
template <class... Arguments>
class CallbackRef {
 public:
  template <std::invocable<Arguments...> Callback>
  CallbackRef(const Callback& callback) noexcept
      : callback_(&callback), call_([](const void* erased, Arguments... arguments) {
          (*static_cast<const Callback*>(erased))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(callback_, arguments...); }

 private:
  const void* callback_;
  void (*call_)(const void*, Arguments...);
};

using WriteValue = CallbackRef<ValueWriter&>;
using WritePart = CallbackRef<ValueWriter&, std::size_t>;

class ValueSlot;

}  // namespace detail

/// The place of one value. Make exactly one of the calls that write, whichever suits `type()`.
class ValueWriter {
 public:
  explicit ValueWriter(detail::ValueSlot& slot) noexcept : slot_(slot) {}
  ValueWriter(const ValueWriter&) = delete;
  ValueWriter& operator=(const ValueWriter&) = delete;
  ~ValueWriter() = default;

  [[nodiscard]] StoredType type() const noexcept;

  /// A bool, a number or the ticks of a duration. It converts as it would in a read.
  template <detail::Number T>
    requires std::is_arithmetic_v<T>
  void number(const T& value) {
    using Map = detail::Mapping<T>;
    put_number(detail::kind_of_number<typename Map::Stored>(), Map::bits_of(value));
  }

  /// A string or a blob.
  void text(std::string_view value) { bytes(std::as_bytes(std::span(value.data(), value.size()))); }
  void bytes(std::span<const std::byte> value);

  /// An array, fixed array or optional with that many elements, or a record with that many fields.
  /// Calls `part(ValueWriter&, std::size_t index)` for each, in order.
  void parts(std::size_t count, detail::WritePart part);

  /// Calls `body(Writer&)`, which writes the scope's entries.
  void scope(detail::CallbackRef<Writer&> body);

  /// A reference to an object from `new_object`, or 0 for null. One that holds its object can only
  /// be null.
  void reference(std::uint32_t object);

  /// A stored value of this very type, and of the data version that is being written.
  void copy(const Value& value);

  /// As the writer's own.
  void fail(const Error& error);
  [[nodiscard]] bool failed() const noexcept;

 private:
  void put_number(Kind kind, std::uint64_t bits);

  detail::ValueSlot& slot_;
};

/// Writes an entry of any type. Calls `body(ValueWriter&)` now.
void write_value(Writer& out, const Key& key, StoredType type, detail::WriteValue body);

/// The number of a new shared object of the section. Write it once, before or after its references.
[[nodiscard]] std::uint32_t new_object(Writer& out);
/// Calls `body(ValueWriter&, std::size_t index)` for each. Many at once compress better.
void write_objects(Writer& out, std::span<const std::uint32_t> objects, StoredType type,
                   detail::WritePart body);

/// Writes all the entries of `root`, with their types, names, histories and shared objects.
void write_all(Writer& out, const Reader& root);

/// The same, but `body(ValueWriter&)` writes the value at the path, which keeps its type. If the
/// last step is a key that its map lacks, the entry is added.
void write_changed(Writer& out, const Reader& root, std::string_view path, detail::WriteValue body);

/// The same without the entry of a scope or map, or the element, at the path. Any other optional is
/// emptied, and any other reference becomes null.
void write_without(Writer& out, const Reader& root, std::string_view path);

/// Says that the section comes from a source with few types, such as JSON. Reads of it then take
/// the spellings that docs/json.md lists, such as a list for a struct.
void mark_loosely_typed(Writer& out);
[[nodiscard]] bool is_loosely_typed(const Reader& reader) noexcept;

}  // namespace hitchless

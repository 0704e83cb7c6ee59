// The type of a stored value, for tools that know no C++ type for it.
#pragma once

#include <hitchless/core/reader.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace hitchless {

/// A view, valid while the save, document or `TypeBuilder` that it came from lives. Of a missing
/// value it is `Kind::missing`, and every call still works.
class StoredType {
 public:
  struct Field;

  /// Seconds per tick.
  struct Period {
    std::uint64_t numerator = 1;
    std::uint64_t denominator = 1;
  };

  /// The migrations that values of a record or scope have been through.
  struct History {
    /// Its `version`, and as `owner` the low bits of the hash of the description's name.
    using Step = detail::Migration;

    /// Those that the writing build had. Nothing if the save does not say.
    std::optional<std::span<const Step>> steps;
    /// Set if the values were copied from a section of another data version.
    std::optional<std::uint32_t> data_version;
  };

  StoredType() noexcept = default;
  explicit StoredType(const Value& value) noexcept : type_(place_of(value).type) {}
  explicit StoredType(const detail::Type* type) noexcept : type_(type) {}

  explicit operator bool() const noexcept { return type_ != nullptr; }
  [[nodiscard]] Kind kind() const noexcept { return get().kind; }
  /// Whether this `Kind::i8` is a plain `char`.
  [[nodiscard]] bool is_char() const noexcept { return get().id == detail::char_id; }
  /// The bytes that each value takes, or 0 if that varies.
  [[nodiscard]] std::size_t fixed_size() const noexcept { return get().fixed_size; }

  /// Of an array, fixed array, optional or blob; of a duration, the type of its ticks. A reference
  /// has one only if its object lies inside it, as that of a unique pointer may.
  [[nodiscard]] StoredType element() const noexcept { return StoredType(get().element); }
  /// Of an array.
  [[nodiscard]] Collection collection() const noexcept { return get().collection; }
  /// Of a fixed array.
  [[nodiscard]] std::uint32_t length() const noexcept { return get().length; }
  /// Of a duration.
  [[nodiscard]] Period period() const noexcept { return {get().numerator, get().denominator}; }

  // Of a record. The members of a scope each have their own type.
  [[nodiscard]] std::string_view name() const noexcept { return get().name; }
  [[nodiscard]] Role role() const noexcept { return get().role; }
  [[nodiscard]] std::size_t field_count() const noexcept { return get().fields.size(); }
  /// Its type is missing if `index` is past the end.
  [[nodiscard]] Field field(std::size_t index) const noexcept;

  [[nodiscard]] History history() const noexcept;

  /// Whether they are one definition. Each section has its own, even of the same C++ type.
  friend bool operator==(StoredType, StoredType) noexcept = default;

  friend const detail::Type* definition_of(StoredType type) noexcept { return type.type_; }

 private:
  [[nodiscard]] const detail::Type& get() const noexcept {
    return type_ != nullptr ? *type_ : *detail::builtin_type(Kind::missing);
  }

  const detail::Type* type_ = nullptr;
};

struct StoredType::Field {
  Key key;
  std::string_view name;
  StoredType type;
};

/// The scope or record that a reader reads.
[[nodiscard]] inline Value as_value(const Reader& reader) noexcept {
  return Value(place_of(reader));
}

/// The number that a duration counts. Missing for any other value.
[[nodiscard]] Value ticks_of(const Value& duration) noexcept;

/// The bytes that a value takes in its decoded section, without its own key.
[[nodiscard]] std::size_t decoded_size(const Value& value) noexcept;

}  // namespace hitchless

template <>
struct std::hash<hitchless::StoredType> {
  std::size_t operator()(hitchless::StoredType type) const noexcept {
    return std::hash<const void*>()(definition_of(type));
  }
};

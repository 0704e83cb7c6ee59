// Spells out the bytes of a section, for shapes that no C++ type has. See docs/format.md.
#pragma once

#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/core/kind.hpp>

#include <vector>

namespace hitchless::test {

/// Every key is a number.
struct RawSection {
  using Id = std::uint16_t;
  static constexpr Id u8 = static_cast<Id>(Kind::u8);
  static constexpr Id string = static_cast<Id>(Kind::string);
  static constexpr Id scope = static_cast<Id>(Kind::scope);

  RawSection& put(std::uint64_t number, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i)
      bytes.push_back(static_cast<std::byte>(number >> (8 * i)));
    return *this;
  }
  RawSection& entry(Id type, std::uint64_t key = 0) {
    return put(detail::wire::tag_of(type, true), 2).put(key, 8);
  }
  RawSection& end() { return put(detail::wire::end_tag, 2); }

  /// The id that the next definition gets.
  [[nodiscard]] Id next_id() const {
    return static_cast<Id>(detail::wire::first_defined_type + defined);
  }
  Id define(Kind kind) {
    put(detail::wire::define_tag, 2).put(static_cast<std::uint8_t>(kind), 1);
    return static_cast<Id>(detail::wire::first_defined_type + defined++);
  }
  /// An array, an optional, or with a length a fixed array.
  Id holder(Kind kind, Id element, std::uint32_t length = 0) {
    const Id id = define(kind);
    put(element, 2).put(length, kind == Kind::fixed_array ? 4 : 0);
    return id;
  }
  /// Its keys are 0, 1, ...
  Id record(const std::vector<Id>& fields) {
    const Id id = define(Kind::record);
    put(0, 3).put(fields.size(), 2);
    for (std::size_t i = 0; i < fields.size(); ++i) entry(fields[i], i).put(0, 2);
    return id;
  }
  /// Its keys are 0, 1, ...
  Id table(const std::vector<Id>& values) {
    const Id id = define(static_cast<Kind>(detail::wire::table_kind));
    put(values.size(), 2);
    for (std::size_t i = 0; i < values.size(); ++i) entry(values[i], i);
    return id;
  }

  std::vector<std::byte> bytes;
  std::size_t defined = 0;
};

}  // namespace hitchless::test

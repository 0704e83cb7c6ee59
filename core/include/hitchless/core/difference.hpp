// Where the states of two saves differ. docs/comparing.md says what counts as state.
#pragma once

#include <hitchless/core/save.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

struct Difference {
  enum class Change : std::uint8_t {
    changed,
    added,
    removed,
    /// It is another sort of value, such as a float for an integer. The texts are the two types.
    /// Only the first of the values with that key and those types is named.
    retyped
  };

  Change change = Change::changed;
  /// The section's id, as a step of a path. Empty for the root.
  std::string section = {};
  /// Such as `units/17/health`. An index is that of the first save, unless the element was added.
  /// Empty for a whole section.
  std::string path = {};
  /// One short line each. Empty where there is no value.
  std::string before = {};
  std::string after = {};
};

/// A line such as `~ section #4: units/17/health: 72.5 -> 40.0`.
[[nodiscard]] std::string to_string(const Difference& difference);

struct CompareOptions {
  /// Comparing stops at this many differences.
  std::size_t most = 10;
  /// The name of a key that the saves hold only as a hash, or nothing.
  std::function<std::string_view(const Key&)> name_of = {};
};

/// The first differences. There are none exactly when the two have the same `state_hash`. Fails if
/// it comes to a section that cannot be read.
Result<std::vector<Difference>> differences(const Save& before, const Save& after,
                                            const CompareOptions& options = {});

/// The same for two scopes, one difference at a time, so that any number of them take no memory.
Result<void> for_each_difference(const Reader& before, const Reader& after,
                                 const std::function<void(Difference&&)>& visit,
                                 const CompareOptions& options = {});

/// Whether two sections of incremental saves are known to be the same without reading them.
[[nodiscard]] bool known_equal(const Section& a, const Section& b) noexcept;

}  // namespace hitchless

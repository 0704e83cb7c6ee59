// What a load did besides reading values as they were written.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/fwd.hpp>
#include <hitchless/core/result.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

/// Later releases may add kinds.
enum class FindingKind : std::uint8_t {
  defaulted,       ///< The game asked for something that the save lacks.
  converted,       ///< A number or duration was read as another type, and fitted.
  refused,         ///< The data does not fit the type, so the object kept its value.
  duplicated,      ///< A key was written twice, or a set or map met one key twice.
  never_read,      ///< The game read from a scope or struct, but never this member.
  hash_collision,  ///< Two names have one key.
  unknown_name,  ///< A stored type, alternative or enumerator or migration the game does not have.
  broken_reference,  ///< A reference whose target is not there.
  other,             ///< One of the game's own.
  out_of_memory,     ///< The game's containers could not take the data.
};

/// Words for people, such as "never read".
[[nodiscard]] std::string_view to_string(FindingKind kind) noexcept;

/// Everything alike that a load found.
struct Finding {
  FindingKind kind = FindingKind::other;
  /// Such as `units/*/hp`. `*` is any element or any of very many keys, and `#*` any numeric key.
  /// A key whose name is known neither to the save nor to the code is `@` and its hash.
  std::string path;
  /// The path of the first of them, such as `units/17/hp`.
  std::string example;
  /// Such as "i32 as u8". May be empty.
  std::string detail;
  std::uint64_t count = 0;
};

namespace detail {

class ReportData;

}  // namespace detail

/// Collects findings from the readers that have it as their `report` option. Use it, and them, on
/// one thread at a time. It keeps the sections it has seen in memory until it is cleared or
/// destroyed, and so may outlive their save.
class LoadReport {
 public:
  LoadReport() noexcept = default;
  LoadReport(LoadReport&&) noexcept = default;
  LoadReport& operator=(LoadReport&&) noexcept = default;
  ~LoadReport() = default;

  /// In the order of their first occurrence; what has not been read so far comes last.
  [[nodiscard]] std::vector<Finding> findings() const;

  /// The sum of the counts of that kind.
  [[nodiscard]] std::uint64_t count(FindingKind kind) const;

  [[nodiscard]] bool empty() const noexcept;

  /// A line for each finding.
  [[nodiscard]] std::string text() const;

  /// For a game's own tests: `ErrorCode::mismatch`, naming the findings, unless there are none.
  /// If memory ran out, `ErrorCode::out_of_memory` instead.
  /// Where `check` is a macro, as in Unreal, write `(report.check)()`.
  Result<void>(check)() const;

  /// Adds a finding about a stored value or scope. Those that differ only in indices and numeric
  /// keys are counted together, so keep ids out of `detail`.
  void add(FindingKind kind, const Value& where, std::string_view detail) noexcept;
  void add(FindingKind kind, const Reader& where, std::string_view detail) noexcept;

  /// Adds one under a path of your own. Only the first `example` is kept.
  void add(FindingKind kind, std::string_view path, std::string_view detail,
           std::string_view example = {}) noexcept;

  void clear() noexcept { *this = LoadReport(); }

 private:
  friend class detail::ReportData;

  detail::Shared<detail::ReportData> data_;
  /// Memory ran out, and a finding may be missing. That is a finding too.
  bool incomplete_ = false;
};

}  // namespace hitchless

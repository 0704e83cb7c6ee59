// How reading tells its `LoadReport` what it does. Those that tell of dropped data also tell
// the thread's `LossWatch`; the others do nothing where there is no report.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

namespace hitchless::detail {

/// `owner` is about to be read member by member: those not taken will count as never read.
void report_opened(const Place& owner) noexcept;
/// The game asked for that member of an opened owner, perhaps by a key that knows its name.
void report_taken(const Place& owner, std::uint32_t ordinal, KeyView key = {}) noexcept;
/// The game asked for a member, or an index, that `owner` lacks.
void report_defaulted(const Place& owner, KeyView key) noexcept;
void report_converted(const Place& value, const Type& wanted) noexcept;
/// An empty optional counts as defaulted instead.
void report_refused(const Place& value, const Type& wanted) noexcept;
/// A set or map dropped this element, as it had its key already.
void report_duplicated(const Place& element) noexcept;
/// The game knows no type, alternative or enumerator of that name.
void report_unknown(const Place& value, KeyView name) noexcept;
/// The same, but the game has named a value to take its place, so nothing counts as dropped.
void report_substituted(const Place& value, KeyView name) noexcept;
/// The struct was saved by a build with a migration that this one lacks.
void report_unknown_migration(const Place& value, std::uint32_t version) noexcept;
/// The save does not show whether the struct has had this migration.
void report_unclear_migration(const Place& value, std::uint32_t version) noexcept;
void report_out_of_memory(const Place& value) noexcept;

struct ReportMark {
  std::uint64_t findings = 0;
  std::size_t opened = 0;
};

/// These two need a report. The second follows a read that was accepted, and is false if the read
/// is strict and found anything.
ReportMark begin_reported_read(const Place& value) noexcept;
bool end_reported_read(const Place& value, const Type& wanted, ReportMark mark) noexcept;

}  // namespace hitchless::detail

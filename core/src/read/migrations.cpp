// Which of a struct's migrations its stored data has had.
#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/read/place.hpp>
#include <hitchless/core/detail/read/report_hooks.hpp>

#include <algorithm>

#include "read/document_data.hpp"

namespace hitchless::detail {
namespace {

std::uint32_t owner_named(std::string_view name) {
  return static_cast<std::uint32_t>(hash_name(name));
}

/// Each class has a line of steps of its own, and a step in it stands for the earlier ones too.
bool has_reached(const Type& type, Migration step) {
  return std::any_of(type.migrations.begin(), type.migrations.end(), [&](Migration one) {
    return one.owner == step.owner && one.version >= step.version;
  });
}

/// How many steps of that version `type` has and `other` lacks.
std::ptrdiff_t count_unmatched(const Type& type, const Type& other, std::uint32_t version) {
  return std::count_if(type.migrations.begin(), type.migrations.end(), [&](Migration one) {
    return one.version == version && std::find(other.migrations.begin(), other.migrations.end(),
                                               one) == other.migrations.end();
  });
}

/// A stored step that no class here has is one whose class was renamed, or that moved to another.
StepState state_by_record(const Type& stored, const Type& wanted, Migration step) {
  if (has_reached(stored, step)) return StepState::done;
  const std::ptrdiff_t strays = count_unmatched(stored, wanted, step.version);
  if (strays == 0) return StepState::due;
  if (strays >= count_unmatched(wanted, stored, step.version)) return StepState::done;

  // Some of the steps with this number are new. The struct's own is not, if it had one before.
  const Migration own_then{step.version, owner_named(stored.name)};
  const Migration own_now{step.version, owner_named(wanted.name)};
  const auto has = [](const Type& type, Migration one) {
    return std::find(type.migrations.begin(), type.migrations.end(), one) != type.migrations.end();
  };
  if (!has(stored, own_then) || has(wanted, own_then) || !has(wanted, own_now))
    return StepState::unclear;
  if (step == own_now) return StepState::done;
  return strays == 1 ? StepState::due : StepState::unclear;
}

}  // namespace

std::uint32_t version_of(const Place& in, const Type& stored) noexcept {
  if (stored.written_at == section_version) return in.data_version;
  // A scene gives the version of what it has carried along, which may be from before any copy.
  const bool is_given = in.data_version != DocumentData::of(*in.index).data_version;
  return is_given ? std::min(in.data_version, stored.written_at) : stored.written_at;
}

StepState state_of(const Place& in, const Type& stored, const Type& wanted,
                   Migration step) noexcept {
  const std::uint32_t version = version_of(in, stored);
  if (version < step.version) return state_by_record(stored, wanted, step);

  // The version says that the step is done. Only a record of the writer's steps can put that in
  // doubt, and not that of a later build, which may have retired it.
  const bool has_record = stored.lists_migrations || !stored.migrations.empty();
  const bool is_from_later_build = data_version() != 0 && version > data_version();
  if (!has_record || is_from_later_build) return StepState::done;
  const StepState state = state_by_record(stored, wanted, step);
  if (state != StepState::due) return state;

  // The step's number is too low, or it was added late for a change that the writer had made: to
  // run it or not could each be wrong. A struct of another name is a twin that only writes.
  const bool is_same_struct =
      stored.name == wanted.name ||
      std::any_of(stored.migrations.begin(), stored.migrations.end(), [&](Migration had) {
        return has_reached(wanted, had) || count_unmatched(wanted, stored, had.version) != 0;
      });
  return is_same_struct ? StepState::unclear : StepState::done;
}

bool should_run(const Place& in, const Type& wanted, Migration step) noexcept {
  const StepState state = state_of(in, *in.type, wanted, step);
  if (state == StepState::unclear) report_unclear_migration(in, step.version);
  return state == StepState::due;
}

std::uint32_t unknown_migration(const Place& in, const Type& stored, const Type& wanted) noexcept {
  if (stored.migrations.empty() || wanted.name.empty()) return 0;
  // The steps of data from an earlier version are not unknown: they have been retired.
  const std::uint32_t retired = version_of(in, stored) < data_version() ? data_version() : 0;
  for (const Migration had : stored.migrations) {
    if (had.version <= retired || has_reached(wanted, had) ||
        count_unmatched(wanted, stored, had.version) != 0) {
      continue;
    }
    // A struct of another name only picks out some fields, and is not expected to have the steps.
    if (stored.name == wanted.name || had.owner == owner_named(wanted.name)) return had.version;
  }
  return 0;
}

}  // namespace hitchless::detail

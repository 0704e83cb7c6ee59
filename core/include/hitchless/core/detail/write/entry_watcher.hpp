// The seam between an encoder and a profile of its work.
#pragma once

#include <hitchless/core/detail/base/type.hpp>

#include <cstdint>

namespace hitchless {

class CaptureProfile;

namespace detail {

/// Hears of a section's entries as they are written, on one thread at a time. `position` counts
/// the section's bytes so far.
class EntryWatcher {
 public:
  static constexpr std::uint32_t every_depth = UINT32_MAX;

  /// Returns the depth from which it wants to hear of nothing, until an entry above it has ended.
  /// What it does not hear of is written at full speed.
  virtual std::uint32_t begin_entry(std::uint32_t depth, KeyView key, const Type& type,
                                    std::uint64_t position) noexcept = 0;
  /// Only for the entries that a `Writer` began, and not for those of a variant or a pointer.
  virtual std::uint32_t end_entry(std::uint32_t depth, std::uint64_t position) noexcept = 0;
  /// The last call.
  virtual void end_section(std::uint64_t size) noexcept = 0;

 protected:
  ~EntryWatcher() = default;
};

}  // namespace detail
}  // namespace hitchless

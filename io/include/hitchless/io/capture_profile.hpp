// Where the time and the bytes of one capture went.
#pragma once

#include <hitchless/core/detail/write/entry_watcher.hpp>
#include <hitchless/core/section.hpp>
#include <hitchless/io/clock.hpp>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace hitchless {

namespace detail {

class ProfileData;

// For `Capture`.
void begin_profile(CaptureProfile& profile) noexcept;
[[nodiscard]] EntryWatcher& watch_section(CaptureProfile& profile, const StreamInfo& stream,
                                          std::string_view name) noexcept;
void end_profile(CaptureProfile& profile) noexcept;

}  // namespace detail

/// Give it as `SaveOptions::profile`, and read it when the capture's sections are finished. It must
/// outlive them. Each capture replaces what it held. It allocates as it goes, and leaves the save's
/// bytes as they would be without it.
class CaptureProfile {
 public:
  struct Cost {
    /// Of a key: its section, a colon and its path, in which `*` stands for any numbered key.
    std::string name;
    /// Of a key: the type of its values.
    std::string type = {};
    std::uint64_t count = 0;
    /// Before compression.
    std::uint64_t bytes = 0;
    std::chrono::nanoseconds time{};
    /// Where the last step is `*`: the key that took longest, and how long.
    std::string slowest = {};
    std::chrono::nanoseconds slowest_time{};
    /// Scaled up from a sample of the values that hold it.
    bool is_estimate = false;
  };

  explicit CaptureProfile(const Clock* clock = nullptr);
  CaptureProfile(const CaptureProfile&) = delete;
  CaptureProfile& operator=(const CaptureProfile&) = delete;
  ~CaptureProfile();

  // Each has the slowest first.
  [[nodiscard]] std::vector<Cost> sections() const;
  /// A key's cost includes that of the keys inside it.
  [[nodiscard]] std::vector<Cost> keys() const;
  /// A type's cost leaves out that of the keys inside it.
  [[nodiscard]] std::vector<Cost> types() const;

  /// A table with the first `rows` of each.
  [[nodiscard]] std::string text(std::size_t rows = 8) const;

  friend detail::ProfileData& data_of(CaptureProfile& profile) noexcept { return *profile.data_; }

 private:
  std::unique_ptr<detail::ProfileData> data_;
};

}  // namespace hitchless

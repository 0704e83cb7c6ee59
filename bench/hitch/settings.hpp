// What the hitch meter is asked to do.
#pragma once

#include <hitchless/io/budget.hpp>
#include <hitchless/io/store_options.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace hitch {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

enum class Mode : std::uint8_t { oneshot, budgeted, parallel, sync, safe };
inline constexpr std::array<std::string_view, 5> mode_names{"oneshot", "budgeted", "parallel",
                                                            "sync", "safe"};

inline std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

struct Settings {
  std::size_t objects = 100'000;
  std::size_t changed = 1000;
  bool batch = false;
  double fps = 60;
  double budget_ms = Milliseconds(hitchless::detail::default_capture_budget).count();
  int disk_delay_ms = 0;
  int saves = 5;
  int threads = 2;
  std::string folder = ".";
  /// A save of the user's, to be written instead of the reference world.
  std::string workload;
  /// Opens that save, and encrypts those of the meter.
  std::shared_ptr<const hitchless::Cipher> cipher;
  hitchless::StoreHooks* hooks = nullptr;
};

}  // namespace hitch

// What a save says about itself.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

/// 128 random bits that tell one save from every other. All zeros means none.
struct SaveId {
  std::array<std::uint8_t, 16> bytes{};

  explicit operator bool() const noexcept { return bytes != decltype(bytes){}; }
  friend bool operator==(const SaveId&, const SaveId&) = default;
};

/// 32 lower-case hex digits.
[[nodiscard]] std::string to_string(const SaveId& id);

enum class SaveKind : std::uint8_t { manual, quick, automatic };

/// The enumerator's name, such as "quick".
[[nodiscard]] std::string_view to_string(SaveKind kind) noexcept;

/// Calendar time, UTC.
using Timestamp = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

struct Metadata {
  SaveId id = {};
  /// The save that this one descends from.
  SaveId parent = {};
  /// Above that of every save which its store knew of, whatever the clock said.
  std::uint64_t sequence = 0;
  SaveKind kind = SaveKind::manual;
  /// When the save was started.
  Timestamp time = {};
  std::chrono::milliseconds play_time = {};
  std::string title = {};
  std::string game_version = {};
  std::string scene_name = {};
  /// The character or campaign that it belongs to. Empty if the game names none.
  std::string playthrough = {};
  /// Of the game that wrote it. 0 in a save of format 1, where only its readers know.
  std::uint32_t data_version = 0;
  /// The store's record of what the save descends from. Tools pass it on unchanged.
  std::vector<std::byte> lineage = {};

  friend bool operator==(const Metadata&, const Metadata&) = default;
};

}  // namespace hitchless

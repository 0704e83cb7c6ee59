#pragma once

#include <hitchless/core/context.hpp>
#include <hitchless/core/metadata.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace hitchless {

class CaptureProfile;

/// What differs from one save to the next. Text and thumbnail are copied before the call that
/// takes them returns.
struct SaveOptions {
  std::string_view title = {};
  std::string_view game_version = {};
  std::string_view scene_name = {};
  std::chrono::milliseconds play_time = {};
  /// The id of the save that the player continued from. A store knows it without being told.
  SaveId parent = {};
  /// For the root and for sections that name no other. 0 means the one from `set_data_version`.
  std::uint32_t data_version = 0;
  /// Stores the names of keys, for tools. It makes writing slower.
  bool record_names = false;
  /// Must outlive the capture.
  const Context* context = nullptr;
  /// An image in any format. One that is past a limit is left out, and the save goes on.
  std::span<const std::byte> thumbnail = {};
  /// For a store: the save waits for `SaveTicket::set_thumbnail`, up to a timeout.
  bool thumbnail_later = false;
  /// The character or campaign, which then has its own autosaves, listing and "continue". In a
  /// store, empty means that of the save which this one descends from.
  std::string_view playthrough = {};
  /// Records where the capture's time goes. It must outlive the capture and its sections.
  CaptureProfile* profile = nullptr;
};

}  // namespace hitchless

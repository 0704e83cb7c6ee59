// A save in memory.
#pragma once

#include <hitchless/core/document.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/core/reader.hpp>
#include <hitchless/core/section.hpp>

#include <optional>
#include <span>
#include <string>

namespace hitchless {

namespace detail {

class SaveData;

}  // namespace detail

/// Why a load gave another save than the one asked for.
struct Recovery {
  enum class StandIn : std::uint8_t { backup, older_save };

  StandIn stand_in;
  /// The slot that could not be loaded.
  std::string failed_slot;
  Error cause;
};

/// What a menu shows of a save, read without its body. A shared, immutable handle.
class SaveInfo {
 public:
  explicit SaveInfo(detail::Shared<detail::SaveData> data) noexcept : data_(std::move(data)) {}

  /// Valid while a handle to this save lives, as is every view that it gives.
  [[nodiscard]] const Metadata& metadata() const& noexcept;
  [[nodiscard]] const Metadata& metadata() const&& = delete;

  /// What the game wrote with `Capture::game_metadata`.
  [[nodiscard]] Reader game_metadata(const ReadOptions& options = {}) const&;
  Reader game_metadata(const ReadOptions& options = {}) const&& = delete;

  /// Empty if there is none, or if it was not asked for.
  [[nodiscard]] std::span<const std::byte> thumbnail() const& noexcept;
  [[nodiscard]] std::span<const std::byte> thumbnail() const&& = delete;
  /// Known even where the thumbnail was not read.
  [[nodiscard]] std::size_t thumbnail_size() const noexcept;

  /// The slot it was read from. Empty for a stream or a snapshot.
  [[nodiscard]] std::string_view slot() const& noexcept;
  [[nodiscard]] std::string_view slot() const&& = delete;
  /// Whether it was read from that slot's backup.
  [[nodiscard]] bool is_backup() const noexcept;
  /// Zero for a snapshot.
  [[nodiscard]] std::uint64_t file_size() const noexcept;
  [[nodiscard]] bool encrypted() const noexcept;

  /// From the start of the save to the moment it was read. Zero if the clock was set back.
  [[nodiscard]] std::chrono::microseconds time_since_saved() const noexcept;

  /// Whether its data version is above this game's, from `set_data_version`. Loading it leaves out
  /// what this game does not know of.
  [[nodiscard]] bool from_newer_game() const noexcept;

  friend const detail::Shared<detail::SaveData>& data_of(const SaveInfo& save) noexcept {
    return save.data_;
  }

 private:
  detail::Shared<detail::SaveData> data_;
};

/// A shared, immutable handle to a whole save, every checksum of which was verified; the sections
/// of an incremental one are read and verified when they are asked for. Any threads may use it at
/// the same time. Its readers are valid while a handle to it lives.
class Save : public SaveInfo {
 public:
  using SaveInfo::SaveInfo;

  [[nodiscard]] Reader root(const ReadOptions& options = {}) const&;
  Reader root(const ReadOptions& options = {}) const&& = delete;

  /// Decodes the section on first use, and keeps it. `ErrorCode::not_found` if there is none.
  Result<Reader> section(const Key& id, const ReadOptions& options = {}) const&;
  Result<Reader> section(const Key& id, const ReadOptions& options = {}) const&& = delete;

  /// Frees what is kept of it. That ends the readers from `section`, in every handle to this save.
  void drop_section(const Key& id) const noexcept;

  /// The root and a section as handles that can outlive the save. An incremental save does not keep
  /// what it decodes for this call.
  [[nodiscard]] Document root_document() const;
  Result<Document> section_document(const Key& id) const;

  /// Sorted by id, without the root.
  [[nodiscard]] std::span<const Section> sections() const& noexcept;
  [[nodiscard]] std::span<const Section> sections() const&& = delete;
  /// Null if there is none.
  [[nodiscard]] const Section* find_section(const Key& id) const& noexcept;
  [[nodiscard]] const Section* find_section(const Key& id) const&& = delete;

  /// Those of `sections` whose pack was missing or would not open. Decoding one gives the cause.
  [[nodiscard]] std::span<const Section> lost_sections() const& noexcept;
  [[nodiscard]] std::span<const Section> lost_sections() const&& = delete;

  /// Equal for equal values in the root and the sections, on every platform and in every release,
  /// however they are stored: see docs/comparing.md. Each call works it out anew. Fails if a
  /// section cannot be read.
  Result<std::uint64_t> state_hash() const;

  /// Set if a backup or an older save stood in for the one asked for.
  [[nodiscard]] const std::optional<Recovery>& recovery() const& noexcept;
  [[nodiscard]] const std::optional<Recovery>& recovery() const&& = delete;

  /// After `load_latest`: the latest save of each other line that was played apart from this one,
  /// as on another machine, and that the player has not chosen against yet. The latest first.
  [[nodiscard]] std::span<const SaveInfo> conflicts() const& noexcept;
  [[nodiscard]] std::span<const SaveInfo> conflicts() const&& = delete;
};

namespace detail {

template <>
inline constexpr bool lends_views<SaveInfo> = true;
template <>
inline constexpr bool lends_views<Save> = true;

}  // namespace detail
}  // namespace hitchless

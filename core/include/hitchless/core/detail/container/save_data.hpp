#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>

#include <mutex>

namespace hitchless::detail {

class PackedSections;
struct PackStack;

/// A section that says what the others are for, so that none is of use without it. A store loads it
/// with the root.
inline constexpr Key contents_section = "scene-index";

/// When the other sections were written, by the calendar. That is no part of the game's state, so a
/// snapshot keeps it apart from its sections, and comparisons pass over it. A store loads it with
/// the root.
inline constexpr Key times_section = "scene-times";

/// What lies behind `SaveInfo` and `Save`. Once the game has a handle, what changes is under
/// `mutex`.
class SaveData final : public Counted {
 public:
  explicit SaveData(Allocator* allocator) noexcept
      : thumbnail(allocator), sections(allocator), documents(allocator) {}

  /// Takes the root, a section or the game's metadata.
  Result<void> add(Section section);
  /// The same for a snapshot. It sets `times` apart, and leaves a reusable section as it is.
  Result<void> add_to_snapshot(Section section);
  /// For parts that were added in any order: `arrange`, and then `decode_roots`.
  Result<void> complete(const ReadSettings& settings);
  /// Sorts and checks the parts.
  Result<void> arrange(const ReadSettings& settings);
  /// Decodes what a `Save` needs at once, unless that was done.
  Result<void> decode_roots();
  /// Lets go of all that was decoded. Nobody else may hold the save.
  void drop_documents() noexcept;

  /// Calls `visit` with the root, each of `sections`, `times` and the game's metadata.
  template <std::invocable<const Section&> Visit>
  void each_part(Visit&& visit) const {
    if (root) visit(*root);
    for (const Section& section : sections) visit(section);
    if (times) visit(*times);
    if (game_data) visit(*game_data);
  }

  /// Makes the save that a manifest stands for, in place of the sections that lay in it. May throw.
  Result<void> take_sections_from(PackStack stack, const Limits& limits);
  /// Null unless it has.
  [[nodiscard]] const PackStack* stack() const noexcept;
  /// Fails if a pack is lost, and nothing tells which sections it held.
  Result<void> check_sections_are_known() const noexcept;

  Metadata metadata;
  std::string slot;
  bool is_backup = false;
  bool is_manifest = false;
  bool is_snapshot = false;
  Timestamp read_at;
  std::uint64_t file_size = 0;
  bool encrypted = false;
  Bytes thumbnail;
  std::size_t thumbnail_size = 0;
  std::optional<Recovery> recovery;
  std::vector<SaveInfo> conflicts;

  /// Of a snapshot. In a file it is one of `sections`.
  std::optional<Section> times;
  std::optional<Section> game_data;
  std::optional<Document> game_document;
  /// These are empty behind a `SaveInfo`.
  std::optional<Section> root;
  std::optional<Document> root_document;
  /// With `packed`, it is filled by the first `Save::sections`.
  Vector<Section> sections;
  Shared<PackedSections> packed;
  /// With `packed`: those of `contents_section` and `times_section`.
  std::optional<Document> contents;
  std::optional<Document> times_document;

  std::mutex mutex;
  /// What is kept of each of `sections`.
  Vector<std::optional<Document>> documents;
  /// With `packed`: how many more bytes `documents` may take.
  std::uint64_t room_for_documents = 0;
};

Error no_such_section(const Key& id) noexcept;

}  // namespace hitchless::detail

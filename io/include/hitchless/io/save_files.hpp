// For tools: saves as files, without a store. Nothing here mounts a storage or changes what is in
// it, so the game may be running. docs/command.md shows how they fit together.
#pragma once

#include <hitchless/core/salvaged.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/io/storage.hpp>
#include <hitchless/io/streams.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

/// Loads a save of either kind. An incremental one finds its packs in the folder, and loads even if
/// some are lost. The name of a pack gives a save with that pack's sections and nothing else.
Result<Save> load_file(std::shared_ptr<Storage> folder, std::string_view name,
                       const LoadOptions& options = {}) noexcept;
Result<Save> load_file(std::string_view utf8_path, const LoadOptions& options = {}) noexcept;

/// The `sodium_cipher` whose key is in a file with these contents: 32 bytes, or 64 hex digits.
Result<std::shared_ptr<const Cipher>> cipher_from_key_file(std::string_view contents);

/// The indexes of the saves, in the order of a store's listing.
Result<std::vector<std::size_t>> latest_first(std::span<const Metadata> saves) noexcept;

/// The root as a section, for its sizes or to put it into another save. Its id means nothing.
[[nodiscard]] Section root_section(const Save& save) noexcept;

[[nodiscard]] bool is_incremental(const SaveInfo& save) noexcept;
[[nodiscard]] bool is_pack_name(std::string_view name) noexcept;

/// A file that holds sections of an incremental save.
struct PackInfo {
  /// It ends in ".pack", even while the file is a ".spare".
  std::string name;
  std::uint64_t file_size = 0;
  /// Those that the save takes from it, sorted.
  std::vector<Key> sections = {};
  /// Why it did not open. `ErrorCode::not_found` if it is missing.
  std::optional<Error> loss = std::nullopt;
  /// It is lost, and nothing tells what it held. `sections` are then those that it may have
  /// replaced.
  bool is_opaque = false;
};

/// The oldest first. None for an ordinary save.
Result<std::vector<PackInfo>> packs_of(const Save& save) noexcept;

/// The files that must be copied with a save: its packs, under the names that they have now, and
/// one that may say what each holds. It opens none of them, and needs no codec.
Result<std::vector<std::string>> files_needed_by(Storage& folder, std::string_view name,
                                                 const LoadOptions& options = {}) noexcept;

/// What can still be read of a damaged file, even without its start or its end. Fails for a foreign
/// or newer file, without the key or the codec, past a limit, and if both its ends are gone.
Result<Salvaged> salvage(Source& source, const LoadOptions& options = {}) noexcept;
/// The same with the packs of an incremental save. Where a section is damaged or lost, an earlier
/// version from another pack stands in, and the damage says so.
Result<Salvaged> salvage(std::shared_ptr<Storage> folder, std::string_view name,
                         const LoadOptions& options = {}) noexcept;

/// As `save_to`, but it encodes all values anew, one section at a time. So they get the blocks and
/// columns that the game would give them, even if they were stored without.
Result<void> repack_to(Sink& out, const Save& save, const StreamOptions& stream = {});

/// Writes `save` with `edited` in place of its root or of the section with that id. All else stays
/// as it is stored, the metadata and the id included. An incremental save stays one: the new file
/// names the same packs, so it belongs in their folder.
///
/// `edited` is stored without compression, or without a codec, if the part that it replaces is. So
/// the game that wrote the save can read it.
Result<void> save_edited_to(Sink& out, const Save& save, const Section& edited,
                            const StreamOptions& stream = {}) noexcept;

}  // namespace hitchless

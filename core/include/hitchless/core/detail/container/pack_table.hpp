// What a manifest or a pack says beyond its directory. See docs/format.md. These may throw.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/key.hpp>

#include <optional>
#include <string>
#include <vector>

namespace hitchless::detail {

/// The first 8 bytes of the id in a pack's header. Never 0.
using PackId = std::uint64_t;

[[nodiscard]] PackId pack_id_of(const SaveId& id) noexcept;

/// A pack has one of two names. A spare may be deleted as soon as no manifest uses it.
enum class PackName : std::uint8_t { regular, spare };

struct PackFile {
  PackId id = 0;
  PackName name = PackName::regular;
};

[[nodiscard]] std::string pack_file_name(PackId id, PackName name = PackName::regular);
/// Nothing unless it is such a name.
[[nodiscard]] std::optional<PackFile> pack_in_name(std::string_view file) noexcept;

/// The ids in a pack. Stored outside it, they tell what is lost with it. Each list is sorted.
struct Roster {
  std::vector<KeyId> sections = {};
  std::vector<KeyId> removed = {};

  friend bool operator==(const Roster&, const Roster&) = default;
};

struct PackRef {
  PackId id = 0;
  std::uint64_t file_size = 0;
  /// What its entries weigh that nothing above it hides.
  std::uint64_t live_size = 0;
  /// The writer knew that it was missing or damaged.
  bool is_faulty = false;
  std::optional<Roster> roster = std::nullopt;

  friend bool operator==(const PackRef&, const PackRef&) = default;
};

/// A pack that lay in the folder, and that no lasting save used.
struct IdlePack {
  PackId id = 0;
  /// When a store first found it without a manifest. Nothing if its manifests were known.
  std::optional<Timestamp> stray_since = std::nullopt;

  friend bool operator==(const IdlePack&, const IdlePack&) = default;
};

struct PackTable {
  /// Takes time and memory in proportion to `bytes`.
  static Result<PackTable> decode(std::span<const std::byte> bytes);
  [[nodiscard]] Result<Bytes> encode(Allocator* allocator) const;

  /// `packs` and `roster_pack`.
  [[nodiscard]] std::vector<PackId> files() const;

  /// Of the raw bytes of each section in the file's directory, in its order.
  std::vector<std::uint64_t> digests = {};
  /// Sorted. Each hides that section in the packs below.
  std::vector<KeyId> removed = {};
  /// Oldest first. In a manifest, those that the save is made of; in a pack, those it was built on.
  std::vector<PackRef> packs = {};
  /// The pack whose table has the rosters that `packs` lack, or 0.
  PackId roster_pack = 0;
  /// In a manifest.
  std::vector<IdlePack> idle = {};
  /// In a pack: marks of the unreadable files that are older than it, and so cannot use it.
  std::vector<std::uint64_t> older_files = {};

  friend bool operator==(const PackTable&, const PackTable&) = default;
};

/// Of a manifest or a pack. Nothing for an ordinary save, whose header is all that is read.
Result<std::optional<PackTable>> read_pack_table(Source& source, const ReadSettings& settings);

}  // namespace hitchless::detail

// A file of sections that never changes, and that saves share.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/container/pack_table.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <memory>

namespace hitchless::detail {

/// What tells one version of a section from another, wherever and however it is stored.
struct SectionVersion {
  std::uint32_t data_version = 0;
  std::uint32_t raw_size = 0;
  /// XXH3 of the raw bytes.
  std::uint64_t digest = 0;

  friend bool operator==(const SectionVersion&, const SectionVersion&) = default;
};

/// Decompresses the section if it has to.
Result<std::uint64_t> digest_of(const SectionData& section);
/// The id of the codec of its first compressed block, or 0.
[[nodiscard]] std::uint8_t codec_of(const SectionData& section) noexcept;
/// Fails if a reader with these limits could not hold it.
Result<void> check_size_of(const SectionData& section, const Limits& limits) noexcept;

/// In a lost pack only `id` and `is_removal` are known.
struct PackEntry {
  [[nodiscard]] StreamInfo stream() const noexcept {
    return {StreamRole::section, id, version.data_version};
  }
  /// About what it takes of its file, and never 0.
  [[nodiscard]] std::uint64_t weight() const noexcept {
    return 8 + payload_size + (std::uint64_t{block_count} * 72);
  }

  KeyId id;
  SectionVersion version = {};
  std::uint32_t payload_size = 0;
  std::uint32_t block_count = 0;
  std::uint32_t first_block = 0;
  bool is_removal = false;
};

/// An open pack and its index, or what is known of a lost one. Any threads may use it, if they may
/// use its source. Its calls may throw.
class Pack final : public Counted {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  Pack(PackId id, std::uint64_t file_size, ReadSettings settings) noexcept;

  /// Reads the directory and the table, and no section. `cipher` owns that of the settings.
  static Result<Shared<Pack>> open(std::unique_ptr<Source> source, PackId id,
                                   const ReadSettings& settings,
                                   std::shared_ptr<const Cipher> cipher);
  /// Stands in for one that did not open. It is opaque if `ref` has no roster.
  static Result<Shared<Pack>> lost(const PackRef& ref, const Error& cause, Allocator* allocator);

  [[nodiscard]] PackId id() const noexcept { return id_; }
  [[nodiscard]] std::uint64_t file_size() const noexcept { return file_size_; }
  [[nodiscard]] const ReadSettings& settings() const noexcept { return settings_; }
  [[nodiscard]] bool encrypted() const noexcept { return encrypted_; }
  /// Of all its entries.
  [[nodiscard]] std::uint64_t weight() const noexcept { return weight_; }
  /// Why it did not open. The message names the file.
  [[nodiscard]] const std::optional<Error>& loss() const noexcept { return loss_; }
  /// Whether it is lost, and nothing tells which sections it held.
  [[nodiscard]] bool is_opaque() const noexcept { return is_opaque_; }

  /// Sorted by id.
  [[nodiscard]] std::span<const PackEntry> entries() const noexcept { return entries_.span(); }
  [[nodiscard]] const PackEntry* find(const KeyId& id) const noexcept;
  [[nodiscard]] Roster roster() const;

  /// Reads and verifies one of its sections. An error names the section and the file.
  Result<Shared<SectionData>> read(const PackEntry& entry) const;
  /// The stretch of the file that `read` touches.
  [[nodiscard]] Extent extent(const PackEntry& entry) const noexcept;
  /// Null if it is lost.
  [[nodiscard]] Source* source() const noexcept { return source_.get(); }

 private:
  struct Block {
    std::uint64_t offset = 0;
    std::uint64_t checksum = 0;
    std::uint32_t payload_size = 0;
  };

  Result<void> read_index();
  [[nodiscard]] bool add_removals(std::span<const KeyId> removed) noexcept;
  Result<Shared<SectionData>> read_blocks(const PackEntry& entry) const;

  PackId id_;
  std::uint64_t file_size_;
  ReadSettings settings_;
  std::shared_ptr<const Cipher> cipher_;
  std::unique_ptr<Source> source_;
  std::array<std::byte, 40> header_{};
  std::uint64_t body_end_ = 0;
  Vector<PackEntry> entries_;
  Vector<Block> blocks_;
  std::optional<Error> loss_;
  std::uint64_t weight_ = 0;
  bool encrypted_ = false;
  bool is_opaque_ = false;
};

}  // namespace hitchless::detail

// A part of a save that decodes alone.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/key.hpp>
#include <hitchless/core/result.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace hitchless {

class Document;

namespace detail {

/// What a run of blocks holds. The numbers are those of the format.
enum class StreamRole : std::uint8_t {
  root = 1,
  section,
  thumbnail,
  game_data,
  metadata,
  directory,
  pack_table
};

/// The numbers are those of the format.
enum class FileKind : std::uint8_t { save, pack, manifest };

struct StreamInfo {
  StreamRole role = StreamRole::root;
  /// Zero unless the role is `section`.
  KeyId id = {};
  std::uint32_t data_version = 0;
};

class SectionData;
class SectionHandle;

}  // namespace detail

/// A shared, immutable handle to a section as it was captured or loaded, perhaps still compressed.
/// It outlives the save it came from, and `Capture::carry` puts it into another. Once it is part of
/// an incremental save, it leaves its bytes in that save's files. Any threads may use it at the
/// same time.
class Section {
 public:
  explicit Section(detail::Shared<detail::SectionHandle> data) noexcept : data_(std::move(data)) {}
  explicit Section(detail::Shared<detail::SectionData> data) noexcept;

  [[nodiscard]] Key id() const noexcept;
  [[nodiscard]] std::uint32_t data_version() const noexcept;
  /// Decompressed. This and the data version are 0 if its pack is lost.
  [[nodiscard]] std::size_t size() const noexcept;
  /// As it is held, in memory or in a pack.
  [[nodiscard]] std::size_t stored_size() const noexcept;

  /// Decompresses and indexes it. The section does not keep the result.
  Result<Document> decode() const;

  /// For one that is damaged or lost: the version that it replaced, if its save still has that.
  [[nodiscard]] std::optional<Section> previous() const noexcept;

  friend const detail::Shared<detail::SectionHandle>& data_of(const Section& section) noexcept {
    return section.data_;
  }

 private:
  detail::Shared<detail::SectionHandle> data_;
};

}  // namespace hitchless

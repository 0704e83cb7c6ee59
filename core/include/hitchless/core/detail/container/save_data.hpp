#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>

namespace hitchless::detail {

/// A document that the first thread to finish decoding it provides.
class CachedDocument {
 public:
  CachedDocument() = default;
  CachedDocument(CachedDocument&& other) noexcept : held_(other.held_.exchange(nullptr)) {}
  ~CachedDocument();

  /// Null until one is kept.
  [[nodiscard]] const Document* find() const noexcept;
  /// Returns the one that is kept, which may be another thread's.
  Result<const Document*> keep(Document document, Allocator* allocator) noexcept;

 private:
  class Held;
  std::atomic<Held*> held_{nullptr};
};

/// What lies behind `SaveInfo` and `Save`. Only `documents` changes once the game has a handle.
class SaveData final : public Counted {
 public:
  explicit SaveData(Allocator* allocator) noexcept
      : thumbnail(allocator), sections(allocator), documents(allocator) {}

  /// Takes the root, a section or the game's metadata.
  Result<void> add(Section section);
  /// For parts that were added in any order: sorts and checks them, and decodes what a `Save`
  /// needs at once.
  Result<void> complete(const ReadSettings& settings);

  Metadata metadata;
  std::string slot;
  bool is_backup = false;
  Timestamp read_at;
  std::uint64_t file_size = 0;
  bool encrypted = false;
  Bytes thumbnail;
  std::size_t thumbnail_size = 0;
  std::optional<Recovery> recovery;
  std::vector<SaveInfo> conflicts;

  std::optional<Section> game_data;
  std::optional<Document> game_document;
  /// These are empty behind a `SaveInfo`.
  std::optional<Section> root;
  std::optional<Document> root_document;
  Vector<Section> sections;
  /// One for each of `sections`.
  Vector<CachedDocument> documents;
};

}  // namespace hitchless::detail

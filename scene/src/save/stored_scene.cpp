#include "save/stored_scene.hpp"

#include <hitchless/io/detail/decode_async.hpp>

#include <algorithm>

namespace hitchless::detail {

void StoredScene::replace(std::optional<Section> other) noexcept {
  section = std::move(other);
  save.reset();
  is_missing = false;
  drop_fetched();
}

void StoredScene::prefetch(bool with_own) {
  const auto fetch = [&](const Section& which) {
    if (!is_in_memory(which) && !fetches_.contains(id_of(which.id())))
      fetches_.emplace(id_of(which.id()), decode_async(which));
  };
  if (section && with_own) fetch(*section);
  std::for_each(arrivals.begin(), arrivals.end(), fetch);
}

bool StoredScene::is_fetched() const noexcept {
  return std::all_of(fetches_.begin(), fetches_.end(),
                     [](const auto& fetch) { return fetch.second.ready(); });
}

Result<Document> StoredScene::decode(const Section& which) const {
  // A fetch may have failed long ago, or because its store closed, so the section has the last
  // word.
  if (const auto fetch = fetches_.find(id_of(which.id())); fetch != fetches_.end()) {
    if (Result<Document> fetched = fetch->second.wait()) return fetched;
  }
  const bool is_own = section && which.id() == section->id();
  return is_own && save ? save->section_document(which.id()) : which.decode();
}

}  // namespace hitchless::detail

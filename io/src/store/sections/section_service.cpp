#include "store/sections/section_service.hpp"

#include <algorithm>

namespace hitchless::detail::store {
namespace {

constexpr std::size_t most_prefetched = std::size_t{8} << 20;

/// With a share for what a document takes besides its bytes.
std::size_t weight_of(const Document& document) noexcept { return document.size() + 2048; }

}  // namespace

void Prefetched::add(const KeyId& id, const SectionVersion& version, Document document) {
  const std::size_t weight = weight_of(document);
  for (; !entries_.empty() && weight_ + weight > most_prefetched; entries_.pop_front())
    weight_ -= weight_of(entries_.front().document);
  entries_.push_back({id, version, std::move(document)});
  weight_ += weight;
}

std::optional<Document> Prefetched::take(const KeyId& id, const SectionVersion& version) noexcept {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.id == id && entry.version == version;
  });
  if (found == entries_.end()) return std::nullopt;
  Document document = std::move(found->document);
  entries_.erase(found);
  weight_ -= weight_of(document);
  return document;
}

}  // namespace hitchless::detail::store

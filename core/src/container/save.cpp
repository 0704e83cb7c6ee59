#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <algorithm>

#include "base/key_text.hpp"
#include "container/directory.hpp"

namespace hitchless {
namespace detail {

class CachedDocument::Held final : public Counted {
 public:
  explicit Held(Document kept) noexcept : document(std::move(kept)) {}

  Document document;
};

CachedDocument::~CachedDocument() { release(held_.load(std::memory_order_acquire)); }

const Document* CachedDocument::find() const noexcept {
  const Held* held = held_.load(std::memory_order_acquire);
  return held != nullptr ? &held->document : nullptr;
}

Result<const Document*> CachedDocument::keep(Document document, Allocator* allocator) noexcept {
  auto mine = Counted::make<Held>(allocator, std::move(document));
  if (!mine) return out_of_memory();
  Held* other = nullptr;
  if (held_.compare_exchange_strong(other, mine.get(), std::memory_order_acq_rel)) {
    return &mine.detach()->document;
  }
  return &other->document;
}

Result<void> SaveData::add(Section section) {
  const StreamInfo info = data_of(section)->info();
  if (info.role == StreamRole::section) {
    if (!sections.push_back(std::move(section)) || !documents.push_back({})) return out_of_memory();
    return {};
  }
  auto& place = info.role == StreamRole::root ? root : game_data;
  if (place) return repeated(info);
  place = std::move(section);
  return {};
}

Result<void> SaveData::complete(const ReadSettings& settings) {
  const auto info_of = [](const Section& section) { return data_of(section)->info(); };
  std::sort(sections.begin(), sections.end(), [&](const Section& a, const Section& b) {
    return comes_before(info_of(a), info_of(b));
  });
  if (!root) {
    auto empty = SectionData::of_raw({}, settings, Bytes(settings.allocator));
    HITCHLESS_TRY(empty);
    root = *empty;
  }
  std::uint64_t size = root->size();
  for (std::size_t i = 0; i < sections.size(); ++i) {
    if (i > 0 && sections[i].id() == sections[i - 1].id()) return repeated(info_of(sections[i]));
    size += sections[i].size();
  }
  HITCHLESS_TRY(check_body_limits(size, sections.size(), settings.limits));

  for (const auto& [section, document] :
       {std::pair(&root, &root_document), std::pair(&game_data, &game_document)}) {
    if (!*section) continue;
    const auto decoded = (*section)->decode();
    HITCHLESS_TRY(decoded);
    *document = *decoded;
  }
  return {};
}

namespace {

Result<const Document*> cached_document(const Save& save, const Key& id) {
  const Section* section = save.find_section(id);
  if (section == nullptr) {
    return Error(ErrorCode::not_found, {"the save has no section ", KeyText(view_of(id))});
  }
  SaveData& data = *data_of(save);
  CachedDocument& cached =
      data.documents[static_cast<std::size_t>(section - data.sections.begin())];
  if (const Document* document = cached.find()) return document;
  auto decoded = section->decode();
  HITCHLESS_TRY(decoded);
  return cached.keep(std::move(*decoded), data.documents.allocator());
}

}  // namespace
}  // namespace detail

const Metadata& SaveInfo::metadata() const& noexcept { return data_->metadata; }
std::span<const std::byte> SaveInfo::thumbnail() const& noexcept { return data_->thumbnail.span(); }
std::size_t SaveInfo::thumbnail_size() const noexcept { return data_->thumbnail_size; }
std::string_view SaveInfo::slot() const& noexcept { return data_->slot; }
std::uint64_t SaveInfo::file_size() const noexcept { return data_->file_size; }
bool SaveInfo::is_backup() const noexcept { return data_->is_backup; }
bool SaveInfo::encrypted() const noexcept { return data_->encrypted; }

bool SaveInfo::from_newer_game() const noexcept {
  // The metadata of format 1 has no version.
  const std::uint32_t of_root = data_->root ? data_->root->data_version() : 0;
  return std::max(data_->metadata.data_version, of_root) > data_version();
}

Reader SaveInfo::game_metadata(const ReadOptions& options) const& {
  return data_->game_document ? data_->game_document->root(options) : Reader();
}

std::chrono::microseconds SaveInfo::time_since_saved() const noexcept {
  if (data_->read_at <= data_->metadata.time) return {};
  // Unsigned, since a file may hold any time at all.
  const auto ticks = [](Timestamp time) {
    return static_cast<std::uint64_t>(time.time_since_epoch().count());
  };
  const std::uint64_t passed = ticks(data_->read_at) - ticks(data_->metadata.time);
  return std::chrono::microseconds(
      static_cast<std::int64_t>(std::min<std::uint64_t>(passed, INT64_MAX)));
}

Reader Save::root(const ReadOptions& options) const& {
  return data_of(*this)->root_document->root(options);
}
Document Save::root_document() const { return *data_of(*this)->root_document; }
std::span<const Section> Save::sections() const& noexcept {
  return data_of(*this)->sections.span();
}
const std::optional<Recovery>& Save::recovery() const& noexcept { return data_of(*this)->recovery; }

std::span<const SaveInfo> Save::conflicts() const& noexcept { return data_of(*this)->conflicts; }

Result<Reader> Save::section(const Key& id, const ReadOptions& options) const& {
  const auto document = detail::cached_document(*this, id);
  HITCHLESS_TRY(document);
  return (*document)->root(options);
}

Result<Document> Save::section_document(const Key& id) const {
  const auto document = detail::cached_document(*this, id);
  HITCHLESS_TRY(document);
  return **document;
}

const Section* Save::find_section(const Key& id) const& noexcept {
  const auto& all = data_of(*this)->sections;
  const Section* found = std::partition_point(all.begin(), all.end(), [&](const Section& section) {
    return data_of(section)->info().id < detail::id_of(id);
  });
  return found != all.end() && found->id() == id ? found : nullptr;
}

}  // namespace hitchless

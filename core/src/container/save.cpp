#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <algorithm>

#include "base/key_text.hpp"
#include "container/directory.hpp"
#include "packs/packed_sections.hpp"

namespace hitchless {
namespace detail {

namespace {

Result<void> put_once(std::optional<Section>& place, Section section) {
  if (place) return repeated(data_of(section)->info());
  place = std::move(section);
  return {};
}

Result<void> put_part(SaveData& save, Section section) {
  const StreamRole role = data_of(section)->info().role;
  if (role != StreamRole::section)
    return put_once(role == StreamRole::root ? save.root : save.game_data, std::move(section));
  if (!save.sections.push_back(std::move(section)) || !save.documents.push_back({}))
    return out_of_memory();
  return {};
}

}  // namespace

Result<void> SaveData::add(Section section) {
  if (data_of(section)->info().role != StreamRole::section)
    return put_part(*this, std::move(section));
  auto movable = make_movable(section, sections.allocator());
  HITCHLESS_TRY(movable);
  return put_part(*this, std::move(*movable));
}

Result<void> SaveData::add_to_snapshot(Section section) {
  if (data_of(section)->info().id == id_of(times_section))
    return put_once(times, std::move(section));
  return SectionData::reusable(section) != nullptr ? put_part(*this, std::move(section))
                                                   : add(std::move(section));
}

Result<void> SaveData::complete(const ReadSettings& settings) {
  HITCHLESS_TRY(arrange(settings));
  return decode_roots();
}

Result<void> SaveData::arrange(const ReadSettings& settings) {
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
  return check_body_limits(size, sections.size(), settings.limits);
}

Result<void> SaveData::decode_roots() {
  for (const auto& [section, document] :
       {std::pair(&root, &root_document), std::pair(&game_data, &game_document)}) {
    if (!*section || *document) continue;
    const auto decoded = (*section)->decode();
    HITCHLESS_TRY(decoded);
    *document = *decoded;
  }
  return {};
}

void SaveData::drop_documents() noexcept {
  root_document.reset();
  game_document.reset();
  for (std::optional<Document>& document : documents) document.reset();
}

Result<void> SaveData::take_sections_from(PackStack stack, const Limits& limits) {
  auto made = make<PackedSections>(sections.allocator(), std::move(stack), sections.allocator());
  if (!made) return out_of_memory();
  const auto most = made->reserve();
  HITCHLESS_TRY(most);
  sections.truncate(0);
  documents.truncate(0);
  if (!sections.reserve(*most) || !documents.reserve(*most)) return out_of_memory();
  packed = std::move(made);
  room_for_documents =
      limits.max_decoded_size - std::min<std::uint64_t>(root->size(), limits.max_decoded_size);
  return {};
}

const PackStack* SaveData::stack() const noexcept { return packed ? &packed->stack() : nullptr; }

Result<void> SaveData::check_sections_are_known() const noexcept {
  const Error* loss = packed ? packed->opaque_loss() : nullptr;
  if (loss != nullptr) return loss->within({"it is not known which sections the save has"});
  return {};
}

namespace {

/// The section's index in `sections`, as far as they are listed.
std::optional<std::size_t> index_of_section(const SaveData& save, const Key& id) noexcept {
  const auto all = save.sections.span();
  const auto found = std::partition_point(all.begin(), all.end(), [&](const Section& section) {
    return data_of(section)->info().id < id_of(id);
  });
  if (found == all.end() || data_of(*found)->info().id != id_of(id)) return std::nullopt;
  return static_cast<std::size_t>(found - all.begin());
}

std::optional<Document> kept_document(SaveData& save, const Key& id) noexcept {
  const std::lock_guard lock(save.mutex);
  const auto index = index_of_section(save, id);
  return index ? save.documents[*index] : std::nullopt;
}

Result<Document> decode_section_of(const Save& save, const Key& id) {
  const SaveData& data = *data_of(save);
  if (data.contents && id == contents_section) return *data.contents;
  if (data.times_document && id == times_section) return *data.times_document;
  if (const PackStack* stack = data.stack()) {
    if (const Location place = stack->find(id_of(id))) return decode(place);
  } else if (const Section* section = save.find_section(id)) {
    return section->decode();
  }
  return no_such_section(id);
}

/// Gives the one that is kept, which may be another thread's.
Result<Document> keep_document(const Save& save, const Key& id, Document document) noexcept {
  SaveData& data = *data_of(save);
  const auto index = static_cast<std::size_t>(save.find_section(id) - save.sections().data());
  const std::lock_guard lock(data.mutex);
  std::optional<Document>& kept = data.documents[index];
  if (kept) return *kept;
  if (data.packed) {
    if (document.size() > data.room_for_documents) {
      return Error(ErrorCode::limit_exceeded,
                   {"keeping section ", KeyText(view_of(id)),
                    " would pass max_decoded_size: drop others, or use section_document"});
    }
    data.room_for_documents -= document.size();
  }
  return kept.emplace(std::move(document));
}

Result<Document> document_of_section(const Save& save, const Key& id, bool keeps) {
  if (auto kept = kept_document(*data_of(save), id)) return std::move(*kept);
  auto decoded = decode_section_of(save, id);
  return decoded && keeps ? keep_document(save, id, std::move(*decoded)) : decoded;
}

}  // namespace

Error no_such_section(const Key& id) noexcept {
  return {ErrorCode::not_found, {"the save has no section ", KeyText(view_of(id))}};
}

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
  detail::SaveData& data = *data_of(*this);
  if (data.packed) {
    const std::lock_guard lock(data.mutex);
    data.packed->list(data.sections);
    static_cast<void>(data.documents.resize(data.sections.size()));  // Within what is reserved.
  }
  return data.sections.span();
}

std::span<const Section> Save::lost_sections() const& noexcept {
  const detail::Shared<detail::PackedSections>& packed = data_of(*this)->packed;
  if (!packed || packed->loss() == nullptr) return {};
  static_cast<void>(sections());
  return packed->lost();
}

const std::optional<Recovery>& Save::recovery() const& noexcept { return data_of(*this)->recovery; }

std::span<const SaveInfo> Save::conflicts() const& noexcept { return data_of(*this)->conflicts; }

Result<Reader> Save::section(const Key& id, const ReadOptions& options) const& {
  const auto document = detail::document_of_section(*this, id, true);
  HITCHLESS_TRY(document);
  return document->root(options);
}

Result<Document> Save::section_document(const Key& id) const {
  return detail::document_of_section(*this, id, !data_of(*this)->packed);
}

void Save::drop_section(const Key& id) const noexcept {
  detail::SaveData& data = *data_of(*this);
  std::optional<Document> dropped;  // Freed after the lock is.
  const std::lock_guard lock(data.mutex);
  if (const auto index = detail::index_of_section(data, id)) dropped.swap(data.documents[*index]);
  if (dropped && data.packed) data.room_for_documents += dropped->size();
}

const Section* Save::find_section(const Key& id) const& noexcept {
  const std::span<const Section> all = sections();
  const auto index = detail::index_of_section(*data_of(*this), id);
  return index ? &all[*index] : nullptr;
}

}  // namespace hitchless

// Salvaging a file, and the packs that it names.
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/salvage.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/save_files.hpp>

#include <map>

#include "capture/save_settings.hpp"
#include "storage/shared_storage.hpp"
#include "store/packs/pack_folder.hpp"

namespace hitchless {
namespace detail {
namespace {

/// Finds the best that is left of each section in a manifest's packs, and says what that is. Only
/// what comes from a pack that does not open stays in memory.
class PackRescue {
 public:
  PackRescue(SalvagedFile& manifest, SharedStorage& folder, const LoadOptions& options)
      : manifest_(manifest),
        folder_(folder),
        cipher_(options.cipher),
        settings_(read_settings(options)) {}

  /// Adds to the manifest's save the sections that it does not have itself.
  Result<void> run() {
    if (!manifest_.pack_table) {
      note(
          "the list of its packs is lost, and their sections with it; another save in the folder, "
          "such as the backup, may have them");
      return {};
    }
    PackTable& table = *manifest_.pack_table;
    if (manifest_.save.sections().size() < table.digests.size())
      note("for a section that the manifest has lost, any earlier version in its packs stands in");
    table.digests.clear();
    const OpenPack open = [&](PackId id) {
      return store::open_pack(folder_, id, settings_, cipher_);
    };
    auto stack = open_stack(table, {}, open, settings_);
    HITCHLESS_TRY(stack);
    stack_ = std::move(*stack);
    for (const PackStack::Layer& layer : stack_.layers) {
      if (layer.pack->loss()) search_wreck(*layer.pack);
    }
    for (const Location& place : stack_.list()) {
      if (!found_.contains(place.id) && !is_in_manifest(place.id)) HITCHLESS_TRY(rescue(place));
    }
    SaveData& save = *data_of(manifest_.save);
    for (const auto& [id, section] : found_) HITCHLESS_TRY(save.add(section));
    // The limits bound what is held, and these sections stay in their packs.
    settings_.limits.max_decoded_size = UINT64_MAX / 2;
    settings_.limits.max_sections = UINT32_MAX;
    return save.complete(settings_);
  }

 private:
  void note(std::string what) { manifest_.damage.push_back({.what = std::move(what)}); }

  [[nodiscard]] bool is_in_manifest(const KeyId& id) const {
    return manifest_.save.find_section(Key(id)) != nullptr;
  }

  /// A pack that has lost its end may still have most of its sections.
  void search_wreck(const Pack& pack) {
    note(std::string(pack.loss()->message()) +
         (pack.is_opaque() ? "; what it held is not known, so any number of sections may be lost"
                           : ""));
    for (const PackName name : {PackName::regular, PackName::spare}) {
      const std::string file = pack_file_name(pack.id(), name);
      const auto source = folder_.open(file);
      const auto wreck = source ? salvage_file(**source, settings_) : source.error();
      if (!wreck || pack_id_of(wreck->save.metadata().id) != pack.id()) continue;
      // A pack has no root or metadata to lose, and `rescue` names the sections that matter.
      for (const Damage& damage : wreck->damage) {
        if (damage.size != 0)
          manifest_.damage.push_back({damage.offset, damage.size, damage.what, file});
      }
      for (const Section& section : wreck->save.sections()) {
        const KeyId id = id_of(section.id());
        if (stack_.find(id).pack.get() == &pack && !is_in_manifest(id)) found_.emplace(id, section);
      }
    }
  }

  Result<void> rescue(const Location& current) {
    const Error name = name_of({StreamRole::section, current.id});
    bool is_earlier = false;
    for (Location place = current; place; place = stack_.find_below(place), is_earlier = true) {
      // A lost pack has been named already.
      if (!place.version()) continue;
      if (const auto document = decode(place); !document) {
        const ErrorCode code = document.error().code();
        if (code != ErrorCode::damaged && code != ErrorCode::limit_exceeded)
          return document.error();
        note(std::string(document.error().message()));
        continue;
      }
      auto handle =
          Counted::make<MovableSection>(settings_.allocator, place, Shared<MovableSection>());
      if (!handle) return out_of_memory();
      found_.emplace(place.id, Section(Shared<SectionHandle>::adopt(handle.detach())));
      if (is_earlier) note(std::string(name.message()) + ": an earlier version stands in for it");
      return {};
    }
    note(std::string(name.message()) + " is lost");
    return {};
  }

  SalvagedFile& manifest_;
  SharedStorage& folder_;
  std::shared_ptr<const Cipher> cipher_;
  ReadSettings settings_;
  PackStack stack_;
  std::map<KeyId, Section> found_;
};

}  // namespace
}  // namespace detail

Result<Salvaged> salvage(Source& source, const LoadOptions& options) noexcept {
  return detail::without_exceptions([&]() -> Result<Salvaged> {
    auto file = detail::salvage_file(source, detail::read_settings(options));
    HITCHLESS_TRY(file);
    return Salvaged{file->save, std::move(file->damage)};
  });
}

Result<Salvaged> salvage(std::shared_ptr<Storage> folder, std::string_view name,
                         const LoadOptions& options) noexcept {
  return detail::without_exceptions([&]() -> Result<Salvaged> {
    detail::SharedStorage files(std::move(folder));
    const auto source = files.open(name);
    HITCHLESS_TRY(source);
    auto file = detail::salvage_file(**source, detail::read_settings(options));
    HITCHLESS_TRY(file);
    if (is_incremental(file->save)) HITCHLESS_TRY(detail::PackRescue(*file, files, options).run());
    return Salvaged{file->save, std::move(file->damage)};
  });
}

}  // namespace hitchless

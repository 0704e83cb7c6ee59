// salvage, for a save or a manifest with its packs.
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/detail/for_tools.hpp>
#include <hitchless/io/streams.hpp>

#include <map>

#include "files.hpp"
#include "losses.hpp"
#include "output.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

/// Finds the best that is left of each section in a manifest's packs, and says what that is. Only
/// what comes from a pack that does not open stays in memory.
class PackRescue {
 public:
  PackRescue(const detail::PackStack& stack, const Request& request)
      : stack_(stack), request_(request), losses_(&stack, request) {}

  /// Leaves out those that the manifest has given already.
  Result<std::vector<Section>> run(const Save& manifest) {
    for (const std::string& line : losses_.lines()) warn(line);
    for (const detail::PackStack::Layer& layer : stack_.layers) {
      if (layer.pack->loss()) search_wreck(*layer.pack);
    }
    for (const detail::Location& place : stack_.list()) {
      if (!found_.contains(place.id) && manifest.find_section(Key(place.id)) == nullptr) {
        HITCHLESS_TRY(rescue(place));
      }
    }
    std::vector<Section> sections;
    for (const auto& [id, section] : found_) {
      if (manifest.find_section(Key(id)) == nullptr) sections.push_back(section);
    }
    return sections;
  }

  [[nodiscard]] bool found_damage() const noexcept {
    return found_damage_ || losses_.status() != Status::fine;
  }

 private:
  /// A pack that has lost its end may still have most of its sections.
  void search_wreck(const detail::Pack& pack) {
    const std::shared_ptr<Storage> folder = folder_of(request_.input);
    for (const detail::PackName name : {detail::PackName::regular, detail::PackName::spare}) {
      const std::string file = detail::pack_file_name(pack.id(), name);
      const auto source = folder->open(file);
      const auto wreck =
          source ? detail::salvage(**source, load_options(request_)) : source.error();
      if (!wreck || detail::pack_id_of(wreck->save.metadata().id) != pack.id()) continue;
      // A pack has no root or metadata to lose, and `rescue` names the sections that matter.
      for (const detail::Damage& damage : wreck->damage) {
        if (damage.size != 0) warn(file + ": " + damage_text(damage));
      }
      std::size_t count = 0;
      for (const Section& section : wreck->save.sections()) {
        const detail::KeyId id = detail::id_of(section.id());
        if (stack_.find(id).pack.get() == &pack && found_.emplace(id, section).second) ++count;
      }
      warn(file + ": found " + count_of_sections(count) + " in it all the same");
    }
  }

  Result<void> rescue(const detail::Location& current) {
    const std::string label = "section " + json::key_text(Key(current.id), {}, &request_.names);
    bool is_earlier = false;
    for (detail::Location place = current; place; place = stack_.find_below(place)) {
      const auto section = section_at(place);
      HITCHLESS_TRY(section);
      const auto document = section->decode();
      if (document) {
        found_.emplace(place.id, *section);
        if (is_earlier) warn(label + ": an earlier version stands in for it");
        return {};
      }
      // A lost pack has been named already.
      if (place.version()) {
        if (status_for(document.error()) == Status::trouble) return document.error();
        warn(document.error().message());
      }
      found_damage_ = is_earlier = true;
    }
    warn(label + " is lost");
    return {};
  }

  const detail::PackStack& stack_;
  const Request& request_;
  Losses losses_;
  std::map<detail::KeyId, Section> found_;
  bool found_damage_ = false;
};

/// Sets `found_damage` if there is any.
Result<std::vector<Section>> rescue_packs(const detail::Salvaged& manifest, const Request& request,
                                          bool& found_damage) {
  if (is_pipe(request.input)) return needs_its_folder();
  if (!manifest.pack_table) {
    warn(
        "the list of its packs is lost, and their sections with it; another save in the folder, "
        "such as the backup, may have them");
    found_damage = true;
    return std::vector<Section>();
  }
  if (manifest.save.sections().size() < manifest.pack_table->digests.size()) {
    warn("for a section that the manifest has lost, any earlier version in its packs stands in");
  }
  const auto stack =
      detail::open_packs(folder_of(request.input), *manifest.pack_table, load_options(request));
  HITCHLESS_TRY(stack);
  PackRescue rescue(*stack, request);
  auto sections = rescue.run(manifest.save);
  found_damage = found_damage || rescue.found_damage();
  return sections;
}

}  // namespace

Result<Status> salvage(const Request& request) {
  if (same_file(request.input, request.other)) {
    return Error(ErrorCode::invalid_argument,
                 "the damaged save is never replaced; give OUT another name");
  }
  const auto salvaged = [&]() -> Result<detail::Salvaged> {
    const auto source = open_input(request.input);
    if (!source) return source.error();
    return detail::salvage(**source, load_options(request));
  }();
  if (!salvaged) return about(request.input, salvaged.error());
  const Save& save = salvaged->save;
  for (const detail::Damage& damage : salvaged->damage) warn(damage_text(damage));
  bool found_damage = !salvaged->damage.empty();
  const auto packed = is_incremental(save) ? rescue_packs(*salvaged, request, found_damage)
                                           : std::vector<Section>();
  if (!packed) return about(request.input, packed.error());
  const std::size_t sections = save.sections().size() + packed->size();
  if (found_damage && save.root().size() == 0 && sections == 0) {
    return about(request.input, {ErrorCode::damaged, "no value is intact, so nothing was written"});
  }
  HITCHLESS_TRY(write_save(save, request, save.encrypted(), *packed));
  warn("keys kept in the root: " + std::to_string(save.root().size()) +
       "; sections kept: " + std::to_string(sections));
  return found_damage ? Status::damaged_or_different : Status::fine;
}

}  // namespace hitchless::cli

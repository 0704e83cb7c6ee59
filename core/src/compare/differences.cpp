#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/contents_names.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/difference.hpp>

#include <memory>

#include "compare/differ.hpp"
#include "compare/value_text.hpp"

namespace hitchless {
namespace {

class SaveComparison {
 public:
  explicit SaveComparison(const CompareOptions& options) : given_(options) {
    options_.name_of = [this](const Key& key) -> std::string_view {
      if (const auto found = names_.find(key.value()); found != names_.end()) return found->second;
      return given_.name_of ? given_.name_of(key) : std::string_view();
    };
  }

  Result<std::vector<Difference>> run(const Save& before, const Save& after) {
    HITCHLESS_TRY(data_of(before)->check_sections_are_known());
    HITCHLESS_TRY(data_of(after)->check_sections_are_known());
    names_ = detail::names_in_contents(before);
    names_.merge(detail::names_in_contents(after));
    HITCHLESS_TRY(add({}, before.root(), after.root(), false));
    for (const Section& section : before.sections())
      HITCHLESS_TRY(add(section, after.find_section(section.id()), Difference::Change::removed));
    for (const Section& section : after.sections()) {
      if (before.find_section(section.id()) == nullptr)
        HITCHLESS_TRY(add(section, nullptr, Difference::Change::added));
    }
    return std::move(found_);
  }

 private:
  Result<void> add(const Section& section, const Section* other, Difference::Change if_lone) {
    if (found_.size() >= given_.most || section.id() == detail::times_section) return {};
    if (other != nullptr && known_equal(section, *other)) return {};
    const auto own = section.decode();
    HITCHLESS_TRY(own);
    std::string name = detail::comparing::step_text({detail::id_of(section.id()), {}}, options_);
    if (other == nullptr) {
      Difference& lone = found_.emplace_back(Difference{if_lone, std::move(name)});
      const Reader root = own->root();
      (if_lone == Difference::Change::added ? lone.after : lone.before) =
          detail::comparing::value_text(place_of(root), options_);
      return {};
    }
    const auto others = other->decode();
    HITCHLESS_TRY(others);
    return add(name, own->root(), others->root(), section.id() == detail::contents_section);
  }

  Result<void> add(const std::string& section, const Reader& before, const Reader& after,
                   bool is_contents) {
    // Any number of names may differ, and none of them counts.
    options_.most = is_contents ? SIZE_MAX : given_.most - found_.size();
    const auto keep = [&](Difference&& difference) {
      const std::string_view path = difference.path;
      const bool is_name =
          is_contents && path.substr(0, path.find('/')) == detail::contents_names.name();
      if (!is_name && found_.size() < given_.most)
        found_.emplace_back(std::move(difference)).section = section;
    };
    return for_each_difference(before, after, keep, options_);
  }

  const CompareOptions& given_;
  /// With the saves' own names, and the number that is still wanted.
  CompareOptions options_;
  std::unordered_map<std::uint64_t, std::string> names_;
  std::vector<Difference> found_;
};

}  // namespace

std::string to_string(const Difference& difference) {
  using Change = Difference::Change;
  const bool is_added = difference.change == Change::added;
  const bool is_lone = is_added || difference.change == Change::removed;
  std::string line = is_added ? "+ " : "- ";
  if (!is_lone) line = "~ ";
  if (!difference.section.empty()) line.append("section ").append(difference.section).append(": ");
  if (!difference.path.empty()) line.append(difference.path).append(": ");
  if (difference.change == Change::retyped) line += "type ";
  return line.append(difference.before).append(is_lone ? "" : " -> ").append(difference.after);
}

Result<std::vector<Difference>> differences(const Save& before, const Save& after,
                                            const CompareOptions& options) {
  return detail::without_exceptions([&] { return SaveComparison(options).run(before, after); });
}

Result<void> for_each_difference(const Reader& before, const Reader& after,
                                 const std::function<void(Difference&&)>& visit,
                                 const CompareOptions& options) {
  return detail::without_exceptions([&] {
    // Without read options, so that no report hears of this.
    const auto plain = [](detail::Place place) {
      place.options = {};
      return place;
    };
    return std::make_unique<detail::comparing::Differ>(plain(place_of(before)),
                                                       plain(place_of(after)), visit, options)
        ->run();
  });
}

bool known_equal(const Section& a, const Section& b) noexcept {
  const auto version = detail::place_of(*data_of(a)).version();
  return version && version == detail::place_of(*data_of(b)).version();
}

}  // namespace hitchless

#include <hitchless/json.hpp>

namespace hitchless::json {

// docs/scenes.md has the layout of the index.
SaveNames::SaveNames(const Save& save, const KeyNames* more) : more_(more) {
  const Section* section = save.find_section("scene-index");
  if (section == nullptr) return;
  const auto document = section->decode();
  if (!document) return;
  const auto add = [&](const std::string& name) { names_.emplace(Key::from(name).value(), name); };
  const Reader index = document->root();
  for (const Member& name : index.scope("names")) add(name.value.get(std::string()));
  for (const Member& scene : index.scope("scenes")) {
    const std::string name = scene.value.scope().get("name", std::string());
    add("scene/" + name);
    add("scene-thumbnail/" + name);
  }
  // Arrivals are numbered as they leave, and those still on their way are among the latest.
  constexpr std::uint64_t most_arrivals = 4096;
  const auto departures = index.get("departures", std::uint64_t{0});
  for (std::uint64_t age = 0; age < (std::min)(departures, most_arrivals); ++age) {
    const std::string name = "scene-arrival/" + std::to_string(departures - age);
    if (save.find_section(Key::from(name)) != nullptr) add(name);
  }
}

std::string_view SaveNames::find(std::uint64_t hash) const {
  if (const auto found = names_.find(hash); found != names_.end()) return found->second;
  return more_ != nullptr ? more_->find(hash) : std::string_view();
}

}  // namespace hitchless::json

#include <hitchless/core/detail/container/contents_names.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

namespace hitchless::detail {

std::unordered_map<std::uint64_t, std::string> names_in_contents(const Save& save) {
  const Section* section = save.find_section(contents_section);
  if (section == nullptr) return {};
  const auto document = section->decode();
  if (!document) return {};
  std::unordered_map<std::uint64_t, std::string> names;
  const auto add = [&](const std::string& name) { names.emplace(Key::from(name).value(), name); };
  const Reader index = document->root();
  for (const Member& name : index.scope(contents_names)) add(name.value.get(std::string()));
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
  return names;
}

}  // namespace hitchless::detail

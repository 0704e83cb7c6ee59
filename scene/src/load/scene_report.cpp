#include <hitchless/scene/world.hpp>

namespace hitchless {
namespace {

std::string_view words_for(SceneFinding::Kind kind) {
  switch (kind) {
    case SceneFinding::Kind::unknown_prefab:
      return "unknown prefab";
    case SceneFinding::Kind::unknown_component:
      return "unknown component";
    case SceneFinding::Kind::absent_object:
      return "absent";
    case SceneFinding::Kind::refused_data:
      return "refused data";
    case SceneFinding::Kind::in_another_scene:
      return "in another scene";
    case SceneFinding::Kind::failed_factory:
      return "failed factory";
    case SceneFinding::Kind::extra_component:
      return "extra component";
    case SceneFinding::Kind::missing_section:
      return "missing section";
    case SceneFinding::Kind::lost_section:
      return "lost section";
    case SceneFinding::Kind::not_in_save:
      return "not in the save, so it keeps its values from play";
  }
  return {};
}

}  // namespace

std::string SceneReport::text() const {
  std::string lines;
  for (const SceneFinding& finding : findings) {
    if (finding.object)
      lines.append("object ").append(std::to_string(finding.object.value)).append(": ");
    lines += words_for(finding.kind);
    if (!finding.key.name().empty()) {
      lines.append(" '").append(finding.key.name()).append("'");
    } else if (finding.key.value() != 0) {
      lines.append(" ").append(std::to_string(finding.key.value()));
    }
    if (!finding.detail.empty()) lines.append(": ").append(finding.detail);
    lines += '\n';
  }
  return lines;
}

}  // namespace hitchless

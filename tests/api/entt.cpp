#include <hitchless/entt.hpp>

#include "api/api.hpp"

void api::use_entt() {
  EnttAdapter adapter;
  CHECK(adapter.add<int>("gold", {"coins"}));
  entt::registry registry;
  const entt::entity saved = registry.create();
  registry.emplace<int>(saved, 7);
  const Result<Section> section =
      capture_section("registry", {}, [&](Writer& out) { adapter.write(out, registry); });
  const EnttReport report = *adapter.read(*section->decode(), registry, ReadOptions());
  const EntityMap& loaded = report.entities;
  CHECK(registry.get<int>(loaded(saved)) == 7 && report.unknown.empty() && report.refused == 0);
}

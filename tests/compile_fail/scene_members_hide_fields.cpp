// error: would hide its listed fields
#include <hitchless/scene.hpp>

struct Actor {
  void save(hitchless::Writer& out) const;
  void load(const hitchless::Reader& in);
};
struct Chest : Actor {
  int gold = 0;
};
HITCHLESS_FIELDS(Chest, gold)

bool add(hitchless::Scene& scene, Chest& chest) { return static_cast<bool>(scene.add(chest, {})); }

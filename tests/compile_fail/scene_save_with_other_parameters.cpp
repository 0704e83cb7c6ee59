// error: A scene cannot call this type's save
#include <hitchless/scene.hpp>

struct Chest {
  void save(hitchless::Writer& out, int version) const;
  int gold = 0;
};
HITCHLESS_FIELDS(Chest, gold)

bool add(hitchless::Scene& scene, Chest& chest) { return static_cast<bool>(scene.add(chest, {})); }

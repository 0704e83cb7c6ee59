// error: A scene cannot call this type's load
#include <hitchless/scene.hpp>

class Chest {
  void load(const hitchless::Reader& in);
};

bool add(hitchless::Scene& scene, Chest& chest) { return static_cast<bool>(scene.add(chest, {})); }

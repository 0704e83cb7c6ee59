// error: before_save and after_save must be public
#include <hitchless/scene.hpp>

struct Chest {
  void post_load(const hitchless::SaveEvent& event);
};

bool add(hitchless::Scene& scene, Chest& chest) { return static_cast<bool>(scene.add(chest, {})); }

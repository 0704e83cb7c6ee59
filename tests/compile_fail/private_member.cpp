// error: missing_health_
#include <hitchless/core/fields.hpp>

class Unit {
 public:
  int id = 0;

 private:
  int health_ = 0;
};
HITCHLESS_FIELDS(Unit, id, health_)

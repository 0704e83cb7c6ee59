// error: A field must be a data member
#include <hitchless/core/fields.hpp>

struct Unit {
  int health() const;
};
HITCHLESS_FIELDS(Unit, health)

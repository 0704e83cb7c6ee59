// error: A const member cannot be loaded
#include <hitchless/core/reader.hpp>

struct Unit {
  const int id = 0;
};
HITCHLESS_FIELDS(Unit, id)

bool load(const hitchless::Reader& in, Unit& unit) { return in.read("unit", unit); }

// error: Inherit that class publicly or virtually
#include <hitchless/writer.hpp>

struct Thing {
  int id = 0;
  float mass = 0;
};
HITCHLESS_FIELDS(Thing, id, mass)

struct Walker : Thing {};
struct Swimmer : Thing {};
struct Newt : Walker, Swimmer {};
constexpr auto hitchless_describe(hitchless::TypeTag<Newt>) {
  return hitchless::describe<Newt>("Newt", hitchless::base<Thing>());
}

void save(hitchless::Writer& out, const Newt& newt) { out.write("newt", newt); }

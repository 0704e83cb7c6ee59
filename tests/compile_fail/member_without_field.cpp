// error: List a member as field(
#include <hitchless/core/describe.hpp>

struct Unit {
  int health = 0;
};
constexpr auto hitchless_describe(hitchless::TypeTag<Unit>) {
  return hitchless::describe<Unit>("Unit", &Unit::health);
}

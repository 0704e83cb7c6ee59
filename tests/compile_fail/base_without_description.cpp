// error: needs the description of Base
#include <hitchless/core/describe.hpp>

struct Actor {};
struct Guard : Actor {};
constexpr auto hitchless_describe(hitchless::TypeTag<Guard>) {
  return hitchless::describe<Guard>("Guard", hitchless::base<Actor>());
}

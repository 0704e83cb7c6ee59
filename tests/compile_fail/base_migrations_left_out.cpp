// error: would skip that class's migrations
#include <hitchless/hitchless.hpp>

struct Actor {
  float health = 1;
};
constexpr auto hitchless_describe(hitchless::TypeTag<Actor> /*type*/) {
  const auto scale = [](const hitchless::Reader& /*in*/, Actor& actor) { actor.health /= 100; };
  return hitchless::describe<Actor>("Actor", hitchless::field("health", &Actor::health),
                                    hitchless::migrate(2, scale));
}

struct Guard : Actor {};
HITCHLESS_FIELDS(Guard, health)

bool load(const hitchless::Reader& in, Guard& guard) { return in.read("guard", guard); }

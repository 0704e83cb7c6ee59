// Pointer graphs, which format 2 added.
#include <hitchless/pointers.hpp>

#include <memory>
#include <string>
#include <vector>

#include "golden/golden.hpp"

namespace golden {
namespace graphs {

struct Gem {
  std::int32_t worth = 0;
};
HITCHLESS_FIELDS(Gem, worth)

struct Beast {
  std::string name;
  std::shared_ptr<const Gem> held;
  std::weak_ptr<Beast> rival;
  std::unique_ptr<Gem> bag;
};
HITCHLESS_FIELDS(Beast, name, held, rival, bag)

struct School {
  virtual ~School() = default;
  friend std::string_view hitchless_type_name(const School& /*school*/) { return "fireball"; }
};

struct Spell {
  virtual ~Spell() = default;
  friend std::string_view hitchless_type_name(const Spell& /*spell*/) { return "fireball"; }
};

struct Fireball : School, Spell {
  std::int32_t heat = 0;
};
HITCHLESS_FIELDS(Fireball, heat)

using Pack = std::vector<std::shared_ptr<Beast>>;

struct Spells {
  Spells() {
    expect_success(types.add<Fireball, School, Spell>("fireball"));
    context.add(types);
  }

  hitchless::TypeRegistry types;
  hitchless::Context context;
};

}  // namespace graphs

void write_graphs(hitchless::Capture& capture) {
  const auto wolf = std::make_shared<graphs::Beast>();
  const auto bear = std::make_shared<graphs::Beast>();
  const auto unsaved = std::make_shared<graphs::Beast>();
  wolf->name = "wolf";
  bear->name = "bear";
  wolf->held = bear->held = std::make_shared<graphs::Gem>(graphs::Gem{90});
  wolf->rival = bear;
  bear->rival = wolf;
  bear->bag = std::make_unique<graphs::Gem>(graphs::Gem{5});
  const auto cast = std::make_shared<graphs::Fireball>();
  cast->heat = 40;
  auto written = std::make_unique<graphs::Fireball>();
  written->heat = 7;
  const std::unique_ptr<graphs::Spell> scroll = std::move(written);

  const graphs::Spells spells;
  const auto section = hitchless::capture_section(
      "graph", {.context = &spells.context}, [&](hitchless::Writer& out) {
        out.write("wanted", bear->bag.get());
        out.write("pack", graphs::Pack{wolf, bear, nullptr, wolf});
        out.write("forgotten", std::weak_ptr(unsaved));
        out.scope("altar", [&](hitchless::Writer& altar) {
          altar.write("spell", std::shared_ptr<graphs::Spell>(cast));
          altar.write("school", std::shared_ptr<graphs::School>(cast));
        });
        out.write("scroll", scroll);
        out.write("read", scroll.get());
      });
  if (expect_success(section)) capture.carry(*section);
}

void check_graphs(const hitchless::Save& save) {
  const graphs::Spells spells;
  const auto document = save.sections().front().decode();
  if (!expect_success(document)) return;
  const hitchless::Reader in = document->root({.context = &spells.context});

  const auto* wanted = in.get<graphs::Gem*>("wanted", nullptr);
  const auto pack = in.get("pack", graphs::Pack());
  if (!expect(pack.size() == 4 && pack[0] && pack[1] && !pack[2] && pack[3] == pack[0], "the pack"))
    return;
  expect(pack[0]->name == "wolf" && pack[1]->name == "bear", "the names");
  expect(pack[0]->held == pack[1]->held && pack[0]->held.use_count() == 2 &&
             pack[0]->held->worth == 90,
         "the shared gem");
  expect(pack[0]->rival.lock() == pack[1] && pack[1]->rival.lock() == pack[0], "the rivals");
  expect(wanted != nullptr && wanted == pack[1]->bag.get() && wanted->worth == 5, "the wanted gem");
  expect(in.get("forgotten", std::weak_ptr(pack[0])).expired(), "the weak pointer to no object");

  const auto spell = in.scope("altar").get("spell", std::shared_ptr<graphs::Spell>());
  const auto school = in.scope("altar").get("school", std::shared_ptr<graphs::School>());
  const auto* cast = static_cast<const graphs::Fireball*>(spell.get());
  expect(cast != nullptr && cast->heat == 40 && cast == school.get(), "one object as two bases");
  const auto scroll = in.get("scroll", std::unique_ptr<graphs::Spell>());
  expect(scroll && in.get<graphs::Spell*>("read", nullptr) == scroll.get() &&
             static_cast<const graphs::Fireball&>(*scroll).heat == 7,
         "the scroll");
}

}  // namespace golden

// pointers.md and standard-types.md, and the classes of types.md.
#include <hitchless/core/declare.hpp>
#include <hitchless/pointers.hpp>
#include <hitchless/standard_types.hpp>

#include "api/api.hpp"

namespace api::graphs {

struct Journal;

class Door {
 public:
  explicit Door(unsigned width) : width_(width & 7U) {}
  [[nodiscard]] unsigned width() const { return width_; }

 private:
  friend Door hitchless_construct(TypeTag<Door> /*tag*/) { return Door(0); }
  friend HITCHLESS_FIELDS(Door, width_)

      unsigned width_ : 3;
};

struct Room {
  std::shared_ptr<const Door> door;
  std::weak_ptr<Room> next;
  const Door* watched = nullptr;
  std::minstd_rand dice{7};
};
HITCHLESS_FIELDS(Room, door, next, watched, dice)
HITCHLESS_HOT(Room)

}  // namespace api::graphs

HITCHLESS_DECLARE(api::graphs::Journal)

namespace api::graphs {

struct Journal {
  int pages = 0;
};
HITCHLESS_FIELDS(Journal, pages)

}  // namespace api::graphs

HITCHLESS_DEFINE(api::graphs::Journal)

void api::use_graphs() {
  const auto room = std::make_shared<graphs::Room>();
  room->door = std::make_shared<graphs::Door>(5);
  room->next = room;
  room->watched = room->door.get();
  room->dice.discard(3);
  const auto save = snapshot([&](Writer& out) {
    out.write("room", room);
    out.write("journal", graphs::Journal{4});
  });

  ObjectGraph graph;
  Context context;
  context.add(graph);
  const auto loaded =
      save->root({.context = &context}).get("room", std::shared_ptr<graphs::Room>());
  CHECK(loaded && loaded->next.lock() == loaded && loaded->watched->width() == 5);
  CHECK(loaded->dice == room->dice && save->root().get("journal", graphs::Journal()).pages == 4);
  const Value stored = save->root().value("room");
  CHECK(stored.kind() == Kind::reference);
  CHECK(stored.target().scope().value("next").identity() == stored.identity());
}

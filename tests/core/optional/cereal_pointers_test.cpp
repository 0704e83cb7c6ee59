// The bridge: pointers to types with cereal functions.
#include <hitchless/cereal.hpp>

#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::cereal_pointers_test {

using cereal::make_nvp;
using std::make_shared;
using std::shared_ptr;
using test::holding;
using test::load_as;

struct Thing {
  virtual ~Thing() = default;
  int weight = 0;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(CEREAL_NVP(weight));
  }
};

struct Glowing {
  virtual ~Glowing() = default;
  [[nodiscard]] virtual int light() const = 0;
  template <class Archive>
  void serialize(Archive& /*archive*/) {}
};

struct Weapon : Thing {
  int damage = 0;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(cereal::base_class<Thing>(this), CEREAL_NVP(damage));
  }
};

/// Two steps from `Thing`, at another address, and with no default constructor. It loads without a
/// name what it saves with one.
struct Torch : Glowing, Weapon {
  explicit Torch(int start) : fuel(start) {}
  [[nodiscard]] int light() const override { return fuel; }
  const int fuel;

  template <class Archive>
  void serialize(Archive& archive, std::uint32_t /*version*/) {
    archive(CEREAL_NVP(fuel), cereal::base_class<Weapon>(this));
  }
  template <class Archive>
  static void load_and_construct(Archive& archive, cereal::construct<Torch>& construct,
                                 std::uint32_t version) {
    int stored = 0;
    archive(stored);
    if (stored < 0 || version != 3) throw cereal::Exception("burnt out");
    construct(stored);
    archive(cereal::base_class<Weapon>(construct.ptr()));
  }
};

struct Unregistered : Thing {};

/// It has moved to a description, and keeps its line for cereal.
struct Coin : Thing {};
HITCHLESS_FIELDS(Coin, weight)

struct Bag {
  shared_ptr<Thing> first;
  shared_ptr<const Thing> second;
  std::weak_ptr<Glowing> lamp;
  std::vector<std::unique_ptr<Thing>> owned;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(CEREAL_NVP(first), CEREAL_NVP(second), CEREAL_NVP(lamp), CEREAL_NVP(owned));
  }
};

struct BagWithoutFirst {
  shared_ptr<Thing> second;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(CEREAL_NVP(second));
  }
};

struct Room;
struct Door {
  std::weak_ptr<Room> room;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(room);
  }
};
struct Room : std::enable_shared_from_this<Room> {
  explicit Room(std::unique_ptr<const Door> its) : door(std::move(its)) {}
  std::unique_ptr<const Door> door;

  template <class Archive>
  void save(Archive& archive) const {
    archive(door);
  }
  template <class Archive>
  static void load_and_construct(Archive& archive, cereal::construct<Room>& construct) {
    std::unique_ptr<const Door> loaded;
    archive(loaded);
    construct(std::move(loaded));
  }
};

class Link {
 public:
  explicit Link(shared_ptr<Link> after) : next(std::move(after)) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() {
    while (next.use_count() == 1) next = std::move(next->next);
  }

  shared_ptr<Link> next;
  shared_ptr<Door> door = make_shared<Door>();
  int length = 0;

 private:
  friend class cereal::access;
  Link() = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(next, door);
    length = next ? next->length + 1 : 1;
  }
};

namespace described {

struct Thing {
  virtual ~Thing() = default;
  int weight = 0;
};
HITCHLESS_FIELDS(Thing, weight)

struct Weapon : Thing {
  int damage = 0;
};
HITCHLESS_FIELDS(Weapon, weight, damage)

struct Bag {
  shared_ptr<Thing> first;
  shared_ptr<Thing> second;
  std::vector<std::unique_ptr<Thing>> owned;
};
HITCHLESS_FIELDS(Bag, first, second, owned)

}  // namespace described
}  // namespace hitchless::cereal_pointers_test

CEREAL_CLASS_VERSION(hitchless::cereal_pointers_test::Torch, 3)
CEREAL_REGISTER_TYPE_WITH_NAME(hitchless::cereal_pointers_test::Weapon, "Weapon")
CEREAL_REGISTER_TYPE(hitchless::cereal_pointers_test::Torch)
CEREAL_REGISTER_TYPE(hitchless::cereal_pointers_test::Coin)
CEREAL_REGISTER_POLYMORPHIC_RELATION(hitchless::cereal_pointers_test::Glowing,
                                     hitchless::cereal_pointers_test::Torch)
CEREAL_REGISTER_POLYMORPHIC_RELATION(hitchless::cereal_pointers_test::Thing,
                                     hitchless::cereal_pointers_test::Coin)

namespace hitchless::cereal_pointers_test {

Bag bag_with(const shared_ptr<Weapon>& weapon) {
  Bag bag{weapon, weapon, {}, {}};
  weapon->weight = 2;
  weapon->damage = 5;
  bag.owned.push_back(std::make_unique<Thing>());
  bag.owned.push_back(std::make_unique<Weapon>(*weapon));
  bag.owned.push_back(nullptr);
  bag.owned[0]->weight = 7;
  return bag;
}

TEST(CerealPointers, RegisteredClassesComeBackSharedAndWhole) {
  const auto torch = make_shared<Torch>(9);
  Bag bag = bag_with(torch);
  bag.lamp = torch;
  bag.owned.push_back(std::make_unique<Torch>(4));
  bag.owned.push_back(std::make_unique<Coin>());

  const auto loaded = load_as<Bag>(bag);
  ASSERT_TRUE(loaded.accepted) << loaded.report;
  const Bag& back = loaded.value;
  EXPECT_EQ(back.first, back.second);
  EXPECT_EQ(dynamic_cast<Torch&>(*back.first).damage, 5);
  EXPECT_EQ(back.lamp.lock().get(), dynamic_cast<Glowing*>(back.first.get()));
  EXPECT_EQ(back.lamp.lock()->light(), 9);
  EXPECT_EQ(back.owned.at(0)->weight, 7);
  EXPECT_EQ(dynamic_cast<Weapon&>(*back.owned.at(1)).damage, 5);
  EXPECT_EQ(back.owned.at(2), nullptr);
  EXPECT_EQ(dynamic_cast<Torch&>(*back.owned.at(3)).fuel, 4);
  EXPECT_NE(dynamic_cast<Coin*>(back.owned.at(4).get()), nullptr);
}

TEST(CerealPointers, ObjectAndItsNameSurviveTheRemovalOfTheirFirstMention) {
  const auto loaded = load_as<BagWithoutFirst>(bag_with(make_shared<Weapon>()));
  ASSERT_TRUE(loaded.accepted) << loaded.report;
  EXPECT_EQ(dynamic_cast<Weapon&>(*loaded.value.second).damage, 5);
}

TEST(CerealPointers, GraphMovesToDescriptions) {
  TypeRegistry types;
  ASSERT_TRUE(types.add<described::Thing>("Thing"));
  ASSERT_TRUE((types.add<described::Weapon, described::Thing>("Weapon")));
  Context context;
  context.add(types);
  const Document document = holding(bag_with(make_shared<Weapon>()));
  const auto loaded = test::reload(document, described::Bag(), {.context = &context});
  ASSERT_TRUE(loaded.accepted) << loaded.report;
  EXPECT_EQ(loaded.value.first, loaded.value.second);
  EXPECT_EQ(dynamic_cast<described::Weapon&>(*loaded.value.first).damage, 5);
  EXPECT_EQ(loaded.value.owned.at(0)->weight, 7);
  EXPECT_EQ(loaded.value.owned.at(1)->weight, 2);
}

TEST(CerealPointers, UnregisteredClassFailsTheSaveAndIsNeverSliced) {
  const shared_ptr<Thing> thing = make_shared<Unregistered>();
  const auto bytes = test::encode([&](Writer& out) { out.write("v", thing); });
  ASSERT_FALSE(bytes);
  EXPECT_NE(bytes.error().message().find("CEREAL_REGISTER_TYPE"), std::string_view::npos);
}

TEST(CerealPointers, ObjectThatIsNotConstructedLeavesItsPointerAlone) {
  Bag bag;
  bag.first = make_shared<Torch>(-1);
  bag.owned.push_back(std::make_unique<Torch>(-1));
  const Document document = holding(bag);
  Bag loaded;
  const auto read = document.root().try_read("v", loaded);
  ASSERT_FALSE(read);
  EXPECT_NE(read.error().message().find("burnt out"), std::string_view::npos);
  EXPECT_EQ(loaded.first, nullptr);
  EXPECT_TRUE(loaded.owned.empty());
}

TEST(CerealPointers, UniquePointerGetsANewObject) {
  const std::unique_ptr<Thing> saved = std::make_unique<Torch>(1);
  const auto loaded = load_as<std::unique_ptr<Thing>>(saved, std::make_unique<Torch>(2));
  EXPECT_EQ(dynamic_cast<Torch&>(*loaded.value).fuel, 1);
}

TEST(CerealPointers, ObjectUnderConstructionCanBePointedBackTo) {
  const auto room = make_shared<Room>(nullptr);
  room->door = std::make_unique<Door>(Door{room});
  const shared_ptr<Room> loaded = load_as<shared_ptr<Room>>(room).value;
  ASSERT_NE(loaded, nullptr);
  EXPECT_EQ(loaded->door->room.lock(), loaded);
  EXPECT_EQ(loaded->shared_from_this(), loaded);
}

TEST(CerealPointers, LongChainLoadsFromItsEndWithPrivateConstructors) {
  shared_ptr<Link> chain;
  for (int i = 0; i < 3000; ++i) chain = make_shared<Link>(chain);
  const Document document = holding(chain);
  shared_ptr<Link> loaded;
  const auto read = document.root().try_read("v", loaded);
  ASSERT_TRUE(read) << read.error().message();
  EXPECT_EQ(loaded->length, 3000);
}

}  // namespace hitchless::cereal_pointers_test

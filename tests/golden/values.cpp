#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/core/game_types.hpp>
#include <hitchless/core/type_registry.hpp>

#include <bitset>
#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <variant>
#include <vector>

#include "golden/golden.hpp"

namespace golden {
namespace {

using hitchless::Key;
using hitchless::Reader;
using hitchless::Writer;

enum class Faction : std::int16_t { rebels = -300, guards = 7 };

enum class Season : std::uint8_t { spring, autumn };
HITCHLESS_ENUM(Season, spring, autumn)

struct Item {
  std::uint32_t id = 0;
  std::uint16_t count = 0;
  bool operator==(const Item&) const = default;
};
HITCHLESS_FIELDS(Item, id, count)

using Loot = std::variant<std::monostate, std::int32_t, std::string, Item, std::vector<float>>;

struct Unit {
  std::uint64_t id = 0;
  hitchless::Vec3f position;
  std::string name;
  bool alive = false;
  std::vector<Item> items;
  Faction faction{};
  std::optional<std::int32_t> target;
  std::vector<std::uint16_t> path;
  bool operator==(const Unit&) const = default;
};
HITCHLESS_FIELDS(Unit, id, position, name, alive, items, faction, target, path)

struct Tree {
  std::int32_t value = 0;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};
HITCHLESS_FIELDS(Tree, value, children)

struct Numbered {
  std::int32_t score = 0;
  bool operator==(const Numbered&) const = default;
};
constexpr auto hitchless_describe(hitchless::TypeTag<Numbered> /*tag*/) {
  return hitchless::describe<Numbered>("Numbered",
                                       hitchless::field("score", &Numbered::score).id(5));
}

struct Weapon {
  virtual ~Weapon() = default;
  [[nodiscard]] virtual std::int32_t damage() const = 0;
};
std::string_view hitchless_type_name(const Weapon& /*weapon*/) { return "sword"; }

struct Sword final : Weapon {
  std::int32_t edge = 0;
  [[nodiscard]] std::int32_t damage() const override { return edge; }
};
HITCHLESS_FIELDS(Sword, edge)

std::vector<Unit> units(std::uint32_t count) {
  std::vector<Unit> all(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto small = static_cast<std::uint16_t>(i);
    all[i] = {std::uint64_t{0x0102'0304'0506'0000} + i,
              {static_cast<float>(i) / 4, 1.5F, -static_cast<float>(i)},
              "unit " + std::to_string(i),
              i % 3 != 0,
              std::vector<Item>(i % 3, Item{1000 + i, small}),
              i % 2 == 0 ? Faction::rebels : Faction::guards,
              i % 4 == 0 ? std::optional(-static_cast<std::int32_t>(i)) : std::nullopt,
              std::vector<std::uint16_t>(i % 5, small)};
  }
  return all;
}

std::vector<Item> stock() {
  std::vector<Item> all;
  all.reserve(150);
  for (std::uint16_t i = 0; i < 150; ++i) all.push_back({0x0001'0001U * i, i});
  return all;
}

template <class T>
constexpr std::array<T, 2> extremes{std::numeric_limits<T>::lowest(),
                                    std::numeric_limits<T>::max()};

/// Calls `visit(key, value)` for what the root holds outside its scopes.
template <class Visit>
void each_value(const Visit& visit) {
  using hitchless::detail::bit_cast;
  visit("true", true);
  visit("false", false);
  visit("i8", extremes<std::int8_t>[0]);
  visit("u8", extremes<std::uint8_t>[1]);
  visit("i16", std::int16_t{-0x0102});
  visit("u16", std::uint16_t{0xF1F2});
  visit("i32", std::int32_t{-0x0102'0304});
  visit("u32", std::uint32_t{0xF1F2'F3F4});
  visit("i64", extremes<std::int64_t>[0]);
  visit("u64", std::uint64_t{0xF1F2'F3F4'F5F6'F7F8});
  visit("f32", 0.1F);
  visit("f64", 0.1);
  visit("f32 nan", bit_cast<float>(std::uint32_t{0x7FC1'2345}));
  visit("f64 nan", bit_cast<double>(std::uint64_t{0xFFF8'0000'1234'5678}));
  visit("f32 minus zero", -0.0F);
  visit("f64 minus zero", -0.0);
  visit("f32 infinity", std::numeric_limits<float>::infinity());
  visit("f64 least", std::numeric_limits<double>::denorm_min());
  visit("i64 extremes", extremes<std::int64_t>);
  visit("f32 extremes", extremes<float>);
  visit("char", static_cast<char>(0xE9));
  visit("enum", Faction::rebels);

  visit("text", std::string("Zoë 世界 🗡"));
  visit("empty text", std::string());
  visit("text with nul", std::string("a\0b", 3));
  visit("long text", std::string(300, 'x'));
  visit("blob", std::vector{std::byte{0}, std::byte{0x80}, std::byte{0xFF}});

  visit("numbers", std::vector<std::int32_t>{1, -2, 0x0102'0304});
  visit("no numbers", std::vector<std::int32_t>());
  visit("flags", std::vector{true, false, true});
  visit("table", std::vector<std::vector<std::string>>{{"a", "b"}, {}, {""}});
  visit("set", std::set<std::int32_t>{3, 1, 2});
  visit("map", std::map<std::string, std::int32_t>{{"gold", 12}, {"wood", -1}});
  visit("tuple", std::tuple<std::uint8_t, std::string, double>(1, "two", 3.5));
  visit("some", std::optional<std::int32_t>(42));
  visit("none", std::optional<std::int32_t>());

  visit("tree", Tree{1, {{2, {{3, {}}}}, {4, {}}}});
  visit("numbered", Numbered{99});
  visit("vector", hitchless::Vec3f{1, 2, 3});
  visit("quaternion", hitchless::Quatf{0.5F, -0.5F, 0.5F, -0.5F});
  visit("color", hitchless::Colorf{1, 0.5F, 0.25F, 0.75F});
  visit("matrix", hitchless::Mat3f{{{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}}});
  visit("guid", hitchless::Guid{0x0011'2233'4455'6677, 0x8899'AABB'CCDD'EEFF});
  visit("season", Season::autumn);
  visit("variants", std::vector<Loot>{std::monostate(), 5, "gem", Item{8, 2}, std::vector{1.5F}});
  visit("duration", std::chrono::duration<std::int32_t, std::ratio<1, 60>>(90));
  visit("time point", hitchless::Timestamp(std::chrono::microseconds(-1'000'000)));
  visit("bits", std::bitset<3>(0b110));

  visit(Key::from("clé"), std::int32_t{1});
  visit(Key::number(0xFFFF'FFFF'FFFF'FFFE), std::int32_t{2});
}

template <class T>
void expect_value(const Reader& in, const Key& key, const T& expected) {
  T found{};
  const bool was_read = in.read(key, found);
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::array<std::byte, sizeof(T)>;
    using hitchless::detail::bit_cast;
    expect(was_read && bit_cast<Bits>(found) == bit_cast<Bits>(expected), key.name());
  } else {
    expect(was_read && found == expected, key.is_number() ? "a numbered key" : key.name());
  }
}

constexpr std::uint32_t army_size = 120;

}  // namespace

const hitchless::Context& context() {
  static hitchless::TypeRegistry types;
  static hitchless::Context with_types;
  if (types.find<Sword>() == nullptr) {
    expect_success(types.add<Sword, Weapon>("sword"));
    with_types.add(types);
  }
  return with_types;
}

void write_values(hitchless::Capture& capture) {
  // Open while the root is written, so that their blocks interleave.
  hitchless::SectionWriter army = capture.begin_section("army", 4);
  army.writer().write("units", units(army_size));
  army.writer().write("stock", stock());

  Writer& out = capture.root();
  each_value([&](const Key& key, const auto& value) { out.write(key, value); });
  out.scope("outer", [](Writer& outer) {
    outer.write("twice", std::int32_t{1});
    outer.scope("inner", [](Writer& inner) { inner.write("depth", std::int32_t{2}); });
    outer.scope("empty", [](Writer& /*empty*/) {});
    outer.write("twice", std::int32_t{3});
  });
  auto sword = std::make_unique<Sword>();
  sword->edge = 17;
  out.write("weapon", std::unique_ptr<Weapon>(std::move(sword)));
  out.write("no weapon", std::unique_ptr<Weapon>());

  const std::vector<Unit> squad = units(5);
  hitchless::detail::write_part<Unit>(army.writer(), "squad", 5, 3, &squad[3], 2);
  army.writer().write("between", true);
  hitchless::detail::write_part<Unit>(army.writer(), "squad", 5, 0, squad.data(), 3);
  army.finish();

  capture.section(Key::number(7), [](Writer& seventh) { seventh.write("item", Item{7, 1}); });
  capture.section("empty", [](Writer& /*empty*/) {});
  capture.game_metadata([](Writer& menu) { menu.write("chapter", std::int32_t{9}); });
}

void check_values(const hitchless::Save& save) {
  const Reader in = save.root({.context = &context()});
  expect(in.data_version() == 3, "the root's data version");
  each_value([&](const Key& key, const auto& value) { expect_value(in, key, value); });
  const Reader outer = in.scope("outer");
  expect_value(outer, "twice", std::int32_t{3});
  expect_value(outer.scope("inner"), "depth", std::int32_t{2});
  expect(outer.scope("empty") && outer.size() == 3, "the empty scope");
  std::unique_ptr<Weapon> weapon;
  expect(in.read("weapon", weapon) && weapon && weapon->damage() == 17, "weapon");
  expect(in.read("no weapon", weapon) && !weapon, "no weapon");

  expect(save.sections().size() == 3, "the number of sections");
  const auto army = save.section("army");
  const auto seventh = save.section(Key::number(7));
  const auto empty = save.section("empty");
  if (expect_success(army) && expect_success(seventh) && expect_success(empty)) {
    expect(army->data_version() == 4 && seventh->data_version() == 3,
           "the sections' data versions");
    expect_value(*army, "units", units(army_size));
    expect_value(*army, "stock", stock());
    expect_value(*army, "squad", units(5));
    expect_value(*seventh, "item", Item{7, 1});
    expect(empty->size() == 0, "the empty section");
  }
  expect_value(save.game_metadata(), "chapter", std::int32_t{9});
}

}  // namespace golden

// Describing, writing and reading values.
#include <variant>

#include "api/api.hpp"

namespace api::values {
namespace {

struct Point {
  float v[2];
};
struct Turn {
  float w, x, y, z;
};
struct Tint {
  float red, green, blue;
};
struct Grid {
  float m[4];
};
struct Asleep {};
struct Actor {
  int id = 0;
  int cache = 0;
};
enum class Season { spring, winter };
enum class Weapon { sword = 5 };
HITCHLESS_VECTOR(Point, v[0], v[1])
HITCHLESS_QUATERNION(Turn, x, y, z, w)
HITCHLESS_COLOR(Tint, red, green, blue)
HITCHLESS_MATRIX(Grid, 2, m[2 * row + column])
HITCHLESS_NO_FIELDS(Asleep)
HITCHLESS_COMPLETE(Asleep);
HITCHLESS_FIELDS(Actor, id)
HITCHLESS_COMPLETE_IGNORING(Actor, cache);
HITCHLESS_ENUM(Season, spring, winter)

constexpr auto hitchless_enum(TypeTag<Weapon>) {
  return describe_enum("Weapon", enumerator("sword", Weapon::sword).formerly("blade").formerly(0));
}
HITCHLESS_ENUM_FALLBACK(Weapon, sword)

struct Bag : std::vector<int> {};
HITCHLESS_CONTAINER(Bag)

struct Row {
  void set_length(std::size_t length) { items.resize(length); }
  auto begin() { return items.begin(); }
  auto end() { return items.end(); }
  auto begin() const { return items.begin(); }
  auto end() const { return items.end(); }
  std::vector<int> items;
};
HITCHLESS_LIST(set_length, Row)

struct Guard : Actor {
  int health = 0, rank = 0, steps = 0;
  int get_rank() const { return rank; }
  void set_rank(int value) { rank = value; }
};
constexpr auto hitchless_describe(TypeTag<Guard>) {
  return describe<Guard>("Guard", base<Actor>(),
                         field("health", &Guard::health).id(1).formerly("hp"),
                         property("rank", &Guard::get_rank, &Guard::set_rank),
                         migrate(3, [](const Reader&, Guard& guard) { ++guard.steps; }),
                         after_load([](const Reader&, Guard& guard) { ++guard.steps; }));
}

struct Keyed {
  int mass = 0;
};
struct Converted {
  int handle = 0;
};
HITCHLESS_NAME(Keyed, "Keyed", "Former")

struct Effect {
  virtual ~Effect() = default;
  virtual std::string_view kind() const = 0;
};
inline std::string_view hitchless_type_name(const Effect& effect) { return effect.kind(); }
struct Poison : Effect {
  std::string_view kind() const override { return "Poison"; }
  int damage = 0;
};
HITCHLESS_FIELDS(Poison, damage)

}  // namespace
}  // namespace api::values

template <>
struct hitchless::Formatter<api::values::Keyed> {
  static void write(Writer& out, const api::values::Keyed& value) { out.write("mass", value.mass); }
  static bool read(const Reader& in, api::values::Keyed& value) {
    return in.read("mass", value.mass);
  }
};

template <>
struct hitchless::Formatter<api::values::Converted> {
  static int to_saved(const api::values::Converted& value) { return value.handle; }
  static void from_saved(int saved, api::values::Converted& value, const Context& context) {
    value.handle = saved + *context.find<int>();
  }
};

namespace api::values {
namespace {

static_assert(Vec2f{1, 2}.y == 2 && Vec3f{}.z == 0 && Vec4f{}.w == 0 && Quatf{}.w == 1);
static_assert(Vec2d{}.x == 0 && Vec3d{}.x == 0 && Vec4d{}.x == 0 && Colorf{}.a == 1);
static_assert(Vec2i{}.x == 0 && Vec3i{}.x == 0 && Vec4i{}.x == 0 && Guid{1, 2}.low == 2);
static_assert(Mat3f{}.columns[2][2] == 1 && Mat4f{}.columns[3][3] == 1);

// Games store these numbers, so none may change.
static_assert(int(ErrorCode::invalid_argument) == 1 && int(ErrorCode::mismatch) == 18);
static_assert(int(Kind::boolean) == 3 && int(Kind::scope) == 16 && int(Kind::duration) == 21);
static_assert(int(Role::guid) == 6 && int(SaveKind::automatic) == 2);

void use_keys_and_errors() {
  const Key key = Key::from("gold");
  CHECK(key == Key("gold") && key.name() == "gold");
  CHECK(Key::number(1).is_number());
  const Result<int> failed = Error(ErrorCode::io, {"block ", 3}).within({"slot"});
  CHECK(!failed && failed.error().message() == "slot: block 3");
  CHECK(to_string(failed.error().code()) == "io" && *Result<int>(4) == 4 && Result<void>());
}

void write_all(Writer& out) {
  Poison poison;
  poison.damage = 9;
  out.write("guard", Guard{{1}, 2, 3});
  out.write("effect", std::unique_ptr<Effect>(std::make_unique<Poison>(poison)));
  out.write("choice", std::variant<int, Keyed>(Keyed{4}));
  out.write("handle", Converted{5});
  out.write("math", std::tuple(Point{{1, 2}}, Turn{}, Tint{}, Grid{}));
  out.write("names", std::pair(Season::winter, Weapon::sword));
  out.scope("list", [](Writer& inner) { inner.write(Key::number(0), std::vector{6, 7}); });
  out.context().find<TypeRegistry>()->find<Poison>()->write(out, &poison);
  CHECK(!out.failed());
}

void read_all(const Reader& in) {
  const Guard guard = in.get("guard", Guard());
  CHECK(guard.id == 1 && guard.health == 2 && guard.rank == 3 && guard.steps == 1);
  std::unique_ptr<Effect> effect;
  CHECK(in.read("effect", effect) && effect->kind() == "Poison");
  CHECK(std::get<Keyed>(in.get("choice", std::variant<Keyed, int>())).mass == 4);
  CHECK(in.get("handle", Converted()).handle == 105);
  CHECK(std::get<0>(in.get("math", std::tuple<Vec2f, Quatf, Tint, Grid>())) == Vec2f{1, 2});
  CHECK(in.get("names", std::pair<Season, Weapon>()) == std::pair(Season::winter, Weapon::sword));
  CHECK(in.get("absent", "none") == "none" && in.contains("list") && in.size() == 8);
  const Value numbers = in.scope("list").value(Key::number(0));
  Row row;
  CHECK(numbers.try_read(row) && row.items.size() == 2 && numbers.get(Bag()).back() == 7);
  CHECK(in.try_read("absent", row).error().code() == ErrorCode::not_found);
  CHECK(in && in.data_version() == 2 && in.report() == nullptr);

  Poison poison;
  const RegisteredType* type = in.context().find<TypeRegistry>()->find("Venom");
  CHECK(type->name() == "Poison" && type->read(in.value(type->key()), &poison) &&
        poison.damage == 9);
}

void explore(const Reader& in) {
  const Value guard = in.value("guard");
  CHECK(guard.kind() == Kind::record && guard.role() == Role::none && guard.type_name() == "Guard");
  CHECK(to_string(guard.kind()) == "record" && guard.scope().contains("id"));
  int sum = 0;
  for (const Member& member : in.scope("list")) {
    CHECK(member.key.is_number() && member.name.empty() && member.value.size() == 2);
    CHECK(member.value[0].read(sum));
    for (const Value element : member.value.elements()) sum += element.get(0);
  }
  CHECK(sum == 19 && snapshot([&](Writer& out) { out.write("copy", guard); }));
}

void use_report(const Save& save) {
  LoadReport report;
  const Reader in = save.root({.report = &report, .missing = Missing::reset, .strict = true});
  CHECK(in.get("absent", 1) == 1 && report.count(FindingKind::defaulted) == 1);
  report.add(FindingKind::other, in, "a scope");
  report.add(FindingKind::refused, in.value("guard"), "a value");
  report.add(FindingKind::broken_reference, "path", "a path", "example");
  const Finding first = report.findings().front();
  CHECK(to_string(first.kind) == "defaulted" && first.path == first.example && first.count == 1);
  CHECK(!report.check() && !report.text().empty());
  report.clear();
  CHECK(report.empty());
}

}  // namespace
}  // namespace api::values

void api::use_values() {
  values::use_keys_and_errors();
  TypeRegistry types;
  CHECK(types.add<values::Poison, values::Effect>("Poison", {"Venom"}));
  int first_handle = 100;
  Context context;
  CHECK(context.add(types) && context.add(first_handle) && Context::capacity >= 16);
  const Result<Save> save =
      snapshot({.data_version = 2, .record_names = true, .context = &context}, values::write_all);
  values::read_all(save->root({.context = &context}));
  values::explore(save->root());
  values::use_report(*save);
}

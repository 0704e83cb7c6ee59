// The long form of a description, formatters, and the completeness check.
#include <hitchless/core/complete.hpp>

#include <gtest/gtest.h>

#include <memory>
#include <variant>

#include "support/reload.hpp"

namespace hitchless::describe_test {

using test::holding;
using test::load_as;
using test::reload;

struct Actor {
  int id = 0;
};
HITCHLESS_FIELDS(Actor, id)

class Guard : public Actor {
 public:
  Guard() = default;
  Guard(int own_id, int secret, std::string title) : Actor{own_id}, secret_(secret) {
    set_title(std::move(title));
  }
  [[nodiscard]] int secret() const { return secret_; }
  [[nodiscard]] const std::string& title() const { return title_; }
  void set_title(std::string title) {
    title_ = std::move(title);
    ++sets;
  }

  int sets = 0;

 private:
  friend constexpr auto hitchless_describe(TypeTag<Guard>) {
    return describe<Guard>("Guard", base<Actor>(), field("secret", &Guard::secret_).id(7),
                           property("title", &Guard::title, &Guard::set_title));
  }

  int secret_ = 0;
  std::string title_;
};

TEST(Describe, ReachesBasesPrivateMembersAndProperties) {
  const Document document = holding(Guard(1, 2, "sir"));
  const Reader stored = document.root().scope("v");
  EXPECT_EQ(stored.get("id", 0), 1);
  EXPECT_EQ(stored.get(Key::number(7), 0), 2);
  EXPECT_EQ(stored.size(), 3U);
  const Guard loaded = load_as<std::vector<Guard>>(std::vector{Guard(1, 2, "sir")}).value.at(0);
  EXPECT_EQ(loaded.id, 1);
  EXPECT_EQ(loaded.secret(), 2);
  EXPECT_EQ(loaded.title(), "sir");
  EXPECT_EQ(loaded.sets, 1);
  EXPECT_EQ(
      reload(holding(Actor{5}), Guard(1, 2, "sir"), {.missing = Missing::reset}).value.title(), "");
}

template <class T>
struct Range {
  T low{};
  T high{};
};
template <class T>
constexpr auto hitchless_describe(TypeTag<Range<T>>) {
  return describe<Range<T>>("Range", field("low", &Range<T>::low), field("high", &Range<T>::high));
}
HITCHLESS_NAME(Range<float>, "FloatRange")

TEST(Describe, CoversEveryInstanceOfAClassTemplate) {
  EXPECT_EQ(load_as<Range<float>>(Range<int>{1, 2}).value.high, 2);
  using Either = std::variant<Range<int>, Range<float>>;
  EXPECT_EQ(std::get<1>(load_as<Either>(Either(Range<float>{1, 2})).value).high, 2);
}

struct Body {
  float mass = 0;
  float inverse_mass = 0;
  int world = 0;
};
struct Angle {
  float radians = 0;
};
struct Handle {
  std::size_t index = 0;
};
using Assets = std::vector<std::string>;

}  // namespace hitchless::describe_test

template <>
struct hitchless::Formatter<hitchless::describe_test::Body> {
  static void write(Writer& out, const describe_test::Body& body) { out.write("mass", body.mass); }
  static bool read(const Reader& in, describe_test::Body& body) {
    const float mass = in.get("mass", body.mass);
    if (mass <= 0) return false;
    body.mass = mass;
    body.inverse_mass = 1 / mass;
    return true;
  }
};

template <>
struct hitchless::Formatter<hitchless::describe_test::Angle> {
  static float to_saved(const describe_test::Angle& angle) { return angle.radians; }
  static void from_saved(float saved, describe_test::Angle& angle) { angle.radians = saved; }
};

template <>
struct hitchless::Formatter<hitchless::describe_test::Handle> {
  static std::string_view to_saved(const describe_test::Handle& handle, const Context& context) {
    return (*context.find<describe_test::Assets>())[handle.index];
  }
  static bool from_saved(std::string_view name, describe_test::Handle& handle,
                         const Context& context) {
    const auto& assets = *context.find<describe_test::Assets>();
    const auto found = std::find(assets.begin(), assets.end(), name);
    if (found != assets.end()) handle.index = static_cast<std::size_t>(found - assets.begin());
    return found != assets.end();
  }
};

namespace hitchless::describe_test {

TEST(Formatters, RunLogicOnAnExistingObjectAndMayRefuse) {
  const Body loaded = load_as(Body{4, 0, 0}, Body{1, 1, 9}).value;
  EXPECT_EQ(loaded.inverse_mass, 0.25F);
  EXPECT_EQ(loaded.world, 9);
  const auto refused = load_as(Body{-1, 0, 0}, Body{1, 1, 9});
  EXPECT_FALSE(refused.accepted);
  EXPECT_EQ(refused.value.mass, 1);
}

TEST(Formatters, AStandInTypeKeepsThePackedPathAndItsConversions) {
  static_assert(detail::traits_of<Angle>.packable && detail::traits_of<Angle>.unpackable);
  EXPECT_EQ(load_as<std::vector<float>>(std::vector<Angle>{{1}, {2}}).value,
            (std::vector<float>{1, 2}));
  EXPECT_EQ(load_as<std::vector<Angle>>(std::vector<float>{1, 2}).value.at(1).radians, 2);
  EXPECT_EQ(load_as<Angle>(std::optional(3)).value.radians, 3);
}

TEST(Formatters, FindWhatTheyNeedInTheContext) {
  Assets assets{"oak", "elm"};
  Context context;
  context.add(assets);
  const Document document = holding(Handle{1}, {.encoder = {.context = &context}});
  assets = {"ash", "fir", "elm"};
  EXPECT_EQ(reload(document, Handle{}, {.context = &context}).value.index, 2U);
  assets.clear();
  EXPECT_FALSE(reload(document, Handle{}, {.context = &context}).accepted);
}

struct Tag {};
struct Checked : Actor, Tag {
  std::optional<int> maybe;
  int grid[2][3]{};
  std::string name;
  std::unique_ptr<int> owned;
  Range<int> range;
  std::variant<int, std::string> either;
  unsigned dirty : 1;
  Actor* cache = nullptr;
};
HITCHLESS_FIELDS(Checked, id, maybe, grid, name, owned, range, either)
HITCHLESS_COMPLETE(Actor);
HITCHLESS_COMPLETE_IGNORING(Checked, dirty, cache);
static_assert(!detail::is_complete<Checked, unsigned>());

struct LastIsOptional {
  int listed = 0;
  std::optional<std::string> forgotten;
};
HITCHLESS_FIELDS(LastIsOptional, listed)
static_assert(!detail::is_complete<LastIsOptional>());

}  // namespace hitchless::describe_test

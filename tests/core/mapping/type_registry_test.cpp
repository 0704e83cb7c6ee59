#include <hitchless/core/type_registry.hpp>

#include <gtest/gtest.h>

#include <memory>

#include "support/allocation_counter.hpp"
#include "support/reload.hpp"

namespace hitchless::type_registry_test {

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual std::string_view kind() const { return "Shape"; }
  int layer = 0;
};
HITCHLESS_FIELDS(Shape, layer)
std::string_view hitchless_type_name(const Shape& shape) { return shape.kind(); }

struct Glowing {
  virtual ~Glowing() = default;
  int glow = 7;
};

// Shape is not its first base, so the two addresses differ.
struct Circle : Glowing, Shape {
  [[nodiscard]] std::string_view kind() const override { return "Circle"; }
  float radius = 1;
};
HITCHLESS_FIELDS(Circle, layer, radius)

using Shapes = std::vector<std::unique_ptr<Shape>>;

struct Group : Shape {
  [[nodiscard]] std::string_view kind() const override { return "Group"; }
  Shapes parts;
};
HITCHLESS_FIELDS(Group, parts)

struct Ring : Circle {};

std::unique_ptr<Shape> circle(float radius) {
  auto made = std::make_unique<Circle>();
  made->radius = radius;
  made->layer = 3;
  return made;
}

class Registry : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE((types.add<Circle, Shape>("Circle", {"Disc"})));
    ASSERT_TRUE((types.add<Group, Shape>("Group")));
    context.add(types);
    settings.encoder.context = &context;
  }

  template <class T>
  std::string failure_saving(const T& value) {
    const auto bytes = test::encode([&](Writer& out) { out.write("v", value); }, settings);
    return bytes ? "" : std::string(bytes.error().message());
  }

  TypeRegistry types;
  Context context;
  test::SectionSettings settings;
  ReadOptions options{.context = &context};
};

Document one_entry(const Key& name, const Circle& value) {
  return test::written(
      [&](Writer& out) { out.scope("v", [&](Writer& entry) { entry.write(name, value); }); });
}

TEST_F(Registry, PointersKeepTheirTypesWhenNested) {
  auto group = std::make_unique<Group>();
  group->parts.push_back(circle(2));
  Shapes shapes;
  shapes.push_back(std::move(group));
  shapes.emplace_back();
  for (const Document& document : {test::holding<test::FastWriter>(shapes, settings),
                                   test::holding<test::SafeWriter>(shapes, settings)}) {
    const auto loaded = test::reload(document, Shapes(), options);
    EXPECT_EQ(loaded.report, "");
    ASSERT_EQ(loaded.value.size(), 2U);
    EXPECT_EQ(loaded.value[1], nullptr);
    ASSERT_EQ(loaded.value[0]->kind(), "Group");
    const Shape& part = *static_cast<Group&>(*loaded.value[0]).parts.at(0);
    ASSERT_EQ(part.kind(), "Circle");
    EXPECT_EQ(static_cast<const Circle&>(part).radius, 2);
    EXPECT_EQ(part.layer, 3);
  }
}

TEST_F(Registry, ReadsIntoAnObjectOfTheStoredTypeAndReplacesAnyOther) {
  const Document document = test::holding(circle(2), settings);
  auto live = circle(9);
  static_cast<Circle&>(*live).glow = 1;
  EXPECT_TRUE(document.root(options).read("v", live));
  EXPECT_EQ(static_cast<Circle&>(*live).glow, 1);
  EXPECT_EQ(static_cast<Circle&>(*live).radius, 2);
  live = std::make_unique<Group>();
  EXPECT_TRUE(document.root(options).read("v", live));
  EXPECT_EQ(live->kind(), "Circle");
}

TEST_F(Registry, AFormerNameLoadsAndAnUnknownOneIsNullAndReported) {
  EXPECT_NE(test::reload(one_entry("Disc", {}), circle(1), options).value, nullptr);
  const auto gone = test::reload(one_entry("Blob", {}), circle(1), options);
  EXPECT_FALSE(gone.accepted);
  EXPECT_EQ(gone.value, nullptr);
  EXPECT_EQ(gone.report, "unknown name: v (Circle)\n");
}

TEST_F(Registry, AnUnregisteredTypeFailsTheSaveInsteadOfBeingSliced) {
  EXPECT_NE(failure_saving(std::make_unique<Shape>()).find("Shape"), std::string::npos);
  if (HITCHLESS_HAS_RTTI) {
    const std::unique_ptr<Shape> ring = std::make_unique<Ring>();
    EXPECT_NE(failure_saving(ring).find("Ring"), std::string::npos);
  }
  settings.encoder.context = nullptr;
  EXPECT_NE(failure_saving(circle(1)).find("needs a TypeRegistry"), std::string::npos);
}

TEST_F(Registry, LoadingWithoutOneIsRefused) {
  const auto loaded = test::reload(test::holding(circle(2), settings), circle(9));
  EXPECT_FALSE(loaded.accepted);
  EXPECT_NE(loaded.value, nullptr);
}

TEST_F(Registry, DataFromBeforeTheClassWasPolymorphicLoadsAsTheBase) {
  ASSERT_TRUE(types.add<Shape>("Shape"));
  std::optional<Shape> plain(std::in_place);
  plain->layer = 4;
  EXPECT_EQ(test::reload(test::holding(plain), circle(1), options).value->layer, 4);
  EXPECT_EQ(test::reload(test::holding(std::optional<Shape>()), circle(1), options).value, nullptr);
}

TEST_F(Registry, RefusesATakenNameOrTypeAndStaysAsItWas) {
  const Error error = types.add<Shape>("Shape", {"Disc"}).error();
  EXPECT_EQ(error.message(), "the name \"Disc\" belongs to the type \"Circle\" already");
  EXPECT_EQ(types.find("Shape"), nullptr);
  EXPECT_EQ((types.add<Circle, Shape>("Round").error().code()), ErrorCode::already_exists);
  EXPECT_EQ(types.add<Shape>("").error().code(), ErrorCode::invalid_argument);
}

TEST_F(Registry, ServesComponentsHeldWithoutTheirType) {
  ASSERT_TRUE(types.add<float>("Mass"));
  const float mass = 2.5F;
  const Document document =
      test::written([&](Writer& out) { types.find<float>()->write(out, &mass); });
  float loaded = 0;
  for (const Member& member : document.root()) types.find(member.key)->read(member.value, &loaded);
  EXPECT_EQ(loaded, mass);
}

TEST_F(Registry, SavingAllocatesNothing) {
  const auto shape = circle(2);
  std::uint64_t allocations = 1;
  test::written(
      [&](Writer& out) {
        const test::AllocationCounter counter;
        out.write("v", shape);
        allocations = counter.count();
      },
      settings);
  EXPECT_EQ(allocations, 0U);
}

#if HITCHLESS_HAS_RTTI
struct Lamp : virtual Glowing {
  int watts = 0;
};
HITCHLESS_FIELDS(Lamp, watts)

TEST_F(Registry, WithRttiABaseNeedsNoNameFunction) {
  ASSERT_TRUE((types.add<Lamp, Glowing>("Lamp")));
  auto lamp = std::make_unique<Lamp>();
  lamp->watts = 60;
  const Document document = test::holding(std::unique_ptr<Glowing>(std::move(lamp)), settings);
  const auto loaded = test::reload(document, std::unique_ptr<Glowing>(), options);
  EXPECT_EQ(dynamic_cast<Lamp&>(*loaded.value).watts, 60);
  // Registered, but not for this base.
  EXPECT_NE(failure_saving(std::unique_ptr<Glowing>(std::make_unique<Circle>())), "");
}
#endif

}  // namespace hitchless::type_registry_test

#include <hitchless/io/streams.hpp>
#include <hitchless/pointers.hpp>

#include <gtest/gtest.h>

#include <memory>

#include "json/json_text.hpp"

namespace hitchless::test::objects_test {

struct Latch {
  int teeth = 0;
};
HITCHLESS_FIELDS(Latch, teeth)

struct Room {
  std::shared_ptr<Room> next;
  std::weak_ptr<Room> back;
  Latch* opened_by = nullptr;
  std::unique_ptr<Latch> holds;
};
HITCHLESS_FIELDS(Room, next, back, opened_by, holds)

TEST(JsonObjects, CyclesOwnersAndObserversKeepTheirIdentity) {
  const auto hall = std::make_shared<Room>();
  hall->next = std::make_shared<Room>();
  hall->next->back = hall;
  hall->next->holds = std::make_unique<Latch>(Latch{5});
  hall->opened_by = hall->next->holds.get();
  const std::string text = dumped(*snapshot([&](Writer& out) { out.write("hall", hall); }));
  const Save again = *packed(text);
  EXPECT_EQ(dumped(again), text);

  std::shared_ptr<Room> loaded;
  ASSERT_TRUE(again.root().read("hall", loaded)) << text;
  EXPECT_EQ(loaded->next->back.lock(), loaded);
  EXPECT_EQ(loaded->opened_by, loaded->next->holds.get());
  EXPECT_EQ(loaded->next->holds->teeth, 5);
}

TEST(JsonObjects, AChainTakesNoStack) {
  constexpr int length = 20'000;
  std::string text =
      R"({"$hitchless": 1, "root": {"values": {"v:reference": {"$ref": 1}}, "objects": {)";
  for (int i = 1; i <= length; ++i)
    text += '"' + std::to_string(i) + R"(:reference": {"$ref": )" +
            std::to_string((i % length) + 1) + "},";
  const Save save = *packed(dumped(*packed(text + "}}}")));
  const Value first = save.root().value("v");
  int steps = 1;
  for (Value link = first.target(); link && link.identity() != first.identity();
       link = link.target())
    ++steps;
  EXPECT_EQ(steps, length);
  EXPECT_FALSE(find_value(save.root(), "v/x")) << "and a path does not follow it for ever";
}

TEST(JsonObjects, AReferenceNeedsItsObject) {
  EXPECT_EQ(problem_with_values(R"({"a:reference": {"$ref": 2}})"),
            R"(line 2, column 26: expected one of the section's "objects", found 2)");
  EXPECT_EQ(problem_with_values(R"({}, "objects": {"1": 1, "1": 2})"),
            R"(line 2, column 25: expected each object once, found "1")");
}

}  // namespace hitchless::test::objects_test

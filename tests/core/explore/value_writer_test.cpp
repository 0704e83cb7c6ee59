#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/explore.hpp>

#include <gtest/gtest.h>

#include <chrono>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "blocks/columns/recipe.hpp"
#include "support/reload.hpp"

namespace hitchless::test::value_writer_test {

struct Branch {
  std::string name;
  std::array<float, 20> weights{};
  std::optional<std::uint8_t> age;
  std::vector<Branch> branches;
  bool operator==(const Branch&) const = default;
};
HITCHLESS_FIELDS(Branch, name, weights, age, branches)

struct Crate {
  std::uint16_t id = 0;
  std::string label;
  std::vector<std::int32_t> items;
};
HITCHLESS_FIELDS(Crate, id, label, items)

const StoredType u8 = TypeBuilder::builtin(Kind::u8);

/// Writes a stored value part by part, as an editor would.
void write_like(ValueWriter& out, const Value& value) {
  const StoredType type = out.type();
  if (type.kind() == Kind::string) {
    out.text(value.get(std::string_view()));
    return;
  }
  if (type.kind() <= Kind::f64) {
    out.number(value.get(0.0));
    return;
  }
  if (type.kind() == Kind::scope) {
    out.scope([&](Writer& entries) {
      for (const Member& member : value.scope()) {
        write_value(entries, member.key, StoredType(member.value),
                    [&](ValueWriter& inner) { write_like(inner, member.value); });
      }
    });
    return;
  }
  out.parts(value.size(), [&](ValueWriter& part, std::size_t i) {
    write_like(part,
               type.kind() == Kind::record ? value.scope().value(type.field(i).key) : value[i]);
  });
}

std::string problem_with(const std::function<void(Writer&)>& body) {
  const auto section = encode(body);
  return section ? "none" : std::string(section.error().message());
}

TEST(RunTimeTypes, BuiltTypesThatHoldThemselvesLoadAsTheGamesOwn) {
  const Branch tree{"oak", {0.5F}, 7, {{"twig", {}, {}, {}}}};
  const Document source = holding(tree);
  const Document document = written([&](Writer& out) {
    TypeBuilder types;
    const StoredType branch = *types.declare();
    const std::array<StoredType::Field, 4> fields{
        {{"name", {}, TypeBuilder::builtin(Kind::string)},
         {"weights", {}, StoredType(source.root().scope("v").value("weights"))},
         {"age", {}, *types.define({.kind = Kind::optional, .element = u8})},
         {"branches", {}, *types.define({.kind = Kind::array, .element = branch})}}};
    ASSERT_TRUE(types.define({.name = "Branch", .fields = fields}, branch));
    write_value(out, "v", branch, [&](ValueWriter& v) { write_like(v, source.root().value("v")); });
    write_value(out, "wait",
                *types.define({.kind = Kind::duration, .element = u8, .period = {60, 1}}),
                [](ValueWriter& wait) { wait.number(2); });
  });
  const auto loaded = reload(document, Branch{});
  EXPECT_EQ(loaded.value, tree);
  EXPECT_EQ(StoredType(document.root().value("v")).field(3).name, "branches");
  EXPECT_EQ(document.root().get("wait", std::chrono::seconds()).count(), 120);
}

TEST(RunTimeTypes, ATypeThatNoSaveCouldHoldIsRefused) {
  TypeBuilder types;
  const StoredType later = *types.declare();
  const std::array<StoredType::Field, 2> twice{{{"a", {}, u8}, {"a", {}, u8}}};
  const std::array<StoredType::Field, 1> undefined{{{"a", {}, later}}};
  const StoredType large =
      *types.define({.kind = Kind::fixed_array, .element = u8, .length = 1 << 20});
  StoredType deep = u8;
  for (int i = 0; i < 64; ++i)
    deep = *types.define({.kind = Kind::fixed_array, .element = deep, .length = 1});
  for (const TypeBuilder::Definition& wrong : std::initializer_list<TypeBuilder::Definition>{
           {},
           {.fields = twice},
           {.fields = undefined},
           {.kind = Kind::u8},
           {.kind = Kind::array},
           {.kind = Kind::array, .element = u8, .collection = Collection::map},
           {.kind = Kind::fixed_array, .element = u8},
           {.kind = Kind::fixed_array, .element = large, .length = 1 << 20},
           {.kind = Kind::fixed_array, .element = deep, .length = 1},
           {.kind = Kind::duration, .element = large},
           {.kind = Kind::duration, .element = u8, .period = {0, 1}}}) {
    const auto type = types.define(wrong);
    EXPECT_TRUE(!type && type.error().code() == ErrorCode::invalid_argument)
        << to_string(wrong.kind);
  }
  EXPECT_FALSE(types.define({.kind = Kind::array, .element = u8}, large))
      << "it is defined already";

  const StoredType map =
      *types.define({.kind = Kind::array, .element = later, .collection = Collection::map});
  EXPECT_FALSE(types.define({.fields = std::span(twice).first(1)}, later)) << "it must be a pair";
  EXPECT_EQ(problem_with([&](Writer& out) {
              write_value(out, "v", map,
                          [](ValueWriter& v) { v.parts(0, [](ValueWriter&, std::size_t) {}); });
            }),
            "a type is declared, but not defined");
}

TEST(RunTimeTypes, MisuseFailsTheSaveAndNamesTheValue) {
  const Document source = holding(std::vector<Crate>(1));
  const StoredType crates(source.root().value("v"));
  using Misuse = std::function<void(Writer&, ValueWriter&)>;
  const std::initializer_list<std::pair<Misuse, std::string>> cases{
      {[](Writer&, ValueWriter&) {}, "nothing was written"},
      {[](Writer&, ValueWriter& id) { id.number(70000); }, "cannot write this i32 as u16"},
      {[](Writer&, ValueWriter& id) { id.number(0.5); }, "cannot write this f64 as u16"},
      {[](Writer&, ValueWriter& id) { id.text("7"); }, "cannot write text or bytes as u16"},
      {[](Writer&, ValueWriter& id) { id.reference(0); }, "cannot write a reference as u16"},
      {[](Writer&, ValueWriter& id) { id.scope([](Writer&) {}); }, "cannot write a scope as u16"},
      {[](Writer&, ValueWriter& id) { id.copy(Value()); },
       "cannot write a stored value of another type as u16"},
      {[](Writer&, ValueWriter& id) { id.number(1), id.number(2); }, "it was written twice"},
      {[](Writer& out, ValueWriter& id) { out.write("x", 1), id.number(2); },
       "another writer was used inside this value"},
      {[](Writer& out, ValueWriter& id) { id.number(2), out.write("x", 1); },
       "another writer was used inside this value"}};
  for (const auto& misuse : cases) {
    EXPECT_EQ(problem_with([&](Writer& out) {
                write_value(out, "v", crates, [&](ValueWriter& list) {
                  list.parts(1, [&](ValueWriter& crate, std::size_t) {
                    crate.parts(3, [&](ValueWriter& id, std::size_t) { misuse.first(out, id); });
                  });
                });
              }),
              "v/0/id: " + misuse.second);
  }
  EXPECT_EQ(problem_with([&](Writer& out) {
              write_value(out, "v", crates.element(),
                          [](ValueWriter& v) { v.parts(2, [](ValueWriter&, std::size_t) {}); });
            }),
            "v: cannot write 2 parts as Crate");
}

TEST(RunTimeTypes, EveryObjectIsWrittenOnce) {
  const auto write = [](int times, std::uint32_t beyond) {
    return problem_with([=](Writer& out) {
      const std::uint32_t object = new_object(out);
      write_value(out, "v", TypeBuilder::builtin(Kind::reference),
                  [&](ValueWriter& v) { v.reference(object + beyond); });
      for (int i = 0; i < times; ++i)
        write_objects(out, {&object, 1}, u8, [](ValueWriter& v, std::size_t) { v.number(7); });
    });
  };
  EXPECT_EQ(write(1, 0), "none");
  EXPECT_EQ(write(0, 0), "object 1 was never written");
  EXPECT_EQ(write(2, 0), "object 1 is unknown, is written twice, or lies inside another");
  EXPECT_EQ(write(1, 1), "v: cannot write object 2 as reference");
}

TEST(RunTimeTypes, WhatIsWrittenIsAsDeepAsALoadAllowsAndNoDeeper) {
  Branch tree;
  for (int i = 0; i < 3; ++i) tree = {{}, {}, {}, {tree}};
  const Document source = holding(tree);
  const Value value = source.root().value("v");
  const auto bytes = *encode([&](Writer& out) { out.write("v", tree); });
  for (std::uint32_t depth = 5; depth < 11; ++depth) {
    const SectionSettings settings{.encoder = {.limits = {.max_depth = depth}}};
    const auto section = encode(
        [&](Writer& out) {
          write_value(out, "v", StoredType(value), [&](ValueWriter& v) { write_like(v, value); });
        },
        settings);
    EXPECT_EQ(static_cast<bool>(section), static_cast<bool>(parse(bytes, settings))) << depth;
  }
}

TEST(RunTimeTypes, TheTypeOfARangeMayBeWrittenTwiceUnderOneKey) {
  const std::array numbers{1, 2};
  const Document source = written([&](Writer& out) {
    detail::write_part<int>(out, "v", 2, 1, &numbers[1], 1);
    detail::write_part<int>(out, "v", 2, 0, numbers.data(), 1);
  });
  const Value range = source.root().value("v");
  EXPECT_EQ(decoded_size(range), 2U * (12 + 4));
  const Document twice = written([&](Writer& out) {
    out.write("v", range);
    write_value(out, "v", StoredType(range), [&](ValueWriter& v) { write_like(v, range); });
  });
  EXPECT_EQ(reload(twice, std::vector<int>()).value, (std::vector{1, 2}));
}

/// Works out the recipes of a section only once it has ended, when its types may be gone.
class KeptBuffers final : public detail::BufferExchange {
 public:
  Result<detail::Buffer*> acquire() override {
    return &buffers_.emplace_back(
        detail::Buffer{.bytes = memory_.emplace_back(std::size_t{64} << 10)});
  }
  Result<void> submit(detail::Buffer& /*buffer*/) override { return {}; }

  static std::vector<std::byte> recipes_of(const std::function<void(Writer&)>& body) {
    KeptBuffers kept;
    detail::Encoder encoder(nullptr);
    EXPECT_TRUE(encoder.reserve(4));
    encoder.start(kept, {});
    Writer writer(encoder);
    body(writer);
    EXPECT_TRUE(encoder.finish());
    detail::Bytes recipes;
    for (const detail::Buffer& buffer : kept.buffers_) EXPECT_TRUE(append_recipe(buffer, recipes));
    return {recipes.begin(), recipes.end()};
  }

 private:
  std::deque<std::vector<std::byte>> memory_;
  std::deque<detail::Buffer> buffers_;
};

TEST(RunTimeTypes, CopiesAndWrittenValuesGetTheColumnsOfTheGamesOwn) {
  std::vector<Crate> crates(200, {1, "apples", {2, 3}});
  const std::initializer_list<std::function<void(Writer&)>> games{
      [&](Writer& out) { out.write("v", crates); },
      [&](Writer& out) {
        out.scope("v", [&](Writer& list) {
          for (std::uint64_t id = 0; id < crates.size(); ++id)
            list.scope(Key::number(id), [&](Writer& row) { row.write("state", crates[0]); });
        });
      }};
  for (const auto& game : games) {
    const auto expected = KeptBuffers::recipes_of(game);
    ASSERT_FALSE(expected.empty());
    EXPECT_EQ(KeptBuffers::recipes_of([&](Writer& out) {
                const Document source = written(game);
                write_all(out, source.root());
              }),
              expected);
    EXPECT_EQ(KeptBuffers::recipes_of([&](Writer& out) {
                const Document source = written(game);
                const Value value = source.root().value("v");
                write_value(out, "v", StoredType(value),
                            [&](ValueWriter& v) { write_like(v, value); });
              }),
              expected);
  }
}

}  // namespace hitchless::test::value_writer_test

#include <gtest/gtest.h>

#include <vector>

#include "blocks/block_coding.hpp"
#include "blocks/regroup.hpp"
#include "reference_world.hpp"

namespace hitchless::test::regrouping {
namespace {

using detail::Step;
using Data = std::vector<std::byte>;

Data data_of(std::initializer_list<std::uint8_t> numbers) {
  Data data;
  for (const std::uint8_t number : numbers) data.push_back(std::byte{number});
  return data;
}

void put(Data& out, std::size_t number, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) out.push_back(static_cast<std::byte>(number >> (8 * i)));
}

Data recipe_of(std::size_t offset, std::size_t size, std::size_t count,
               const std::vector<Step>& steps) {
  Data recipe{std::byte{1}};
  for (const std::size_t number : {offset, size, count}) put(recipe, number, 4);
  put(recipe, steps.size(), 1);
  for (const Step& step : steps) {
    put(recipe, step.fixed, 4);
    put(recipe, step.count_size, 1);
    put(recipe, step.element_size, 4);
  }
  return recipe;
}

TEST(Regroup, FixedBytesAndThenElementsComeFromPlanes) {
  const Data planes = data_of({99, 10, 11, 1, 2, 20, 22, 24, 21, 23, 25, 98});
  Data values(planes.size());
  ASSERT_TRUE(detail::ungroup(recipe_of(1, 10, 2, {{2, 1, 2}}), planes, values));
  EXPECT_EQ(values, data_of({99, 10, 1, 20, 21, 11, 2, 22, 23, 24, 25, 98}));
}

/// Appends the planes of items of `width` bytes.
void put_planes(Data& out, const Data& items, std::size_t width) {
  for (std::size_t byte = 0; byte < width; ++byte) {
    for (std::size_t at = byte; at < items.size(); at += width) out.push_back(items[at]);
  }
}

TEST(Regroup, RandomLayoutsComeBack) {
  reference::Random random(5);
  for (int round = 0; round < 300; ++round) {
    std::vector<Step> steps(1 + random.below(round % 20 == 0 ? 65 : 4));
    for (Step& step : steps) {
      step.count_size = std::array{0U, 1U, 4U}[random.below(3)];
      step.fixed = std::max(1U, step.count_size + random.below(20));
      step.element_size = step.count_size == 0 ? 0 : 1 + random.below(12);
    }
    const std::size_t count = 1 + random.below(round % 3 == 0 ? 150 : 40);
    Data values(3);
    std::vector<Data> fixed(steps.size());
    std::vector<Data> elements(steps.size());
    for (std::size_t i = 0; i < count * steps.size(); ++i) {
      const std::size_t s = i % steps.size();
      const std::uint32_t length = random.below(5);
      for (std::size_t b = steps[s].count_size; b < steps[s].fixed; ++b)
        put(fixed[s], random.below(256), 1);
      put(fixed[s], length, steps[s].count_size);
      const std::uint32_t size = length * steps[s].element_size;
      for (std::size_t b = 0; b < size; ++b) put(elements[s], random.below(256), 1);
      for (const auto part :
           {std::span(fixed[s]).last(steps[s].fixed), std::span(elements[s]).last(size)})
        values.insert(values.end(), part.begin(), part.end());
    }
    Data planes(3);
    for (std::size_t s = 0; s < steps.size(); ++s) put_planes(planes, fixed[s], steps[s].fixed);
    for (std::size_t s = 0; s < steps.size(); ++s)
      put_planes(planes, elements[s], steps[s].element_size);
    const Data recipe = recipe_of(3, values.size() - 3, count, steps);
    Data back(values.size());
    ASSERT_TRUE(detail::ungroup(recipe, planes, back));
    ASSERT_EQ(back, values) << round;
  }
}

TEST(Regroup, ItsRecipeStillGivesColumns) {
  Data values(3);
  for (std::size_t i = 0; i < 200; ++i) {
    put(values, i, 4);
    put(values, 1, 1);
    put(values, 3 * i, 2);
    put(values, 7, 1);
  }
  const Data recipe = recipe_of(3, values.size() - 3, 200, {{5, 1, 2}, {1}});
  detail::BlockScratch scratch(nullptr);
  const auto content = *compress_block(values, recipe, detail::columns_alone(), scratch);
  EXPECT_TRUE(detail::holds_columns(content.payload));
  EXPECT_LT(content.payload.size(), values.size() / 8);
  Data back(values.size());
  detail::Bytes room;
  ASSERT_TRUE(expand_block(content, detail::columns_alone(), back, room));
  EXPECT_EQ(back, values);
}

TEST(Regroup, ARecipeThatDoesNotFitIsRefused) {
  const Data in(16, std::byte{0xFF});
  Data out(in.size());
  for (const Data& recipe :
       {Data(), data_of({1, 0, 0}), recipe_of(1, 16, 4, {{4}}), recipe_of(0, 16, 5, {{4}}),
        recipe_of(0, 16, 3, {{4}}), recipe_of(0, 16, 0, {{4}}), recipe_of(0, 16, 1, {}),
        recipe_of(0, 16, 1, {{4, 4, UINT32_MAX}}), recipe_of(0, 16, 1, {{2, 4, 1}})}) {
    EXPECT_FALSE(detail::ungroup(recipe, in, out));
  }
}

}  // namespace
}  // namespace hitchless::test::regrouping

#include <hitchless/core/detail/base/hash_index.hpp>

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace hitchless::hash_index_test {

using detail::HashIndex;

TEST(HashIndex, AgreesWithAMapThroughRandomChanges) {
  std::mt19937 random(3);
  HashIndex index(nullptr);
  std::map<std::uint64_t, std::uint32_t> model;
  for (std::uint32_t step = 0; step < 5000; ++step) {
    const std::uint64_t id = 1 + (random() % 200);
    ASSERT_EQ(index.find(id), model.contains(id) ? model[id] : HashIndex::none) << step;
    if (step % 2000 == 1999) {
      index.clear();
      model.clear();
    } else if (random() % 3 == 0) {
      index.erase(id);
      model.erase(id);
    } else {
      ASSERT_TRUE(index.set(id, step));
      model[id] = step;
    }
  }
}

}  // namespace hitchless::hash_index_test

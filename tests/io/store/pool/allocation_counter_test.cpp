// The counter that other tests rely on does see allocations.
#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "support/allocation_counter.hpp"

namespace hitchless::test::allocation_counter_test {
namespace {

TEST(AllocationCounter, SeesNewAndMalloc) {
  const AllocationCounter counter;
  void* volatile memory = ::operator new(10);
  ::operator delete(memory);
  const std::uint64_t after_new = counter.count();
  memory = std::malloc(10);
  std::free(memory);
  const std::uint64_t after_malloc = counter.count();
  EXPECT_EQ(after_new, 1U);
  EXPECT_EQ(after_malloc, AllocationCounter::sees_malloc() ? 2U : 1U);
}

}  // namespace
}  // namespace hitchless::test::allocation_counter_test

#include <gtest/gtest.h>
#include <hitchless/core/detail/base/side_by_side.hpp>

#include <hitchless/core/detail/base/compiler.hpp>

#include <array>
#include <atomic>
#include <stdexcept>
#include <thread>

#include "support/job_systems.hpp"

namespace hitchless::test::side_by_side_test {
namespace {

using detail::seats_of;
using detail::side_by_side;

TEST(SideBySide, RunsEachTaskOnceWheneverTheJobsRun) {
  for (const TestJobs::When when : TestJobs::every_way()) {
    std::array<int, 100> runs{};
    {
      TestJobs jobs(when);
      std::array<std::atomic<bool>, 4> is_seated{};
      ASSERT_EQ(seats_of(&jobs), is_seated.size());
      const auto caller = std::this_thread::get_id();
      const auto task = [&](std::size_t index, std::size_t seat) {
        EXPECT_FALSE(is_seated.at(seat).exchange(true));
        EXPECT_TRUE(index != 0 || std::this_thread::get_id() == caller);
        ++runs.at(index);
        is_seated.at(seat) = false;
        return Result<void>();
      };
      EXPECT_TRUE(side_by_side(&jobs, is_seated.size(), runs.size(), task));
      EXPECT_GE(jobs.offered(), 1U);
    }
    for (const int count : runs) EXPECT_EQ(count, 1);
  }
}

TEST(SideBySide, OffersNoJobForOneTask) {
  TestJobs jobs(TestJobs::When::never);
  std::size_t runs = 0;
  for (const std::size_t count : {0U, 1U}) {
    EXPECT_TRUE(side_by_side(&jobs, 4, count, [&](std::size_t, std::size_t) {
      ++runs;
      return Result<void>();
    }));
  }
  EXPECT_EQ(runs, 1U);
  EXPECT_EQ(jobs.offered(), 0U);
}

TEST(SideBySide, GivesTheFirstErrorInOrderOfIndex) {
  for (const TestJobs::When when : TestJobs::every_way()) {
    for (const std::size_t first : {0U, 7U}) {
      TestJobs jobs(when);
      const auto result = side_by_side(&jobs, 4, 50, [&](std::size_t index, std::size_t) {
        return index < first ? Result<void>() : Error(ErrorCode::damaged, {index});
      });
      ASSERT_FALSE(result);
      EXPECT_EQ(result.error().message(), first == 0 ? "0" : "7");
    }
  }
}

#if HITCHLESS_HAS_EXCEPTIONS
TEST(SideBySide, AnExceptionInAJobBecomesTheError) {
  TestJobs jobs(TestJobs::When::at_once);
  const auto result = side_by_side(&jobs, 2, 2, [](std::size_t index, std::size_t) {
    if (index == 1) throw std::runtime_error("no");
    return Result<void>();
  });
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().message(), "exception: no");
}
#endif

#ifndef __EMSCRIPTEN__
TEST(SideBySide, WaitsForATaskThatAJobHasBegun) {
  TestJobs jobs(TestJobs::When::on_threads);
  std::atomic<int> stage{0};
  bool has_ended = false;
  EXPECT_TRUE(side_by_side(&jobs, 2, 2, [&](std::size_t index, std::size_t) {
    if (index == 1) stage = 1;
    while (stage != (index == 0 ? 1 : 2)) std::this_thread::yield();
    if (index == 0) stage = 2;
    if (index == 1) has_ended = true;
    return Result<void>();
  }));
  EXPECT_TRUE(has_ended);
}
#endif

}  // namespace
}  // namespace hitchless::test::side_by_side_test

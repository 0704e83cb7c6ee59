#include "blocks/kernels/kernels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "reference_world.hpp"

namespace hitchless::test::kernel_forms {
namespace {

using Data = std::vector<std::byte>;
using In = std::span<const std::byte>;
using Out = std::span<std::byte>;
using detail::kernel_batch;

/// Each form is held to the same plain definitions, and so to the other.
class KernelForms : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam() && &kernels == &detail::scalar_kernels())
      GTEST_SKIP() << "this build has no vector kernels for this processor";
  }

  Data random_bytes(std::size_t size, unsigned base = 0, unsigned mask = 0xFF) {
    Data bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(base + (random.next() & mask));
    return bytes;
  }

  const detail::Kernels& kernels = GetParam() ? detail::best_kernels() : detail::scalar_kernels();
  reference::Random random{1};
};

INSTANTIATE_TEST_SUITE_P(ScalarAndVector, KernelForms, testing::Bool());

TEST_P(KernelForms, TransposeEveryWidth) {
  for (std::size_t width = 1; width <= detail::strip_width; ++width) {
    const std::size_t count = 1 + random.below(100);
    const detail::Strip strip{count, width + (3 * random.below(2)), width, count + kernel_batch};
    const Data rows = random_bytes(((count + kernel_batch) * strip.row_size) + detail::strip_width);
    Data planes(width * strip.stride);
    Data back(rows.size());
    kernels.to_planes(strip, In(rows), Out(planes));
    kernels.to_rows(strip, In(planes), Out(back));
    for (std::size_t i = 0; i < count * width; ++i) {
      const std::size_t at = (i / width * strip.row_size) + (i % width);
      ASSERT_EQ(planes[(i % width * strip.stride) + (i / width)], rows[at]) << width << ' ' << i;
      ASSERT_EQ(back[at], rows[at]) << width << ' ' << i;
    }
  }
}

TEST_P(KernelForms, FindBounds) {
  for (unsigned round = 0; round < 200; ++round) {
    Data plane = random_bytes(kernel_batch * (1 + (round % 4)), random.below(256),
                              round % 2 == 0 ? 0 : random.below(256));
    plane[random.below(plane.size())] ^= static_cast<std::byte>(random.below(3));
    detail::ByteBounds expected{0xFF, 0, 0xFF, 0, 0xFF, 0};
    for (const std::byte byte : plane) {
      const auto value = std::to_integer<std::uint8_t>(byte);
      const auto biased = static_cast<std::uint8_t>(value + 128);
      expected.least = std::min(expected.least, value);
      expected.most = std::max(expected.most, value);
      expected.least_signed = std::min(expected.least_signed, biased);
      expected.most_signed = std::max(expected.most_signed, biased);
      expected.bits_in_all &= value;
      expected.bits_in_any |= value;
    }
    ASSERT_TRUE(kernels.bounds(In(plane)) == expected) << round;
  }
}

TEST_P(KernelForms, PackEveryMask) {
  for (unsigned mask = 0; mask < 256; ++mask) {
    const detail::Packing packing{static_cast<std::uint8_t>(random.next()),
                                  static_cast<std::uint8_t>(mask)};
    const std::size_t stripe = 1 + random.below(70);
    const Data plane = random_bytes(8 * stripe, packing.base, mask);
    Data expected;
    for (unsigned bit = 0; bit < 8; ++bit) {
      for (std::size_t at = 0; ((mask >> bit) & 1U) != 0 && at < stripe; ++at) {
        unsigned bits = 0;
        for (unsigned i = 0; i < 8; ++i)
          bits |=
              (((std::to_integer<unsigned>(plane[(i * stripe) + at]) - packing.base) >> bit) & 1U)
              << i;
        expected.push_back(static_cast<std::byte>(bits));
      }
    }
    Data packed(expected.size());
    Data back(plane.size());
    kernels.pack(packing, In(plane), Out(packed));
    kernels.unpack(packing, In(packed), Out(back));
    ASSERT_TRUE(packed == expected && back == plane) << mask;
  }
}

TEST_P(KernelForms, GatherAndScatterUnderEveryByteOfMarks) {
  constexpr std::size_t size = std::size_t{8} * 256;
  constexpr std::byte common{0x80};
  Data plane(size + kernel_batch, common);
  Data others;
  for (std::size_t i = 0; i < size; ++i) {
    if ((((i / 8) >> (i % 8)) & 1U) != 0)
      others.push_back(plane[i] = common ^ static_cast<std::byte>(1 + random.below(255)));
  }
  Data marks(256);
  kernels.mark(In(plane).first(size), common, Out(marks));
  for (std::size_t i = 0; i < marks.size(); ++i) ASSERT_EQ(marks[i], static_cast<std::byte>(i));
  EXPECT_EQ(kernels.count_marks(In(marks), In(marks)), others.size());
  EXPECT_EQ(kernels.count_marks(In(marks).first(9), In(marks).subspan(16, 9)), 13U + 9U);

  Data back(plane.size());
  const std::size_t first = size - others.size();
  kernels.gather(In(marks), In(plane), Out(back).subspan(first));
  EXPECT_TRUE(std::equal(others.begin(), others.end(), In(back).subspan(first).begin()));
  kernels.scatter(In(marks), common, first, Out(back));
  back.resize(size);
  plane.resize(size);
  EXPECT_TRUE(back == plane);
}

}  // namespace
}  // namespace hitchless::test::kernel_forms

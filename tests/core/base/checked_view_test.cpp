#include <hitchless/safe/detail/checked_view.hpp>
#include <hitchless/safe/detail/index_cursor.hpp>

#include <gtest/gtest.h>

#include <array>

namespace hitchless::checked_view_test {

TEST(CheckedViewDeathTest, EveryAccessPastTheEndStopsTheProgram) {
  std::array<std::byte, 4> bytes{};
  detail::IndexCursor(bytes, 2).put(std::uint16_t{0x1234});
  const detail::CheckedView<const std::byte> view{std::span(bytes)};
  EXPECT_EQ(view.little<std::uint16_t>(2), 0x1234);
#if GTEST_HAS_DEATH_TEST && defined(__linux__) && defined(__x86_64__)
  EXPECT_DEATH(static_cast<void>(view[4]), "");
  EXPECT_DEATH(static_cast<void>(view.subview(2, SIZE_MAX)), "");
  EXPECT_DEATH(detail::IndexUnpacker(view, 3).take<std::uint16_t>(), "");
  EXPECT_DEATH(detail::IndexCursor(bytes, 5).put(std::uint8_t{0}), "");
#else
  GTEST_SKIP() << "The rest needs a child process, which emulators and browsers do not offer.";
#endif
}

}  // namespace hitchless::checked_view_test

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include <hitchless/backend.hpp>

namespace hitchless::streaming_copy_test {

TEST(StreamingCopy, CopiesExactlyItsBytesAtAnyAlignment) {
  std::vector<std::byte> source(40'000);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::byte>(1 + (i % 251));
  for (const std::size_t size : {0U, 63U, 32'767U, 32'768U, 39'001U}) {
    for (std::size_t offset = 0; offset < 70; offset += 3) {
      const auto from = std::span(source).subspan(offset % 7, size);
      std::vector<std::byte> copied(source.size());
      std::vector<std::byte> expected = copied;
      detail::Backend::copy_to_cold(from, std::span(copied).subspan(offset));
      std::copy(from.begin(), from.end(), std::span(expected).subspan(offset).begin());
      ASSERT_TRUE(copied == expected) << size << " bytes at " << offset;
    }
  }
}

}  // namespace hitchless::streaming_copy_test

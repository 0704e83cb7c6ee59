#include <hitchless/config.hpp>
#include <hitchless/io/sodium_cipher.hpp>
#include <hitchless/io/zstd_codec.hpp>

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "support/storage_files.hpp"

namespace hitchless::test::codecs_test {

using Bytes = std::vector<std::byte>;

constexpr std::array<std::byte, 32> key{std::byte{1}};

#if HITCHLESS_HAS_ZSTD
TEST(Zstd, BlocksRoundTripOnlyAtTheirExactSize) {
  const Bytes plain(5000, std::byte{7});
  const auto codec = zstd_codec();
  Bytes packed(100);
  packed.resize(*codec->compress(plain, packed));
  ASSERT_GT(packed.size(), 4U);
  EXPECT_EQ(packed[4] & std::byte{4}, std::byte{0}) << "the frame's checksum flag";
  for (const std::size_t wrong : {plain.size() - 1, plain.size() + 1}) {
    Bytes out(wrong);
    EXPECT_EQ(failure_of(codec->decompress(packed, out)), ErrorCode::damaged);
  }
  Bytes out(plain.size());
  EXPECT_EQ(failure_of(codec->decompress(text_bytes("not zstd"), out)), ErrorCode::damaged);
  ASSERT_TRUE(codec->decompress(packed, out));
  EXPECT_TRUE(out == plain);
}

TEST(Zstd, ABlockThatDoesNotFitGivesZero) {
  const auto codec = zstd_codec();
  Bytes small(10);
  Bytes roomy(100);
  EXPECT_EQ(*codec->compress(text_bytes("0123456789"), small), 0U);
  EXPECT_GT(*codec->compress(text_bytes("0123456789"), roomy), 0U);
}
#else
TEST(Zstd, IsNullInABuildWithoutIt) { EXPECT_FALSE(zstd_codec()); }
#endif

#if HITCHLESS_HAS_SODIUM
TEST(Sodium, OnlyTheSameKeyContextAndBytesDecrypt) {
  const auto cipher = *sodium_cipher(key);
  const auto context = text_bytes("block 1");
  const Bytes plain(20, std::byte{7});
  Bytes sealed(plain.size() + cipher->overhead());
  Bytes again = sealed;
  ASSERT_TRUE(cipher->encrypt(plain, context, sealed));
  ASSERT_TRUE(cipher->encrypt(plain, context, again));
  EXPECT_TRUE(sealed != again) << "each block has its own nonce";

  Bytes out(plain.size());
  EXPECT_FALSE((*sodium_cipher(std::array<std::byte, 32>{}))->decrypt(sealed, context, out));
  EXPECT_FALSE(cipher->decrypt(sealed, text_bytes("block 2"), out));
  EXPECT_FALSE(cipher->decrypt(std::span(sealed).first(10), context, {}));
  for (std::byte& byte : sealed) {
    byte ^= std::byte{1};
    EXPECT_FALSE(cipher->decrypt(sealed, context, out));
    byte ^= std::byte{1};
  }
  ASSERT_TRUE(cipher->decrypt(sealed, context, out));
  EXPECT_TRUE(out == plain);
}

TEST(Sodium, AnEmptyBlockIsAuthenticatedToo) {
  const auto cipher = *sodium_cipher(key);
  Bytes sealed(cipher->overhead());
  ASSERT_TRUE(cipher->encrypt({}, {}, sealed));
  EXPECT_TRUE(cipher->decrypt(sealed, {}, {}));
  EXPECT_FALSE(cipher->decrypt(sealed, text_bytes("x"), {}));
}
#else
TEST(Sodium, IsUnsupportedInABuildWithoutIt) {
  EXPECT_EQ(failure_of(sodium_cipher(key)), ErrorCode::unsupported);
}
#endif

}  // namespace hitchless::test::codecs_test

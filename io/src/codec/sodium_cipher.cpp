#include <hitchless/config.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#if HITCHLESS_HAS_SODIUM

#include <sodium.h>

#include <array>
#include <cstring>

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless {
namespace {

class SodiumCipher final : public Cipher {
 public:
  static constexpr std::size_t key_size = crypto_aead_xchacha20poly1305_ietf_KEYBYTES;

  explicit SodiumCipher(std::span<const std::byte, key_size> key) {
    std::memcpy(key_.data(), key.data(), key_size);
  }
  SodiumCipher(const SodiumCipher&) = delete;
  SodiumCipher& operator=(const SodiumCipher&) = delete;
  ~SodiumCipher() override { sodium_memzero(key_.data(), key_size); }

  [[nodiscard]] std::uint8_t id() const override { return xchacha20_poly1305_id; }

  [[nodiscard]] std::size_t overhead() const override {
    return nonce_size + crypto_aead_xchacha20poly1305_ietf_ABYTES;
  }

  Result<void> encrypt(std::span<const std::byte> in, std::span<const std::byte> context,
                       std::span<std::byte> out) const override {
    if (out.size() != in.size() + overhead()) {
      return Error(ErrorCode::invalid_argument,
                   {"cannot encrypt ", in.size(), " bytes into ", out.size()});
    }
    randombytes_buf(out.data(), nonce_size);
    crypto_aead_xchacha20poly1305_ietf_encrypt(raw(out.subspan(nonce_size)), nullptr, raw(in),
                                               in.size(), raw(context), context.size(), nullptr,
                                               raw(out), key_.data());
    return {};
  }

  [[nodiscard]] bool decrypt(std::span<const std::byte> in, std::span<const std::byte> context,
                             std::span<std::byte> out) const override {
    return in.size() == out.size() + overhead() &&
           crypto_aead_xchacha20poly1305_ietf_decrypt(
               raw(out), nullptr, nullptr, raw(in.subspan(nonce_size)), in.size() - nonce_size,
               raw(context), context.size(), raw(in), key_.data()) == 0;
  }

 private:
  static constexpr std::size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;

  static unsigned char* raw(std::span<std::byte> bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
  }
  static const unsigned char* raw(std::span<const std::byte> bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
  }

  std::array<unsigned char, key_size> key_{};
};

}  // namespace

Result<std::shared_ptr<const Cipher>> sodium_cipher(std::span<const std::byte, 32> key) {
  if (sodium_init() < 0) return Error(ErrorCode::unsupported, "libsodium could not start");
  return detail::without_exceptions([&]() -> Result<std::shared_ptr<const Cipher>> {
    return std::make_shared<SodiumCipher>(key);
  });
}

}  // namespace hitchless

#else

namespace hitchless {

Result<std::shared_ptr<const Cipher>> sodium_cipher(std::span<const std::byte, 32> /*key*/) {
  return Error(ErrorCode::unsupported, "this build of Hitchless has no libsodium");
}

}  // namespace hitchless

#endif

#include <hitchless/config.hpp>
#include <hitchless/io/zstd_codec.hpp>

#if HITCHLESS_HAS_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <atomic>

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless {
namespace {

/// Keeps contexts between calls: one for each thread that has been in a call at the same time.
template <class Context, Context* (*Create)(), std::size_t (*Destroy)(Context*)>
class ContextCache {
 public:
  ContextCache() = default;
  ContextCache(const ContextCache&) = delete;
  ContextCache& operator=(const ContextCache&) = delete;
  ~ContextCache() {
    for (auto& place : idle_) Destroy(place.load());
  }

  /// Null if memory has run out.
  Context* take() {
    for (auto& place : idle_) {
      if (Context* context = place.exchange(nullptr)) return context;
    }
    return Create();
  }

  void give_back(Context* context) {
    for (auto& place : idle_) {
      if (Context* none = nullptr; place.compare_exchange_strong(none, context)) return;
    }
    Destroy(context);
  }

 private:
  std::array<std::atomic<Context*>, 16> idle_{};
};

Error zstd_error(std::size_t result, ErrorCode code, std::string_view action) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return detail::out_of_memory();
  return {code, {"zstd cannot ", action, " the block: ", ZSTD_getErrorName(result)}};
}

/// One frame, without a zstd checksum, since the container has its own. Returns its size, 0 if it
/// does not fit, or a zstd error.
std::size_t compress_frame(ZSTD_CCtx* context, int level, std::span<const std::byte> in,
                           std::span<std::byte> out) {
  // For a block, level 1 would look for shorter matches in a smaller table than it does in a whole
  // file. That is slower to read, and no smaller. 0 leaves the choice to zstd.
  const bool is_tuned = level == 1 && in.size() > (std::size_t{128} << 10);
  ZSTD_CCtx_reset(context, ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, is_tuned ? 7 : 0);
  ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, is_tuned ? 15 : 0);
  const std::size_t size = ZSTD_compress2(context, out.data(), out.size(), in.data(), in.size());
  return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? 0 : size;
}

/// zstd's higher levels can lose to level 1, above all on short text.
std::size_t compress_smallest(ZSTD_CCtx* context, int level, std::span<const std::byte> in,
                              std::span<std::byte> out) {
  const std::size_t quick = compress_frame(context, 1, in, out);
  if (ZSTD_isError(quick) != 0) return quick;
  const std::size_t size = compress_frame(context, level, in, out);
  return quick != 0 && (size == 0 || (ZSTD_isError(size) == 0 && size > quick))
             ? compress_frame(context, 1, in, out)
             : size;
}

class ZstdCodec final : public Codec {
 public:
  explicit ZstdCodec(int level) : level_(level) {}

  [[nodiscard]] std::uint8_t id() const override { return zstd_id; }
  /// To zstd, level 0 means its own default, which is 3.
  [[nodiscard]] bool favours_size() const override { return level_ > 1 || level_ == 0; }

  Result<std::size_t> compress(std::span<const std::byte> in,
                               std::span<std::byte> out) const override {
    ZSTD_CCtx* context = compressors_.take();
    if (context == nullptr) return detail::out_of_memory();
    const std::size_t size = favours_size() ? compress_smallest(context, level_, in, out)
                                            : compress_frame(context, level_, in, out);
    compressors_.give_back(context);
    if (ZSTD_isError(size) == 0) return size;
    return zstd_error(size, ErrorCode::io, "compress");
  }

  Result<void> decompress(std::span<const std::byte> in, std::span<std::byte> out) const override {
    ZSTD_DCtx* context = decompressors_.take();
    if (context == nullptr) return detail::out_of_memory();
    const std::size_t size =
        ZSTD_decompressDCtx(context, out.data(), out.size(), in.data(), in.size());
    decompressors_.give_back(context);
    if (ZSTD_isError(size) != 0) return zstd_error(size, ErrorCode::damaged, "decompress");
    if (size != out.size()) {
      return Error(ErrorCode::damaged,
                   {"the block decompresses to ", size, " bytes instead of ", out.size()});
    }
    return {};
  }

 private:
  int level_;
  mutable ContextCache<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx> compressors_;
  mutable ContextCache<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> decompressors_;
};

}  // namespace

std::shared_ptr<const Codec> zstd_codec(int level) { return std::make_shared<ZstdCodec>(level); }

}  // namespace hitchless

#else

std::shared_ptr<const hitchless::Codec> hitchless::zstd_codec(int /*level*/) { return nullptr; }

#endif

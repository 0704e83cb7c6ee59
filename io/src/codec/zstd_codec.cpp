#include <hitchless/config.hpp>
#include <hitchless/io/zstd_codec.hpp>

#if HITCHLESS_HAS_ZSTD

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <atomic>

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless {
namespace {

/// Keeps one context between calls. A thread that finds it taken makes its own rather than wait.
template <class Context, Context* (*Create)(), std::size_t (*Destroy)(Context*)>
class ContextCache {
 public:
  ContextCache() = default;
  ContextCache(const ContextCache&) = delete;
  ContextCache& operator=(const ContextCache&) = delete;
  ~ContextCache() { Destroy(idle_.load()); }

  /// Null if memory has run out.
  Context* take() {
    Context* context = idle_.exchange(nullptr);
    return context != nullptr ? context : Create();
  }

  void give_back(Context* context) { Destroy(idle_.exchange(context)); }

 private:
  std::atomic<Context*> idle_{nullptr};
};

Error zstd_error(std::size_t result, ErrorCode code, std::string_view action) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return detail::out_of_memory();
  return {code, {"zstd cannot ", action, " the block: ", ZSTD_getErrorName(result)}};
}

/// One frame, without a zstd checksum, since the container has its own. Returns its size, 0 if it
/// does not fit, or a zstd error.
std::size_t compress_in_pieces(ZSTD_CCtx* context, int level, std::span<const std::byte> in,
                               std::span<std::byte> out) {
  // Each flush starts new entropy tables, and the planes of a regrouped block differ widely.
  constexpr std::size_t piece = std::size_t{16} << 10;
  ZSTD_CCtx_reset(context, ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setPledgedSrcSize(context, in.size());
  ZSTD_inBuffer input{in.data(), 0, 0};
  ZSTD_outBuffer output{out.data(), out.size(), 0};
  do {
    input.size = std::min(input.size + piece, in.size());
    const std::size_t unwritten = ZSTD_compressStream2(
        context, &output, &input, input.size == in.size() ? ZSTD_e_end : ZSTD_e_flush);
    if (unwritten != 0) return ZSTD_isError(unwritten) != 0 ? unwritten : 0;
  } while (input.size < in.size());
  return output.pos;
}

class ZstdCodec final : public Codec {
 public:
  explicit ZstdCodec(int level) : level_(level) {}

  [[nodiscard]] std::uint8_t id() const override { return zstd_id; }

  Result<std::size_t> compress(std::span<const std::byte> in,
                               std::span<std::byte> out) const override {
    ZSTD_CCtx* context = compressors_.take();
    if (context == nullptr) return detail::out_of_memory();
    const std::size_t size = compress_in_pieces(context, level_, in, out);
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

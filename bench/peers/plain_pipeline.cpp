// The save system that a programmer writes in an afternoon: the positional loop, one zstd call at
// level 1, and an atomic, synced replace. It keeps all its memory and both zstd contexts.
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstdio>

#include "harness/contender.hpp"
#include "positional.hpp"
#include "scratch_folder.hpp"

namespace bench {
namespace {

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags) : number_(::open(path.c_str(), flags, 0600)) {
    require(number_ >= 0, "cannot open a file");
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  void write(std::span<const std::byte> bytes) const {
    require(::write(number_, bytes.data(), bytes.size()) == std::ssize(bytes), "cannot write");
  }
  void read(std::span<std::byte> bytes) const {
    require(::read(number_, bytes.data(), bytes.size()) == std::ssize(bytes), "cannot read");
  }
  void sync() const { require(::fsync(number_) == 0, "cannot sync"); }

 private:
  int number_;
};

/// Each `BlockSize` bytes are a zstd frame of their own.
template <class T, std::size_t BlockSize>
class Pipeline {
 public:
  explicit Pipeline(const std::vector<T>& data)
      : raw_(positional::size_of(data)), stored_(2 * ZSTD_compressBound(raw_.size())) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    watch.time([&] {
      positional::write(data, raw_.data());
      compress();
      replace_file();
    });
    return size_;
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    std::fill(raw_.begin(), raw_.end(), std::byte{});
    watch.time([&] {
      Descriptor(file_, O_RDONLY).read(std::span(stored_).first(size_));
      require(ZSTD_decompressDCtx(decompressor_.get(), raw_.data(), raw_.size(), stored_.data(),
                                  size_) == raw_.size(),
              "cannot decompress");
      positional::read(raw_.data(), out);
    });
  }

 private:
  void compress() {
    size_ = 0;
    for (std::span<const std::byte> left = raw_; !left.empty();) {
      const std::size_t block = std::min(left.size(), BlockSize);
      const std::size_t frame = ZSTD_compressCCtx(compressor_.get(), &stored_[size_],
                                                  stored_.size() - size_, left.data(), block, 1);
      require(ZSTD_isError(frame) == 0, "cannot compress");
      size_ += frame;
      left = left.subspan(block);
    }
  }

  void replace_file() const {
    {
      const Descriptor temporary(temporary_, O_WRONLY | O_CREAT | O_TRUNC);
      temporary.write(std::span(stored_).first(size_));
      temporary.sync();
    }
    require(std::rename(temporary_.c_str(), file_.c_str()) == 0, "cannot rename");
    Descriptor(folder_.path(), O_RDONLY).sync();
  }

  ScratchFolder folder_;
  std::string file_ = folder_.path() + "/slot";
  std::string temporary_ = file_ + ".tmp";
  std::vector<std::byte> raw_;
  std::vector<std::byte> stored_;
  std::size_t size_ = 0;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor_{ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx};
};

template <class T>
using InOneCall = Pipeline<T, SIZE_MAX>;

/// The yardstick for the size of data that repeats: blocks as large as a store's buffers.
template <class T>
using InBlocks = Pipeline<T, std::size_t{256} << 10>;

const bool added =
    add_through_files<InOneCall>("plain_pipeline") &&
    add<prefab_workload, InBlocks<reference::Entity>>("zstd_blocks", through_files) &&
    add<tile_workload, InBlocks<Tile>>("zstd_blocks", through_files);

}  // namespace
}  // namespace bench

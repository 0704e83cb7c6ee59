// LevelDB with a synced batch for each save. Its own compression is off, as zstd has run already.
#include <leveldb/db.h>
#include <leveldb/write_batch.h>

#include "chunk_codec.hpp"
#include "chunk_store.hpp"

namespace bench {
namespace {

class LevelDbChunks final : public ChunkStore {
 public:
  explicit LevelDbChunks(const std::string& folder) {
    leveldb::Options options;
    options.create_if_missing = true;
    options.compression = leveldb::kNoCompression;
    leveldb::DB* opened = nullptr;
    expect(leveldb::DB::Open(options, folder, &opened));
    database_.reset(opened);
  }

  std::uint64_t create(std::uint64_t chunks) override {
    std::uint64_t size = 0;
    for (std::uint64_t id = 0; id < chunks; ++id) {
      size += put(id, voxels::generate(id));
      if (id % 100 == 99 || id + 1 == chunks) commit();
    }
    return size;
  }

  voxels::Chunk load(std::uint64_t id) override {
    expect(database_->Get({}, key_of(id), &stored_));
    return codec_.decompress(stored_);
  }

  void save(const Changes& changes) override {
    for (const auto& [id, chunk] : changes) put(id, chunk);
    commit();
  }

 private:
  static void expect(const leveldb::Status& status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
  }

  /// Sorts as the ids do.
  static std::string key_of(std::uint64_t id) { return std::to_string(1'000'000'000 + id); }

  std::size_t put(std::uint64_t id, const voxels::Chunk& chunk) {
    const std::string_view stored = codec_.compress(chunk);
    batch_.Put(key_of(id), {stored.data(), stored.size()});
    return stored.size();
  }

  void commit() {
    leveldb::WriteOptions options;
    options.sync = true;
    expect(database_->Write(options, &batch_));
    batch_.Clear();
  }

  ChunkCodec codec_;
  std::unique_ptr<leveldb::DB> database_;
  leveldb::WriteBatch batch_;
  std::string stored_;
};

const bool added_leveldb = add_chunk_store<LevelDbChunks>("LevelDB");

}  // namespace
}  // namespace bench

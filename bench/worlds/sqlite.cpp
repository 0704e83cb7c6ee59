// SQLite in WAL mode with full sync: a row for each chunk, and a transaction for each save.
#include <sqlite3.h>

#include "chunk_codec.hpp"
#include "chunk_store.hpp"

namespace bench {
namespace {

class SqliteChunks final : public ChunkStore {
 public:
  explicit SqliteChunks(const std::string& folder) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open((folder + "/world.db").c_str(), &opened);
    database_.reset(opened);
    expect(status, SQLITE_OK);
    execute(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, blocks BLOB)");
    select_ = prepare("SELECT blocks FROM chunks WHERE id = ?");
    replace_ = prepare("INSERT OR REPLACE INTO chunks VALUES (?, ?)");
  }

  std::uint64_t create(std::uint64_t chunks) override {
    std::uint64_t size = 0;
    execute("BEGIN");
    for (std::uint64_t id = 0; id < chunks; ++id) size += put(id, voxels::generate(id));
    execute("COMMIT");
    return size;
  }

  voxels::Chunk load(std::uint64_t id) override {
    sqlite3_bind_int64(select_.get(), 1, static_cast<sqlite3_int64>(id));
    expect(sqlite3_step(select_.get()), SQLITE_ROW);
    voxels::Chunk chunk =
        codec_.decompress({static_cast<const char*>(sqlite3_column_blob(select_.get(), 0)),
                           static_cast<std::size_t>(sqlite3_column_bytes(select_.get(), 0))});
    sqlite3_reset(select_.get());
    return chunk;
  }

  void save(const Changes& changes) override {
    execute("BEGIN");
    for (const auto& [id, chunk] : changes) put(id, chunk);
    execute("COMMIT");
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void expect(int status, int wanted) const {
    if (status != wanted) throw std::runtime_error(sqlite3_errmsg(database_.get()));
  }

  void execute(const char* sql) {
    expect(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr), SQLITE_OK);
  }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    expect(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr), SQLITE_OK);
    return {statement, sqlite3_finalize};
  }

  std::size_t put(std::uint64_t id, const voxels::Chunk& chunk) {
    const std::string_view stored = codec_.compress(chunk);
    sqlite3_bind_int64(replace_.get(), 1, static_cast<sqlite3_int64>(id));
    sqlite3_bind_blob64(replace_.get(), 2, stored.data(), stored.size(), SQLITE_STATIC);
    expect(sqlite3_step(replace_.get()), SQLITE_DONE);
    sqlite3_reset(replace_.get());
    return stored.size();
  }

  ChunkCodec codec_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  Statement select_{nullptr, sqlite3_finalize};
  Statement replace_{nullptr, sqlite3_finalize};
};

const bool added_sqlite = add_chunk_store<SqliteChunks>("SQLite");

}  // namespace
}  // namespace bench

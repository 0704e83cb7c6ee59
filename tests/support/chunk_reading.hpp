// A store with a world of chunks, for tests of reading them.
#pragma once

#include "support/chunks.hpp"

namespace hitchless::test {

/// The chunk's value, or the name of the error.
inline std::string value_of(const Result<Document>& chunk) {
  if (!chunk) return std::string(to_string(chunk.error().code()));
  return std::to_string(chunk->root().get("value", 0));
}

class ChunkWorld : public testing::Test {
 protected:
  void reopen() {
    store.reset();
    store = *SaveStore::open(disk.faults, options);
  }

  /// Saves enough changes to fill a pack, and gives that pack's name.
  std::string change(const Slot& slot, const Chunks& changes) {
    const std::set<std::string> before = packs_in(*disk.files);
    EXPECT_TRUE(succeeded(change_chunks(*store, slot, changes).wait()));
    std::string added;
    for (const std::string& name : packs_in(*disk.files)) {
      if (!before.contains(name)) added += name;
    }
    return added;
  }

  std::string load(int id) { return value_of(store->load_section(chunk_key(id))); }

  StoreDisk disk;
  KeptLog log;
  MeteredAllocator memory;
  StoreOptions options = world_store(&log);
  std::optional<SaveStore> store = disk.open(options);
};

}  // namespace hitchless::test

// What the open-world benchmark asks of each contender.
#pragma once

#include <concepts>
#include <map>
#include <memory>
#include <string>

#include "voxel_world.hpp"

namespace bench {

using Changes = std::map<std::uint64_t, voxels::Chunk>;

/// A world in a folder. Its constructor opens the folder, and every call throws on failure.
class ChunkStore {
 public:
  ChunkStore() = default;
  ChunkStore(const ChunkStore&) = delete;
  ChunkStore& operator=(const ChunkStore&) = delete;
  virtual ~ChunkStore() = default;

  /// Generates and saves a world. Returns the bytes that its chunks take when stored.
  virtual std::uint64_t create(std::uint64_t chunks) = 0;
  /// Makes the world that the folder holds ready for `load`.
  virtual void resume() {}
  virtual voxels::Chunk load(std::uint64_t id) = 0;
  /// Saves all the changes or none. The game may change the chunks again once it returns.
  virtual void save(const Changes& changes) = 0;
  /// Returns once the last save is durable.
  virtual void wait() {}
  /// Returns once the work that follows a save is done, as it is by a game's next autosave.
  virtual void rest() {}
};

using OpenChunkStore = std::unique_ptr<ChunkStore> (*)(const std::string& folder);

/// By name. Filled during static initialisation.
inline std::map<std::string, OpenChunkStore>& chunk_stores() {
  static std::map<std::string, OpenChunkStore> stores;
  return stores;
}

template <std::derived_from<ChunkStore> Store>
bool add_chunk_store(const char* name) noexcept {
  chunk_stores()[name] = [](const std::string& folder) -> std::unique_ptr<ChunkStore> {
    return std::make_unique<Store>(folder);
  };
  return true;
}

}  // namespace bench

// Worlds of numbered sections, for tests of incremental saves.
#pragma once

#include <hitchless/core/detail/container/pack_table.hpp>

#include <map>
#include <set>

#include "support/store_helpers.hpp"

namespace hitchless::test {

/// The value of each chunk, by its id. The root's has the id `root_chunk`.
using Chunks = std::map<int, int>;
inline constexpr int root_chunk = -1;
/// As a change: removes the chunk.
inline constexpr int removed = -1;
/// As a result: reading the chunk fails as damaged.
inline constexpr int unreadable = -2;
inline constexpr std::size_t chunk_size = 400;

inline Key chunk_key(int id) { return Key::number(static_cast<std::uint64_t>(id)); }

inline StoreOptions world_store(StoreHooks* hooks, WorkMode mode = WorkMode::straight_through) {
  StoreOptions options = small_store(mode);
  options.incremental = true;
  options.compress = false;
  options.hooks = hooks;
  return options;
}

/// The ids from 0 on, all with one value.
inline Chunks chunks_of(int count, int value = 1) {
  Chunks chunks;
  for (int id = 0; id < count; ++id) chunks[id] = value;
  return chunks;
}

inline Chunks with(Chunks chunks, const Chunks& changes) {
  for (const auto& [id, value] : changes) chunks[id] = value;
  std::erase_if(chunks, [](const auto& chunk) { return chunk.second == removed; });
  return chunks;
}

inline void write_chunks(Capture& capture, const Chunks& chunks, std::size_t size = chunk_size) {
  for (const auto& chunk : chunks) {
    const auto write = [&](Writer& out) {
      out.write("value", chunk.second);
      out.write("padding", std::string(size, static_cast<char>(chunk.first + chunk.second)));
    };
    if (chunk.first == root_chunk) {
      capture.root().write("value", chunk.second);
    } else if (chunk.second == removed) {
      capture.remove(chunk_key(chunk.first));
    } else {
      capture.section(chunk_key(chunk.first), write);
    }
  }
}

inline SaveTicket save_chunks(SaveStore& store, const Slot& slot, const Chunks& chunks,
                              std::size_t size = chunk_size) {
  return store.save(slot, [&](Capture& capture) { write_chunks(capture, chunks, size); });
}

inline SaveTicket change_chunks(SaveStore& store, const Slot& slot, const Chunks& changes,
                                std::size_t size = chunk_size) {
  return store.save_changes(slot, [&](Capture& capture) { write_chunks(capture, changes, size); });
}

/// Empty if the load failed.
inline Chunks chunks_in(const Result<Save>& save) {
  Chunks chunks;
  if (!save) return chunks;
  if (save->root().contains("value")) chunks[root_chunk] = save->root().get("value", 0);
  for (const Section& section : save->sections()) {
    const Result<Document> document = section.decode();
    EXPECT_TRUE(document || document.error().code() == ErrorCode::damaged)
        << document.error().message();
    chunks[static_cast<int>(detail::id_of(section.id()).value)] =
        document ? document->root().get("value", 0) : unreadable;
  }
  return chunks;
}

/// What a new store finds in the slot, or without one when it continues.
inline Chunks chunks_in(const std::shared_ptr<Storage>& storage, std::string_view slot = {}) {
  KeptLog quiet;
  SaveStore store = *SaveStore::open(storage, world_store(&quiet));
  return chunks_in(slot.empty() ? store.load_latest()
                                : store.load(slot, {.from = LoadFrom::save_only}));
}

inline std::set<std::string> packs_in(Storage& storage) {
  const std::vector<std::string> names = *storage.list();
  std::set<std::string> packs(names.begin(), names.end());
  std::erase_if(packs, [](const std::string& name) { return !detail::pack_in_name(name); });
  return packs;
}

/// The packs that no manifest uses.
inline std::set<std::string> unused_packs_in(Storage& storage) {
  std::set<std::string> packs = packs_in(storage);
  const std::vector<std::string> names = *storage.list();
  for (const std::string& name : names) {
    const auto table = detail::read_pack_table(**storage.open(name), {});
    if (detail::pack_in_name(name) || !table || !*table) continue;
    for (const detail::PackId id : (*table)->files()) packs.erase(detail::pack_file_name(id));
  }
  return packs;
}

inline std::uint64_t size_of_files(Storage& storage) {
  std::uint64_t size = 0;
  const std::vector<std::string> names = *storage.list();
  for (const std::string& name : names) size += (*storage.open(name))->size();
  return size;
}

}  // namespace hitchless::test

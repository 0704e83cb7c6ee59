// Incremental autosaves, with the default options otherwise: the last three are kept.
#include <hitchless/hitchless.hpp>

#include "checked.hpp"
#include "chunk_store.hpp"
#include "harness/require.hpp"

namespace bench {
namespace {

class HitchlessChunks final : public ChunkStore {
 public:
  explicit HitchlessChunks(const std::string& folder)
      : store_(checked(hitchless::SaveStore::open(folder, {.incremental = true}))) {}

  std::uint64_t create(std::uint64_t chunks) override {
    ticket_ = store_.save(hitchless::Slot::automatic(), [&](hitchless::Capture& capture) {
      for (std::uint64_t id = 0; id < chunks; ++id) write(capture, id, voxels::generate(id));
    });
    wait();
    return ticket_.stats().stored_bytes;
  }

  void resume() override { checked(store_.load_latest()); }

  voxels::Chunk load(std::uint64_t id) override {
    const hitchless::Document section = checked(store_.load_section(hitchless::Key::number(id)));
    voxels::Chunk chunk;
    require(section.root().read("blocks", chunk), "the chunk was refused");
    return chunk;
  }

  void save(const Changes& changes) override {
    ticket_ = store_.save_changes(hitchless::Slot::automatic(), [&](hitchless::Capture& capture) {
      for (const auto& change : changes) write(capture, change.first, change.second);
    });
  }

  void wait() override { checked(ticket_.wait()); }
  void rest() override { checked(store_.flush()); }

 private:
  static void write(hitchless::Capture& capture, std::uint64_t id, const voxels::Chunk& chunk) {
    capture.section(hitchless::Key::number(id),
                    [&](hitchless::Writer& out) { out.write("blocks", chunk); });
  }

  hitchless::SaveStore store_;
  hitchless::SaveTicket ticket_;
};

const bool added_hitchless = add_chunk_store<HitchlessChunks>("Hitchless");

}  // namespace
}  // namespace bench

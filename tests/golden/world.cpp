// An incremental save, in a folder of its own. Its last manifest has a section and a removal of its
// own, and lies on a pack that replaces and removes sections of the one below.
#include "golden/golden.hpp"

namespace golden {
namespace {

constexpr std::uint64_t chunk_count = 300;

void write_chunk(hitchless::Capture& capture, std::uint64_t id, std::uint32_t value) {
  capture.section(hitchless::Key::number(id), [&](hitchless::Writer& out) {
    out.write("cells", std::vector<std::uint32_t>(8, value));
  });
}

}  // namespace

void write_world(const std::string& folder) {
  auto store = hitchless::SaveStore::open(
      folder,
      {.pool = {.size = 65536, .buffer_size = 4096}, .incremental = true, .compress = false});
  if (!expect_success(store)) return;
  const auto first = store->save("world", [](hitchless::Capture& capture) {
    capture.root().write("day", 12);
    for (std::uint64_t id = 0; id < chunk_count; ++id) write_chunk(capture, id, 0);
  });
  expect_success(first.wait());
  for (std::uint32_t round = 1; round <= 3; ++round) {
    const auto next = store->save_changes("world", [&](hitchless::Capture& capture) {
      write_chunk(capture, round, round);
      capture.remove(hitchless::Key::number(10 + round));
    });
    expect_success(next.wait());
  }
}

void check_world(const std::string& folder) {
  auto store = hitchless::SaveStore::open(folder);
  if (!expect_success(store)) return;
  const auto save = store->load("world", {.from = hitchless::LoadFrom::save_only});
  if (!expect_success(save)) return;
  expect(save->root().get("day", 0) == 12, "the root");
  expect(save->sections().size() == chunk_count - 3, "the number of sections");
  for (std::uint64_t id = 0; id < chunk_count; ++id) {
    const auto chunk = save->section(hitchless::Key::number(id));
    if (id >= 11 && id <= 13) {
      expect(!chunk && chunk.error().code() == hitchless::ErrorCode::not_found,
             "a removed section");
    } else if (expect_success(chunk)) {
      const std::vector cells(8, static_cast<std::uint32_t>(id <= 3 ? id : 0));
      expect(chunk->get("cells", std::vector<std::uint32_t>()) == cells, "a section");
    }
  }
}

}  // namespace golden

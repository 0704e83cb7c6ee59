// Writes the fuzzers' first inputs.
#include <hitchless/core/detail/container/pack_table.hpp>
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/io/save_store.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "fuzz/column_seeds.hpp"
#include "fuzz/frame_seeds.hpp"
#include "fuzz/sample.hpp"
#include "support/golden_save.hpp"
#include "support/raw_section.hpp"
#include "support/save_bytes.hpp"
#include "support/section.hpp"

namespace hitchless::fuzz {
namespace {

void write_values(Writer& out) {
  const Unit unit{7, "scout", {{1, 2}, {3, 4}}, 9, {1, 2, 3}};
  Squad squad{{unit, {}}, {}, {{"red", 1.5}}, std::chrono::seconds(2), {std::byte{5}}};
  squad.squads.push_back({{unit}, {}, {}, {}, {}});
  out.write("squad", squad);
  out.write("outline", Outline{1, "top", {{{"a", "b"}, {}}}, {{2, {}, {}, {{}}}, {}}});
  out.scope("flags", [](Writer& flags) {
    for (std::uint64_t i = 0; i < 20; ++i) flags.write(Key::number(i % 19), i % 2 == 0);
  });
  detail::write_part<Point>(out, "parts", 2, 1, unit.path.data(), 1);
  detail::write_part<Point>(out, "parts", 2, 0, unit.path.data(), 1);
}

/// Rows that are a struct's own layout, rows with rows inside, and rows that are not flat.
void write_rows(Writer& out) {
  out.scope("points", [](Writer& points) {
    for (std::uint64_t i = 0; i < 36; ++i) {
      points.scope(Key::number(i), [&](Writer& point) {
        point.write("x", 1.5F);
        point.write("y", std::int16_t{2});
        if (i % 2 == 0) return;
        point.scope("owner", [](Writer& owner) { owner.write("name", "scout"); });
        point.write("notes", std::vector<std::string>{"a note"});
      });
    }
  });
}

void write_rooms(Writer& out) {
  const auto outside = std::make_shared<Room>();
  std::vector<std::shared_ptr<Room>> rooms{std::make_shared<Room>()};
  rooms[0]->light = std::make_shared<Point>();
  rooms[0]->closets.push_back(std::make_unique<Room>());
  rooms[0]->closets[0]->next = outside;
  while (rooms.size() < 30) {
    rooms.push_back(std::make_shared<Room>());
    rooms[rooms.size() - 2]->next = rooms.back();
  }
  rooms[1]->light = rooms[0]->light;
  rooms[1]->seen = rooms[0]->closets[0].get();
  out.scope("player", [&](Writer& player) { player.write("seen", rooms[1]->seen); });
  out.write("rooms", rooms);
}

void write_sections(Capture& capture) {
  capture.root().write("units", std::vector<Unit>(64, {1, "a", {{0, 1}}, {}, {}}));
  capture.section("level", write_values);
  capture.section(Key::number(2), [](Writer&) {});
  capture.game_metadata([](Writer& out) { out.write("chapter", 2); });
}

/// Wide values, values too small for a node, and a history.
std::vector<std::byte> odd_shapes() {
  using test::RawSection;
  RawSection raw;
  const auto link = raw.holder(Kind::optional, raw.next_id());
  raw.entry(raw.record(std::vector(70, link)), 1);
  for (int i = 0; i < 70; ++i) raw.put(0x0101, 2).put(0, 1);
  raw.entry(raw.holder(Kind::fixed_array, RawSection::scope, 70), 2);
  for (int i = 0; i < 70; ++i) raw.end();
  std::vector fields(70, RawSection::u8);
  fields[30] = RawSection::string;
  raw.entry(raw.record(fields), 3);
  raw.bytes.resize(raw.bytes.size() + 73);
  const auto scope = raw.define(static_cast<Kind>(detail::wire::history_kind));
  raw.put(2, 4).put(1, 2).put(3, 4).put(4, 4).put(RawSection::scope, 1);
  raw.entry(scope, 4).entry(detail::char_id).put('a', 1).end();
  return raw.bytes;
}

/// The sections of the golden world, each as a scope.
std::vector<std::byte> golden_world() {
  const std::vector<std::byte> file = test::golden_save("scenes");
  const Save save = *load_from(std::span(file));
  return *test::encode([&](Writer& out) {
    for (const Section& section : save.sections()) {
      const Document document = *section.decode();
      out.scope(section.id(), [&](Writer& copy) {
        for (const Member& member : document.root()) copy.write(member.key, member.value);
      });
    }
  });
}

void put_seed(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  OstreamSink sink(file);
  require(sink.append(bytes) && sink.flush());
}

/// Two manifests, a pack and a pack table.
void put_incremental_seeds(const std::filesystem::path& folder) {
  const auto storage = std::make_shared<MemoryStorage>();
  SaveStore store = *SaveStore::open(storage, {.incremental = true, .compress = false});
  store.save("a", [](Capture& capture) {
    write_sections(capture);
    capture.section("rows", write_rows);
  });
  store.save_changes("a", [](Capture& capture) {
    capture.section(Key::number(3), [](Writer& out) { out.write("doors", 2); });
    capture.remove("level");
  });
  require(static_cast<bool>(store.flush()));
  const std::vector<std::string> names = *storage->list();
  for (const std::string& name : names) put_seed(folder / name, *storage->contents(name));
  const detail::Bytes table =
      *(*detail::read_pack_table(**storage->open("a.sav"), {}))->encode(nullptr);
  put_seed(folder / "table", table.span());
}

void write_seeds(const std::filesystem::path& folder) {
  const auto put_save = [&](const char* name, const StreamOptions& stream) {
    const Metadata metadata{.id = {{1}}, .parent = {{2}}, .sequence = 3, .title = "Harbour"};
    const std::array<std::byte, 4> thumbnail{};
    const auto write = [](Capture& capture) { write_sections(capture); };
    test::VectorSink sink;
    require(static_cast<bool>(detail::write_save(sink, {.thumbnail = thumbnail}, stream,
                                                 detail::CaptureCallback(&write), &metadata)));
    put_seed(folder / "container" / name, sink.bytes);
  };
  put_save("plain", {.compress = false, .buffer_size = 1024});
  put_save("zstd", {});
  put_save("runs", {.codec = std::make_shared<test::RunLengthCodec>()});
  put_seed(folder / "container/format-1", test::golden_save("scenes"));
  put_seed(folder / "scene/golden", golden_world());
  put_incremental_seeds(folder / "manifest");
  make_column_seeds([&](const std::string& name, std::span<const std::byte> bytes) {
    put_seed(folder / "columns" / name, bytes);
  });
  put_seed(folder / "frames/alone", frame_seed({}));
  put_seed(folder / "frames/once", frame_seed({.send_shapes_once = true}));
  put_seed(folder / "frames/named",
           frame_seed({.data_version = 3, .record_names = true, .send_shapes_once = true}));
  int number = 0;
  for (const std::string_view path :
       {"squad/units/0/path/[1]/x", "squad.units[0].colour[2]", "squad/units/0/target",
        "squad/scores/a%2fb", "squad/scores/%", "squad/blob/0", "squad/age", "cells/-4,red/0",
        "doors/#-1", "guids/00000000-0000-0001-0000-000000000002", "rooms/0/next/*",
        "rooms/1/seen/light/y", "rooms/0/closets/0", "#7/@e3c0e64adf21fb84"}) {
    put_seed(folder / "paths" / std::to_string(++number), std::as_bytes(std::span(path)));
  }
  put_seed(folder / "values/odd", odd_shapes());
  put_seed(folder / "values/rooms", *test::encode(write_rooms));
  put_seed(folder / "values/rows", *test::encode(write_rows));
  put_seed(folder / "values/plain", *test::encode(write_values));
  put_seed(folder / "values/named",
           *test::encode(write_values, {.encoder = {.record_names = true}}));
}

}  // namespace
}  // namespace hitchless::fuzz

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: fuzz_seeds FOLDER\n";
    return 2;
  }
  hitchless::fuzz::write_seeds(argv[1]);
}

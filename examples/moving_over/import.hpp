// Brings the players' cereal saves into a store. The originals are only ever read.
#pragma once

#include <hitchless/cereal.hpp>
#include <hitchless/hitchless.hpp>

#include <cereal/archives/binary.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "game.hpp"

namespace game {

namespace fs = std::filesystem;

inline std::string utf8_of(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

/// An old save has no checksum, so damage shows only where cereal or these checks stumble on it.
inline hitchless::Result<World> read_old_save(const fs::path& file) {
  using hitchless::ErrorCode;
  std::ifstream in(file, std::ios::binary);
  if (!in) return hitchless::Error(ErrorCode::io, "it does not open");
  World world;
  try {
    cereal::BinaryInputArchive{in}(world);
  } catch (const std::exception& error) {
    return hitchless::Error(ErrorCode::damaged, error.what());
  }
  const auto is_whole = [](const auto& creature) { return creature && creature->weapon; };
  if (in.peek() != std::ifstream::traits_type::eof() ||
      !std::all_of(world.creatures.begin(), world.creatures.end(), is_whole)) {
    return hitchless::Error(ErrorCode::damaged, "it holds something other than a world");
  }
  return world;
}

/// Never replaces a slot. One that is there already is from an import that ended before its mark.
inline hitchless::Result<void> import_save(hitchless::SaveStore& store, const fs::path& file) {
  const std::string slot = "old " + utf8_of(file.stem());
  const hitchless::Result<bool> exists = store.exists(slot);
  if (!exists) return exists.error();
  if (*exists) return {};
  const hitchless::Result<World> world = read_old_save(file);
  if (!world) return world.error();
  store.forget_parent();  // Each is a game of its own.
  return store.save(slot, [&](hitchless::Writer& out) { out.write("world", *world); }).wait();
}

/// Call it at every launch. A save is marked once its slot is durable, so a crash at any point only
/// leaves work for the next launch, and a slot that the player deletes does not come back. One that
/// fails is told of, and tried again next time.
inline void import_old_saves(hitchless::SaveStore& store, const fs::path& folder) {
  const fs::path marks = folder / "imported";
  std::vector<std::pair<fs::file_time_type, fs::path>> waiting;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".bin" && !fs::exists(marks / file.stem(), error))
      waiting.emplace_back(entry.last_write_time(error), file);
  }
  // The newest goes last, and so is the one that "continue" takes.
  std::sort(waiting.begin(), waiting.end());
  for (const auto& [time, file] : waiting) {
    const std::string name = utf8_of(file.filename());
    if (const auto imported = import_save(store, file); !imported) {
      std::cout << "could not import " << name << ": " << imported.error().message() << '\n';
      continue;
    }
    std::cout << "imported " << name << '\n';
    fs::create_directories(marks, error);
    if (!std::ofstream(marks / file.stem())) std::cout << "could not mark " << name << '\n';
  }
  store.forget_parent();
}

}  // namespace game

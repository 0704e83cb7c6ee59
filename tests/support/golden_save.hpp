// The saves that the first release wrote.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace hitchless::test {

inline std::vector<std::byte> golden_save(const std::string& name) {
  const std::string path = HITCHLESS_SOURCE_DIR "/tests/golden/format-1/" + name + ".sav";
  std::vector<std::byte> bytes(static_cast<std::size_t>(std::filesystem::file_size(path)));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

}  // namespace hitchless::test

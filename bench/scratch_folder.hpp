#pragma once

#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>

namespace bench {

/// A new folder, removed with all that is in it.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent = ".")
      : path_(parent / ("hitchless-scratch-" + std::to_string(std::random_device()()))) {
    if (!std::filesystem::create_directory(path_))
      throw std::runtime_error(path_.string() + " exists already");
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  [[nodiscard]] std::string path() const { return path_.string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace bench

// Finds the names of hashed keys among the words of lists and source files.
#pragma once

#include <hitchless/json.hpp>

#include <string>
#include <unordered_map>

namespace hitchless::cli {

class WordList final : public json::KeyNames {
 public:
  /// Takes the quoted strings and identifiers of a file, or of the text files below a folder. Of a
  /// file it takes each line too.
  Result<void> add_path(const std::string& path);

  [[nodiscard]] std::string_view find(std::uint64_t hash) const override;

 private:
  void add(std::string_view word);
  void add_text(std::string_view text, bool whole_lines);

  std::unordered_map<std::uint64_t, std::string> words_;
};

}  // namespace hitchless::cli

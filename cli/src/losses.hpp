// The sections of an incremental save that cannot be read, and why.
#pragma once

#include <hitchless/io/save_files.hpp>

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace hitchless::cli {

/// Starts with the packs that did not open, and learns of damage inside the others as they are
/// read.
class Losses {
 public:
  Losses(const Save& save, const Request& request);

  /// Nothing if the section is lost or damaged, which is noted. Any other failure is an error.
  Result<std::optional<Document>> decode(const Section& section);
  /// The same for each in turn, keeping none.
  Result<void> decode_all(std::span<const Section> sections);

  /// False even with a pack missing, if later versions hide all that was in it.
  [[nodiscard]] bool costs_sections() const noexcept { return costs_sections_; }
  [[nodiscard]] Status status() const noexcept { return status_; }
  /// One for each lost pack, with all its sections, and one for each damaged section. Advice
  /// follows if a pack is missing.
  [[nodiscard]] std::vector<std::string> lines() const { return lines(SIZE_MAX); }
  [[nodiscard]] std::vector<std::string> first_lines() const { return lines(20); }
  /// The first few on standard error. Gives the status.
  Status warn_about(const std::string& path) const;

 private:
  struct Loss {
    Error cause;
    /// Of a lost pack.
    std::optional<std::vector<Key>> sections = std::nullopt;
    bool is_opaque = false;
  };

  [[nodiscard]] std::vector<std::string> lines(std::size_t most) const;
  static std::string line_of(const Loss& loss, std::size_t most, const json::KeyNames& names);

  Save save_;
  const json::KeyNames* names_;
  std::vector<Loss> losses_;
  bool has_packs_ = false;
  bool costs_sections_ = false;
  bool lacks_pack_ = false;
  Status status_ = Status::fine;
};

/// For a command that needs every section: warns of the losses, and fails if they cost one.
Result<void> require_every_section(const Losses& losses, const std::string& path);

}  // namespace hitchless::cli

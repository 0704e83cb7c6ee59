// Reading saves as the subcommands do. Errors name the file.
#pragma once

#include <hitchless/core/save.hpp>
#include <hitchless/io/load_options.hpp>
#include <hitchless/io/save_files.hpp>

#include "commands.hpp"

namespace hitchless::cli {

Result<std::shared_ptr<const Cipher>> read_key_file(const std::string& path);

/// They leave sections undecoded until they are needed.
LoadOptions load_options(const Request& request);

/// Adds the way out to an error about a limit that the command can lift.
Error with_hint_on_limits(const Error& error, const Request& request);

/// As high as the format allows for sizes and sections, and otherwise the defaults.
Limits lifted_limits();

/// An incremental save finds its packs beside `path`, and loads even if some are lost.
Result<Save> load_save(const std::string& path, const Request& request);
/// The same for a file that is open already. Its errors do not name it.
Result<Save> load_save(Source& source, const std::string& path, const Request& request);
Result<SaveInfo> load_info(const std::string& path, const Request& request);

/// Decodes each section in turn. The data version is right for format 1 too.
Result<Metadata> metadata_if_whole(const Save& save);

/// The one that `--section` names, or null without that option.
Result<const Section*> chosen_section(const Save& save, const Request& request);
/// Such as "section cave".
std::string label_of(const Section& section, const json::KeyNames& names);

/// A message of the library, with each hash in it that has a name replaced by that.
std::string with_names(std::string_view message, const json::KeyNames& names);
inline Error with_names(const Error& error, const json::KeyNames& names) {
  return {error.code(), with_names(error.message(), names)};
}

bool is_pack(const std::string& path);
/// For a manifest that came through a pipe.
Error needs_its_folder();
/// With the packs that it uses, and may share with others.
Result<std::uint64_t> size_with_packs(const Save& save);

/// A name and a value for each field, always the same names.
std::vector<std::vector<std::string>> metadata_rows(const Metadata& metadata);
std::string damage_text(const Damage& damage);
std::string play_time_text(std::chrono::milliseconds time);

}  // namespace hitchless::cli

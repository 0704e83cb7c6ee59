// Reading saves as the subcommands do. Errors name the file.
#pragma once

#include <hitchless/core/save.hpp>
#include <hitchless/io/load_options.hpp>
#include <hitchless/io/streams.hpp>

#include "commands.hpp"

namespace hitchless::cli {

Result<std::shared_ptr<const Cipher>> read_key_file(const std::string& path);

/// They leave sections undecoded until they are needed.
LoadOptions load_options(const Request& request);

Result<Save> load_save(const std::string& path, const Request& request);
Result<SaveInfo> load_info(const std::string& path, const Request& request);

/// Loads the save and decodes each of its sections in turn.
Result<Save> load_whole(Source& source, const Request& request);

/// A name and a value for each field, always the same names.
std::vector<std::vector<std::string>> metadata_rows(const Metadata& metadata);
std::string damage_text(const detail::Damage& damage);
std::string play_time_text(std::chrono::milliseconds time);

}  // namespace hitchless::cli

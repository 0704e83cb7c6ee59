// Writing a save without losing the one that it replaces.
#pragma once

#include <hitchless/core/save.hpp>

#include "commands.hpp"

namespace hitchless::cli {

/// The metadata of the file that writing `path` would replace. `not_found` if there is none.
Result<SaveInfo> info_of_output(const std::string& path, const Request& request);

/// Writes the request's OUT, with its compression. An incremental
/// save, whose sections the caller has checked, is streamed. Any other is first seen to load.
/// `was_encrypted` is of the save's source, and holds for OUT unless the request says otherwise.
/// The old OUT becomes its backup if it loads, and is set aside if not.
Result<void> write_save(const Save& save, const Request& request, bool was_encrypted);

/// Refuses to replace a save.
Result<void> write_thumbnail(const SaveInfo& save, const Request& request);

}  // namespace hitchless::cli

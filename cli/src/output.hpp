// Writing a save without losing the one that it replaces.
#pragma once

#include <hitchless/core/save.hpp>

#include "commands.hpp"
#include "files.hpp"

namespace hitchless::cli {

/// The metadata of the file that writing `path` would replace. `not_found` if there is none.
Result<SaveInfo> info_of_output(const std::string& path, const Request& request);

/// Writes the request's OUT, with its compression. An incremental
/// save, whose sections the caller has checked, is streamed. Any other is first seen to load.
/// `was_encrypted` is of the save's source, and holds for OUT unless the request says otherwise.
/// The old OUT becomes its backup if it loads, and is set aside if not.
Result<void> write_save(const Save& save, const Request& request, bool was_encrypted);

struct EditedSave {
  std::string bytes;
  /// Of the save before the edit, as `metadata_if_whole` gives it.
  Result<Metadata> original;
};

/// Replaces the request's FILE in the same way, unless it has changed since it had `stamp`.
Result<void> write_edited(const EditedSave& edited, const FileStamp& stamp, const Request& request);

/// For `what` is not a save. It refuses to replace a save or the key.
Result<void> write_other_file(const std::string& path, std::string_view what,
                              const Produce& produce, const Request& request);

}  // namespace hitchless::cli

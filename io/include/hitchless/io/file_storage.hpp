// Saves as files in a folder, replaced atomically and durably.
#pragma once

#include <hitchless/io/file_system.hpp>
#include <hitchless/io/storage.hpp>

#include <memory>
#include <string_view>

namespace hitchless {

/// Touches nothing until it is called, but a relative folder is fixed at once. `mount` creates the
/// folder and its parents, and removes the temporary files of writers that have died. A folder that
/// is removed later is made again. Other stores and processes may share the folder. A name that is
/// a symbolic link stays one, and its target is replaced.
///
/// No file answers to another spelling of its name: where the file system ignores case and "a"
/// exists, opening "A" is `ErrorCode::not_found` and committing it `ErrorCode::already_exists`.
/// Windows cannot replace a file that is open, so destroy its sources first.
[[nodiscard]] std::shared_ptr<Storage> file_storage(std::string_view utf8_folder);

/// The same over a game's own file operations.
[[nodiscard]] std::shared_ptr<Storage> file_storage(std::string_view utf8_folder,
                                                    std::shared_ptr<FileSystem> file_system);

}  // namespace hitchless

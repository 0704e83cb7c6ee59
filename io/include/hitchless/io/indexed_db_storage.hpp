// Saves in a browser.
#pragma once

#include <hitchless/io/storage.hpp>

#include <memory>
#include <string_view>

namespace hitchless {

#ifdef __EMSCRIPTEN__
/// The IndexedDB database "hitchless:" + `name` of the page's origin, for the main thread only.
/// Mounting reads the metadata of its saves, and leaves their bodies until they are read. A change
/// settles once the browser has committed it, which takes a return to the event loop. One that
/// races with another tab's change to the same file fails and overwrites nothing. A mount waits for
/// destroyed stores to finish.
[[nodiscard]] std::shared_ptr<Storage> indexed_db_storage(std::string_view name);
#endif

}  // namespace hitchless

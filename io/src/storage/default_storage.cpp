#include <hitchless/io/default_storage.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/indexed_db_storage.hpp>

#include "storage/browser/database.hpp"

namespace hitchless {

std::shared_ptr<Storage> default_storage(std::string_view utf8_folder) {
#ifdef __EMSCRIPTEN__
  if (!detail::browser::hitchless_js_is_node()) return indexed_db_storage(utf8_folder);
#endif
  return file_storage(utf8_folder);
}

}  // namespace hitchless

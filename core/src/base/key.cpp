#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/key.hpp>

#include <cinttypes>
#include <cstdio>

#include "base/key_text.hpp"

namespace hitchless {

Key Key::from(std::string_view name) noexcept {
  Key key = from_hash(detail::hash_name(name));
  if (name.size() <= max_remembered_name) {
    key.name_size_ = static_cast<std::uint8_t>(name.copy(key.copied_.data(), name.size()));
  }
  return key;
}

detail::KeyText::KeyText(KeyView key) noexcept : name_(key.name) {
  if (!name_.empty()) return;
  const int size = std::snprintf(text_.data(), text_.size(),
                                 key.id.is_number ? "#%" PRIu64 : "@%016" PRIx64, key.id.value);
  size_ = static_cast<std::size_t>(size);
}

}  // namespace hitchless

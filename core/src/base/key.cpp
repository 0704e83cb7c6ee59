#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/key.hpp>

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
  text_[size_++] = key.id.is_number ? '#' : '@';
  if (key.id.is_number) {
    const MessagePart digits(key.id.value);
    for (const char digit : digits.text()) text_[size_++] = digit;
    return;
  }
  constexpr std::string_view hex = "0123456789abcdef";
  for (int shift = 60; shift >= 0; shift -= 4) text_[size_++] = hex[(key.id.value >> shift) & 15];
}

}  // namespace hitchless

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/key.hpp>

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <new>

#include "base/key_text.hpp"

namespace hitchless {

namespace {

/// It lies just before the text of a shared name.
struct NameHeader {
  std::atomic<std::size_t> references{1};
  std::size_t allocated = 0;
};

NameHeader& header_before(const char* text) {
  return *std::launder(reinterpret_cast<NameHeader*>(const_cast<char*>(text) - sizeof(NameHeader)));
}

}  // namespace

detail::KeyName detail::KeyName::copy_of(std::string_view text) noexcept {
  const std::size_t size = sizeof(NameHeader) + text.size();
  auto* memory = text.size() < UINT32_MAX ? static_cast<char*>(allocate(nullptr, size)) : nullptr;
  if (memory == nullptr) return {};
  new (memory) NameHeader{.allocated = size};
  char* copy = memory + sizeof(NameHeader);
  KeyName name({copy, text.copy(copy, text.size())});
  name.is_shared_ = true;
  return name;
}

void detail::KeyName::share(const char* text) noexcept { ++header_before(text).references; }

void detail::KeyName::unshare(const char* text) noexcept {
  NameHeader& header = header_before(text);
  if (--header.references == 0) deallocate(nullptr, &header, header.allocated);
}

Key Key::from(std::string_view name) noexcept {
  Key key = from_hash(detail::hash_name(name));
  if (name.size() <= key.short_name_.size()) {
    key.short_size_ = static_cast<std::uint8_t>(name.copy(key.short_name_.data(), name.size()));
  } else {
    key.name_ = detail::KeyName::copy_of(name);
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

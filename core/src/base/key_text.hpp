#pragma once

#include <hitchless/core/error.hpp>
#include <hitchless/core/key.hpp>

namespace hitchless::detail {

/// A key for people: its name, else "#" and its number, else "@" and its hash in hex.
class KeyText {
 public:
  explicit KeyText(KeyView key) noexcept;
  explicit KeyText(KeyId key) noexcept : KeyText(KeyView{key, {}}) {}

  operator std::string_view() const noexcept {
    return name_.empty() ? std::string_view(text_.data(), size_) : name_;
  }

 private:
  std::string_view name_;
  std::array<char, 22> text_{};
  std::size_t size_ = 0;
};

}  // namespace hitchless::detail

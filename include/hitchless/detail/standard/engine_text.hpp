// The standard lets at a random engine's state only as text: numbers with spaces between them.
#pragma once

#include <array>
#include <cstdint>
#include <locale>
#include <ostream>
#include <sstream>

namespace hitchless::detail {

/// The last `Most` numbers that an engine prints. It allocates nothing.
template <std::size_t Most>
class PrintedNumbers final : private std::streambuf {
 public:
  template <class Engine>
  explicit PrintedNumbers(const Engine& engine) {
    std::ostream text(this);
    text.imbue(std::locale::classic());
    text << engine << ' ';
  }

  /// Of all that it printed.
  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  /// `index` is among the last `Most`.
  std::uint64_t operator[](std::size_t index) const noexcept { return numbers_[index % Most]; }

 private:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    for (const char c : std::string_view(text, static_cast<std::size_t>(size))) overflow(c);
    return size;
  }
  int_type overflow(int_type c) override {
    const bool is_digit = c >= '0' && c <= '9';
    if (is_digit) {
      number_ = (in_number_ ? number_ * 10 : 0) + static_cast<std::uint64_t>(c - '0');
    } else if (in_number_) {
      numbers_[count_++ % Most] = number_;
    }
    in_number_ = is_digit;
    return 0;
  }

  std::array<std::uint64_t, Most> numbers_{};
  std::size_t count_ = 0;
  std::uint64_t number_ = 0;
  bool in_number_ = false;
};

/// Puts together the text that an engine reads its state from.
class EngineText {
 public:
  EngineText() { text_.imbue(std::locale::classic()); }

  /// A number, or another engine.
  EngineText& add(const auto& item) {
    text_ << item << ' ';
    return *this;
  }
  template <class Word, std::size_t Size>
  EngineText& add(const std::array<Word, Size>& words) {
    for (const Word word : words) add(word);
    return *this;
  }

  /// False leaves `engine` as it was.
  template <class Engine>
  bool read_into(Engine& engine) {
    Engine read = engine;
    if (!(text_ >> read)) return false;
    engine = read;
    return true;
  }

 private:
  std::stringstream text_;
};

}  // namespace hitchless::detail

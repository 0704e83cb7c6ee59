// Lays JSON out, and hands it to a sink a piece at a time.
#pragma once

#include <hitchless/core/bytes.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace hitchless::json {

class Printer {
 public:
  /// How many items share a line. `one_line` keeps the brackets on it too.
  static constexpr std::size_t one_line = SIZE_MAX;

  explicit Printer(Sink& sink) : sink_(sink) {}

  void open(char bracket, std::size_t items_per_line = 1);
  void close(char bracket);

  /// Starts an element, or a member. Its value is then appended to `text()`, or opened.
  void item();
  std::string& member(std::string_view key);
  /// The same for a key that is a JSON string already.
  std::string& quoted_member(std::string_view quoted_key);
  std::string& text() { return text_; }

  /// Any bytes: a string if they are UTF-8, otherwise `{"hex": "..."}`.
  void string(std::string_view bytes);
  void hex(std::string_view bytes);

  [[nodiscard]] bool failed() const { return !status_; }
  Result<void> finish();

 private:
  struct Level {
    std::size_t items_per_line = 1;
    std::size_t items = 0;
  };

  void new_line();
  void flush();

  Sink& sink_;
  std::string text_;
  std::vector<Level> levels_;
  Result<void> status_;
};

}  // namespace hitchless::json

#include "printer.hpp"

#include "spelling.hpp"

namespace hitchless::json {
namespace {

constexpr std::size_t piece_size = std::size_t{64} << 10;

}  // namespace

void Printer::open(char bracket, std::size_t items_per_line) {
  text_ += bracket;
  levels_.push_back({items_per_line, 0});
}

void Printer::close(char bracket) {
  const Level level = levels_.back();
  levels_.pop_back();
  if (level.items != 0 && level.items_per_line != one_line) new_line();
  text_ += bracket;
}

void Printer::item() {
  if (text_.size() >= piece_size) flush();
  Level& level = levels_.back();
  if (level.items != 0) text_ += ',';
  if (level.items_per_line != one_line && level.items % level.items_per_line == 0) {
    new_line();
  } else if (level.items != 0) {
    text_ += ' ';
  }
  ++level.items;
}

std::string& Printer::member(std::string_view key) {
  item();
  append_quoted(text_, key);
  return text_ += ": ";
}

std::string& Printer::quoted_member(std::string_view quoted_key) {
  item();
  return text_.append(quoted_key).append(": ");
}

void Printer::string(std::string_view bytes) {
  if (is_utf8(bytes)) {
    append_quoted(text_, bytes);
    return;
  }
  text_ += "{\"hex\": ";
  hex(bytes);
  text_ += '}';
}

void Printer::hex(std::string_view bytes) {
  text_ += '"';
  for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
    if (at != 0) flush();
    append_hex(text_, bytes.substr(at, piece_size));
  }
  text_ += '"';
}

Result<void> Printer::finish() {
  text_ += '\n';
  flush();
  return status_;
}

void Printer::new_line() { text_.append(1, '\n').append(2 * levels_.size(), ' '); }

void Printer::flush() {
  if (status_) status_ = sink_.append(std::as_bytes(std::span(text_)));
  text_.clear();
}

}  // namespace hitchless::json

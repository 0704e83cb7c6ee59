#include "word_list.hpp"

#include <cctype>

#include "console.hpp"
#include "files.hpp"

namespace hitchless::cli {
namespace {

namespace fs = std::filesystem;

/// Larger files in a source folder are assets or build products.
constexpr std::uintmax_t max_source_size = std::uintmax_t{4} << 20;

/// Calls `visit` with each run of characters between those that `separates`.
template <std::predicate<char> Separates, std::invocable<std::string_view> Visit>
void for_each_run(std::string_view text, Separates separates, Visit visit) {
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at != text.size() && !separates(text[at])) continue;
    if (at != start) visit(text.substr(start, at - start));
    start = at + 1;
  }
}

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_quote(char c) { return c == '"'; }
bool ends_identifier(char c) {
  return c != '_' && std::isalnum(static_cast<unsigned char>(c)) == 0;
}

}  // namespace

void WordList::add(std::string_view word) { words_.try_emplace(Key::from(word).value(), word); }

void WordList::add_text(std::string_view text, bool whole_lines) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const auto add_word = [this](std::string_view word) { add(word); };
  for_each_run(text, ends_line, [&](std::string_view line) {
    if (whole_lines || line.find('"') != std::string_view::npos)
      for_each_run(line, is_quote, add_word);
    for_each_run(line, ends_identifier, add_word);
  });
}

Result<void> WordList::add_path(const std::string& path) {
  if (!fs::is_directory(native_path(path))) {
    const auto text = read_all(path);
    if (!text) return text.error();
    if (text->find('\0') != std::string::npos) {
      return about(path, {ErrorCode::invalid_argument, "a word list must be UTF-8 text"});
    }
    add_text(*text, true);
    return {};
  }
  Progress progress("finding names", 0);
  fs::recursive_directory_iterator walk(native_path(path),
                                        fs::directory_options::skip_permission_denied);
  for (; walk != end(walk); ++walk) {
    if (utf8_of(walk->path().filename()).starts_with('.')) {
      walk.disable_recursion_pending();
    } else if (walk->is_regular_file() && walk->file_size() <= max_source_size) {
      progress.add(walk->file_size());
      const auto text = read_all(utf8_of(walk->path()));
      if (!text) warn(text.error().message());
      if (text && text->find('\0') == std::string::npos) add_text(*text, false);
    }
  }
  return {};
}

std::string_view WordList::find(std::uint64_t hash) const {
  const auto found = words_.find(hash);
  return found != words_.end() ? found->second : std::string_view();
}

}  // namespace hitchless::cli

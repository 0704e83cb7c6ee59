#include "tree.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <vector>

#include "spelling.hpp"

namespace hitchless::json {
namespace {

/// A dump's own wrapping, and packed structs, which `max_depth` does not count.
constexpr std::size_t extra_dump_depth = detail::wire::max_type_nesting + 8;

struct StringOutput {
  using Ch = char;
  void Put(char c) { text += c; }  // NOLINT(readability-identifier-naming)
  std::string& text;
};

/// The text as RapidJSON gets it: with zeros for the digits of exponents, since it would refuse
/// 0e400 as too large, and with line feeds for carriage returns, which also end a comment. The tree
/// takes its numbers from the real text.
class MaskedStream : public rapidjson::MemoryStream {
 public:
  using MemoryStream::MemoryStream;

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.
  [[nodiscard]] char Peek() const {
    const char c = MemoryStream::Peek();
    if (state_ == State::line_comment && c == '\r') return '\n';
    return state_ == State::exponent && c >= '1' && c <= '9' ? '0' : c;
  }

  char Take() {
    const char c = Peek();
    MemoryStream::Take();
    state_ = state_after(c);
    return c;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  enum class State : std::uint8_t {
    outside,
    exponent,
    string,
    escape,
    slash,
    line_comment,
    block_comment,
    star
  };

  [[nodiscard]] State state_after(char c) const {
    if (state_ == State::escape) return State::string;
    if (state_ == State::string && c == '\\') return State::escape;
    if (state_ == State::string) return c == '"' ? State::outside : State::string;
    if (state_ == State::slash) return c == '*' ? State::block_comment : State::line_comment;
    if (state_ == State::line_comment) return c == '\n' ? State::outside : state_;
    if (state_ == State::star && c == '/') return State::outside;
    if (state_ == State::star || state_ == State::block_comment)
      return c == '*' ? State::star : State::block_comment;
    if (c == '/') return State::slash;
    if (c == '"') return State::string;
    const bool goes_on = state_ == State::exponent && (c == '0' || c == '+' || c == '-');
    return goes_on || c == 'e' || c == 'E' ? State::exponent : State::outside;
  }

  State state_ = State::outside;
};

constexpr std::string_view more_text = "more text follows the JSON value";
constexpr std::string_view half_a_pair = "a \\u escape in this string is half of a surrogate pair";

std::string_view cause_of(const rapidjson::ParseResult& failure, std::string_view text) {
  if (failure.Code() == rapidjson::kParseErrorStringInvalidEncoding) {
    return "a string is not valid Unicode; save the file as UTF-8";
  }
  if (failure.Code() == rapidjson::kParseErrorStringUnicodeSurrogateInvalid) return half_a_pair;
  if (failure.Code() == rapidjson::kParseErrorDocumentRootNotSingular) return more_text;
  if (failure.Offset() == text.size()) return "the text ends early";
  return rapidjson::GetParseError_En(failure.Code());
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.
class Tree::Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  Builder(Tree& tree, std::size_t max_depth)
      : stream(std::to_address(tree.source_.begin()), tree.source_.size()),
        tree_(tree),
        max_depth_(max_depth) {}

  bool Null() { return add_scalar(Syntax::null); }
  bool Bool(bool /*value*/) { return add_scalar(Syntax::boolean); }
  bool RawNumber(const char* /*text*/, unsigned /*size*/, bool /*copy*/) {
    return add_scalar(Syntax::number);
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    add_scalar(Syntax::string);
    Item& item = tree_.items_.back();
    item.escaped = item.size != size + 2;
    item.size = size;
    item.link = static_cast<std::uint32_t>(tree_.unescaped_.size());
    if (!item.escaped) return true;
    tree_.unescaped_.append(text, size);
    // RapidJSON refuses the first half of a surrogate pair alone, but lets the second through.
    if (!is_utf8({text, size})) lone_surrogate = item.offset;
    return !lone_surrogate;
  }
  bool StartObject() { return open(Syntax::object); }
  bool StartArray() { return open(Syntax::array); }
  bool EndObject(unsigned size) { return close(size); }
  bool EndArray(unsigned size) { return close(size); }

  MaskedStream stream;
  /// Where the string that holds one starts.
  std::optional<std::uint32_t> lone_surrogate;
  /// Where the text first goes past the depth.
  std::optional<std::uint32_t> too_deep;

 private:
  std::uint32_t token_start() {
    const std::string_view text = tree_.source_;
    std::size_t at = token_end_;
    // RapidJSON has passed these comments, and so they end.
    while (text[at = text.find_first_not_of(" \t\r\n,:", at)] == '/')
      at = text[at + 1] == '*' ? text.find("*/", at + 2) + 2 : text.find_first_of("\r\n", at);
    return static_cast<std::uint32_t>(at);
  }

  bool add_scalar(Syntax syntax) {
    const std::uint32_t start = token_start();
    token_end_ = static_cast<std::uint32_t>(stream.Tell());
    tree_.items_.push_back({start, 0, token_end_ - start, syntax, false});
    return true;
  }

  bool open(Syntax syntax) {
    const std::uint32_t start = token_start();
    token_end_ = start + 1;
    if (open_.size() > max_depth_ && !too_deep) too_deep = start;
    open_.push_back(tree_.items_.size());
    tree_.items_.push_back({start, 0, 0, syntax, false});
    return open_.size() <= max_depth_ + extra_dump_depth;
  }

  bool close(unsigned size) {
    token_end_ = token_start() + 1;
    Item& item = tree_.items_[open_.back()];
    open_.pop_back();
    item.link = static_cast<std::uint32_t>(tree_.items_.size());
    item.size = size;
    return true;
  }

  Tree& tree_;
  std::size_t max_depth_;
  std::vector<std::size_t> open_;
  std::uint32_t token_end_ = 0;
};
// NOLINTEND(readability-identifier-naming)

Result<void> Tree::decode(std::span<const std::byte> text) {
  source_ = as_text(text);
  rapidjson::MemoryStream bytes(std::to_address(source_.begin()), source_.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> in(bytes);
  if (in.GetType() == rapidjson::kUTF8) {
    if (in.HasBOM()) source_.remove_prefix(3);
    return {};
  }
  StringOutput out{transcoded_};
  bool valid = true;
  while (valid && in.Peek() != 0) {
    unsigned code = 0;
    valid = rapidjson::AutoUTF<unsigned>::Decode(in, &code) && code <= 0x10FFFF;
    if (valid) rapidjson::UTF8<>::Encode(out, code);
  }
  source_ = transcoded_;
  if (valid && as_text(text).find_first_not_of('\0', in.Tell()) == std::string_view::npos)
    return {};
  return locate(source_.size(),
                {ErrorCode::damaged, "the text starts as UTF-16 or UTF-32, but is not"});
}

Result<void> Tree::parse(std::span<const std::byte> text, std::uint32_t max_depth) {
  HITCHLESS_TRY(decode(text));
  if (source_.size() >= UINT32_MAX)
    return Error(ErrorCode::limit_exceeded, "4 GiB of JSON or more");

  constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag |
                             rapidjson::kParseValidateEncodingFlag |
                             rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseCommentsFlag |
                             rapidjson::kParseTrailingCommasFlag;
  Builder builder(*this, max_depth);
  const auto parsed = rapidjson::Reader().Parse<flags>(builder.stream, builder);
  if (builder.lone_surrogate) {
    return locate(*builder.lone_surrogate, {ErrorCode::damaged, half_a_pair});
  }
  if (builder.too_deep && (parsed.Code() == rapidjson::kParseErrorTermination ||
                           (!parsed.IsError() && !root().find(dump_marker)))) {
    return locate(
        *builder.too_deep,
        {ErrorCode::limit_exceeded, {"values are nested deeper than max_depth (", max_depth, ")"}});
  }
  if (parsed.IsError())
    return locate(parsed.Offset(), {ErrorCode::damaged, cause_of(parsed, source_)});
  // RapidJSON stops at a NUL, as ends a C string.
  const std::size_t rest =
      source_.find_first_not_of(std::string_view(" \t\r\n\0", 5), builder.stream.Tell());
  if (rest == std::string_view::npos) return {};
  return locate(rest, {ErrorCode::damaged, more_text});
}

Error Tree::locate(std::size_t offset, const Error& error) const {
  std::size_t line = 1;
  std::size_t column = 1;
  char previous = 0;
  for (const char c : source_.substr(0, offset)) {
    if (c == '\r' || c == '\n') {
      if (c == '\r' || previous != '\r') ++line;
      column = 1;
    } else if ((c & 0xC0) != 0x80) {
      ++column;
    }
    previous = c;
  }
  return error.within({"line ", line, ", column ", column});
}

Syntax Node::syntax() const { return tree_->items_[index_].syntax; }

std::string_view Node::text() const {
  const Tree::Item& item = tree_->items_[index_];
  if (item.syntax >= Syntax::array) return {};
  if (item.escaped) return std::string_view(tree_->unescaped_).substr(item.link, item.size);
  return tree_->source_.substr(item.offset + (item.syntax == Syntax::string ? 1 : 0), item.size);
}

std::uint32_t Node::size() const {
  const Tree::Item& item = tree_->items_[index_];
  return item.syntax >= Syntax::array ? item.size : 0;
}

std::uint32_t Node::after() const {
  const Tree::Item& item = tree_->items_[index_];
  return item.syntax >= Syntax::array ? item.link : index_ + 1;
}

std::optional<Node> Node::find(std::string_view key) const {
  if (!is(Syntax::object)) return std::nullopt;
  for (const Node value : *this) {
    if (value.key().text() == key) return value;
  }
  return std::nullopt;
}

Error Node::locate(const Error& error) const {
  return tree_->locate(tree_->items_[index_].offset, error);
}

Error Node::wrong(std::initializer_list<detail::MessagePart> problem) const {
  return locate({ErrorCode::damaged, problem});
}

Error Node::is_not(std::string_view wanted) const {
  std::string found = printable(text().substr(0, 40)) + (text().size() > 40 ? "..." : "");
  if (is(Syntax::string)) found = '"' + found + '"';
  if (is(Syntax::array)) found = "an array of " + std::to_string(size());
  if (is(Syntax::object)) found = "an object";
  return wrong({"expected ", wanted, ", found ", found});
}

Result<void> Node::allow_only(std::initializer_list<std::string_view> keys) const {
  if (!is(Syntax::object)) return is_not("an object");
  for (const Node value : *this) {
    const std::string_view key = value.key().text();
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      std::string known;
      for (const std::string_view name : keys) known.append(known.empty() ? "" : ", ").append(name);
      return value.key().is_not("one of the keys " + known);
    }
    if (find(key)->index_ != value.index_) return value.key().wrong({key, " is given twice"});
  }
  return {};
}

Result<std::string> Node::bytes() const {
  if (is(Syntax::string)) return std::string(text());
  const auto digits = find("hex");
  if (!digits || size() != 1) return is_not("a string");
  return digits->hex_bytes();
}

Result<std::string> Node::hex_bytes() const {
  auto parsed = is(Syntax::string) ? parse_hex(text()) : std::nullopt;
  if (!parsed) return is_not("a string of hex digits, two for each byte");
  return std::move(*parsed);
}

Result<Key> Node::as_key(std::size_t size) const {
  auto key = parse_key(text().substr(0, size));
  if (!key) return wrong({key.error().message()});
  return key;
}

Result<std::uint64_t> Node::number_bits(Kind kind) const {
  if (kind == Kind::boolean) {
    if (!is(Syntax::boolean)) return is_not("true or false");
    return text() == "true" ? 1U : 0U;
  }
  if (const auto bits = parse_number(text(), kind)) return *bits;
  return is_not("a number that fits " + std::string(to_string(kind)));
}

Result<std::uint8_t> Node::choice(std::span<const std::string_view> names) const {
  std::string known;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == text()) return static_cast<std::uint8_t>(i);
    known.append(i == 0 ? "one of " : ", ").append(names[i]);
  }
  if (const auto index = parse_whole<std::uint8_t>(text())) return *index;
  return is_not(known);
}

}  // namespace hitchless::json

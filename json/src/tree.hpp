// Parsed JSON that remembers where each value stood, and keeps numbers as they were written.
#pragma once

#include <hitchless/explore.hpp>

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hitchless::json {

enum class Syntax : std::uint8_t { null, boolean, number, string, array, object };

class Tree;

/// One value of a tree. It is also the range of its elements, or of the values of its members.
class Node {
 public:
  Node(const Tree& tree, std::uint32_t index) : tree_(&tree), index_(index) {}

  [[nodiscard]] Syntax syntax() const;
  [[nodiscard]] bool is(Syntax syntax) const { return this->syntax() == syntax; }
  /// Of a string, unescaped; of a number, `true` or `false`, as written; otherwise empty.
  [[nodiscard]] std::string_view text() const;
  /// The string before a member's value.
  [[nodiscard]] Node key() const { return {*tree_, index_ - 1}; }
  /// Of an array or object; otherwise 0.
  [[nodiscard]] std::uint32_t size() const;
  [[nodiscard]] std::optional<Node> find(std::string_view key) const;

  class Iterator {
   public:
    Iterator(const Tree& tree, std::uint32_t index, std::uint32_t key_nodes)
        : tree_(&tree), index_(index), key_nodes_(key_nodes) {}

    Node operator*() const { return {*tree_, index_ + key_nodes_}; }
    Iterator& operator++() {
      index_ = (**this).after();
      return *this;
    }
    bool operator==(std::uint32_t end) const { return index_ == end; }

   private:
    const Tree* tree_;
    std::uint32_t index_;
    std::uint32_t key_nodes_;
  };
  [[nodiscard]] Iterator begin() const {
    return {*tree_, index_ + 1, is(Syntax::object) ? 1U : 0U};
  }
  [[nodiscard]] std::uint32_t end() const { return after(); }

  /// The error, with this value's line and column before it.
  Error locate(const Error& error) const;
  Error wrong(std::initializer_list<detail::MessagePart> problem) const;
  /// "expected <wanted>, found <this value>"
  Error is_not(std::string_view wanted) const;
  /// Fails unless this is an object with no other keys, and none of them twice.
  Result<void> allow_only(std::initializer_list<std::string_view> keys) const;
  /// A string, or the bytes of `{"hex": "..."}`.
  Result<std::string> bytes() const;
  /// The bytes that a string of hex digits stands for.
  Result<std::string> hex_bytes() const;
  /// A number may stand in quotes.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Result<Number> number() const {
    const auto bits = number_bits(detail::kind_of_number<Number>());
    if (!bits) return bits.error();
    return detail::number_from<Number>(*bits);
  }
  /// The key that the first `size` bytes of this string spell.
  Result<Key> as_key(std::size_t size = SIZE_MAX) const;
  /// The index of this string among `names`, or a number up to 255.
  Result<std::uint8_t> choice(std::span<const std::string_view> names) const;

 private:
  [[nodiscard]] std::uint32_t after() const;
  Result<std::uint64_t> number_bits(Kind kind) const;

  const Tree* tree_;
  std::uint32_t index_;
};

class Tree {
 public:
  /// Called once. `text` must outlive the tree. Past `max_depth` levels inside the outermost value
  /// it fails, unless the text is a dump that stays within the few more that a save can need.
  Result<void> parse(std::span<const std::byte> text, std::uint32_t max_depth);

  [[nodiscard]] Node root() const { return {*this, 0}; }

 private:
  friend class Node;
  class Builder;

  struct Item {
    /// In `source_`.
    std::uint32_t offset = 0;
    /// Of a container, the index after its last item. Of an escaped string, where in `unescaped_`.
    std::uint32_t link = 0;
    std::uint32_t size = 0;
    Syntax syntax = Syntax::null;
    bool escaped = false;
  };

  Result<void> decode(std::span<const std::byte> text);
  Error locate(std::size_t offset, const Error& error) const;

  std::string_view source_;
  std::string transcoded_;
  std::string unescaped_;
  std::deque<Item> items_;
};

}  // namespace hitchless::json

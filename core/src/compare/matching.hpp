// Which elements of two sets or maps belong together, and which member identifies an element.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "compare/digest.hpp"

namespace hitchless::detail::comparing {

/// The elements of an array, by index.
class Elements {
 public:
  explicit Elements(const Place& list);

  [[nodiscard]] const Place& list() const noexcept { return list_; }
  [[nodiscard]] const Type& type() const noexcept { return *list_.type->element; }
  [[nodiscard]] std::uint32_t size() const noexcept { return size_; }
  [[nodiscard]] Place operator[](std::uint32_t index) const noexcept {
    return starts_.empty() ? find_element(list_, index) : list_.inner(&type(), starts_[index]);
  }

 private:
  Place list_;
  std::uint32_t size_;
  /// Empty if they have one size.
  std::vector<Position> starts_;
};

/// Pairs the indices of two collections, by one likeness after another.
class Matching {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;
  using WordAt = std::function<std::uint64_t(std::uint32_t index)>;

  Matching(std::uint32_t a_size, std::uint32_t b_size);

  /// Pairs those that have no partner yet, and equal words. False if a word came twice on one side.
  bool match(const WordAt& word_in_a, const WordAt& word_in_b);

  [[nodiscard]] std::uint32_t partner_of(std::uint32_t a) const noexcept { return partners_[a]; }
  /// Those without a partner, ascending.
  [[nodiscard]] const std::vector<std::uint32_t>& left_in_a() const noexcept { return left_in_a_; }
  [[nodiscard]] const std::vector<std::uint32_t>& left_in_b() const noexcept { return left_in_b_; }

 private:
  std::vector<std::uint32_t> partners_;
  std::vector<std::uint32_t> left_in_a_;
  std::vector<std::uint32_t> left_in_b_;
};

/// So many values of one save, to be tried for a member that identifies them.
struct Candidates {
  Digester& digester;
  std::uint32_t count;
  std::function<Place(std::uint32_t index)> at;
};

/// The member, such as an id, that most often has a value which comes once on each side. Nothing
/// unless that holds for at least half of those that are tried.
std::optional<KeyId> identifying_member(const Candidates& a, const Candidates& b);

/// The term of that member, or of the whole value if it has none.
std::uint64_t identity_term(Digester& digester, const Place& value, KeyId member);

}  // namespace hitchless::detail::comparing

// Walks two scopes side by side. It reports something exactly when their digests differ.
#pragma once

#include <hitchless/core/difference.hpp>

#include <deque>
#include <set>
#include <tuple>

#include "compare/alignment.hpp"
#include "compare/matching.hpp"
#include "compare/object_graph.hpp"

namespace hitchless::detail::comparing {

/// The last step of the way to a value. It is spelled only if something is reported.
struct Way {
  /// Null at the root or an object, where the way begins.
  const Way* outer = nullptr;
  /// Null for a member, which has the key.
  const Elements* elements = nullptr;
  std::uint32_t index = 0;
  /// It leads to the element's value by its key, if that has a spelling.
  bool is_by_key = false;
  KeyView key = {};
};

/// May throw `std::bad_alloc`. Objects wait in queues, so it recurses only as deep as values nest.
class Differ {
 public:
  using Visit = std::function<void(Difference&&)>;

  Differ(const Place& a, const Place& b, const Visit& visit, const CompareOptions& options) noexcept
      : a_(a), b_(b), visit_(visit), options_(options) {}

  Result<void> run();

 private:
  using Change = Difference::Change;

  struct Side {
    explicit Side(const Place& scope) noexcept
        : root(scope), digester(scope.index), graph(scope, digester) {}

    /// Lets a reference stand for its object's values, or for its pair once it has one.
    void look_into_objects();

    Place root;
    Digester digester;
    ObjectGraph graph;
    // By object.
    std::vector<std::uint64_t> words;
    std::vector<std::uint64_t> names;
    /// The meeting that paired it; 0 for none.
    std::vector<std::uint32_t> paired_at;
  };

  /// Two references at one place. Meeting 0 stands for the roots.
  struct Meeting {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    /// The meeting whose objects hold the references, and the path from there.
    std::uint32_t outer = 0;
    std::uint32_t depth = 0;
    /// The last of those on the way here that a long path begins with.
    std::uint32_t head = 0;
    std::string path = {};
  };

  void compare(const Place& a, const Place& b, const Way& way);
  void compare_held(const Place& a, const Place& b, const Way& way);
  void compare_unlike(const Place& a, const Place& b, const Way& way);
  void compare_members(const Place& a, const Place& b, const Way& way);
  void compare_references(const Place& a, const Place& b, const Way& way);
  void compare_objects();
  std::uint32_t meet(std::uint32_t in_a, std::uint32_t in_b, const Way& way);
  void pair_objects(std::uint32_t meeting);

  // In differ_elements.cpp.
  void compare_elements(const Elements& a, const Elements& b, const Way& way);
  void compare_lists(const Elements& a, const Elements& b, const Way& way);
  bool compare_lists_as_maps(const Elements& a, const Elements& b, const Way& way);
  void compare_pairs(const Elements& a, const Elements& b, Gap stretch, const Way& way);
  void compare_gap(const Elements& a, const Elements& b, const Gap& gap, KeyId identity,
                   const Way& way);
  void compare_unordered(const Elements& a, const Elements& b, bool by_key, const Way& way);
  void match_changed_objects(Matching& matching, const Elements& a, const Elements& b, bool by_key);
  void compare_matched(const Matching& matching, const Elements& a, const Elements& b, bool by_key,
                       const Way& way);

  [[nodiscard]] bool is_done() const noexcept { return found_ >= options_.most; }
  /// Whether values of the type may differ although their terms are equal.
  [[nodiscard]] bool may_lead_on(const Type& type) const noexcept {
    return objects_differ_ && type.has_references;
  }
  [[nodiscard]] std::string path_in_object(const Way& way) const;
  [[nodiscard]] std::string path_of_meeting(std::uint32_t meeting) const;
  void report(Change change, const Way& way, std::string before, std::string after);
  void report_changed(const Place& a, const Place& b, const Way& way);
  void report_lone(Change change, const Place& value, const Way& way);
  void report_retyped(const Type& a, const Type& b, const Way& way);

  Side a_;
  Side b_;
  const Visit& visit_;
  const CompareOptions& options_;
  std::size_t found_ = 0;
  std::set<std::tuple<const Type*, const Type*, KeyId>> retyped_;

  bool objects_differ_ = false;
  std::deque<Meeting> meetings_;
  /// The one whose objects are being compared.
  std::uint32_t current_ = 0;
  /// Objects with equal values are paired first, then elements of containers, which mostly own
  /// theirs. So a pointer that has moved on is not mistaken for an object that has changed.
  std::array<std::deque<std::uint32_t>, 3> waiting_;
};

}  // namespace hitchless::detail::comparing

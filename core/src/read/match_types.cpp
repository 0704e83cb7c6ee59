// Whether a stored type is close enough to a C++ one for a quick path.
#include <hitchless/core/detail/read/place.hpp>

#include <algorithm>

#include "read/document_data.hpp"
#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

bool same_kind(const Type& stored, const Type& wanted) {
  return stored.kind == wanted.kind || is_char_and_byte(stored, wanted);
}

bool same_outline(const Type& stored, const Type& wanted) {
  return same_kind(stored, wanted) && !stored.is_range && stored.length == wanted.length &&
         stored.numerator == wanted.numerator && stored.denominator == wanted.denominator &&
         std::equal(stored.fields.begin(), stored.fields.end(), wanted.fields.begin(),
                    wanted.fields.end(),
                    [](const Field& a, const Field& b) { return a.key == b.key; });
}

/// Compares two types all the way down. It recurses no deeper than the C++ types do without
/// repeating, whatever the save holds.
class TypeComparison {
 public:
  explicit TypeComparison(const Place& in) : in_(in) {}

  bool same(const Type& stored, const Type& wanted) { return same({&stored, &wanted, nullptr}); }

 private:
  struct Pair {
    const Type* stored;
    const Type* wanted;
    const Pair* outer;
  };

  bool same(const Pair& pair) {  // NOLINT(misc-no-recursion)
    const Type& stored = *pair.stored;
    const Type& wanted = *pair.wanted;
    for (const Pair* outer = pair.outer; outer != nullptr; outer = outer->outer) {
      if (outer->wanted == &wanted) return outer->stored == &stored;
    }
    if (steps_left_ == 0 || !same_outline(stored, wanted) || wanted.elements_need_load ||
        !same_history(stored, wanted)) {
      return false;
    }
    --steps_left_;
    for (std::size_t i = 0; i < wanted.fields.size(); ++i) {
      if (!same({stored.fields[i].type, wanted.fields[i].type, &pair})) return false;
    }
    return wanted.element == nullptr || same({stored.element, wanted.element, &pair});
  }

  [[nodiscard]] bool same_history(const Type& stored, const Type& wanted) const {
    return unknown_migration(in_, stored, wanted) == 0 &&
           std::all_of(wanted.migrations.begin(), wanted.migrations.end(), [&](Migration step) {
             return state_of(in_, stored, wanted, step) == StepState::done;
           });
  }

  const Place& in_;
  /// Types that all hold each other have very many paths. Giving up only costs the quick path.
  std::uint32_t steps_left_ = 1U << 16;
};

HITCHLESS_NOINLINE bool compare_layouts(const Place& in, const Type& stored, const Type& wanted,
                                        StoredTypes::Matches* known) {
  const bool same = TypeComparison(in).same(stored, wanted);
  if (known != nullptr)
    (same ? known->layout : known->other_layout).store(&wanted, std::memory_order_relaxed);
  return same;
}

}  // namespace

bool same_layout(const Place& in, const Type& stored, const Type& wanted) noexcept {
  if (is_builtin(stored.kind)) return same_kind(stored, wanted);
  if (stored.kind == Kind::reference) return false;
  const DocumentData& document = DocumentData::of(*in.index);
  // What is remembered holds for the section's own version.
  if (in.data_version != document.data_version) return compare_layouts(in, stored, wanted, nullptr);
  StoredTypes::Matches& known = document.stored_types.matches(stored);
  if (known.layout.load(std::memory_order_relaxed) == &wanted) return true;
  if (known.other_layout.load(std::memory_order_relaxed) == &wanted) return false;
  return compare_layouts(in, stored, wanted, &known);
}

// A report learns the names of a scope's keys one by one, and a scope's own history is not its
// table's.
bool is_row_like(const Place& scope, const Type& wanted) noexcept {
  if (scope.type->id != static_cast<std::uint16_t>(Kind::scope) || scope.options.report != nullptr)
    return false;
  const Type* table = scope.index->table_at(scope.at);
  return table != nullptr && same_layout(scope, *table, wanted);
}

bool same_keys(const Index& index, const Type& stored, const Type& wanted) noexcept {
  if (stored.kind != Kind::record) return false;
  std::atomic<const Type*>& last = DocumentData::of(index).stored_types.matches(stored).keys;
  if (last.load(std::memory_order_relaxed) == &wanted) return true;
  if (!same_outline(stored, wanted)) return false;
  last.store(&wanted, std::memory_order_relaxed);
  return true;
}

}  // namespace hitchless::detail

// Whether a stored type is close enough to a C++ one for a quick path.
#include <hitchless/core/detail/read/place.hpp>

#include <algorithm>

#include "read/document_data.hpp"

namespace hitchless::detail {
namespace {

bool same_outline(const Type& stored, const Type& wanted) {
  return stored.kind == wanted.kind && !stored.is_range && stored.length == wanted.length &&
         stored.numerator == wanted.numerator && stored.denominator == wanted.denominator &&
         std::equal(stored.fields.begin(), stored.fields.end(), wanted.fields.begin(),
                    wanted.fields.end(),
                    [](const Field& a, const Field& b) { return a.key == b.key; });
}

/// Compares two types all the way down. It recurses no deeper than the C++ types do without
/// repeating, whatever the save holds.
class TypeComparison {
 public:
  /// Elements that cannot be unpacked at this version count as a difference.
  explicit TypeComparison(std::uint64_t data_version) : data_version_(data_version) {}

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
    if (steps_left_ == 0 || !same_outline(stored, wanted) ||
        wanted.elements_unpack_from > data_version_) {
      return false;
    }
    --steps_left_;
    for (std::size_t i = 0; i < wanted.fields.size(); ++i) {
      if (!same({stored.fields[i].type, wanted.fields[i].type, &pair})) return false;
    }
    return wanted.element == nullptr || same({stored.element, wanted.element, &pair});
  }

  std::uint64_t data_version_;
  /// Types that all hold each other have very many paths. Giving up only costs the quick path.
  std::uint32_t steps_left_ = 1U << 16;
};

template <std::predicate Compare>
bool matches(std::atomic<const Type*>& last, const Type& wanted, Compare compare) {
  if (last.load(std::memory_order_relaxed) == &wanted) return true;
  if (!compare()) return false;
  last.store(&wanted, std::memory_order_relaxed);
  return true;
}

}  // namespace

bool same_layout(const Index& index, const Type& stored, const Type& wanted) noexcept {
  if (is_builtin(stored.kind)) return stored.kind == wanted.kind;
  return matches(DocumentData::of(index).stored_types.matches(stored).layout, wanted,
                 [&] { return TypeComparison(UINT64_MAX).same(stored, wanted); });
}

bool same_keys(const Index& index, const Type& stored, const Type& wanted) noexcept {
  return stored.kind == Kind::record &&
         matches(DocumentData::of(index).stored_types.matches(stored).keys, wanted,
                 [&] { return same_outline(stored, wanted); });
}

bool can_unpack_nested(const Place& in, const Type& stored, const Type& wanted) noexcept {
  const DocumentData& document = DocumentData::of(*in.index);
  // What is remembered holds for the section's own version.
  if (is_builtin(stored.kind) || in.data_version != document.data_version) return false;
  StoredTypes::Matches& known = document.stored_types.matches(stored);
  if (known.not_nested.load(std::memory_order_relaxed) == &wanted) return false;
  if (matches(known.nested, wanted,
              [&] { return TypeComparison(in.data_version).same(stored, wanted); })) {
    return true;
  }
  known.not_nested.store(&wanted, std::memory_order_relaxed);
  return false;
}

}  // namespace hitchless::detail

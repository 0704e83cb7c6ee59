// The fields of a long list's elements, worked out once for all of them.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/base/compiler.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hitchless::detail {

/// A shorter list does not repay that work.
inline constexpr std::size_t min_elements_for_steps = 8;

/// Inner structs are flattened, and numbers that lie side by side become one copy. `Part` is a
/// `Saver` or a `Loader`, and `Fields::of(part)` gives the table of one that may be flattened.
template <class Part, class Fields>
class ElementSteps {
 public:
  struct Step {
    /// Null for a copy of `size` bytes.
    const Part* part;
    std::uint32_t offset;
    /// For a part, the index of its field instead.
    std::uint32_t size;
  };

  /// False if there are too many fields, or if one lies outside the element.
  template <class Table>
  bool prepare(const Table& table, void* element, std::size_t element_size) {
    if (!Backend::Cursor::copies_objects || element_size > UINT32_MAX) return false;
    start_ = detail::bit_cast<std::uintptr_t>(element);
    element_size_ = element_size;
    return add_fields(table, element);
  }

  [[nodiscard]] std::span<const Step> steps() const noexcept {
    return std::span(steps_).first(count_);
  }

 private:
  template <class Table>
  bool add_fields(const Table& table, void* object) {  // NOLINT(misc-no-recursion)
    std::array<void*, 48> addresses;
    if (table.fields.size() > addresses.size()) return false;
    table.locate(object, addresses);
    for (std::uint32_t i = 0; i < table.fields.size(); ++i) {
      const Part& part = Fields::part_of(table.fields[i]);
      const std::uintptr_t offset = detail::bit_cast<std::uintptr_t>(addresses[i]) - start_;
      if (offset >= element_size_) return false;
      const Table* inner = Fields::of(part);
      if (!(inner != nullptr ? add_fields(*inner, addresses[i])
                             : add(part, static_cast<std::uint32_t>(offset), i)))
        return false;
    }
    return true;
  }

  bool add(const Part& part, std::uint32_t offset, std::uint32_t index) noexcept {
    if (part.number_size != 0 && count_ != 0) {
      if (Step& last = steps_[count_ - 1];
          last.part == nullptr && last.offset + last.size == offset) {
        last.size += part.number_size;
        return true;
      }
    }
    if (count_ == steps_.size()) return false;
    steps_[count_++] = part.number_size != 0 ? Step{nullptr, offset, part.number_size}
                                             : Step{&part, offset, index};
    return true;
  }

  // Reading and writing recurse, so this may take little of the stack.
  std::array<Step, 24> steps_;
  std::size_t count_ = 0;
  std::uintptr_t start_ = 0;
  std::size_t element_size_ = 0;
};

}  // namespace hitchless::detail

#include <hitchless/core/detail/base/type.hpp>

#include "base/flat_layout.hpp"

namespace hitchless {
namespace detail {
namespace {

constexpr std::array<Step, 1> counted_bytes{{{4, 4, 1, true}}};

constexpr Type builtin(Kind kind, std::uint32_t size) {
  return {.kind = kind, .fixed_size = size, .id = static_cast<std::uint16_t>(kind)};
}

constexpr Type bytes(Kind kind, const Type* element) {
  return {.kind = kind,
          .element = element,
          .id = static_cast<std::uint16_t>(kind),
          .steps = counted_bytes};
}

}  // namespace

// clang-format off
constinit const std::array<Type, 30> builtin_types{
    Type{}, Type{}, Type{},
    builtin(Kind::boolean, 1),
    builtin(Kind::i8, 1), builtin(Kind::u8, 1),
    builtin(Kind::i16, 2), builtin(Kind::u16, 2),
    builtin(Kind::i32, 4), builtin(Kind::u32, 4),
    builtin(Kind::i64, 8), builtin(Kind::u64, 8),
    builtin(Kind::f32, 4), builtin(Kind::f64, 8),
    bytes(Kind::string, nullptr), bytes(Kind::blob, builtin_type(Kind::u8)),
    Type{.kind = Kind::scope, .id = static_cast<std::uint16_t>(Kind::scope), .has_references = true},
    Type{.kind = Kind::i8, .fixed_size = 1, .id = char_id},
    Type{}, Type{}, Type{}, Type{}, Type{}, Type{}, Type{}, Type{}, Type{}, Type{}, Type{},
    Type{.kind = Kind::reference, .fixed_size = 4, .id = reference_id, .has_references = true}};
// clang-format on

bool FlatLayout::describe(const Type& type) noexcept {
  size_ = 0;
  fixed_ = 0;
  if (!add(type)) return false;
  if (fixed_ != 0) steps_[size_++] = {static_cast<std::uint32_t>(fixed_), 0, 0, false};
  return true;
}

// Recurses only into records, whose nesting is bounded.
bool FlatLayout::add(const Type& type) noexcept {  // NOLINT(misc-no-recursion)
  if (type.fixed_size != 0) return add_fixed(type.fixed_size);
  // A stored type that knows its steps is not opened again.
  for (const Step& step : type.steps) {
    if (!add_fixed(step.fixed - step.count_size)) return false;
    if (step.count_size != 0 && !add_counted(step.count_size, step.element_size, step.is_text))
      return false;
  }
  if (!type.steps.empty()) return true;
  switch (type.kind) {
    case Kind::string:
    case Kind::blob:
      return add_counted(4, 1, true);
    case Kind::array:
      return !type.is_range && add_counted(4, type.element->fixed_size, false);
    case Kind::optional:
      return add_counted(1, type.element->fixed_size, false);
    case Kind::record:
      for (const Field& field : type.fields) {
        if (!add(*field.type)) return false;
      }
      return true;
    default:
      return false;
  }
}

bool FlatLayout::add_fixed(std::uint32_t size) noexcept {
  fixed_ += size;
  return fixed_ <= UINT32_MAX;
}

bool FlatLayout::add_counted(std::uint32_t count_size, std::uint32_t element_size,
                             bool is_text) noexcept {
  if (element_size == 0 || size_ == max_counted_steps || !add_fixed(count_size)) return false;
  steps_[size_++] = {static_cast<std::uint32_t>(fixed_), count_size, element_size, is_text};
  fixed_ = 0;
  return true;
}

}  // namespace detail

std::string_view to_string(Kind kind) noexcept {
  constexpr std::array<std::string_view, 22> names{
      "missing",     "",         "",       "bool",    "i8",  "u8",     "i16",  "u16",   "i32",
      "u32",         "i64",      "u64",    "f32",     "f64", "string", "blob", "scope", "array",
      "fixed_array", "optional", "record", "duration"};
  if (kind == Kind::reference) return "reference";
  const auto index = static_cast<std::size_t>(kind);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace hitchless

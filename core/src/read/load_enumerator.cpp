#include <hitchless/core/detail/mapping/map_enum.hpp>

#include <charconv>

#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

std::optional<Whole> whole_in(std::string_view text) {
  Whole whole{0, text.starts_with('-')};
  text.remove_prefix(whole.negative ? 1 : 0);
  const char* end = std::to_address(text.end());
  const auto parsed = std::from_chars(text.data(), end, whole.magnitude);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return whole;
}

std::optional<std::uint64_t> enumerator_named(const Place& in,
                                              std::span<const EnumSpelling> spellings,
                                              Kind underlying) {
  const std::string_view name = ByteView(in.counted_bytes()).text();
  for (const EnumSpelling& spelling : spellings) {
    if (!name.empty() && spelling.name == name) return spelling.value;
  }
  if (const auto number = whole_in(name)) return whole_as(underlying, *number);
  constexpr std::size_t max_reported_name = 100;
  report_unknown(in, {{}, name.substr(0, max_reported_name)});
  return std::nullopt;
}

std::optional<std::uint64_t> enumerator_numbered(const Place& in,
                                                 std::span<const EnumSpelling> spellings,
                                                 Kind underlying) {
  const auto number = whole_of(in.kind(), stored_bits(in));
  if (!number) return std::nullopt;
  const std::uint64_t bits = number->negative ? 0 - number->magnitude : number->magnitude;
  for (const EnumSpelling& spelling : spellings) {
    if (spelling.name.empty() && spelling.old_number == bits) return spelling.value;
  }
  return whole_as(underlying, *number);
}

}  // namespace

bool load_enumerator(const Place& in, std::span<const EnumSpelling> spellings, Kind underlying,
                     std::uint64_t& value) {
  std::optional<std::uint64_t> found;
  if (in.kind() == Kind::string) {
    found = enumerator_named(in, spellings, underlying);
  } else if (is_number(in.kind())) {
    found = enumerator_numbered(in, spellings, underlying);
    if (found) report_converted(in, {.name = "enumerator"});
  }
  if (found) value = *found;
  return found.has_value();
}

}  // namespace hitchless::detail

// What is spelled another way is put into a tiny section of its own, in its usual form, and read
// from there. So every rule of a read holds for it, through formatters too.
#include <hitchless/core/detail/read/spellings.hpp>

#include <hitchless/core/detail/base/characters.hpp>
#include <hitchless/core/document.hpp>

#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

constexpr KeyId loose_key{Xxh64::of(loose_mark), false};

/// A loosely typed section with one entry: a string, or an array of numbers.
class StandIn {
 public:
  explicit StandIn(Kind kind) : size_(kind == Kind::string ? 1 : builtin_type(kind)->fixed_size) {
    put(wire::name_tag, 2);
    put(loose_key.value, 8);
    put(loose_mark.size(), 2);
    for (const char c : loose_mark) put(static_cast<std::uint8_t>(c), 1);
    auto type = static_cast<std::uint16_t>(kind);
    if (kind != Kind::string) {
      put(wire::define_tag, 2);
      put(static_cast<std::uint8_t>(Kind::array), 1);
      put(std::exchange(type, wire::first_defined_type), 2);
    }
    put(wire::tag_of(type, true), 2);
    put(0, 8);
    count_at_ = bytes_.size();
    put(0, 4);
  }

  void add(std::uint64_t element) {
    put(element, size_);
    ++count_;
  }

  /// False too if `load` dropped anything.
  bool hand_to(const Place& in, LoadErased load, void* object) {
    for (std::size_t i = 0; has_room_ && i < 4; ++i)
      bytes_[count_at_ + i] = static_cast<std::byte>(count_ >> (8 * i));
    if (has_room_) {
      if (const auto document = parse_document(std::move(bytes_), in.data_version, {})) {
        const Reader root = document->root({.context = in.options.context});
        const Place value = find_member(place_of(root), {0, true}).place;
        const LossWatch watch(value);
        return load(value, object) && !watch.dropped();
      }
    }
    report_out_of_memory(in);
    return false;
  }

 private:
  void put(std::uint64_t bits, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i)
      has_room_ = has_room_ && bytes_.push_back(static_cast<std::byte>(bits >> (8 * i)));
  }

  Bytes bytes_;
  std::size_t size_;
  std::size_t count_at_ = 0;
  std::uint32_t count_ = 0;
  bool has_room_ = true;
};

bool add_guid(StandIn& list, std::string_view text) {
  const auto halves = guid_in(text);
  for (std::size_t i = 0; halves && i < 2; ++i) list.add((*halves)[i]);
  return halves.has_value();
}

/// Only "#rrggbb": of eight digits, tools disagree on where the alpha is.
bool add_color(StandIn& list, std::string_view text, std::size_t components) {
  const auto color = text.size() == 7 && text.starts_with('#')
                         ? parse_whole<std::uint32_t>(text.substr(1), 16)
                         : std::nullopt;
  if (!color) return false;
  for (const int shift : {16, 8, 0}) list.add(*color >> shift);
  if (components > 3) list.add(UINT8_MAX);
  return true;
}

/// As `std::bitset::to_string` has them, with bit 0 last.
bool add_bits(StandIn& list, std::string_view digits) {
  for (std::size_t i = digits.size(); i != 0; --i) list.add(digits[i - 1] == '1' ? 1 : 0);
  return digits.find_first_not_of("01") == std::string_view::npos;
}

bool add_bits(StandIn& list, const Place& number) {
  const auto whole = whole_of(number.kind(), stored_bits(number));
  if (!whole || whole->negative || number.kind() == Kind::boolean) return false;
  for (std::uint64_t rest = whole->magnitude; rest != 0; rest >>= 1) list.add(rest & 1);
  return true;
}

bool add_code_units(StandIn& list, std::string_view text, Kind unit) {
  while (!text.empty()) {
    const auto code = take_character(text).code;
    if (!code) return false;
    const bool needs_pair = unit == Kind::u16 && *code > 0xFFFF;
    if (needs_pair) list.add(0xD800 + ((*code - 0x10000) >> 10));
    list.add(needs_pair ? 0xDC00 + (*code & 0x3FF) : *code);
  }
  return true;
}

}  // namespace

bool is_loose(const Place& in) noexcept {
  return in.index != nullptr && !recorded_name(*in.index, loose_key).empty();
}

bool load_respelled(const Place& in, const Type& wanted, LoadErased load, void* object) {
  const bool is_text = in.kind() == Kind::string;
  const bool wants_bits = wanted.kind == Kind::fixed_array;
  if (!(is_text || (wants_bits && is_number(in.kind()))) || !is_loose(in)) return false;
  const std::string_view text = is_text ? ByteView(in.counted_bytes()).text() : std::string_view();
  if (wanted.kind == Kind::record) {
    StandIn list(is_guid(wanted) ? Kind::u64 : Kind::u8);
    const bool is_spelled =
        is_guid(wanted) ? add_guid(list, text)
                        : wanted.role == Role::color && add_color(list, text, wanted.fields.size());
    return is_spelled && list.hand_to(in, load, object);
  }
  StandIn list(wanted.element->kind);
  if (!wants_bits)
    return add_code_units(list, text, wanted.element->kind) && list.hand_to(in, load, object);
  return (is_text ? add_bits(list, text) : add_bits(list, in)) && list.hand_to(in, load, object);
}

bool load_name(const MemberWalk& member, LoadErased load, void* object) {
  if (member.key().is_number || !is_loose(member.place())) return false;
  const std::string_view name = member.name();
  if (Xxh64::of(name) != member.key().value) return false;
  StandIn text(Kind::string);
  for (const char c : name) text.add(static_cast<std::uint8_t>(c));
  return text.hand_to(member.place(), load, object);
}

KeyId key_of_named_field(const MemberWalk& member, const Type& record) noexcept {
  const std::string_view name = member.key().is_number ? std::string_view() : member.name();
  if (name.empty() || !is_loose(member.place())) return member.key();
  for (const Field& field : record.fields) {
    if (field.name == name) return field.key;
  }
  if (record.role != Role::tuple || record.fields.size() != 2) return member.key();
  if (name == "first" || name == "key" || name == "Key") return {0, true};
  return name == "second" || name == "value" || name == "Value" ? KeyId{1, true} : member.key();
}

}  // namespace hitchless::detail

#include "compare/digest.hpp"

#include <hitchless/core/detail/base/hash.hpp>

namespace hitchless::detail::comparing {
namespace {

template <class Number>
HITCHLESS_INLINE Number take_number(ByteView bytes, Position& at) noexcept {
  at.offset += static_cast<std::uint32_t>(sizeof(Number));
  return bytes.little<Number>(at.offset - sizeof(Number));
}

template <std::signed_integral Number>
HITCHLESS_INLINE std::uint64_t take_signed(ByteView bytes, Position& at) noexcept {
  return static_cast<std::uint64_t>(std::int64_t{take_number<Number>(bytes, at)});
}

}  // namespace

Sort sort_of(const Type& type) noexcept {
  switch (type.kind) {
    case Kind::f32:
      return Sort::f32;
    case Kind::f64:
      return Sort::f64;
    case Kind::duration:
      return Sort::duration;
    case Kind::string:
      return Sort::string;
    case Kind::blob:
      return Sort::blob;
    case Kind::scope:
    case Kind::record:
      return Sort::members;
    case Kind::array:
    case Kind::fixed_array:
      return Sort::elements;
    case Kind::optional:
      return Sort::optional;
    case Kind::reference:
      return is_owner(type) ? Sort::optional : Sort::reference;
    default:
      HITCHLESS_ASSERT(is_number(type.kind));
      return Sort::integer;
  }
}

Place owner_in(const Place& scope) noexcept {
  if (scope.kind() != Kind::scope || scope.at.offset == 0 || size_of(scope) != 1) return {};
  const Place only = find_member(scope, {0, true}).place;
  return only.type != nullptr && is_owner(*only.type) && target_of(only).kind() == Kind::scope
             ? only
             : Place();
}

HITCHLESS_INLINE std::uint64_t Digester::take(ByteView bytes, const Type& type,
                                              Position& at) noexcept {
  switch (type.kind) {
    case Kind::boolean:
      return take_number<bool>(bytes, at) ? 1 : 0;
    case Kind::i8:
      if (type.id != char_id) return take_signed<std::int8_t>(bytes, at);
      [[fallthrough]];
    case Kind::u8:
      return take_number<std::uint8_t>(bytes, at);
    case Kind::i16:
      return take_signed<std::int16_t>(bytes, at);
    case Kind::u16:
      return take_number<std::uint16_t>(bytes, at);
    case Kind::i32:
      return take_signed<std::int32_t>(bytes, at);
    case Kind::u32:
      return take_number<std::uint32_t>(bytes, at);
    case Kind::i64:
    case Kind::u64:
      return take_number<std::uint64_t>(bytes, at);
    case Kind::f32:
      return with_plain_nan(take_number<std::uint32_t>(bytes, at));
    case Kind::f64:
      return with_plain_nan(take_number<std::uint64_t>(bytes, at));
    case Kind::string:
    case Kind::blob: {
      const auto size = take_number<std::uint32_t>(bytes, at);
      return checksum(bytes.subview(std::exchange(at.offset, at.offset + size), size).span(), 0);
    }
    case Kind::record:
      if (const Salted slot = salted_[type.id % salted_.size()];
          slot.type == type.id && slot.has_only_floats) {
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < type.fields.size(); ++i)
          sum +=
              mix(with_plain_nan(take_number<std::uint32_t>(bytes, at)) + salts_[slot.first + i]);
        return sum;
      }
      [[fallthrough]];
    default:
      const Taken taken = type.kind == Kind::record ? take_fields(type, at) : take_other(type, at);
      at = taken.after;
      return taken.word;
  }
}

std::uint64_t Digester::word_of(const Place& value) noexcept {
  HITCHLESS_ASSERT(value.index == index_);
  Position at = value.at;
  return take(index_->bytes, *value.type, at);
}

Digester::Taken Digester::take_other(const Type& type, Position at) noexcept {
  if (type.kind == Kind::scope) return take_scope(type, at);
  if (type.kind == Kind::duration) return {word_of_duration(type, at), skip(*index_, type, at)};
  return type.kind == Kind::reference ? take_reference(type, at) : take_elements(type, at);
}

HITCHLESS_NOINLINE Digester::Taken Digester::take_reference(const Type& type,
                                                            Position at) noexcept {
  const std::uint32_t object = identity_of(place(type, at));
  if (object != 0 && is_owner(type)) {
    at.offset += 4;
    const std::uint64_t held = take(index_->bytes, *type.element, at);
    return {mix(salt_of(no_key, sort_of(*type.element)) + 1 + held), at};
  }
  std::uint64_t word = 0;
  if (object != 0) word = object_words_.size() != 0 ? object_words_[object] : 1;
  return {word, skip(*index_, type, at)};
}

HITCHLESS_NOINLINE bool Digester::remember_salts(const Type& record, Salted& slot) noexcept {
  if (slot.type != 0 || record.fields.size() > salts_.size() - salt_count_) return false;
  slot = {record.id, salt_count_, true};
  for (const Field& field : record.fields) {
    salts_[salt_count_++] = salt_of(field.key, sort_of(*field.type));
    if (field.type->kind != Kind::f32) slot.has_only_floats = false;
  }
  return true;
}

HITCHLESS_NOINLINE Digester::Taken Digester::take_unsalted(const Type& record,
                                                           Position at) noexcept {
  std::uint64_t sum = 0;
  for (const Field& field : record.fields)
    sum += mix(take(index_->bytes, *field.type, at) + salt_of(field.key, sort_of(*field.type)));
  return {sum, at};
}

Digester::Taken Digester::take_fields(const Type& record, Position at) noexcept {
  Salted& slot = salted_[record.id % salted_.size()];
  if (slot.type != record.id && !remember_salts(record, slot)) [[unlikely]]
    return take_unsalted(record, at);
  const ByteView bytes = index_->bytes;
  std::uint64_t sum = 0;
  std::size_t salt = slot.first;
  for (const Field& field : record.fields)
    sum += mix(take(bytes, *field.type, at) + salts_[salt++]);
  return {sum, at};
}

HITCHLESS_NOINLINE Digester::Taken Digester::take_scope(const Type& type, Position at) noexcept {
  const Place scope = place(type, at);
  if (has_objects_) {
    if (const Place owner = owner_in(scope); owner.type != nullptr)
      return {word_of(target_of(owner)), skip(*index_, type, at)};
  }
  if (const Type* table = table_of(scope))
    return take_fields(*table, index_->values_of(*table, at));
  std::uint64_t sum = 0;
  for (MemberWalk walk(scope); walk.next();) sum += term_of(walk.place(), walk.key());
  return {sum, at.offset != 0 ? skip(*index_, type, at) : at};
}

Digester::Taken Digester::take_elements(const Type& type, Position at) noexcept {
  const ByteView bytes = index_->bytes;
  const Type& element = *type.element;
  // Most are short lists that the index knows nothing of, and those take no call.
  const bool is_plain = type.kind == Kind::array && !type.steps.empty();
  const std::uint32_t count = is_plain ? index_->u32_at(at.offset) : size_of(place(type, at));
  if (count == 0) return {0, is_plain ? Position{at.offset + 4, at.node} : skip(*index_, type, at)};
  const std::uint64_t salt = salt_of(no_key, sort_of(element));
  const bool is_ordered = type.collection == Collection::list;
  std::uint64_t word = is_ordered ? salt + count : 0;
  if (is_ordered && is_number(element.kind) && type.kind != Kind::optional)
    return {add_numbers(word, place(type, at)), skip(*index_, type, at)};
  Position next = at;
  for (std::uint32_t i = 0, runs = is_plain ? 1 : run_count(place(type, at)); i < runs; ++i) {
    const Run run = is_plain ? Run{{at.offset + 4, at.node}, count} : run_at(place(type, at), i);
    next = run.at;
    for (std::uint32_t left = run.count; left != 0; --left) {
      const std::uint64_t one = take(bytes, element, next);
      word = is_ordered ? mix(word + one) : word + mix(one + salt);
    }
  }
  return {word, next};
}

HITCHLESS_NOINLINE std::uint64_t Digester::word_of_duration(const Type& type,
                                                            Position at) noexcept {
  constexpr std::uint64_t nanoseconds = 1'000'000'000;
  const Type& number = *type.element;
  const std::uint64_t ticks = take(index_->bytes, number, at);
  if (sort_of(number) != Sort::integer || nanoseconds % type.denominator != 0)
    return mix(mix(ticks + salt_of({type.numerator, true}, sort_of(number))) + type.denominator);
  // max() and min() stand for "never" and "always", in any unit and width.
  if (number.kind == Kind::i32 || number.kind == Kind::i64) {
    const std::uint64_t most = number.kind == Kind::i32 ? INT32_MAX : INT64_MAX;
    if (ticks == most) return INT64_MAX;
    if (ticks == ~most) return ~std::uint64_t{INT64_MAX};
  }
  return ticks * type.numerator * (nanoseconds / type.denominator);
}

}  // namespace hitchless::detail::comparing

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
    default: {
      // A copy, so that the caller's position stays in a register.
      Position inner = at;
      const std::uint64_t word =
          type.kind == Kind::record ? take_fields(type, inner) : take_other(type, inner);
      at = inner;
      return word;
    }
  }
}

std::uint64_t Digester::word_of(const Place& value) noexcept {
  HITCHLESS_ASSERT(value.index == index_);
  Position at = value.at;
  return take(index_->bytes, *value.type, at);
}

std::uint64_t Digester::take_other(const Type& type, Position& at) noexcept {
  if (type.kind == Kind::scope) return take_scope(type, at);
  if (type.kind == Kind::duration) return take_duration(type, at);
  return type.kind == Kind::reference ? take_reference(type, at) : take_elements(type, at);
}

std::uint64_t Digester::take_reference(const Type& type, Position& at) noexcept {
  const Place reference = place(type, at);
  const std::uint32_t object = identity_of(reference);
  if (object != 0 && is_owner(type)) {
    at.offset += 4;
    return mix(salt_of(no_key, sort_of(*type.element)) + 1 +
               take(index_->bytes, *type.element, at));
  }
  at = skip(*index_, type, at);
  if (object == 0) return 0;
  return object_words_.size() != 0 ? object_words_[object] : 1;
}

bool Digester::remember_salts(const Type& record, Salted& slot) noexcept {
  if (slot.type != 0 || record.fields.size() > salts_.size() - salt_count_) return false;
  slot = {record.id, salt_count_};
  for (const Field& field : record.fields)
    salts_[salt_count_++] = salt_of(field.key, sort_of(*field.type));
  return true;
}

std::uint64_t Digester::take_fields(const Type& record, Position& at) noexcept {
  std::uint64_t sum = 0;
  Salted& slot = salted_[record.id % salted_.size()];
  if (slot.type != record.id && !remember_salts(record, slot)) [[unlikely]] {
    for (const Field& field : record.fields) {
      sum += term_of(place(*field.type, at), field.key);
      at = skip(*index_, *field.type, at);
    }
    return sum;
  }
  const ByteView bytes = index_->bytes;
  Position next = at;
  std::size_t salt = slot.first;
  for (const Field& field : record.fields)
    sum += mix(take(bytes, *field.type, next) + salts_[salt++]);
  at = next;
  return sum;
}

std::uint64_t Digester::take_scope(const Type& type, Position& at) noexcept {
  const Place scope = place(type, at);
  if (const Place owner = has_objects_ ? owner_in(scope) : Place(); owner.type != nullptr) {
    at = skip(*index_, type, at);
    return word_of(target_of(owner));
  }
  if (const Type* table = table_of(scope)) {
    at = index_->values_of(*table, at);
    return take_fields(*table, at);
  }
  std::uint64_t sum = 0;
  for (MemberWalk walk(scope); walk.next();) sum += term_of(walk.place(), walk.key());
  if (at.offset != 0) at = skip(*index_, type, at);
  return sum;
}

std::uint64_t Digester::take_elements(const Type& type, Position& at) noexcept {
  const Place list = place(type, at);
  const Type& element = *type.element;
  const std::uint32_t count = size_of(list);
  if (count == 0) {
    at = skip(*index_, type, at);
    return 0;
  }
  const std::uint64_t salt = salt_of(no_key, sort_of(element));
  const bool is_ordered = type.collection == Collection::list;
  std::uint64_t word = is_ordered ? salt + count : 0;
  if (is_ordered && is_number(element.kind) && type.kind != Kind::optional) {
    at = skip(*index_, type, at);
    return add_numbers(word, list);
  }
  const ByteView bytes = index_->bytes;
  for (std::uint32_t i = 0, runs = run_count(list); i < runs; ++i) {
    Run run = run_at(list, i);
    for (; run.count != 0; --run.count) {
      const std::uint64_t next = take(bytes, element, run.at);
      word = is_ordered ? mix(word + next) : word + mix(next + salt);
    }
    at = run.at;
  }
  return word;
}

std::uint64_t Digester::take_duration(const Type& type, Position& at) noexcept {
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

// The steps of loading through a `Loader`, inline for the loops of this folder.
#pragma once

#include <hitchless/core/detail/read/load_record.hpp>
#include <hitchless/core/detail/read/objects.hpp>
#include <hitchless/core/detail/read/report_hooks.hpp>

#include <cstring>

namespace hitchless::detail {

template <class Bits>
HITCHLESS_INLINE void unpack_bits(Unpacker& at, void* number) noexcept {
  const auto bits = at.take<Bits>();
  std::memcpy(number, &bits, sizeof bits);
}

/// `loader.unpack`, without a call for a number.
HITCHLESS_NO_FRAME void unpack_with(Unpacker& at, const Loader& loader, void* object) {
  if (loader.number_size == 4) {
    unpack_bits<std::uint32_t>(at, object);
  } else if (loader.number_size == 0) {
    at = loader.unpack(at, object, loader);
  } else if (loader.number_size == 8) {
    unpack_bits<std::uint64_t>(at, object);
  } else if (loader.number_size == 1) {
    unpack_bits<std::uint8_t>(at, object);
  } else {
    unpack_bits<std::uint16_t>(at, object);
  }
}

/// The quick way to read, for data in the type's own layout. False has done nothing.
HITCHLESS_NO_FRAME bool try_unpack(const Place& in, const Loader& loader, void* object) {
  if (loader.unpack == nullptr) return false;
  std::size_t start = in.at.offset;
  if (loader.builtin_id != 0) {
    if (in.type->id != loader.builtin_id) return false;
  } else if (loader.takes_rows && in.type->kind == Kind::scope) {
    if (!is_row_like(in, *loader.type)) return false;
    start += wire::row_tag_size;
  } else if (!can_unpack(in, *in.type, loader)) {
    return false;
  }
  loader.unpack(Unpacker(in.index->bytes, start), object, loader);
  return true;
}

/// The general way, which looks through optionals and references. False leaves the object as it
/// was.
HITCHLESS_NO_FRAME bool load_converted(const Place& in, const Loader& loader, void* object,
                                       const Defaults* defaults) {
  if ((in.type->kind == Kind::optional || in.type->kind == Kind::reference) &&
      !loader.takes_optionals) [[unlikely]] {
    const CopiedValue inner(in);
    return inner.place().type != nullptr && loader.load(inner.place(), object, defaults, loader);
  }
  return loader.load(in, object, defaults, loader);
}

/// `load_record` for the elements of an array, with the fields matched up once for all of them.
/// False, with nothing done, unless they are small flat records, and enough to repay the work.
bool translate_list(const Place& array, const ListLoader& loader, void* list);

}  // namespace hitchless::detail

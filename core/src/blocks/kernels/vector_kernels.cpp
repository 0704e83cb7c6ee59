// The kernels in Highway's portable vectors, compiled for one instruction set. Only its headers are
// used, so there is no library to link or to cross-build.
#include "blocks/kernels/kernels.hpp"

#if defined(__x86_64__) && defined(__MINGW32__)
// There g++ does not align the stack for wider vectors.
#define HWY_BASELINE_TARGETS HWY_SSSE3
#elif defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define HWY_BASELINE_TARGETS HWY_AVX2
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
// That leaves NEON, whose vectors have a known size.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#elif !defined(__wasm_simd128__)
#define HITCHLESS_SCALAR_KERNELS_ONLY
#endif

#ifdef HITCHLESS_SCALAR_KERNELS_ONLY

const hitchless::detail::Kernels& hitchless::detail::best_kernels() noexcept {
  return scalar_kernels();
}

#else

#include <algorithm>
#include <array>
#include <utility>

#include "base/processor.hpp"

#define HWY_COMPILE_ONLY_STATIC
#define HWY_IS_DEBUG_BUILD 0  // Its assertions would call into the library.
#define HWY_DISABLE_BMI2_FMA
#define HWY_DISABLE_F16C
#define HWY_DISABLE_PCLMUL_AES
// Its namespace is renamed, so that no inline function is shared with a game's own Highway.
#define hwy hitchless_hwy  // NOLINT(readability-identifier-naming)
#include <hwy/highway.h>
#undef hwy

HWY_BEFORE_NAMESPACE();
namespace hitchless::detail::vectors {
namespace {

namespace hn = hitchless_hwy::HWY_NAMESPACE;

using Lanes = hn::ScalableTag<std::uint8_t>;
using Lanes16 = hn::Full128<std::uint8_t>;
using Lanes8 = hn::Full64<std::uint8_t>;
using Vec = hn::Vec<Lanes>;
constexpr std::size_t lanes = hn::MaxLanes(Lanes());
static_assert(lanes == 16 || lanes == kernel_batch);

// Every access goes through a view, which the safe backend checks.
template <class Tag = Lanes>
HWY_INLINE hn::Vec<Tag> load(ByteView from, std::size_t at) {
  const void* const bytes = from.subview(at, hn::MaxLanes(Tag())).span().data();
  return hn::LoadU(Tag(), static_cast<const std::uint8_t*>(bytes));
}

HWY_INLINE std::uint8_t* room_in(View<std::byte> to, std::size_t at, std::size_t size) {
  void* const bytes = to.subview(at, size).span().data();
  return static_cast<std::uint8_t*>(bytes);
}

template <class V>
HWY_INLINE void store(V vector, View<std::byte> to, std::size_t at) {
  const hn::DFromV<V> tag;
  hn::StoreU(vector, tag, room_in(to, at, hn::MaxLanes(tag)));
}

// Lambdas would not be compiled for the instruction set everywhere, so loops that must be unrolled
// are folds.
using Eight = std::make_index_sequence<8>;
using Sixteen = std::make_index_sequence<strip_width>;
template <std::size_t Size>
struct Vecs {
  Vec at[Size];
};

template <std::size_t... I>
HWY_INLINE Vecs<16> interleave(const Vecs<16>& in, std::index_sequence<I...> /*rows*/) {
  return {{(I % 2 == 0 ? hn::InterleaveLower(Lanes(), in.at[I / 2], in.at[(I / 2) + 8])
                       : hn::InterleaveUpper(Lanes(), in.at[I / 2], in.at[(I / 2) + 8]))...}};
}

/// Transposes 16 by 16 bytes, in each 128 bits of the vectors.
HWY_INLINE Vecs<16> transpose(const Vecs<16>& tile) {
  const Sixteen all;
  return interleave(interleave(interleave(interleave(tile, all), all), all), all);
}

/// A wide vector takes a second row, 16 further on.
HWY_INLINE Vec load_rows(ByteView rows, std::size_t at, [[maybe_unused]] std::size_t row_size) {
#if HWY_TARGET == HWY_AVX2
  return hn::Combine(Lanes(), load<Lanes16>(rows, at + (16 * row_size)), load<Lanes16>(rows, at));
#else
  return load(rows, at);
#endif
}

template <std::size_t... I>
HWY_INLINE void tiles_to_planes(Strip strip, ByteView rows, View<std::byte> planes,
                                std::index_sequence<I...> /*tile*/) {
  for (std::size_t row = 0; row < strip.rows; row += lanes) {
    const Vecs<16> tile =
        transpose({{load_rows(rows, (row + I) * strip.row_size, strip.row_size)...}});
    ((I < strip.planes ? store(tile.at[I], planes, (I * strip.stride) + row) : void()), ...);
  }
}

template <std::size_t... I>
HWY_INLINE void tiles_to_rows(Strip strip, ByteView planes, View<std::byte> rows,
                              std::index_sequence<I...> /*tile*/) {
  for (std::size_t row = 0; row < strip.rows; row += lanes) {
    const Vecs<16> tile =
        transpose({{load(planes, (I < strip.planes ? I * strip.stride : 0) + row)...}});
#if HWY_TARGET == HWY_AVX2
    (store(hn::LowerHalf(Lanes16(), tile.at[I]), rows, (row + I) * strip.row_size), ...);
    (store(hn::UpperHalf(Lanes16(), tile.at[I]), rows, (row + 16 + I) * strip.row_size), ...);
#else
    (store(tile.at[I], rows, (row + I) * strip.row_size), ...);
#endif
  }
}

void to_planes(const Strip& strip, ByteView rows, View<std::byte> planes) noexcept {
  tiles_to_planes(strip, rows, planes, Sixteen());
}

void to_rows(const Strip& strip, ByteView planes, View<std::byte> rows) noexcept {
  tiles_to_rows(strip, planes, rows, Sixteen());
}

std::array<std::uint8_t, lanes> lanes_of(Vec vector) {
  std::array<std::uint8_t, lanes> bytes{};
  hn::StoreU(vector, Lanes(), bytes.data());
  return bytes;
}

ByteBounds bounds(ByteView plane) noexcept {
  const auto first = plane.little<std::uint8_t>(0);
  const auto biased = static_cast<std::uint8_t>(first ^ 0x80U);
  ByteBounds found{first, first, biased, biased, first, first};
  Vec least = hn::Set(Lanes(), first);
  std::size_t at = 0;
  while (at < plane.size() && hn::AllTrue(Lanes(), hn::Eq(load(plane, at), least))) at += lanes;
  if (at == plane.size()) return found;

  const Vec bias = hn::Set(Lanes(), 0x80);
  Vec most = least;
  Vec in_all = least;
  Vec in_any = least;
  Vec least_signed = hn::Xor(least, bias);
  Vec most_signed = least_signed;
  for (; at < plane.size(); at += lanes) {
    const Vec bytes = load(plane, at);
    least = hn::Min(least, bytes);
    most = hn::Max(most, bytes);
    least_signed = hn::Min(least_signed, hn::Xor(bytes, bias));
    most_signed = hn::Max(most_signed, hn::Xor(bytes, bias));
    in_all = hn::And(in_all, bytes);
    in_any = hn::Or(in_any, bytes);
  }
  for (const auto lane : lanes_of(least)) found.least = std::min(found.least, lane);
  for (const auto lane : lanes_of(most)) found.most = std::max(found.most, lane);
  for (const auto lane : lanes_of(least_signed))
    found.least_signed = std::min(found.least_signed, lane);
  for (const auto lane : lanes_of(most_signed))
    found.most_signed = std::max(found.most_signed, lane);
  for (const auto lane : lanes_of(in_all)) found.bits_in_all &= lane;
  for (const auto lane : lanes_of(in_any)) found.bits_in_any |= lane;
  return found;
}

/// Swaps bits between the vectors at `Row` and `Distance` further on, unless `Row` is the second of
/// a pair.
template <int Distance, std::size_t Row>
HWY_INLINE void swap_bits(Vecs<8>& square) {
  if constexpr ((Row & Distance) == 0) {
    // Few processors shift single bytes, and the mask removes what crosses between two.
    const hn::Repartition<std::uint16_t, Lanes> pairs;
    const Vec mask = hn::Set(Lanes(), 0xFF / ((1 << Distance) + 1));  // 0x0F, 0x33 or 0x55.
    Vec& low = square.at[Row];
    Vec& high = square.at[Row + Distance];
    const Vec shifted = hn::BitCast(Lanes(), hn::ShiftRight<Distance>(hn::BitCast(pairs, low)));
    const Vec differing = hn::And(hn::Xor(shifted, high), mask);
    high = hn::Xor(high, differing);
    low =
        hn::Xor(low, hn::BitCast(Lanes(), hn::ShiftLeft<Distance>(hn::BitCast(pairs, differing))));
  }
}

/// Transposes the 8 by 8 bits of each lane.
template <std::size_t... I>
HWY_INLINE void transpose_bits(Vecs<8>& square, std::index_sequence<I...> /*rows*/) {
  (swap_bits<4, I>(square), ...);
  (swap_bits<2, I>(square), ...);
  (swap_bits<1, I>(square), ...);
}

HWY_INLINE bool has_bit(Packing packing, std::size_t bit) {
  return ((packing.mask >> bit) & 1) != 0;
}

// In these two the last vector of a stripe overlaps the one before it.
template <std::size_t... I>
HWY_INLINE void pack_stripes(Packing packing, ByteView plane, View<std::byte> packed,
                             std::index_sequence<I...> all) {
  const std::size_t stripe = plane.size() / 8;
  const Vec base = hn::Set(Lanes(), packing.base);
  for (std::size_t done = 0; done < stripe; done += lanes) {
    std::size_t at = std::min(done, stripe - lanes);
    Vecs<8> square{{hn::Sub(load(plane, (I * stripe) + at), base)...}};
    transpose_bits(square, all);
    ((has_bit(packing, I) ? store(square.at[I], packed, std::exchange(at, at + stripe)) : void()),
     ...);
  }
}

template <std::size_t... I>
HWY_INLINE void unpack_stripes(Packing packing, ByteView packed, View<std::byte> plane,
                               std::index_sequence<I...> all) {
  const std::size_t stripe = plane.size() / 8;
  const Vec base = hn::Set(Lanes(), packing.base);
  for (std::size_t done = 0; done < stripe; done += lanes) {
    const std::size_t at = std::min(done, stripe - lanes);
    std::size_t next = at;
    Vecs<8> square{{(has_bit(packing, I) ? load(packed, std::exchange(next, next + stripe))
                                         : hn::Zero(Lanes()))...}};
    transpose_bits(square, all);
    (store(hn::Add(square.at[I], base), plane, (I * stripe) + at), ...);
  }
}

void pack(Packing packing, ByteView plane, View<std::byte> packed) noexcept {
  if (plane.size() < 8 * lanes) {
    scalar_kernels().pack(packing, plane, packed);
  } else {
    pack_stripes(packing, plane, packed, Eight());
  }
}

void unpack(Packing packing, ByteView packed, View<std::byte> plane) noexcept {
  if (plane.size() < 8 * lanes) {
    scalar_kernels().unpack(packing, packed, plane);
  } else {
    unpack_stripes(packing, packed, plane, Eight());
  }
}

void mark(ByteView plane, std::byte common, View<std::byte> marks) noexcept {
  const Vec commons = hn::Set(Lanes(), std::to_integer<std::uint8_t>(common));
  for (std::size_t at = 0; at < plane.size(); at += lanes) {
    // Highway may write 8 bytes, however few the lanes.
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(Lanes(), hn::Ne(load(plane, at), commons), bits.data());
    std::copy_n(bits.begin(), lanes / 8, room_in(marks, at / 8, lanes / 8));
  }
}

std::size_t count_marks(ByteView marks, ByteView others) noexcept {
  return count_bits_of_either(marks, others);
}

/// For each byte of marks: how many are set, and the shuffles of its 8 bytes. 0x80 gives a zero.
struct Shuffles {
  constexpr Shuffles() noexcept {
    for (std::size_t marks = 0; marks < 256; ++marks) {
      for (std::uint8_t place = 0; place < 8; ++place) {
        const bool is_marked = ((marks >> place) & 1U) != 0;
        scatter[marks][place] = is_marked ? count[marks] : 0x80;
        if (is_marked) gather[marks][count[marks]++] = place;
      }
    }
  }

  std::uint8_t count[256]{};
  std::uint8_t gather[256][8]{};
  std::uint8_t scatter[256][8]{};
};
constexpr Shuffles shuffles;

HWY_INLINE hn::Vec<Lanes8> shuffle(hn::Vec<Lanes8> bytes, hn::Vec<Lanes8> order) {
#if HWY_TARGET == HWY_WASM
  // Highway 1.0 does this a byte at a time.
  return {wasm_i8x16_swizzle(bytes.raw, order.raw)};
#else
  return hn::TableLookupBytesOr0(bytes, order);
#endif
}

void gather(ByteView marks, ByteView plane, View<std::byte> out) noexcept {
  std::size_t next = 0;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto bits = std::to_integer<std::uint8_t>(marks[i]);
    const auto order = hn::LoadU(Lanes8(), shuffles.gather[bits]);
    store(shuffle(load<Lanes8>(plane, 8 * i), order), out, next);
    next += shuffles.count[bits];
  }
}

void scatter(ByteView marks, std::byte common, std::size_t first, View<std::byte> plane) noexcept {
  const auto commons = hn::Set(Lanes8(), std::to_integer<std::uint8_t>(common));
  const ByteView kept(plane.span());
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto bits = std::to_integer<std::uint8_t>(marks[i]);
    const auto order = hn::LoadU(Lanes8(), shuffles.scatter[bits]);
    const auto differing = hn::Xor(load<Lanes8>(kept, first), commons);
    store(hn::Xor(shuffle(differing, order), commons), plane, 8 * i);
    first += shuffles.count[bits];
  }
}

constexpr Kernels kernels{to_planes, to_rows,     bounds, pack,   unpack,
                          mark,      count_marks, gather, scatter};

}  // namespace
}  // namespace hitchless::detail::vectors
HWY_AFTER_NAMESPACE();

const hitchless::detail::Kernels& hitchless::detail::best_kernels() noexcept {
#if HWY_TARGET == HWY_AVX2
  if (!has_avx2()) return scalar_kernels();
#elif HWY_TARGET == HWY_SSSE3
  if (__builtin_cpu_supports("ssse3") == 0) return scalar_kernels();
#endif
  return vectors::kernels;
}

#endif

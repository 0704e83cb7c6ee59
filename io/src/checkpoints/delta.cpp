#include "checkpoints/delta.hpp"

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/container/varint.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace hitchless::detail {
namespace {

/// A match on a diagonal that is known: a shorter one would cost about as much as its bytes.
constexpr std::size_t min_match = 8;
/// Bytes that have moved are found by a table of the base's stretches of this size.
constexpr std::size_t stretch = 32;
/// After a match this long, its diagonal is taken for the true one.
constexpr std::size_t convincing_match = 256;

/// The place in the base less that in the new bytes, modulo 2 to the 64.
using Diagonal = std::uint64_t;

class DeltaMaker {
 public:
  DeltaMaker(ByteView base, ByteView bytes, Bytes& delta, Vector<std::uint32_t>& table) noexcept
      : base_(base), bytes_(bytes), delta_(&delta), table_(&table) {}

  bool run() noexcept {
    if (!index_base()) return false;
    for (std::size_t at = 0; at + min_match <= bytes_.size();) {
      const Match match = find_match(at);
      if (match.size == 0) {
        // Ever faster through bytes that are all new. An odd step still meets every stretch.
        at += 1 + (2 * std::min<std::size_t>((at - done_) / 256, 15));
        continue;
      }
      const std::size_t end = at + match.size;
      while (at > done_ && at + match.diagonal != 0 &&
             bytes_[at - 1] == base_[static_cast<std::size_t>(at + match.diagonal) - 1]) {
        --at;
      }
      if (!put_step(at, end, match.diagonal)) return false;
      at = end;
    }
    return done_ == bytes_.size() || put_step(bytes_.size(), bytes_.size(), last_);
  }

 private:
  struct Match {
    std::size_t size = 0;
    Diagonal diagonal = 0;
  };

  [[nodiscard]] std::size_t cell_of(const ByteView& view, std::size_t at) const noexcept {
    const auto word = [&](std::size_t index) {
      return view.little<std::uint64_t>(at + (8 * index));
    };
    const std::uint64_t mixed = ((word(0) ^ std::rotl(word(1), 23)) * 0x9E3779B97F4A7C15ULL) +
                                (word(2) ^ std::rotl(word(3), 41));
    return static_cast<std::size_t>((mixed * 0xD6E8FEB86659FD93ULL) >> shift_);
  }

  bool index_base() noexcept {
    const std::size_t cells = std::bit_ceil((2 * (base_.size() / stretch)) + 2);
    if (!table_->resize(cells)) return false;
    shift_ = 64 - std::countr_zero(cells);
    std::fill(table_->begin(), table_->end(), 0);
    for (std::size_t at = 0; at + stretch <= base_.size(); at += stretch)
      (*table_)[cell_of(base_, at)] = static_cast<std::uint32_t>(at);
    return true;
  }

  [[nodiscard]] std::size_t match_size(std::size_t at, Diagonal diagonal) const noexcept {
    if (at + diagonal >= base_.size()) return 0;
    const auto from = static_cast<std::size_t>(at + diagonal);
    const std::size_t most = std::min(bytes_.size() - at, base_.size() - from);
    std::size_t size = 0;
    for (; size + 8 <= most; size += 8) {
      const std::uint64_t differing =
          bytes_.little<std::uint64_t>(at + size) ^ base_.little<std::uint64_t>(from + size);
      if (differing != 0) return size + (static_cast<std::size_t>(std::countr_zero(differing)) / 8);
    }
    while (size < most && bytes_[at + size] == base_[from + size]) ++size;
    return size;
  }

  // Values repeat, so a short match may lead astray. The last convincing diagonal leads back.
  [[nodiscard]] Match find_match(std::size_t at) const noexcept {
    Match best;
    const auto consider = [&](Diagonal diagonal, std::size_t least) {
      const std::size_t size = match_size(at, diagonal);
      if (size >= least && size > best.size) best = {size, diagonal};
    };
    consider(last_, min_match);
    if (trusted_ != last_) consider(trusted_, min_match);
    if (best.size < stretch && at + stretch <= bytes_.size())
      consider(Diagonal{(*table_)[cell_of(bytes_, at)]} - at, stretch);
    return best;
  }

  bool put_number(std::uint64_t number) noexcept {
    std::array<std::byte, max_varint_size<std::uint64_t>> bytes{};
    return delta_->append(std::span(bytes).first(put_varint(number, std::span(bytes))));
  }

  /// The bytes up to `start` are new, and those from there to `end` are the base's.
  bool put_step(std::size_t start, std::size_t end, Diagonal diagonal) noexcept {
    const std::uint64_t shift = diagonal - std::exchange(last_, diagonal);
    if (end - start >= convincing_match) trusted_ = diagonal;
    const std::size_t first = std::exchange(done_, end);
    return put_number(start - first) &&
           delta_->append(bytes_.subview(first, start - first).span()) && put_number(end - start) &&
           put_number((shift << 1U) ^ (0 - (shift >> 63U)));
  }

  ByteView base_;
  ByteView bytes_;
  Bytes* delta_;
  Vector<std::uint32_t>* table_;
  int shift_ = 0;
  std::size_t done_ = 0;
  Diagonal last_ = 0;
  Diagonal trusted_ = 0;
};

HITCHLESS_INLINE std::uint64_t take_delta_number(const ByteView& delta, std::size_t& at) noexcept {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = std::to_integer<std::uint64_t>(delta[at++]);
    number |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return number;
  }
}

/// Most pieces are short and of no foreseeable size, where a copy of a fixed size is several times
/// as quick. The next piece overwrites the surplus.
template <std::size_t Short>
HITCHLESS_INLINE void copy_piece(const ByteView& from, std::size_t offset, std::size_t size,
                                 const View<std::byte>& to, std::size_t at) noexcept {
  if (size <= Short && offset + Short <= from.size() && at + Short <= to.size()) {
    std::memcpy(to.subview(at, Short).span().data(), from.subview(offset, Short).span().data(),
                Short);
  } else if (size != 0) {
    std::memcpy(to.subview(at, size).span().data(), from.subview(offset, size).span().data(), size);
  }
}

}  // namespace

bool make_delta(std::span<const std::byte> base, std::span<const std::byte> bytes, Bytes& delta,
                Vector<std::uint32_t>& table) noexcept {
  delta.truncate(0);
  return DeltaMaker(base, bytes, delta, table).run();
}

void apply_delta(std::span<const std::byte> base, std::span<const std::byte> delta,
                 std::span<std::byte> bytes) noexcept {
  const ByteView steps(delta);
  std::size_t done = 0;
  Diagonal diagonal = 0;
  for (std::size_t at = 0; at != steps.size();) {
    const auto added = static_cast<std::size_t>(take_delta_number(steps, at));
    copy_piece<32>(steps, at, added, bytes, done);
    at += added;
    done += added;
    const auto copied = static_cast<std::size_t>(take_delta_number(steps, at));
    const std::uint64_t shift = take_delta_number(steps, at);
    diagonal += (shift >> 1U) ^ (0 - (shift & 1U));
    copy_piece<128>(base, static_cast<std::size_t>(done + diagonal), copied, bytes, done);
    done += copied;
  }
  HITCHLESS_ASSERT(done == bytes.size());
}

}  // namespace hitchless::detail

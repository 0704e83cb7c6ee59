#include "blocks/columns/plane_encoder.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/varint.hpp>

#include "blocks/columns/vocabulary.hpp"
#include "blocks/put_little.hpp"

namespace hitchless::detail {
namespace {

/// The method, and the size of what the codec made.
constexpr std::size_t codec_header_size = 5;
constexpr std::size_t min_letters_for_codec = 512;

}  // namespace

Result<std::size_t> compress_checked(const Codec& codec, std::span<const std::byte> in,
                                     std::span<std::byte> out) {
  auto size = codec.compress(in, out);
  if (size && *size > out.size())
    return Error(ErrorCode::invalid_argument, "the codec reported more bytes than it had room for");
  return size;
}

std::size_t PlaneEncoder::work_size(std::size_t size) noexcept {
  return vocabulary_size + (max_plane_depth * 9 * (eighth_of(size) + (2 * kernel_batch)));
}

PlaneEncoder::PlaneEncoder(const Kernels& kernels, const Codec& codec, View<std::byte> work,
                           std::span<std::byte> out) noexcept
    : kernels_(kernels),
      codec_(codec),
      favours_size_(codec.favours_size()),
      vocabulary_(work.subview(0, vocabulary_size)),
      work_(work.subview(vocabulary_size, work.size() - vocabulary_size)),
      out_(out) {}

PlaneEncoder::Level PlaneEncoder::level(std::size_t depth) const noexcept {
  const std::size_t ninth = work_.size() / max_plane_depth / 9;
  return {work_.subview(9 * depth * ninth, ninth),
          work_.subview(((9 * depth) + 1) * ninth, 8 * ninth)};
}

View<std::byte> PlaneEncoder::claim(std::size_t size) noexcept {
  stopped_ = stopped_ || size > out_.size() - size_;
  if (stopped_) return {};
  return out_.subview(std::exchange(size_, size_ + size), size);
}

void PlaneEncoder::put_bytes(std::span<const std::byte> bytes) noexcept {
  const View<std::byte> room = claim(bytes.size());
  if (!stopped_) std::copy(bytes.begin(), bytes.end(), room.span().begin());
}

void PlaneEncoder::put_varint(std::size_t number) noexcept {
  std::array<std::byte, max_varint_size<std::size_t>> bytes{};
  put_bytes(std::span(bytes).first(detail::put_varint(number, std::span(bytes))));
}

void PlaneEncoder::put_method(PlaneMethod method,
                              std::initializer_list<std::byte> arguments) noexcept {
  const View<std::byte> room = claim(1 + arguments.size());
  if (stopped_) return;
  std::size_t at = 0;
  room[at++] = static_cast<std::byte>(method);
  for (const std::byte argument : arguments) room[at++] = argument;
}

Result<std::size_t> PlaneEncoder::finish() const {
  HITCHLESS_TRY(status_);
  return stopped_ ? 0 : size_;
}

void PlaneEncoder::put_text(Plane text, ByteView lengths) {
  const std::size_t start = size_;
  if (stopped_ || !put_words(text, lengths)) {
    put_ordered(text, 0);
    return;
  }
  if (!favours_size_ || !status_) return;
  // Each try overwrites the one before it.
  const std::size_t as_words = stopped_ ? text.size() : size_ - start;
  size_ = start;
  stopped_ = false;
  if (!put_through_codec(text, as_words)) put_words(text, lengths);
}

void PlaneEncoder::put_ordered(Plane plane, std::size_t depth) {
  if (!put_through_codec(plane, plane.size())) put_inner(plane, depth);
}

bool PlaneEncoder::put_words(Plane text, ByteView lengths) {
  Vocabulary vocabulary;
  const Plane numbers(level(0).bytes, 0, vocabulary.number(text, lengths, level(0).bytes));
  if (numbers.size() == 0) return false;
  const auto words = vocabulary.spell(text, vocabulary_);
  put_method(PlaneMethod::words, {static_cast<std::byte>(words.lengths.size() - 1)});
  put_varint(numbers.size());
  put_inner(words.lengths, 1);
  if (words.letters.size() >= min_letters_for_codec) {
    put_ordered(words.letters, 1);
  } else {
    put_inner(words.letters, 1);
  }
  const PlaneProfile profile = profile_of(kernels_, numbers, 1);
  const bool repeats = profile.cost >= profile_samples && has_recurring_stretches(numbers.view());
  if (!repeats ||
      !put_through_codec(numbers, profile.cost * (numbers.size() / 8) / profile_samples))
    put(numbers, profile, 1);
  return true;
}

void PlaneEncoder::put_table(const TablePlanes& table) {
  Plane marks;
  for (std::size_t i = 0, shared_until = 0; i < table.profiles.size() && !stopped_; ++i) {
    const PlaneProfile& profile = table.profiles[i];
    if (profile.method != PlaneMethod::sparse) {
      put(table[i], profile, 0);
    } else if (i < shared_until) {
      put_method(PlaneMethod::sparse_again, {profile.common});
      put_marked(table[i], marks, 0);
    } else {
      marks = mark(table[i], profile.common, level(0).marks);
      shared_until = share_marks(table, i, marks);
      put_sparse(table[i], profile.common, marks, 0);
    }
  }
}

void PlaneEncoder::put_inner(Plane plane, std::size_t depth) {
  if (plane.size() != 0 && !stopped_) put(plane, profile_of(kernels_, plane, depth), depth);
}

void PlaneEncoder::put(Plane plane, const PlaneProfile& profile, std::size_t depth) {
  switch (profile.method) {
    case PlaneMethod::constant:
      put_method(PlaneMethod::constant, {std::byte{profile.packing.base}});
      break;
    case PlaneMethod::sparse:
      put_sparse(plane, profile.common, mark(plane, profile.common, level(depth).marks), depth);
      break;
    case PlaneMethod::differences:
      put_differences(plane, profile);
      break;
    default:
      put_packed(plane, profile);
  }
}

void PlaneEncoder::put_packed(Plane plane, const PlaneProfile& profile) {
  const std::size_t stripe = eighth_of(plane.size());
  const std::size_t size = std::min(2 + (profile.bits() * stripe), plane.size());
  const bool may_gain =
      favours_size_ && (profile.is_uneven || has_recurring_stretches(plane.view()));
  if ((profile.suits_codec || may_gain) && put_through_codec(plane, size)) return;
  if (size == plane.size()) {
    put_method(PlaneMethod::raw);
    put_bytes(plane.span());
    return;
  }
  const std::byte base{profile.packing.base};
  put_method(PlaneMethod::packed, {base, std::byte{profile.packing.mask}});
  const View<std::byte> room = claim(profile.bits() * stripe);
  if (!stopped_)
    kernels_.pack(profile.packing, plane.padded_with(base).subview(0, 8 * stripe), room);
}

void PlaneEncoder::put_differences(Plane plane, const PlaneProfile& profile) {
  // They lie in the first level, whose marks may be in use, and go on in the second.
  const Plane differences(level(0).bytes, 0, plane.size() - 1);
  const ByteView from = plane.view();
  const View<std::byte> to(differences.span());
  for (std::size_t i = 0; i < to.size(); ++i) {
    to[i] =
        static_cast<std::byte>(std::to_integer<int>(from[i + 1]) - std::to_integer<int>(from[i]));
  }
  // The stretch that spoke for differences may not be typical.
  const PlaneProfile inner = profile_of(kernels_, differences, 1);
  if (inner.cost >= profile.bits() * profile_samples) {
    put_packed(plane, profile);
    return;
  }
  put_method(PlaneMethod::differences, {from[0]});
  put(differences, inner, 1);
}

bool PlaneEncoder::put_through_codec(Plane plane, std::size_t size_to_beat) {
  const std::size_t most = std::min(size_to_beat, out_.size() - size_);
  if (stopped_ || most <= codec_header_size) return false;
  const auto room = out_.subview(size_ + codec_header_size, most - codec_header_size);
  const auto size = compress_checked(codec_, plane.span(), room.span());
  if (!size) {
    status_ = size.error();
    stopped_ = true;
  }
  if (!size || *size == 0) return false;
  FieldWriter(claim(codec_header_size + *size).span())
      .put(static_cast<std::uint8_t>(PlaneMethod::codec), static_cast<std::uint32_t>(*size));
  return true;
}

Plane PlaneEncoder::mark(Plane plane, std::byte common, View<std::byte> room) const noexcept {
  kernels_.mark(plane.padded_with(common), common, room);
  return {room, 0, eighth_of(plane.size())};
}

/// Adds the marks of the sparse planes after `first` while that saves bytes, and returns where it
/// stopped.
std::size_t PlaneEncoder::share_marks(const TablePlanes& table, std::size_t first,
                                      Plane marks) const noexcept {
  std::size_t sharing = 1;
  std::size_t marked = kernels_.count_marks(marks.view(), marks.view());
  std::size_t next = first + 1;
  for (; next < table.profiles.size(); ++next) {
    const PlaneProfile& profile = table.profiles[next];
    if (profile.method == PlaneMethod::constant) continue;
    if (profile.method != PlaneMethod::sparse) break;
    const ByteView own = mark(table[next], profile.common, level(1).marks).view();
    const std::size_t alone = kernels_.count_marks(own, own);
    const std::size_t together = kernels_.count_marks(own, marks.view());
    const std::size_t own_cost = std::min(own.size(), (own.size() / 8) + alone);
    if ((sharing * (together - marked)) + (together - alone) > own_cost) break;
    const View<std::byte> shared(marks.span());
    for (std::size_t i = 0; i < own.size(); ++i) shared[i] |= own[i];
    marked = together;
    ++sharing;
  }
  return next;
}

void PlaneEncoder::put_sparse(Plane plane, std::byte common, Plane marks, std::size_t depth) {
  put_method(PlaneMethod::sparse, {common});
  put_inner(marks, depth + 1);
  put_marked(plane, marks, depth);
}

void PlaneEncoder::put_marked(Plane plane, Plane marks, std::size_t depth) {
  const Plane marked(level(depth).bytes, 0, kernels_.count_marks(marks.view(), marks.view()));
  kernels_.gather(marks.view(), {plane.with_slack().span()}, marked.with_slack());
  put_inner(marked, depth + 1);
}

}  // namespace hitchless::detail

#include <hitchless/core/detail/base/try.hpp>

#include <bitset>
#include <cstring>

#include "blocks/block_coding.hpp"
#include "blocks/columns/columns.hpp"

namespace hitchless::detail {
namespace {

/// Takes planes off a payload. It spoils the slack of those that it fills.
class PlaneDecoder {
 public:
  /// The size of `work` for planes of up to `size` bytes.
  static std::size_t work_size(std::size_t size) noexcept {
    return vocabulary_size + size + kernel_batch + (max_plane_depth * marks_size(size));
  }

  PlaneDecoder(const Kernels& kernels, const Codec& codec, View<std::byte> work,
               std::size_t longest, ByteScanner& in) noexcept
      : kernels_(kernels),
        codec_(codec),
        words_(work.subview(0, vocabulary_size + longest + kernel_batch)),
        marks_(work.subview(words_.size(), max_plane_depth * marks_size(longest))),
        in_(in) {}

  void start_table() noexcept { table_marks_.reset(); }

  /// False if the payload is bad, or the codec has failed.
  bool take(Plane plane, std::size_t depth = 0) {
    if (plane.size() == 0) return true;
    const auto method = static_cast<PlaneMethod>(in_.take<std::uint8_t>());
    switch (method) {
      case PlaneMethod::raw:
        return take_raw(plane);
      case PlaneMethod::constant:
        std::fill_n(plane.span().begin(), plane.size(), take_byte());
        return !in_.overran();
      case PlaneMethod::packed:
        return take_packed(plane);
      case PlaneMethod::sparse:
        return depth < max_plane_depth && take_sparse(plane, depth);
      case PlaneMethod::sparse_again:
        return depth == 0 && table_marks_ && take_marked(plane, take_byte(), *table_marks_, depth);
      case PlaneMethod::differences:
        return depth < max_plane_depth && take_differences(plane, depth);
      case PlaneMethod::codec:
        return take_through_codec(plane);
      case PlaneMethod::words:
        return depth == 0 && take_words(plane);
    }
    return false;
  }

  [[nodiscard]] const Result<void>& codec_status() const noexcept { return codec_status_; }

 private:
  struct Marks {
    ByteView bits;
    std::size_t count = 0;
  };

  static std::size_t marks_size(std::size_t size) noexcept {
    return eighth_of(size) + kernel_batch;
  }

  std::byte take_byte() noexcept { return std::byte{in_.take<std::uint8_t>()}; }

  std::optional<ByteView> take_bytes(std::size_t size) noexcept {
    const std::size_t start = in_.offset();
    if (!in_.skip(size) || in_.overran()) return std::nullopt;
    return in_.since(start);
  }

  bool take_raw(Plane plane) noexcept {
    const auto bytes = take_bytes(plane.size());
    if (bytes) std::copy_n(bytes->span().begin(), plane.size(), plane.span().begin());
    return bytes.has_value();
  }

  bool take_packed(Plane plane) noexcept {
    const Packing packing{in_.take<std::uint8_t>(), in_.take<std::uint8_t>()};
    const std::size_t stripe = eighth_of(plane.size());
    const auto packed = take_bytes(stripe * static_cast<std::size_t>(std::popcount(packing.mask)));
    if (packed) kernels_.unpack(packing, *packed, plane.first(8 * stripe));
    return packed.has_value();
  }

  bool take_sparse(Plane plane, std::size_t depth) {
    const std::byte common = take_byte();
    const Plane bits(marks_, depth * (marks_.size() / max_plane_depth), eighth_of(plane.size()));
    if (!take(bits, depth + 1)) return false;
    const std::size_t in_last = ((plane.size() - 1) % 8) + 1;
    if ((bits.view().little<std::uint8_t>(bits.size() - 1) >> in_last) != 0) return false;
    const Marks marks{bits.view(), kernels_.count_marks(bits.view(), bits.view())};
    if (depth == 0) table_marks_ = marks;
    return take_marked(plane, common, marks, depth);
  }

  /// The marked bytes go to the end of the plane, from where spreading them overtakes none.
  bool take_marked(Plane plane, std::byte common, Marks marks, std::size_t depth) {
    const std::size_t first = plane.size() - marks.count;
    if (!take({plane.with_slack(), first, marks.count}, depth + 1)) return false;
    kernels_.scatter(marks.bits, common, first, plane.with_slack());
    return !in_.overran();
  }

  bool take_differences(Plane plane, std::size_t depth) {
    plane.with_slack()[0] = take_byte();
    if (!take({plane.with_slack(), 1, plane.size() - 1}, depth + 1)) return false;
    unsigned sum = 0;
    for (std::byte& byte : plane.span())
      byte = static_cast<std::byte>(sum += std::to_integer<unsigned>(byte));
    return !in_.overran();
  }

  bool take_words(Plane text) {
    const Plane lengths(words_, 0, in_.take<std::uint8_t>() + std::size_t{1});
    const auto count = take_varint32(in_);
    if (!count || std::max<std::size_t>(*count, lengths.size()) > text.size() || !take(lengths, 1))
      return false;
    // A number without a word stands for more letters than any plane has.
    struct Word {
      std::uint32_t offset = 0;
      std::uint32_t length = UINT32_MAX;
    };
    std::array<Word, max_words> words{};
    constexpr std::uint32_t first = max_words + kernel_batch;
    std::uint32_t end = first;
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      words[i] = {end, lengths.view().little<std::uint8_t>(i)};
      if (words[i].length > max_word_size) return false;
      end += words[i].length;
    }
    const Plane numbers(words_, vocabulary_size, *count);
    if (end - first > text.size() || !take({words_, first, end - first}, 1) || !take(numbers, 1))
      return false;

    const View<std::byte> letters = words_;
    std::size_t at = 0;
    const auto copy_batch = [&](std::size_t from, std::size_t to) HITCHLESS_INLINE_LAMBDA {
      std::memcpy(text.with_slack().subview(to, kernel_batch).span().data(),
                  letters.subview(from, kernel_batch).span().data(), kernel_batch);
    };
    static_assert(max_word_size <= 2 * kernel_batch);
    for (const std::byte number : numbers.span()) {
      const Word word = words[std::to_integer<std::size_t>(number)];
      if (word.length > text.size() - at) return false;
      copy_batch(word.offset, at);
      if (word.length > kernel_batch) copy_batch(word.offset + kernel_batch, at + kernel_batch);
      at += word.length;
    }
    return at == text.size();
  }

  bool take_through_codec(Plane plane) {
    const auto bytes = take_bytes(in_.take<std::uint32_t>());
    if (!bytes) return false;
    codec_status_ = codec_.decompress(bytes->span(), plane.span());
    return static_cast<bool>(codec_status_);
  }

  const Kernels& kernels_;
  const Codec& codec_;
  /// A vocabulary, and then the numbers of its words.
  View<std::byte> words_;
  /// For each depth.
  View<std::byte> marks_;
  ByteScanner& in_;
  std::optional<Marks> table_marks_;
  Result<void> codec_status_;
};

/// Where the tables of a payload go: the pooled ones first, and then the others in order.
struct TableSizes {
  /// False unless they add up to `raw_size`.
  bool take(ByteScanner& in, const Recipe& recipe, std::size_t raw_size) noexcept {
    std::size_t left = raw_size;
    for (std::size_t i = 0; i < recipe.table_count(); ++i) {
      const auto head = take_varint32(in);
      const std::size_t width = recipe.table(i).width;
      const std::size_t count = head.value_or(0) / 2;
      if (!head || count > raw_size || std::uint64_t{count} * width > left) return false;
      left -= count * width;
      pooled[i] = *head % 2 != 0;
      layout[i] = {count, pool_size};
      if (pooled[i]) pool_size += count * width;
    }
    longest = pool_size;
    for (std::size_t i = 0, next = pool_size; i < recipe.table_count(); ++i) {
      if (pooled[i]) continue;
      const std::size_t width = recipe.table(i).width;
      layout[i].offset = std::exchange(next, next + (layout[i].count * width));
      longest = std::max(longest, layout[i].count);
      widest = std::max(widest, width);
      if (width > 1)
        strip = std::max(strip, std::min(width, strip_width) * plane_stride(layout[i].count));
    }
    return left == 0;
  }

  RowLayout layout{};
  std::bitset<max_column_tables> pooled;
  std::size_t pool_size = 0;
  /// The most that any plane, row and strip of planes takes.
  std::size_t longest = 0;
  std::size_t widest = 0;
  std::size_t strip = 0;
};

/// Fills the rows of one table, and spoils what follows them.
bool take_table(PlaneDecoder& decoder, const Kernels& kernels, TableRows table, std::size_t width,
                View<std::byte> planes, View<std::byte> rows) {
  decoder.start_table();
  if (width == 0 || table.count == 0) return true;
  if (width == 1) return decoder.take({rows, table.offset, table.count});
  // The narrow strip goes first, so that the next one repairs what it spoils.
  Strip strip{table.count, width, ((width - 1) % strip_width) + 1, plane_stride(table.count)};
  for (std::size_t first = 0; first < width; first += std::exchange(strip.planes, strip_width)) {
    for (std::size_t i = 0; i < strip.planes; ++i) {
      if (!decoder.take({planes, i * strip.stride, table.count})) return false;
    }
    const std::size_t start = table.offset + first;
    kernels.to_rows(strip, {planes.span()}, rows.subview(start, rows.size() - start));
  }
  return true;
}

}  // namespace

Result<void> decode_columns(std::span<const std::byte> payload, const Codec& codec,
                            std::span<std::byte> raw, Bytes& scratch, const Kernels& kernels) {
  const auto damaged = [](const char* why) { return Error(ErrorCode::damaged, why); };
  const auto recipe_bytes = leading_column_recipe(payload);
  Recipe recipe;
  if (!recipe_bytes || !recipe.read(*recipe_bytes)) return damaged("its recipe is not valid");
  ByteScanner in(payload.subspan(recipe_bytes->size()));
  TableSizes sizes;
  if (!sizes.take(in, recipe, raw.size())) return damaged("its tables do not add up to its size");

  const std::size_t rows_size =
      whole_batches(raw.size() + (kernel_batch * sizes.widest) + row_slack);
  const std::size_t work_size = PlaneDecoder::work_size(sizes.longest);
  if (!resize_scratch(scratch, rows_size + sizes.strip + work_size)) return out_of_memory();
  const View<std::byte> memory(scratch.span());
  const View<std::byte> rows = memory.subview(0, rows_size);
  const View<std::byte> planes = memory.subview(rows_size, sizes.strip);

  PlaneDecoder decoder(kernels, codec, memory.subview(rows_size + sizes.strip, work_size),
                       sizes.longest, in);
  bool whole = decoder.take({rows, 0, sizes.pool_size});
  for (std::size_t i = 0; whole && i < recipe.table_count(); ++i) {
    whole = sizes.pooled[i] ||
            take_table(decoder, kernels, sizes.layout[i], recipe.table(i).width, planes, rows);
  }
  HITCHLESS_TRY(decoder.codec_status());
  if (!whole || in.left() != 0) return damaged("one of its planes is not valid");
  if (!join_rows(recipe, sizes.layout, {rows.span()}, raw))
    return damaged("its recipe does not fit its tables");
  return {};
}

}  // namespace hitchless::detail

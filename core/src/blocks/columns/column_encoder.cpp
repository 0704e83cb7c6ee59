#include <hitchless/core/detail/base/try.hpp>

#include "blocks/block_coding.hpp"
#include "blocks/columns/columns.hpp"
#include "blocks/columns/plane_encoder.hpp"

namespace hitchless::detail {
namespace {

constexpr std::size_t min_rows_for_planes = 16;
/// Less text than this does not pay for a call of the codec.
constexpr std::size_t min_text_alone = 4096;

class ColumnsAlone final : public Codec {
 public:
  [[nodiscard]] std::uint8_t id() const override { return columns_id; }

  Result<std::size_t> compress(std::span<const std::byte> /*in*/,
                               std::span<std::byte> /*out*/) const override {
    return std::size_t{0};
  }

  Result<void> decompress(std::span<const std::byte> /*in*/,
                          std::span<std::byte> /*out*/) const override {
    return Error(ErrorCode::damaged, "it has compressed bytes, but names no codec for them");
  }
};

}  // namespace

const Codec& columns_alone() noexcept {
  // Never destroyed, since a static store may still be saving at exit.
  static const union Lasting {
    constexpr Lasting() noexcept : codec() {}
    ~Lasting() {}  // NOLINT(modernize-use-equals-default)
    ColumnsAlone codec;
  } lasting;
  return lasting.codec;
}

std::size_t ColumnEncoder::size_of(std::size_t table) const noexcept {
  return layout_[table].count * recipe_.table(table).width;
}

bool ColumnEncoder::is_pooled(std::size_t table) const noexcept {
  if (table == 0 || size_of(table) == 0) return true;
  return recipe_.table(table).is_text ? size_of(table) < min_text_alone
                                      : layout_[table].count < min_rows_for_planes;
}

bool ColumnEncoder::is_letters(std::size_t table) const noexcept {
  return recipe_.table(table).is_text && recipe_.table(table).width == 1;
}

/// Calls `visit(table, planes)` for each table that is not pooled. Their planes follow the pool.
template <class Visit>
void ColumnEncoder::for_each_table(Visit visit) {
  const View<std::byte> memory(scratch_.planes.span());
  const View<PlaneProfile> profiles(scratch_.profiles.span());
  for (std::size_t i = 1, at = plane_stride(pool_size_), first = 0; i < recipe_.table_count();
       ++i) {
    if (is_pooled(i)) continue;
    const std::size_t width = recipe_.table(i).width;
    const std::size_t size = width * plane_stride(layout_[i].count);
    visit(i,
          TablePlanes{memory.subview(at, size), layout_[i].count, profiles.subview(first, width)});
    at += size;
    first += width;
  }
}

bool ColumnEncoder::make_room() noexcept {
  std::size_t rows = 0;
  std::size_t planes = 0;
  std::size_t plane_count = 0;
  std::size_t widest = 0;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < recipe_.table_count(); ++i) {
    layout_[i].offset = std::exchange(rows, rows + size_of(i) + row_slack);
    if (is_pooled(i)) {
      pool_size_ += size_of(i);
      continue;
    }
    const std::size_t width = recipe_.table(i).width;
    planes += width * plane_stride(layout_[i].count);
    plane_count += width;
    widest = std::max(widest, width);
    longest = std::max(longest, layout_[i].count);
  }
  // Once they are planes, the memory of the rows serves for encoding those.
  const std::size_t work = PlaneEncoder::work_size(std::max(longest, pool_size_));
  return resize_scratch(scratch_.rows, std::max(rows + (kernel_batch * widest), work)) &&
         resize_scratch(scratch_.planes, plane_stride(pool_size_) + planes) &&
         scratch_.profiles.resize(plane_count);
}

void ColumnEncoder::make_planes() noexcept {
  const ByteView rows(scratch_.rows.span());
  const auto copy = [&](std::size_t table, View<std::byte> to, std::size_t at) {
    const auto bytes = rows.subview(layout_[table].offset, size_of(table)).span();
    std::copy(bytes.begin(), bytes.end(), to.subview(at, bytes.size()).span().begin());
    return at + bytes.size();
  };
  for (std::size_t i = 0, at = 0; i < recipe_.table_count(); ++i) {
    if (is_pooled(i)) at = copy(i, scratch_.planes.span(), at);
  }
  for_each_table([&](std::size_t table, const TablePlanes& planes) {
    const std::size_t width = planes.profiles.size();
    if (width == 1) copy(table, planes.memory, 0);
    if (is_letters(table)) return;
    const std::size_t stride = plane_stride(planes.rows);
    for (std::size_t first = 0; first < width; first += strip_width) {
      const Strip strip{planes.rows, width, std::min(strip_width, width - first), stride};
      const std::size_t start = layout_[table].offset + first;
      if (width != 1) {
        kernels_.to_planes(strip, rows.subview(start, rows.size() - start),
                           planes.memory.subview(first * stride, strip.planes * stride));
      }
      for (std::size_t i = first; i < first + strip.planes; ++i)
        planes.profiles[i] = profile_of(kernels_, planes[i], 0);
    }
  });
}

void ColumnEncoder::make_estimate() noexcept {
  // What a codec makes of text is not known yet.
  constexpr std::size_t text_ratio = 4;
  estimate_.all = pool_size_ / text_ratio;
  // Where rows recur, so do their strings and lists, whose own planes may be too few to show it.
  constexpr std::uint64_t whole = 128;
  std::array<std::uint8_t, max_column_tables> shares{};
  for_each_table([&](std::size_t table, const TablePlanes& planes) {
    SizeEstimate size =
        is_letters(table) ? SizeEstimate{planes.rows / text_ratio} : estimate_size(planes);
    size.repeated = std::max(
        size.repeated, static_cast<std::size_t>(std::uint64_t{size.all} * shares[table] / whole));
    estimate_.all += size.all;
    estimate_.repeated += size.repeated;
    const auto share = size.is_guess || size.all == 0
                           ? shares[table]
                           : static_cast<std::uint8_t>(whole * size.repeated / size.all);
    for (const ColumnStep& step : recipe_.steps(recipe_.table(table))) shares[step.table] = share;
  });
}

Result<bool> ColumnEncoder::split(std::span<const std::byte> recipe,
                                  std::span<const std::byte> raw) {
  recipe_bytes_ = recipe;
  if (!recipe_.read(recipe) || !count_rows(recipe_, raw, layout_)) return false;
  for (std::size_t i = 0; i < recipe_.table_count(); ++i) {
    // Only rows of no width could be more, and a reader refuses that.
    if (layout_[i].count > raw.size()) return false;
  }
  if (!make_room()) return out_of_memory();
  split_rows(recipe_, layout_, raw, scratch_.rows.span());
  make_planes();
  make_estimate();
  return true;
}

Result<std::size_t> ColumnEncoder::write(const Codec& codec, std::span<std::byte> out) {
  PlaneEncoder encoder(kernels_, codec, scratch_.rows.span(), out);
  encoder.put_bytes(recipe_bytes_);
  for (std::size_t i = 0; i < recipe_.table_count(); ++i)
    encoder.put_varint((2 * layout_[i].count) + (is_pooled(i) ? 1 : 0));
  encoder.put_text({scratch_.planes.span(), 0, pool_size_}, {});
  // The table of a string comes after the one that has its length.
  std::array<ByteView, max_column_tables> lengths{};
  for_each_table([&](std::size_t table, const TablePlanes& planes) {
    if (is_letters(table)) {
      encoder.put_text(planes[0], lengths[table]);
      return;
    }
    encoder.put_table(planes);
    std::size_t end = 0;
    for (const ColumnStep& step : recipe_.steps(recipe_.table(table))) {
      end += step.fixed;
      if (step.count_size != 0) lengths[step.table] = planes[end - step.count_size].view();
    }
  });
  return encoder.finish();
}

}  // namespace hitchless::detail

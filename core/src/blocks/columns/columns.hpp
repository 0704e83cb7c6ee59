// The column codec: a block's values become the rows of tables, and each byte of a row a plane,
// which is stored in the way that suits it. The block's codec gets the text. See docs/format.md.
#pragma once

#include <hitchless/core/codec.hpp>
#include <hitchless/core/detail/base/vector.hpp>

#include "blocks/columns/profile.hpp"
#include "blocks/columns/rows.hpp"

namespace hitchless::detail {

/// Encodes one block.
class ColumnEncoder {
 public:
  struct Scratch {
    explicit Scratch(Allocator* allocator) noexcept
        : rows(allocator), planes(allocator), profiles(allocator) {}

    Bytes rows;
    Bytes planes;
    Vector<PlaneProfile> profiles;
  };

  explicit ColumnEncoder(Scratch& scratch, const Kernels& kernels = best_kernels()) noexcept
      : scratch_(scratch), kernels_(kernels) {}

  /// Makes the planes. False if the recipe does not fit the bytes; both may be hostile.
  Result<bool> split(std::span<const std::byte> recipe, std::span<const std::byte> raw);

  // After `split`:
  [[nodiscard]] const SizeEstimate& estimate() const noexcept { return estimate_; }
  /// Returns the size of the payload, or 0 if it does not fit.
  Result<std::size_t> write(const Codec& codec, std::span<std::byte> out);

 private:
  /// Whether a table is too small for planes, and joins the bytes between the runs.
  [[nodiscard]] bool is_pooled(std::size_t table) const noexcept;
  [[nodiscard]] bool is_letters(std::size_t table) const noexcept;
  [[nodiscard]] std::size_t size_of(std::size_t table) const noexcept;
  bool make_room() noexcept;
  void make_planes() noexcept;
  void make_estimate() noexcept;
  template <class Visit>
  void for_each_table(Visit visit);

  Scratch& scratch_;
  const Kernels& kernels_;
  std::span<const std::byte> recipe_bytes_;
  Recipe recipe_;
  RowLayout layout_{};
  std::size_t pool_size_ = 0;
  SizeEstimate estimate_;
};

/// Fills `raw` from a payload that holds columns, and may be hostile.
Result<void> decode_columns(std::span<const std::byte> payload, const Codec& codec,
                            std::span<std::byte> raw, Bytes& scratch,
                            const Kernels& kernels = best_kernels());

}  // namespace hitchless::detail

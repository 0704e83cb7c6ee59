#pragma once

#include <hitchless/core/codec.hpp>
#include <hitchless/core/detail/base/vector.hpp>

#include "blocks/columns/profile.hpp"

namespace hitchless::detail {

/// Appends planes to a payload, each in the way that suits it. It spoils their slack. Once the
/// payload is full or something has failed, it does nothing more.
class PlaneEncoder {
 public:
  /// The size of `work` for planes of up to `size` bytes.
  static std::size_t work_size(std::size_t size) noexcept;

  PlaneEncoder(const Kernels& kernels, const Codec& codec, View<std::byte> work,
               std::span<std::byte> out) noexcept;

  void put_bytes(std::span<const std::byte> bytes) noexcept;
  void put_varint(std::size_t number) noexcept;
  void put_table(const TablePlanes& table);
  /// `lengths` has the lowest byte of the length of each string, or is empty.
  void put_text(Plane text, ByteView lengths);

  /// The size of the payload, or 0 if it does not fit.
  [[nodiscard]] Result<std::size_t> finish() const;

 private:
  /// Where a plane that lies so deep keeps the planes that it is made of.
  struct Level {
    View<std::byte> marks;
    View<std::byte> bytes;
  };

  [[nodiscard]] Level level(std::size_t depth) const noexcept;
  /// Empty if the payload is full.
  View<std::byte> claim(std::size_t size) noexcept;
  void put_method(PlaneMethod method, std::initializer_list<std::byte> arguments = {}) noexcept;

  /// For bytes whose order matters more than their values.
  void put_ordered(Plane plane, std::size_t depth);
  /// False, with nothing written, unless the strings are a few words again and again.
  bool put_words(Plane text, ByteView lengths);
  void put_inner(Plane plane, std::size_t depth);
  void put(Plane plane, const PlaneProfile& profile, std::size_t depth);
  void put_packed(Plane plane, const PlaneProfile& profile);
  void put_differences(Plane plane, const PlaneProfile& profile);
  bool put_through_codec(Plane plane, std::size_t size_to_beat);

  Plane mark(Plane plane, std::byte common, View<std::byte> room) const noexcept;
  std::size_t share_marks(const TablePlanes& table, std::size_t first, Plane marks) const noexcept;
  void put_sparse(Plane plane, std::byte common, Plane marks, std::size_t depth);
  void put_marked(Plane plane, Plane marks, std::size_t depth);

  const Kernels& kernels_;
  const Codec& codec_;
  bool favours_size_;
  View<std::byte> vocabulary_;
  View<std::byte> work_;
  View<std::byte> out_;
  std::size_t size_ = 0;
  bool stopped_ = false;
  Result<void> status_;
};

/// `Codec::compress`, refusing a size that is past the room.
Result<std::size_t> compress_checked(const Codec& codec, std::span<const std::byte> in,
                                     std::span<std::byte> out);

}  // namespace hitchless::detail

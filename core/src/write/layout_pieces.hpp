// Layouts in the notes of a buffer. Its runs are read after the capture has ended, when a stored
// type, or one that a tool built, may be gone. So such a type is spelled out in pieces.
#pragma once

#include <hitchless/core/detail/write/buffer.hpp>

namespace hitchless::detail {

/// A longer fixed array is a list to the columns. As part of a row it would make many short planes.
inline constexpr std::uint32_t max_inline_length = 16;

/// What a piece without a type stands for. It is kept in `first_piece`.
enum class PieceShape : std::uint8_t {
  bytes,  ///< `size` of them.
  // Each of these three is followed by the pieces of its element, and an `end`.
  array,
  optional,
  fixed_array,  ///< Of `size` elements.
  end,
  again,  ///< The element is that of the list which lies `size` further out.
};

inline bool is_piece(const PackedRun& run) noexcept { return run.count == 0; }

/// The pieces of the layout that starts at `first`.
std::span<const PackedRun> pieces_at(std::span<const PackedRun> runs, std::size_t first) noexcept;
bool same_pieces(std::span<const PackedRun> a, std::span<const PackedRun> b) noexcept;

/// Spells a type out at the start of `room`. Empty if it may hold a scope, or there is no room.
std::span<PackedRun> pieces_of(const Type& type, std::span<PackedRun> room) noexcept;

/// Makes types of pieces again. They live as long as this object.
class PieceTypes {
 public:
  /// A record of all the pieces. Null once there is no room.
  const Type* record_of(std::span<const PackedRun> pieces) noexcept {
    return take_record(pieces, nullptr);
  }

 private:
  struct Enclosing;

  Type* add(Kind kind) noexcept;
  const Type* take_record(std::span<const PackedRun>& pieces, const Enclosing* outer) noexcept;
  const Type* take_field(std::span<const PackedRun>& pieces, const Enclosing* outer) noexcept;

  std::array<Field, max_runs> fields_;
  std::size_t field_count_ = 0;
  std::array<Type, 64> types_;
  std::size_t type_count_ = 0;
};

}  // namespace hitchless::detail

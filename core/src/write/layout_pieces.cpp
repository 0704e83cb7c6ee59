// Recursion here ends with the pieces, which are few, or with the nesting of records.
// NOLINTBEGIN(misc-no-recursion)
#include "write/layout_pieces.hpp"

#include <hitchless/core/detail/base/assert.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

bool has_shape(const PackedRun& piece, PieceShape shape) {
  return piece.type == nullptr && piece.first_piece == static_cast<std::uint32_t>(shape);
}

Kind kind_of(const PackedRun& piece) {
  if (has_shape(piece, PieceShape::bytes)) return Kind::u8;
  if (has_shape(piece, PieceShape::array)) return Kind::array;
  return has_shape(piece, PieceShape::optional) ? Kind::optional : Kind::fixed_array;
}

class PieceSpeller {
 public:
  struct OpenList {
    const Type* element;
    const OpenList* outer;
  };

  explicit PieceSpeller(std::span<PackedRun> room) : room_(room) {}

  bool add(const Type& type, const OpenList* outer) {
    // A few definitions can describe a vast value, which the list at hand need not hold.
    if (++visited_ > 4096) return false;
    switch (type.kind) {
      case Kind::record:
        return std::all_of(type.fields.begin(), type.fields.end(),
                           [&](const Field& field) { return add(*field.type, outer); });
      case Kind::string:
      case Kind::blob:
        return push({.type = builtin_type(Kind::string)});
      case Kind::array:
        return add_list(PieceShape::array, type, outer);
      case Kind::optional:
        return add_list(PieceShape::optional, type, outer);
      case Kind::fixed_array:
        if (type.length > max_inline_length) return add_list(PieceShape::fixed_array, type, outer);
        for (std::uint32_t i = 0; i < type.length; ++i) {
          if (!add(*type.element, outer)) return false;
        }
        return true;
      default:
        return type.fixed_size != 0 && add_bytes(type.fixed_size);
    }
  }

  [[nodiscard]] std::span<PackedRun> pieces() const { return room_.first(size_); }

 private:
  bool push(PackedRun piece) {
    if (size_ == room_.size()) return false;
    room_[size_++] = piece;
    return true;
  }
  bool push(PieceShape shape, std::uint32_t size = 0) {
    return push({.size = size, .first_piece = static_cast<std::uint32_t>(shape)});
  }

  bool add_bytes(std::uint32_t size) {
    if (size_ == 0 || !has_shape(room_[size_ - 1], PieceShape::bytes))
      return push(PieceShape::bytes, size);
    room_[size_ - 1].size += size;
    return true;
  }

  bool add_list(PieceShape shape, const Type& list, const OpenList* outer) {
    if (!push(shape, list.length)) return false;
    std::uint32_t distance = 0;
    for (const OpenList* one = outer; one != nullptr; one = one->outer, ++distance) {
      if (one->element == list.element)
        return push(PieceShape::again, distance) && push(PieceShape::end);
    }
    const OpenList own{list.element, outer};
    return add(*list.element, &own) && push(PieceShape::end);
  }

  std::span<PackedRun> room_;
  std::size_t size_ = 0;
  std::uint32_t visited_ = 0;
};

/// Those up to the end of the list that the pieces lie in.
std::size_t count_fields(std::span<const PackedRun> pieces) {
  std::size_t count = 0;
  std::size_t depth = 0;
  for (const PackedRun& piece : pieces) {
    if (has_shape(piece, PieceShape::end)) {
      if (depth-- == 0) break;
      continue;
    }
    if (depth == 0) ++count;
    if (has_shape(piece, PieceShape::array) || has_shape(piece, PieceShape::optional) ||
        has_shape(piece, PieceShape::fixed_array)) {
      ++depth;
    }
  }
  return count;
}

}  // namespace

std::span<const PackedRun> pieces_at(std::span<const PackedRun> runs, std::size_t first) noexcept {
  const auto rest = runs.subspan(first);
  return {rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_piece)};
}

bool same_pieces(std::span<const PackedRun> a, std::span<const PackedRun> b) noexcept {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const PackedRun& x, const PackedRun& y) {
                      return x.type == y.type && x.size == y.size && x.first_piece == y.first_piece;
                    });
}

std::span<PackedRun> pieces_of(const Type& type, std::span<PackedRun> room) noexcept {
  PieceSpeller speller(room);
  return speller.add(type, nullptr) ? speller.pieces() : std::span<PackedRun>();
}

struct PieceTypes::Enclosing {
  const Type* record;
  const Enclosing* outer;
};

Type* PieceTypes::add(Kind kind) noexcept {
  if (type_count_ == types_.size()) return nullptr;
  types_[type_count_].kind = kind;
  return &types_[type_count_++];
}

const Type* PieceTypes::take_record(std::span<const PackedRun>& pieces,
                                    const Enclosing* outer) noexcept {
  const std::size_t count = count_fields(pieces);
  Type* record = add(Kind::record);
  if (record == nullptr || count > fields_.size() - field_count_) return nullptr;
  const auto fields = std::span(fields_).subspan(field_count_, count);
  field_count_ += count;
  record->fields = fields;

  const Enclosing own{record, outer};
  std::uint32_t size = 0;
  bool is_fixed = true;
  for (Field& field : fields) {
    field.type = take_field(pieces, &own);
    if (field.type == nullptr) return nullptr;
    size += field.type->fixed_size;
    is_fixed = is_fixed && field.type->fixed_size != 0;
  }
  record->fixed_size = is_fixed ? size : 0;
  return record;
}

const Type* PieceTypes::take_field(std::span<const PackedRun>& pieces,
                                   const Enclosing* outer) noexcept {
  const auto take = [&] { return std::exchange(pieces, pieces.subspan(1)).front(); };
  const PackedRun piece = take();
  if (piece.type != nullptr) return piece.type;
  Type* type = add(kind_of(piece));
  if (type == nullptr) return nullptr;
  if (type->kind == Kind::u8) {
    type->fixed_size = piece.size;
    return type;
  }
  type->length = piece.size;
  if (has_shape(pieces.front(), PieceShape::again)) {
    for (std::uint32_t distance = take().size; distance != 0; --distance) outer = outer->outer;
    type->element = outer->record;
  } else {
    type->element = take_record(pieces, outer);
    if (type->element == nullptr) return nullptr;
  }
  HITCHLESS_ASSERT(has_shape(pieces.front(), PieceShape::end));
  take();
  return type;
}

}  // namespace hitchless::detail
// NOLINTEND(misc-no-recursion)

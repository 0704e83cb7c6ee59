// Writing a value whose C++ type is known only by a table, with code that is compiled once.
#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

namespace hitchless::detail {

struct Saver {
  using Put = void (*)(Encoder& out, const void* value, const Saver& self);

  Put put = nullptr;
  const Type* type = nullptr;
  /// Of a number that is stored with its own bits, which needs no call; else 0.
  std::uint8_t number_size = 0;
  /// As in `Traits`. Any other value is a level of nesting, and may hold pointers.
  bool packable = false;
  /// It is a `RecordSaver`.
  bool has_fields = false;
};

struct RecordSaver : Saver {
  /// As in `RecordPlan`.
  void (*locate)(void* object, std::span<void*> addresses) = nullptr;
  std::span<const Saver* const> fields;
};

/// Writes an entry of a type that needs a definition. All arguments go in registers.
void write_entry(Encoder& out, std::uint64_t key, const char* name, KeyRest rest,
                 const Saver& saver, const void* value);

/// `addresses` has room for each field.
void put_record(Encoder& out, const void* object, const RecordSaver& saver,
                std::span<void*> addresses);

/// The same with that room, as the `put` of a `RecordSaver`.
template <std::size_t FieldCount>
void put_by_table(Encoder& out, const void* object, const Saver& saver) {
  std::array<void*, FieldCount> addresses;
  put_record(out, object, static_cast<const RecordSaver&>(saver), addresses);
}

/// An optional whose value varies in size. It is empty if `value` is null.
void put_optional(Encoder& out, const void* value, const Saver& saver);

/// A list of elements that vary in size, and lie side by side in `objects`.
void put_list(Encoder& out, std::span<const std::byte> objects, std::size_t object_size,
              const Saver& saver);

/// Notes elements that are written in pieces as runs, which can be stored as columns. It does so a
/// stretch at a time, since any of them may end the buffer.
class RunNotes {
 public:
  HITCHLESS_INLINE RunNotes(const Encoder& out, std::size_t count) noexcept
      : start_(out.position()), count_(count) {}

  /// How many have been written.
  [[nodiscard]] HITCHLESS_INLINE std::size_t done() const noexcept { return done_; }

  /// Call it after each element.
  HITCHLESS_INLINE void add(Encoder& out, const Type* type) noexcept {
    ++done_;
    if (out.position() - start_ >= min_run_size || (done_ == count_ && noted_ != 0)) [[unlikely]] {
      out.note_values(type, start_, done_ - std::exchange(noted_, done_));
      start_ = out.position();
    }
  }

 private:
  std::uint64_t start_;
  std::size_t count_;
  std::size_t done_ = 0;
  std::size_t noted_ = 0;
};

/// A map whose values vary in size.
struct MapSaver : Saver {
  const Type* entry = nullptr;
  const Saver* key = nullptr;
  const Saver* value = nullptr;
  bool entry_is_packable = false;
};

/// Writes the count of a list that is not flat, and enters it. Unless it fails, `out.leave()`
/// follows the elements.
bool begin_list(Encoder& out, std::size_t count);
void put_map_entry(Encoder& out, const void* key, const void* value, const MapSaver& saver,
                   RunNotes& notes);

}  // namespace hitchless::detail

// The parts of writing a value whose type is known only at run time.
#pragma once

#include <hitchless/core/detail/read/place.hpp>
#include <hitchless/core/detail/write/encoder.hpp>

#include <optional>

namespace hitchless::detail {

/// Copies a value from a loaded save, without its key.
void copy_value(Encoder& out, const Place& value);
/// The same for the elements of a list from `first` up to `end`.
void copy_elements(Encoder& out, const Place& list, std::uint32_t first, std::uint32_t end);

/// `written_at` is the data version of a copied value. With the value's `size`, an entry that is
/// small does not straddle two buffers, which would hide the run that it may be part of.
void put_passing_header(Encoder& out, KeyView key, const Type& type,
                        std::optional<std::uint32_t> written_at, std::size_t size);

/// What comes before that many elements or fields. A range is written as a single part. False after
/// a failure.
bool put_count(Encoder& out, const Type& type, std::size_t count);

/// One level of nesting, around the insides of a value. If that is too deep the encoder fails.
class Nesting {
 public:
  Nesting(Encoder& out, const Type& type)
      : out_(out), has_entered_(!(out.is_at_max_depth() && is_uncounted(type)) && out.enter()) {}
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() {
    if (has_entered_) out_.leave();
  }

 private:
  /// The reader does not count flat values.
  static bool is_uncounted(const Type& type) noexcept;

  Encoder& out_;
  bool has_entered_;
};

}  // namespace hitchless::detail

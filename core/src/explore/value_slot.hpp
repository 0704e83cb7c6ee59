#pragma once

#include <hitchless/core/value_writer.hpp>

#include <optional>
#include <string>

namespace hitchless::detail {

/// What a `ValueWriter` writes to, and the checks that it is filled exactly once.
class ValueSlot {
 public:
  /// Of an entry. It is written with the value, so that the encoder is never left between the two.
  struct Header {
    KeyView key;
    /// Set if it stands among values that are copied from a section of that data version.
    std::optional<std::uint32_t> written_at = {};
  };

  /// `label` names the value in errors.
  ValueSlot(Encoder& encoder, const Type& wanted, std::string_view label,
            const Header* header = nullptr) noexcept
      : out(encoder), type(wanted), header_(header), label_(label) {}
  ValueSlot(const ValueSlot& owner, const Type& wanted, std::size_t index) noexcept
      : out(owner.out), type(wanted), owner_(&owner), index_(index) {}

  /// Calls `write(ValueWriter&)`.
  template <std::invocable<ValueWriter&> Write>
  void fill(const Write& write) {  // NOLINT(misc-no-recursion)
    position_ = out.position();
    ValueWriter writer(*this);
    write(writer);
    if (!is_begun_ || position_ != out.position()) [[unlikely]]
      fail_misused(is_begun_ ? stray_write : "nothing was written");
  }

  /// False after a failure. Otherwise write a value, of `size` bytes if that is known, and `end`.
  bool begin(std::size_t size);
  void end() noexcept { position_ = out.position(); }

  /// "cannot write <what> as <the type>"
  void fail_unsuited(std::initializer_list<MessagePart> what);
  /// Puts the value's path before the message.
  void fail(const Error& error);

  Encoder& out;
  const Type& type;

 private:
  static constexpr std::string_view stray_write = "another writer was used inside this value";

  void fail_misused(std::string_view problem) { fail({ErrorCode::invalid_argument, problem}); }

  const Header* header_ = nullptr;
  std::string_view label_;
  const ValueSlot* owner_ = nullptr;
  std::size_t index_ = 0;
  /// Where the encoder was left.
  std::uint64_t position_ = 0;
  bool is_begun_ = false;
};

}  // namespace hitchless::detail

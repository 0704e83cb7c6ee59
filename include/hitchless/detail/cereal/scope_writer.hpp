#pragma once

#include <hitchless/detail/cereal/keys.hpp>
#include <hitchless/writer.hpp>

namespace hitchless::detail::bridge {

template <Number T>
struct KeyedNumber {
  KeyId key;
  T value;
};

/// Writes the scope of one object. Most objects are small, and have the keys of the one before, so
/// it *follows* the row that the encoder expects:
/// - A number that has the expected key is packed ahead of the encoder, which hears of it later.
/// - Inside a row, the scope is not even entered until something else comes. If nothing does, the
///   encoder gets the whole row in one step.
/// - A table's keys differ, so none is looked for among the earlier ones. They are only counted
///   once the object departs from the table.
class ScopeWriter {
 public:
  /// It keeps so many names on the stack.
  using Keys = ObjectKeys<96>;

  HITCHLESS_INLINE ScopeWriter(Encoder& out, Keys* whole) noexcept : out_(out), keys_(whole) {}

  /// Without this call it writes into the scope that is open. False after a failure.
  HITCHLESS_INLINE bool begin() {
    if (const TableSlot* first = out_.next_inner_table()) {
      slot_ = first;
      room_ = out_.entry_bytes().subspan(wire::row_tag_size);
      is_entered_ = false;
      return true;
    }
    if (!out_.enter_scope()) return false;
    if (out_.slot() != nullptr) follow(out_.slot());
    return true;
  }
  HITCHLESS_INLINE void end() {
    if (!is_entered_ && slot_->tag == wire::end_tag) [[likely]] {
      out_.put_inner_row(*slot_, packed_);
    } else {
      leave();
    }
  }
  /// In place of `end`, once the section has failed.
  void abandon() {
    if (is_entered_) static_cast<void>(out_.leave_scope());
  }

  /// All of them, or else none.
  template <Number... Ts>
  HITCHLESS_INLINE bool try_put_numbers(KeyedNumber<Ts>... numbers) noexcept {
    constexpr std::size_t size = (Mapping<Ts>::fixed_size + ...);
    const TableSlot* slot = slot_;
    if (!(is_for(*std::exchange(slot, std::next(slot)), numbers.key, builtin_id<Ts>) && ...))
      return false;
    if (packed_ + size > room_.size()) [[unlikely]]
      return false;
    Backend::Cursor cursor(room_, packed_);
    packed_ += size;
    slot_ = slot;
    (Mapping<Ts>::pack(cursor, numbers.value), ...);
    return true;
  }

  /// The same for a value that is stored as a scope.
  template <class T>
  HITCHLESS_INLINE bool try_put_scope(KeyId key, std::string_view name, const T& value) {
    if (!expects(key, builtin_id<T>)) return false;
    if (room_.empty()) [[unlikely]]
      return false;
    catch_up();
    out_.take_slot(false);
    Mapping<T>::template stream<Backend::Cursor>(out_, value);
    out_.end_entry(Key(KeyView{key, name}), *type_of<T>());
    pass_slot();
    return true;
  }

  /// Calls `write(const Key&)`, for any value.
  template <class Write>
  HITCHLESS_INLINE void put(KeyId key, std::string_view name, const Write& write) {
    const bool is_expected =
        expects(key, slot_->tag & wire::last_type) && slot_->tag > wire::name_tag;
    if (is_expected) [[likely]] {
      catch_up();
    } else if (const std::uint64_t ordinal = count(key); ordinal != 1) [[unlikely]] {
      return put_repeat(name, ordinal, write);
    }
    write(Key(KeyView{key, name}));
    if (is_expected) pass_slot();
  }

  /// Lets the caller use the encoder.
  HITCHLESS_NOINLINE void stop_following() {
    catch_up();
    count_followed_keys();
  }

  /// Only right after `stop_following`.
  [[nodiscard]] bool has_names() const noexcept { return has_names_; }
  [[nodiscard]] Keys& keys() noexcept { return keys_; }
  [[nodiscard]] Encoder& encoder() const noexcept { return out_; }

 private:
  static constexpr TableSlot no_slot{0, {}, TableSlot::no_tag, 0, 0, 0};

  [[nodiscard]] HITCHLESS_INLINE bool expects(KeyId key, std::uint16_t type) const noexcept {
    return is_for(*slot_, key, type);
  }
  // A hint for each test, since g++ takes any equality for unlikely.
  HITCHLESS_INLINE static bool is_for(const TableSlot& slot, KeyId key,
                                      std::uint16_t type) noexcept {
    if (slot.key != key.value) [[unlikely]]
      return false;
    if (slot.tag != wire::tag_of(type, key.is_number)) [[unlikely]]
      return false;
    return true;
  }
  HITCHLESS_INLINE void follow(const TableSlot* slot) noexcept {
    slot_ = slot;
    room_ = out_.entry_bytes();
    packed_ = 0;
  }

  /// Brings the encoder to where this has got.
  HITCHLESS_INLINE void catch_up() {
    if (!is_entered_) [[unlikely]]
      enter();
    if (packed_ != 0) out_.take_slots(slot_, std::exchange(packed_, 0));
  }
  HITCHLESS_NOINLINE void enter() {
    is_entered_ = out_.enter_scope();
    HITCHLESS_ASSERT(is_entered_ && out_.slot() == std::prev(slot_, slot_->ordinal));
  }
  HITCHLESS_NOINLINE void leave() {
    catch_up();
    if (out_.leave_scope()) out_.put_number(wire::end_tag, 2);
  }

  /// The encoder has written the expected key's value, which may have ended the row.
  HITCHLESS_INLINE void pass_slot() {
    slot_ = std::next(slot_);
    if (out_.slot() == slot_) [[likely]] {
      room_ = out_.entry_bytes();
    } else {
      count_followed_keys();
    }
  }
  HITCHLESS_NOINLINE void count_followed_keys() {
    const TableSlot* next = std::exchange(slot_, &no_slot);
    for (const TableSlot& slot : std::span(std::prev(next, next->ordinal), next)) {
      if (slot.tag < wire::number_bit) count_name(slot.key);
    }
  }
  HITCHLESS_NOINLINE std::uint64_t count(KeyId key) {
    if (slot_ != &no_slot) stop_following();
    return key.is_number ? 1 : count_name(key.value);
  }
  std::uint64_t count_name(std::uint64_t hash) {
    has_names_ = true;
    return keys_.count(hash);
  }
  template <class Write>
  HITCHLESS_NOINLINE static void put_repeat(std::string_view name, std::uint64_t ordinal,
                                            Write write) {
    write(key_of_repeat(name, ordinal));
  }

  Encoder& out_;
  /// The next one of the row that it follows.
  const TableSlot* slot_ = &no_slot;
  /// From where the encoder stands. It has not heard of the first `packed_` bytes.
  std::span<std::byte> room_;
  std::size_t packed_ = 0;
  bool is_entered_ = true;
  bool has_names_ = false;
  Keys keys_;
};

}  // namespace hitchless::detail::bridge

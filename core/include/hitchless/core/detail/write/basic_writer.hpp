// The writer interface, once for both backends. Games name it `hitchless::Writer`.
#pragma once

#include <hitchless/core/detail/mapping/mappings.hpp>
#include <hitchless/core/detail/write/entry_header.hpp>
#include <hitchless/core/fields.hpp>

namespace hitchless::detail {

/// Copies an entry from a loaded save, with its types and recorded names.
void copy_entry(Encoder& out, KeyView key, const Place& value);
void copy_entry(Encoder& out, KeyView key, const Value& value);

/// Writes keyed values into one section of a save. Use it on one thread at a time, and only until
/// that section ends. Values are copied at once. Writes report nothing: the first failure sticks,
/// later writes are dropped, and the save's result has the error.
template <class C>
class BasicWriter {
  static_assert(Cursor<C>, "Include <hitchless/writer.hpp>.");

 public:
  HITCHLESS_INLINE explicit BasicWriter(Encoder& encoder) noexcept : out_(encoder) {}
  BasicWriter(const BasicWriter&) = delete;
  BasicWriter& operator=(const BasicWriter&) = delete;
  ~BasicWriter() = default;

  /// If a key is written twice in one scope, the last value is the one that loads.
  template <Savable T>
  HITCHLESS_INLINE void write(const Key& key, const T& value) {
    if constexpr (is_packed_inline<T> || builtin_id<T> != 0 || !std::same_as<C, Backend::Cursor>) {
      write_inline(key, value);
    } else {
      // A list that the game writes by itself is taken to be long.
      using Chosen =
          std::conditional_t<family_of<T>() == Family::sequence, OwnSaver<T>, SaverOf<T>>;
      write_entry(out_, key.value(), key.name().data(), rest_of(key), Chosen::saver,
                  std::addressof(value));
    }
  }

  /// Copies a value from a loaded save as it is, without knowing its type. It keeps its data
  /// version, so the migrations that it lacks still run. A missing one is skipped.
  void write(const Key& key, const Value& value) { copy_entry(out_, view_of(key), value); }

  /// Calls `body(Writer&)` now. What it writes goes into a scope of its own under `key`.
  template <std::invocable<BasicWriter&> Body>
  HITCHLESS_INLINE void scope(const Key& key, Body&& body) {
    Encoder::Unfinished unfinished(out_);
    ScopeHeader::put_alone(out_, key);
    put_scope<C>(out_, body);
    out_.end_entry(key, *builtin_type(Kind::scope));
    unfinished.done();
  }

  /// The save's `context` option.
  [[nodiscard]] const Context& context() const noexcept { return *out_.settings().context; }

  /// Fails the save with this error, unless it has failed already. The slot keeps what it had.
  void fail(const Error& error) { out_.fail(error); }

  /// Lets a long capture stop early.
  [[nodiscard]] bool failed() const noexcept { return out_.failed(); }

  friend Encoder& encoder_of(BasicWriter& writer) noexcept { return writer.out_; }

  /// `write` without tables, for code that writes very many of one type.
  template <Savable T>
  HITCHLESS_INLINE friend void write_hot(BasicWriter& writer, const Key& key, const T& value) {
    writer.write_inline(key, value);
  }

 private:
  template <class T>
  using HeaderOf = EntryHeader<C, DefinitionOf<T>, builtin_id<T>>;
  using ScopeHeader = EntryHeader<C, BuiltinDefinition<static_cast<std::uint16_t>(Kind::scope)>,
                                  static_cast<std::uint16_t>(Kind::scope)>;

  template <class T>
  HITCHLESS_INLINE void write_inline(const Key& key, const T& value) {
    if constexpr (traits_of<T>.packable) {
      const KeyId id = id_of(key);
      // One path for rows and one for plain scopes. A write leaves the scope as it found it, so
      // the optimiser joins those of consecutive writes, and keeps the encoder in registers.
      const std::uint64_t size = packed_size(value);
      const Encoder::EntryRoom room = out_.entry_room();
      if (out_.slot() != nullptr) {
        if (HeaderOf<T>::is_expected(out_, id, room, size) && !is_long_list(value)) [[likely]] {
          const Encoder::Mark end = out_.mark_after(size);
          C cursor(out_.bytes(), out_.used());
          Mapping<T>::pack(cursor, value);
          out_.take_slot(Mapping<T>::fixed_size != 0);
          out_.advance_to(end);
          return;
        }
      } else if (HeaderOf<T>::fits(out_, room, size) && !is_long_list(value)) [[likely]] {
        const Encoder::Mark end = out_.mark_after(wire::entry_header_size + size);
        C cursor = HeaderOf<T>::put(out_, id);
        Mapping<T>::pack(cursor, value);
        out_.advance_to(end);
        return;
      }
      write_in_pieces<T>(out_, id.value, id.is_number, key.name(), value);
    } else {
      Encoder::Unfinished unfinished(out_);
      HeaderOf<T>::put_alone(out_, key, Mapping<T>::fixed_size);
      if constexpr (Record<T>) {
        put_by_call<C, T>(out_, value);
      } else {
        Mapping<T>::template stream<C>(out_, value);
      }
      out_.end_entry(key, *type_of<T>());
      unfinished.done();
    }
  }

  /// Such a list is streamed even where it fits, which marks it as a run.
  template <class T>
  HITCHLESS_INLINE static bool is_long_list(const T& value) {
    if constexpr (family_of<T>() == Family::sequence) {
      return count_of(value) >= min_packed_run;
    } else {
      return false;
    }
  }

  template <class T>
  HITCHLESS_NOINLINE static void write_in_pieces(Encoder& out, std::uint64_t key, bool is_number,
                                                 std::string_view name, const T& value) {
    Encoder::Unfinished unfinished(out);
    HeaderOf<T>::put_slowly(out, key, is_number, name);
    if (is_long_list(value)) {
      Mapping<T>::template stream<C>(out, value);
    } else if constexpr (is_packed_inline<T>) {
      put_value_slowly<C>(out, value);
    } else {
      put_value<C>(out, value);
    }
    out.end_entry();
    unfinished.done();
  }

  Encoder& out_;
};

}  // namespace hitchless::detail

// Types with a `Formatter`.
#pragma once

#include <hitchless/core/detail/mapping/map_number.hpp>

namespace hitchless::detail {

/// Whether `read`, which returns bool or nothing, accepted its data.
template <std::invocable Read>
HITCHLESS_INLINE bool accepted(Read&& read) {
  if constexpr (std::is_void_v<decltype(read())>) {
    read();
    return true;
  } else {
    return static_cast<bool>(read());
  }
}

/// Writes a scope's entries, by `write(BasicWriter<C>&)`, and its end.
template <Cursor C, class Write>
HITCHLESS_INLINE void put_scope(Encoder& out, Write&& write) {
  if (!out.enter_scope()) return;
  BasicWriter<C> writer(out);
  write(writer);
  if (out.leave_scope()) put_value<C>(out, wire::end_tag);
}

/// `Reader`, by a name that is only looked into once `T` is known: it is defined later.
template <class T>
using ReaderFor = std::conditional_t<std::is_void_v<T>, T, Reader>;

/// The key of the one entry that says which type a value has. A struct's shape may know the name.
inline KeyView name_of_choice(const MemberWalk& entry) noexcept {
  return {entry.key(), entry.name().empty() ? entry.place().type->name : entry.name()};
}

/// What every type that is stored as a scope has in common.
struct ScopeMapping {
  static constexpr Kind builtin = Kind::scope;
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {.shows_address = true}; }
};

template <class T>
struct Mapping<T, Family::scoped> : ScopeMapping {
  template <Cursor C>
  static void stream(Encoder& out, const T& value) {
    put_scope<C>(out, [&](BasicWriter<C>& writer) { Formatter<T>::write(writer, value); });
  }
  static bool load(const Place& in, T& value) {
    return in.has_members() &&
           accepted([&] { return Formatter<T>::read(ReaderFor<T>(in), value); });
  }
};

template <class T>
concept SavesWithoutContext = requires(const T& value) { Formatter<T>::to_saved(value); };

template <class T>
HITCHLESS_INLINE decltype(auto) to_saved(const T& value, const Context& context) {
  if constexpr (SavesWithoutContext<T>) {
    return Formatter<T>::to_saved(value);
  } else {
    return Formatter<T>::to_saved(value, context);
  }
}

template <class T>
struct Mapping<T, Family::proxy> {
  using Saved = std::remove_cvref_t<decltype(to_saved(std::declval<const T&>(), empty_context))>;

  static constexpr bool takes_optionals = true;
  static constexpr std::uint32_t fixed_size = Mapping<Saved>::fixed_size;
  // The size of a conversion is only trusted where it cannot differ between two calls.
  static constexpr Traits traits() {
    if constexpr (fixed_size != 0) {
      const Traits saved = traits_of<Saved>;
      constexpr bool never_refuses = requires(const Saved& from, T& to) {
        { Formatter<T>::from_saved(from, to) } -> std::same_as<void>;
      };
      return {saved.packable && SavesWithoutContext<T>, saved.unpackable && never_refuses, false, 0,
              true};
    } else {
      return {.shows_address = true};
    }
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& value) {
    if constexpr (is_large) {
      Scratch<Saved> saved;
      Mapping<Saved>::pack(out, convert(value, empty_context, saved));
    } else {
      Mapping<Saved>::pack(out, Formatter<T>::to_saved(value));
    }
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& value) {
    if constexpr (is_large) {
      Scratch<Saved> saved;
      put_value<C, Saved>(out, convert(value, *out.settings().context, saved));
    } else {
      put_value<C, Saved>(out, to_saved(value, *out.settings().context));
    }
  }

  HITCHLESS_INLINE static void unpack(Unpacker& at, T& value) {
    Scratch<Saved> saved;
    Mapping<Saved>::unpack(at, saved.emplace());
    Formatter<T>::from_saved(*saved, value);
  }
  static bool load(const Place& in, T& value, const Defaults* enclosing = nullptr) {
    Scratch<Saved> room;
    Scratch<Saved> its_default;
    const auto find = [&]() -> void* {
      const auto* fresh = static_cast<const T*>(enclosing->find());
      if (fresh == nullptr) return nullptr;
      return std::addressof(its_default ? *its_default : starting_point(*fresh, its_default));
    };
    const Defaults defaults(find);
    Saved& saved = starting_point(value, room);
    return load_unreported(in, saved, enclosing != nullptr ? &defaults : nullptr) && accepted([&] {
             if constexpr (requires { Formatter<T>::from_saved(std::move(saved), value); }) {
               return Formatter<T>::from_saved(std::move(saved), value);
             } else {
               return Formatter<T>::from_saved(std::move(saved), value, in.context());
             }
           });
  }

 private:
  static constexpr bool is_large =
      sizeof(Saved) > max_size_on_stack_to_save &&
      !std::is_reference_v<decltype(to_saved(std::declval<const T&>(), empty_context))>;

  static Saved& convert(const T& value, const Context& context, Scratch<Saved>& room) {
    return room.emplace([&]() -> decltype(auto) { return to_saved(value, context); });
  }

  /// Fields that the save lacks keep the object's own values.
  static Saved& starting_point(const T& value, Scratch<Saved>& room) {
    if constexpr (SavesWithoutContext<T> && Struct<Saved>) {
      return convert(value, empty_context, room);
    } else {
      return room.emplace();
    }
  }
};

}  // namespace hitchless::detail

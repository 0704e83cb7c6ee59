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
  if (!out.enter()) return;
  BasicWriter<C> writer(out);
  write(writer);
  out.leave();
  put_value<C>(out, wire::end_tag);
}

/// Calls `read(const Reader&)`, with a type that makes the name dependent: `Reader` comes later.
template <class T, class Read>
bool read_scope(const Place& in, Read&& read) {
  using Dependent = std::conditional_t<std::is_void_v<T>, T, Reader>;
  return in.has_members() && accepted([&] { return read(Dependent(in)); });
}

/// The key of the one entry that says which type a value has. A struct's shape may know the name.
inline KeyView name_of_choice(const MemberWalk& entry) noexcept {
  return {entry.key(), entry.name().empty() ? entry.place().type->name : entry.name()};
}

/// What every type that is stored as a scope has in common.
struct ScopeMapping {
  static constexpr Kind builtin = Kind::scope;
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {}; }
};

template <class T>
struct Mapping<T, Family::scoped> : ScopeMapping {
  template <Cursor C>
  static void stream(Encoder& out, const T& value) {
    put_scope<C>(out, [&](BasicWriter<C>& writer) { Formatter<T>::write(writer, value); });
  }
  static bool load(const Place& in, T& value) {
    return read_scope<T>(in, [&](const auto& reader) { return Formatter<T>::read(reader, value); });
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
              saved.settled_version};
    } else {
      return {};
    }
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& value) {
    Mapping<Saved>::pack(out, Formatter<T>::to_saved(value));
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& value) {
    put_value<C, Saved>(out, to_saved(value, *out.settings().context));
  }

  HITCHLESS_INLINE static void unpack(Unpacker& at, T& value) {
    Saved saved{};
    Mapping<Saved>::unpack(at, saved);
    Formatter<T>::from_saved(saved, value);
  }
  static bool load(const Place& in, T& value) {
    Saved saved = starting_point(value);
    return load_unreported(in, saved) && accepted([&] {
             if constexpr (requires { Formatter<T>::from_saved(std::move(saved), value); }) {
               return Formatter<T>::from_saved(std::move(saved), value);
             } else {
               return Formatter<T>::from_saved(std::move(saved), value, in.context());
             }
           });
  }

 private:
  /// Fields that the save lacks keep the object's own values.
  static Saved starting_point(const T& value) {
    if constexpr (SavesWithoutContext<T> && family_of<Saved>() == Family::described) {
      return Formatter<T>::to_saved(value);
    } else {
      return Saved{};
    }
  }
};

}  // namespace hitchless::detail

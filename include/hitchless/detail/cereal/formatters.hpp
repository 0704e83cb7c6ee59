// Types with cereal functions, as the rest of Hitchless sees them: as types with a formatter. So
// they nest in standard and described types, and those in them, with no code for each pairing.
#pragma once

#include <hitchless/detail/cereal/input_archive.hpp>
#include <hitchless/detail/cereal/output_archive.hpp>

namespace hitchless {

namespace detail::bridge {

template <class T>
concept ScopeByCereal = LeftToCereal<T> && HasArchiveFunctions<T>;

template <class T>
concept MinimalByCereal = LeftToCereal<T> && !HasArchiveFunctions<T> && HasMinimalFunctions<T>;

/// A later build has described the class. Its data has no class version, and has been migrated.
HITCHLESS_NOINLINE inline void refuse_later_steps(const Place& in, std::string_view name) noexcept {
  const Type own{.kind = Kind::scope, .name = name};
  if (const std::uint32_t version = unknown_migration(in, *in.type, own); version != 0)
    report_unknown_migration(in, version);
}

/// What a `save_minimal` that takes a version is stored as.
template <class Stored>
struct WithVersion {
  std::uint32_t version = 0;
  Stored value{};
};

template <class Stored>
constexpr auto hitchless_describe(TypeTag<WithVersion<Stored>>) {
  return describe<WithVersion<Stored>>("Versioned",
                                       field(version_key.name(), &WithVersion<Stored>::version),
                                       field("value", &WithVersion<Stored>::value));
}

/// Stored as a `Stored`, though a list must not judge by that whether its elements could load.
template <class Stored>
struct InEitherForm {};

template <class T>
auto minimal_form(const Out& archive, const T& object) {
  if constexpr (SavesMinimal<T, std::uint32_t>) {
    const std::uint32_t version = class_version<T>();
    auto value = call_save_minimal(archive, object, version);
    return WithVersion<decltype(value)>{version, std::move(value)};
  } else {
    return call_save_minimal(archive, object);
  }
}

}  // namespace detail::bridge

template <detail::bridge::ScopeByCereal T>
struct Formatter<T> {
  using ByCereal = void;

  /// Only sorts the type into its family. The mapping below does the work, since it enters the
  /// scope itself.
  static void write(Writer& out, const T& object);
};

template <detail::bridge::MinimalByCereal T>
struct Formatter<T> {
  using ByCereal = void;
  using Saved = decltype(detail::bridge::minimal_form(std::declval<const CerealOutputArchive&>(),
                                                      std::declval<const T&>()));

  /// Only names the stored type. The mapping below does the work, since it can fail a save.
  static Saved to_saved(const T& object);
};

/// A variant stores an alternative under this, as it will once the type is described.
template <detail::bridge::Bridged T>
constexpr std::array<std::string_view, 1> hitchless_name(TypeTag<T>) {
  return {detail::bridge::class_name<T>()};
}

namespace detail {

template <class T>
  requires bridge::Bridged<T>
struct Mapping<T, Family::scoped> : ScopeMapping {
  template <Cursor C>
  static void stream(Encoder& out, const T& object) {
    CerealOutputArchive::put_object(out, object);
  }
  static bool load(const Place& in, T& object) {
    // Only a pointer can load a type that has `load_and_construct` alone.
    if constexpr (bridge::Loads<T> || bridge::Loads<T, std::uint32_t> ||
                  !bridge::ConstructsItself<T>) {
      if (!in.has_members()) return false;
      CerealInputArchive::take_object(Reader(in), object);
      if (!in.type->migrations.empty()) [[unlikely]]
        bridge::refuse_later_steps(in, bridge::class_name<T>());
      return true;
    } else {
      return false;
    }
  }
};

template <class Stored>
struct Mapping<bridge::InEitherForm<Stored>, Family::unknown> {
  using Saved = Stored;
};

template <class T>
  requires bridge::Bridged<T>
struct Mapping<T, Family::proxy> {
  using Stored = typename Formatter<T>::Saved;
  using Saved = std::conditional_t<bridge::SavesMinimal<T, std::uint32_t>,
                                   bridge::InEitherForm<Stored>, Stored>;

  static constexpr std::uint32_t fixed_size = Mapping<Stored>::fixed_size;
  static constexpr Traits traits() { return {.shows_address = true}; }

  template <Cursor C>
  static void stream(Encoder& out, const T& object) {
    try {
      Writer writer(out);
      put_value<C, Stored>(out, bridge::minimal_form(CerealOutputArchive(writer), object));
    } catch (...) {
      bridge::fail_with_exception(out, bridge::class_name<T>());
    }
  }

  static bool load(const Place& in, T& object) {
    Stored saved{};
    if constexpr (bridge::is_instance<Stored, bridge::WithVersion>) {
      // Until it had a version, it was the value alone.
      return (in.has_members() ? Value(in).read(saved) : load_unreported(in, saved.value)) &&
             accept(in, object, saved.value, saved.version);
    } else {
      return load_unreported(in, saved) && accept(in, object, saved);
    }
  }

 private:
  static bool accept(const Place& in, T& object, const auto& stored, auto... version) {
    try {
      const CerealInputArchive archive{Reader(in.inner(nullptr, {}))};
      bridge::call_load_minimal(archive, object, stored, version...);
      return true;
    } catch (...) {
      bridge::refuse_with_exception(in);
      return false;
    }
  }
};

}  // namespace detail
}  // namespace hitchless

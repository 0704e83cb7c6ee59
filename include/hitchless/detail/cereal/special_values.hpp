// What cereal takes, and Hitchless's own mapping would not take or would not keep whole.
#pragma once

#include <hitchless/core/reader.hpp>
#include <hitchless/detail/cereal/functions.hpp>
#include <hitchless/writer.hpp>

namespace hitchless::detail::bridge {

/// Fails the read with "the stored ... does not fit " and `what`, which must outlive that read.
inline void refuse(const Place& value, std::string_view what) noexcept {
  report_refused(value, Type{.kind = Kind::scope, .name = what});
}

/// An empty class without functions, which cereal's binary archives pass over.
template <class T>
concept Elided = std::is_empty_v<T> && family_of<T>() == Family::unknown;

/// Specialised with `write(Writer&, const Key&, const T&)` and `read(const Value&, T&)`, which is
/// only given a value that is there.
template <class T>
struct SpecialValue {};

template <class T>
concept Special = requires { &SpecialValue<T>::write; };

/// Fills `to` from text, bytes or a list of numbers of just that size, in this machine's order.
inline void read_bytes(const Value& stored, std::span<std::byte> to) {
  const Place& in = place_of(stored);
  const bool is_list = in.kind() == Kind::array && !in.type->is_range;
  std::size_t width = in.kind() == Kind::blob || in.kind() == Kind::string ? 1 : 0;
  if (is_list && is_number(in.type->element->kind)) width = in.type->element->fixed_size;
  if (width == 0 || std::uint64_t{in.index->u32_at(in.at.offset)} * width != to.size()) {
    refuse(in, "the size of its binary_data");
    return;
  }
  const auto from = in.index->bytes.subview(std::size_t{in.at.offset} + 4, to.size()).span();
  std::copy(from.begin(), from.end(), to.begin());
  for (std::size_t at = 0; !little_endian && at < to.size(); at += width) {
    const auto number = to.subspan(at, width);
    std::reverse(number.begin(), number.end());
  }
}

/// A list if it points to numbers, which makes it portable. Otherwise a blob.
template <class Pointer>
struct SpecialValue<cereal::BinaryData<Pointer>> {
  using Element =
      std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<std::decay_t<Pointer>>>>;

  static void write(Writer& out, const Key& key, const cereal::BinaryData<Pointer>& data) {
    const auto size = static_cast<std::size_t>(data.size);
    if constexpr (requires { requires std::is_arithmetic_v<Element> && sizeof(Element) > 1; }) {
      if constexpr (traits_of<Element>.plain) {
        const std::span numbers(static_cast<const Element*>(data.data), size / sizeof(Element));
        if (numbers.size_bytes() == size) return out.write(key, numbers);
      }
    }
    out.write(key, std::span(static_cast<const std::byte*>(data.data), size));
  }
  static void read(const Value& stored, const cereal::BinaryData<Pointer>& data) {
    read_bytes(stored, {static_cast<std::byte*>(data.data), static_cast<std::size_t>(data.size)});
  }
};

template <class Size>
struct SpecialValue<cereal::SizeTag<Size>> {
  static void write(Writer& out, const Key& key, const cereal::SizeTag<Size>& tag) {
    out.write(key, static_cast<std::uint64_t>(tag.size));
  }
  static void read(const Value& stored, cereal::SizeTag<Size>& tag) { stored.read(tag.size); }
};

/// cereal keeps what follows a NUL. It is still text, so it loads as a described field would.
template <class T>
  requires std::is_bounded_array_v<T> && Character<std::remove_all_extents_t<T>>
struct SpecialValue<T> {
  static void write(Writer& out, const Key& key, const T& array) {
    if constexpr (std::rank_v<T> == 1) {
      const std::basic_string_view whole(std::data(array), std::size(array));
      out.write(key, whole.substr(0, whole.find_last_not_of('\0') + 1));
    } else {
      out.scope(key, [&](Writer& rows) {
        for (std::size_t i = 0; i < std::size(array); ++i)
          SpecialValue<std::remove_extent_t<T>>::write(rows, Key::number(i), array[i]);
      });
    }
  }
  static void read(const Value& stored, T& array) { stored.read(array); }
};

/// cereal does not ask whether the clock's epoch will mean anything later.
template <class T>
  requires is_instance<T, std::chrono::time_point> && OfPassingClock<T>
struct SpecialValue<T> {
  static void write(Writer& out, const Key& key, const T& point) {
    out.write(key, point.time_since_epoch());
  }
  static void read(const Value& stored, T& point) {
    point = T(stored.get(point.time_since_epoch()));
  }
};

/// Alternatives whose names are alike can only be told apart by their indices.
template <class... Types>
  requires(!are_disjoint({alternative_keys<Types>...}))
struct SpecialValue<std::variant<Types...>> {
  using Variant = std::variant<Types...>;

  static void write(Writer& out, const Key& key, const Variant& variant) {
    if (variant.valueless_by_exception()) {
      out.fail({ErrorCode::invalid_argument, "a variant has lost its value to an exception"});
      return;
    }
    out.scope(key, [&](Writer& choice) {
      std::visit(
          [&]<class One>(const One& held) {
            if constexpr (!Monostate<One>) choice.write(Key::number(variant.index()), held);
          },
          variant);
    });
  }

  /// A name is from before a second alternative had it.
  static void read(const Value& stored, Variant& variant) {
    const auto read_any = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      const Reader choice = stored.scope();
      return (read_as<Index, Types>(choice, variant) || ...);
    };
    if (stored.kind() != Kind::scope || !read_any(std::index_sequence_for<Types...>()))
      refuse(place_of(stored), "variant");
  }

 private:
  template <std::size_t Index, class One>
  static bool read_as(const Reader& choice, Variant& variant) {
    if constexpr (Monostate<One>) {
      if (choice.size() == 0) variant.template emplace<Index>();
      return choice.size() == 0;
    } else {
      const Key named = Key::from_hash(alternative_keys<One>[0]);
      const Key key = choice.contains(named) ? named : Key::number(Index);
      if (choice.contains(key)) choice.read(key, variant.template emplace<Index>());
      return choice.contains(key);
    }
  }
};

/// `cereal::base_class` or `cereal::virtual_base_class`.
template <class T>
concept BaseWrapper =
    is_instance<T, cereal::base_class> || is_instance<T, cereal::virtual_base_class>;

template <BaseWrapper T>
using BaseIn = std::remove_cv_t<std::remove_pointer_t<decltype(T::base_ptr)>>;

/// A base whose values can stand among those of its object. One that has moved to a description
/// keeps its function for this, since the description's migrations need a record of their own.
template <class T>
concept JoinsItsObject = BaseWrapper<T> && (Described<BaseIn<T>> || BridgedAsScope<BaseIn<T>>);

template <class T>
concept DeferredWithName =
    is_instance<T, cereal::DeferredData> &&
    is_instance<std::remove_cvref_t<decltype(T::value)>, cereal::NameValuePair>;

template <class T>
concept PlainNumber = Number<T> && family_of<T>() == Family::number;

/// An archive hands it to the mapping as it is.
template <class T>
concept Ordinary =
    !is_instance<T, cereal::DeferredData> && !BaseWrapper<T> && !Special<T> && !Elided<T>;

template <class Base>
HITCHLESS_INLINE void require_functions_of_base() {
  static_assert(HasArchiveFunctions<Base>,
                "A cereal function lists this described class as a base without a name. Keep the "
                "base's cereal function until the classes that derive from it have moved over.");
}

}  // namespace hitchless::detail::bridge

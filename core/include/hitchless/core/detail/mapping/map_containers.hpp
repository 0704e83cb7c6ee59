// Containers. All are stored as arrays, a map as an array of pairs, so one kind loads as another.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/map_number.hpp>
#include <hitchless/core/detail/mapping/map_text.hpp>
#include <hitchless/core/detail/mapping/reuse.hpp>

namespace hitchless::detail {

template <class T>
concept Growable = !SetOrMap<T> && (NamesItsResize<T> || requires(T& list) { list.clear(); });

template <class T>
struct ElementOf {
  using Is = std::remove_cvref_t<decltype(*std::declval<const T&>().begin())>;
};
template <Container T>
struct ElementOf<T> {
  using Is = std::remove_cv_t<typename T::value_type>;
};

/// A set or map that may hold a key more than once. Adding to it cannot fail, so it gives no flag.
template <class T>
concept RepeatsKeys = requires(T& container) {
  {
    container.emplace(std::declval<typename T::value_type>())
  } -> std::same_as<typename T::iterator>;
};

/// A sorted multiset or multimap is a list, since it keeps equal keys in the order that they came.
template <class T>
constexpr Collection collection_of() {
  if constexpr (!SetOrMap<T>) {
    return Collection::list;
  } else if constexpr (RepeatsKeys<T>) {
    return requires { typename T::hasher; } ? Collection::set : Collection::list;
  } else if constexpr (Map<T>) {
    return family_of<typename ElementOf<T>::Is>() == Family::tuple ? Collection::map
                                                                   : Collection::set;
  } else {
    return Collection::set;
  }
}

template <class T>
struct Mapping<T, Family::sequence> {
  using Element = typename ElementOf<T>::Is;
  /// False for vector<bool>, whose elements are not objects.
  static constexpr bool has_references = requires(T& list) {
    { *list.begin() } -> std::same_as<Element&>;
  };

  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() {
    // An engine's own list may have to refuse, so it stays off the paths that cannot.
    const bool resizes = Standard<T> && Growable<T> && has_references;
    if constexpr (Mapping<Element>::fixed_size != 0) {
      const Traits element = traits_of<Element>;
      return {element.packable, element.unpackable && resizes, false, 1};
    } else {
      return {.nested = resizes};
    }
  }
  static constexpr Type definition() {
    return {.kind = Kind::array,
            .element = &DefinitionOf<Element>::type,
            .collection = collection_of<T>(),
            .elements_need_load = !traits_of<Element>.has_unpack()};
  }

  HITCHLESS_INLINE static std::uint64_t size(const T& list) {
    return 4 + (std::uint64_t{Mapping<Element>::fixed_size} * count_of(list));
  }
  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& list) {
    const auto count = count_of(list);
    const auto first = first_of(list);
    out.put(static_cast<std::uint32_t>(count));
    pack_elements<Element>(out, first, count);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& list) {
    const auto count = count_of(list);
    if (!out.check_elements(count)) return;
    put_value<C>(out, static_cast<std::uint32_t>(count));
    nested<T>(out, [&] {
      if (count != 0) put_elements<Element, C>(out, first_of(list), count);
    });
  }

  HITCHLESS_INLINE static void unpack(Unpacker& at, T& list) {
    const auto count = at.take<std::uint32_t>();
    if (count == 0) {
      list.clear();
    } else if constexpr (traits_of<Element>.has_unpack()) {
      if constexpr (Mapping<Element>::fixed_size != 0 && ValueInitialised<Element>) {
        if constexpr (copies_elements()) {
          if (count > list.capacity()) return copy_elements(at, list, count);
        }
        if (count <= slice()) [[likely]]
          return unpack_few(at, list, count);
      }
      at = unpack_run(at, std::addressof(list), 0, count, count);
    }
  }

  HITCHLESS_NO_FRAME static bool load(const Place& in, T& list) {
    if constexpr (std::same_as<T, std::u16string> || std::same_as<T, std::u32string>) {
      if (in.kind() == Kind::string)
        return load_respelled(in, *type_of<T>(), &load_spelled<T>, &list);
    }
    if constexpr (SetOrMap<T>) {
      return load_keyed(in, list);
    } else if constexpr (!Growable<T>) {
      return load_in_place<Element>(in, list.begin(), count_of(list),
                                    [](std::size_t /*index*/) { return nullptr; });
    } else if constexpr (!Standard<T>) {
      return load_own_list(in, list);
    } else {
      return load_list_quickly(in, list_loader, std::addressof(list)) ||
             (is_worth_building(in, sizeof(Element), could_load_of<Element>()) &&
              replace_with(list, size_of(in), [&](T& fresh) {
                return add_elements(in, std::addressof(fresh), &add_loaded);
              }));
    }
  }

 private:
  /// The loops are elsewhere.
  HITCHLESS_COLD static bool load_keyed(const Place& in, T& container) {
    const bool by_members = Map<T> && in.kind() == Kind::scope;
    if (!by_members && !is_worth_building(in, sizeof(Element), could_load_of<Element>()))
      return false;
    return replace_with(container, size_of(in), [&](T& fresh) {
      if constexpr (Map<T>) {
        return fill_map(in, fresh);
      } else {
        return add_elements(in, std::addressof(fresh), &add_keyed<T>);
      }
    });
  }

  HITCHLESS_INLINE static decltype(auto) add_default(T& list) {
    if constexpr (!requires { list.emplace_back(); }) {
      list.push_back(Element());  // A string of char16_t or char32_t.
    } else if constexpr (ValueInitialised<Element>) {
      list.emplace_back();
    } else {
      construct_with<Element>(
          [&]<class Made>(Made&& made) { list.emplace_back(std::forward<Made>(made)); });
    }
    return list.back();
  }

  static bool add_loaded(void* erased, const Place& stored) {
    if constexpr (has_references) {
      return load_value(stored, HotLoaderOf<Element>::loader, add(erased), nullptr);
    } else {
      T& list = *static_cast<T*>(erased);
      add_default(list);
      return load_at(stored, std::prev(list.end()));
    }
  }

  HITCHLESS_NOINLINE static void* add(void* list) {
    return std::addressof(add_default(*static_cast<T*>(list)));
  }

  static void restart(void* erased, [[maybe_unused]] std::size_t capacity) {
    T& list = *static_cast<T*>(erased);
    list.clear();
    if constexpr (requires { list.reserve(capacity); }) list.reserve(capacity);
  }

  static constexpr ListLoader make_list_loader() {
    ListLoader loader{.element = &HotLoaderOf<Element>::loader, .restart = &restart};
    if constexpr (has_references) {
      constexpr Traits element = traits_of<Element>;
      if constexpr (element.has_unpack()) loader.unpack_run = &unpack_run;
      if (is_translatable(element)) loader.add = &add;
    }
    return loader;
  }
  static const ListLoader list_loader;

  /// A refused element keeps its place, with the default value.
  template <class Iterator>
  HITCHLESS_NO_FRAME static bool load_at(const Place& stored, const Iterator& at) {
    if constexpr (has_references) {
      return load_value(stored, *at);
    } else {
      Scratch<Element> element;
      const bool loaded = load_value(stored, element.emplace());
      *at = std::move(*element);
      return loaded;
    }
  }

  /// An engine's own list is filled where it is: it may hold its elements inside itself, or have a
  /// capacity that a new one would lack.
  static bool load_own_list(const Place& in, T& list) {
    const std::size_t count = size_of(in);
    if (!can_hold(list, count) || !could_load_any_element(in, &could_load<Element>)) return false;
    if (!fill_with_defaults(list, count)) return false;
    auto at = first_of(list);
    if constexpr (traits_of<Element>.has_unpack() && has_references) {
      if (in.has_elements() && can_unpack(in, *in.type->element, HotLoaderOf<Element>::loader)) {
        for (std::uint32_t i = 0, runs = run_count(in); i < runs; ++i) {
          const Run run = run_at(in, i);
          Unpacker from(in.index->bytes, run.at.offset);
          at = unpack_elements<Element>(from, at, run.count);
        }
        return true;
      }
    }
    return for_each_element(in, [&](const Place& stored) {
      load_at(stored, at);
      ++at;
    });
  }

  static void set_length(T& list, std::size_t count) {
    if constexpr (NamesItsResize<T>) {
      hitchless_resize(TypeTag<T>{}, list, ElementCount{count});
    } else if (count == 0) {
      list.clear();
    } else {
      list.resize(ElementCount{count});
    }
  }

  /// False, with the list as it was, if it turns out not to take that many.
  static bool fill_with_defaults(T& list, std::size_t count) {
    const std::size_t before = count_of(list);
    if constexpr (NamesItsResize<T> ||
                  (ValueInitialised<Element> && requires { list.resize(count); })) {
      // Growing first shows whether there is room, while the old elements are still there.
      if (count > before) {
        set_length(list, count);
        if (count_of(list) != count) {
          set_length(list, before);
          return false;
        }
        if (before == 0) return true;
      }
      set_length(list, 0);
      set_length(list, count);
      return count_of(list) == count;
    } else {
      std::vector<Element> old;
      if (count > before) {
        old.reserve(before);
        for (auto&& element : list) old.push_back(std::move(element));
      }
      list.clear();
      for (std::size_t i = 0; i < count; ++i)
        list.push_back(std::move(Scratch<Element>().emplace()));
      if (count_of(list) == count) return true;
      list.clear();
      for (auto&& element : old) list.push_back(std::move(element));
      return false;
    }
  }

  /// So many elements are still in cache from being constructed when they are filled.
  static constexpr std::size_t slice() { return (16383 / sizeof(Element)) + 1; }

  /// Whether new elements are best made straight from their bytes: in one loop, where constructing
  /// and then filling them takes two. Numbers are left to memcpy, which is quick in any build.
  static constexpr bool copies_elements() {
    return Mapping<Element>::fixed_size != 0 && sizeof(Element) <= 64 && std::is_class_v<Element> &&
           std::is_trivially_copyable_v<Element> && is_overwritten<Element>() && OwnsElements<T> &&
           Contiguous<T>;
  }

  HITCHLESS_INLINE static void copy_elements(Unpacker& at, T& list, std::size_t count) {
    const ByteView bytes = at.take_bytes(count * Mapping<Element>::fixed_size);
    // The old memory goes first, so that the two are never held at once.
    list = T();
    list = T(PackedIterator<Element>(bytes, 0), PackedIterator<Element>(bytes, count));
  }

  HITCHLESS_INLINE static void unpack_few(Unpacker& at, T& list, std::size_t count) {
    if (!is_overwritten<Element>()) list.clear();
    if (list.size() != count) list.resize(count);
    unpack_elements<Element>(at, first_of(list), count);
  }

  static constexpr bool reuses_elements() {
    return requires(T& list) { list[0]; } && is_reusable<Element>();
  }

  /// Drops the elements that have not been read over, if reading ends in an exception.
  struct Progress {
    T* list = nullptr;
    std::size_t done = 0;

    Progress(T& filled, std::size_t first) noexcept : list(&filled), done(first) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    HITCHLESS_INLINE ~Progress() {
      if (list != nullptr) truncate(*list, done);
    }
  };

  static void truncate(T& list, std::size_t size) noexcept {
    while (list.size() > size) list.pop_back();
  }

  /// Keeps only the elements that can be read over.
  HITCHLESS_INLINE static void prepare(T& list, std::size_t total) {
    if constexpr (reuses_elements()) {
      truncate(list, total);
    } else {
      list.clear();
    }
    if constexpr (requires { list.reserve(1); }) {
      if (total <= list.capacity()) return;
      if (!lends_memory<Element>()) list.clear();
      list.reserve(total);
    }
  }

  /// As in `ListLoader`. It reads over old elements while there are any, and says where it ends.
  HITCHLESS_NOINLINE static Unpacker unpack_run(Unpacker at, void* erased, std::size_t first,
                                                std::size_t count, std::size_t total) {
    T& list = *static_cast<T*>(erased);
    Progress progress(list, first);
    if (first == 0) prepare(list, total);
    std::size_t& done = progress.done;
    const std::size_t end = first + count;
    if constexpr (traits_of<Element>.plain && Contiguous<T> && ValueInitialised<Element>) {
      while (done != end) {
        const std::size_t until = (std::min)(end, (std::max)(list.size(), done + slice()));
        if (list.size() < until) list.resize(until);
        unpack_elements<Element>(at, std::span(list.data(), until).subspan(done).begin(),
                                 until - done);
        done = until;
      }
    } else {
      for (const std::size_t old = list.size(); done != end; ++done) {
        if constexpr (Contiguous<T> && sizeof(Element) >= 64) {
          if (count >= min_packed_run)
            Backend::prefetch(list.data(), 128, (done * sizeof(Element)) + 4096);
        }
        if constexpr (reuses_elements()) {
          Mapping<Element>::unpack(at, done < old ? renewed(list[done]) : add_default(list));
        } else {
          Mapping<Element>::unpack(at, add_default(list));
        }
      }
    }
    progress.list = nullptr;
    return at;
  }
};

template <class T>
constinit const ListLoader Mapping<T, Family::sequence>::list_loader = make_list_loader();

/// Contiguous containers of std::byte.
template <class T>
struct Mapping<T, Family::blob> : CountedBytes<T, Mapping<T>, Kind::blob> {
  static constexpr bool is_view = std::same_as<T, std::span<const std::byte>>;
  static constexpr bool takes_any_size = is_view || (Standard<T> && Growable<T>);

  static constexpr Traits traits() { return {true, takes_any_size, false, 1}; }
  HITCHLESS_INLINE static std::span<const std::byte> view(const T& blob) {
    return {blob.data(), blob.size()};
  }

  /// A span of const bytes comes to point into the save.
  static void unpack(Unpacker& at, T& blob) {
    const auto bytes = at.take_bytes(at.take<std::uint32_t>()).span();
    if constexpr (is_view) {
      blob = bytes;
    } else {
      blob.assign(bytes.begin(), bytes.end());
    }
  }

  static bool load(const Place& in, T& blob) {
    if constexpr (takes_any_size) {
      if (in.kind() == Kind::blob || in.kind() == Kind::string) {
        Unpacker at = in.unpacker();
        unpack(at, blob);
        return true;
      }
    }
    if constexpr (is_view) {
      return false;
    } else {
      return Mapping<T, Family::sequence>::load(in, blob);
    }
  }
};

}  // namespace hitchless::detail

// The tables by which the library writes and reads the types that get no code of their own: see
// `is_tabled`. Each adds only what the library cannot do without its type, such as resizing a list.
#pragma once

#include <hitchless/core/detail/mapping/map_containers.hpp>
#include <hitchless/core/detail/mapping/map_record.hpp>
#include <hitchless/core/detail/write/saver.hpp>

namespace hitchless::detail {

template <class T>
void put_own(Encoder& out, const void* value, const Saver& /*self*/) {
  put_unshared<Backend::Cursor, T>(out, *static_cast<const T*>(value));
}

/// The saver of a type that has code of its own.
template <class T>
struct OwnSaver {
  static constexpr Saver saver{
      &put_own<T>, &DefinitionOf<T>::type,
      family_of<T>() == Family::number&& traits_of<T>.unpackable ? sizeof(T) : 0,
      traits_of<T>.packable};
};

template <class T>
struct TableSaver;

template <class T>
concept TabledMap = Standard<T> && Map<T> && family_of<T>() == Family::sequence &&
                    is_tabled<typename T::mapped_type>();

template <class T>
using SaverOf = std::conditional_t<is_tabled<T>() || TabledMap<T>, TableSaver<T>, OwnSaver<T>>;

/// A field without an address of its own is written through the whole struct.
template <class T, class Field>
struct IndirectSaver {
  static void put(Encoder& out, const void* object, const Saver& /*self*/) {
    put_value<Backend::Cursor, typename Field::Member>(out,
                                                       Field::get(*static_cast<const T*>(object)));
  }
  static constexpr Saver saver{&put, nullptr, 0, Field::traits.packable};
};

template <class T, class Field>
using FieldSaver = std::conditional_t<Field::is_in_place, SaverOf<typename Field::Member>,
                                      IndirectSaver<T, Field>>;

template <class T, class Indices = std::make_index_sequence<field_count<T>>>
struct RecordTable;

template <class T, std::size_t... Index>
struct RecordTable<T, std::index_sequence<Index...>> {
  static const std::array<const Saver*, sizeof...(Index)> fields;
  static constexpr RecordSaver make_saver(Saver::Put put) {
    return {
        {put, &DefinitionOf<T>::type, 0, traits_of<T>.packable, true}, &Mapping<T>::locate, fields};
  }
};

template <class T, std::size_t... Index>
constinit const std::array<const Saver*, sizeof...(Index)>
    RecordTable<T, std::index_sequence<Index...>>::fields{
        &FieldSaver<T, FieldOf<T, Index>>::saver...};

template <Record T>
struct TableSaver<T> {
  static constexpr RecordSaver saver = RecordTable<T>::make_saver(&put_by_table<field_count<T>>);
};

/// A plain struct has a table too, by which its numbers are copied along with their neighbours.
template <Record T>
  requires(traits_of<T>.plain)
struct OwnSaver<T> {
  static constexpr RecordSaver saver = RecordTable<T>::make_saver(&put_own<T>);
};

template <class Element>
struct TableSaver<std::vector<Element>> {
  static void put(Encoder& out, const void* value, const Saver& /*self*/) {
    const auto& list = *static_cast<const std::vector<Element>*>(value);
    const void* first = list.data();
    put_list(out, {static_cast<const std::byte*>(first), list.size() * sizeof(Element)},
             sizeof(Element), SaverOf<Element>::saver);
  }
  static constexpr Saver saver{&put, &DefinitionOf<std::vector<Element>>::type};
};

template <class Element>
struct TableSaver<std::optional<Element>> {
  static void put(Encoder& out, const void* value, const Saver& /*self*/) {
    const auto& optional = *static_cast<const std::optional<Element>*>(value);
    put_optional(out, optional ? std::addressof(*optional) : nullptr, SaverOf<Element>::saver);
  }
  static constexpr Saver saver{&put, &DefinitionOf<std::optional<Element>>::type};
};

// Classes of their own, since clang 14 cannot define the members of a constrained specialisation
// outside it.
template <class T>
struct MapTable {
  static void put(Encoder& out, const void* value, const Saver& /*self*/) {
    const T& map = *static_cast<const T*>(value);
    if (!begin_list(out, map.size())) return;
    RunNotes notes(out, map.size());
    for (const auto& entry : map)
      put_map_entry(out, std::addressof(entry.first), std::addressof(entry.second), saver, notes);
    out.leave();
  }
  static const MapSaver saver;
};

template <class T>
constinit const MapSaver MapTable<T>::saver{{&put, &DefinitionOf<T>::type},
                                            &DefinitionOf<typename T::value_type>::type,
                                            &SaverOf<typename T::key_type>::saver,
                                            &SaverOf<typename T::mapped_type>::saver,
                                            traits_of<typename T::value_type>.packable};

template <class Member>
HITCHLESS_COLD void reset_by_move(void* member, void* its_default, const Loader& /*loader*/) {
  if constexpr (OwnsElements<Member> && !SetOrMap<Member>) {
    // It takes less code than a move, which destroys.
    static_cast<Member*>(member)->swap(*static_cast<Member*>(its_default));
  } else {
    move_into(*static_cast<Member*>(member), *static_cast<Member*>(its_default));
  }
}

template <class T>
concept ListsAllMembers = SmallRecord<T> && FieldsOf<T>::are_whole_state();

/// Where the tables can do it, the type's move assignment need not be compiled.
template <class Member>
constexpr FieldLoader::Reset reset_of() {
  // NOLINTNEXTLINE(bugprone-branch-clone): the tests between may only be made of a tabled type
  if constexpr (!is_tabled<Member>()) {
    return &reset_by_move<Member>;
  } else if constexpr (family_of<Member>() == Family::optional) {
    return &reset_optional;
  } else if constexpr (ListsAllMembers<Member>) {
    return &reset_by_plan<field_count<Member>>;
  } else {
    return &reset_by_move<Member>;
  }
}

template <class T>
struct PlanLoader {
  static const Loader loader;
};

template <class T>
constinit const Loader PlanLoader<T>::loader = Mapping<T>::template make_loader_with<PlanLoader>(
    traits_of<T>.has_unpack() ? &unpack_by_plan<field_count<T>> : nullptr);

template <TabledMap T>
struct TableSaver<T> : MapTable<T> {};

template <Record T>
struct TableLoader<T> : PlanLoader<T> {};

template <class Element>
struct TableLoader<std::vector<Element>> {
  using List = std::vector<Element>;
  static const VectorLoader loader;

 private:
  using Old = VectorLoader::Old;

  // What destroys elements is marked cold, so that it shares one copy of their destructor.
  HITCHLESS_NOINLINE HITCHLESS_COLD static void set_size(List& list, std::size_t size) {
    if (size > list.size()) list.resize(size);
    while (list.size() > size) list.pop_back();
  }

  static std::span<std::byte> resize(void* erased, std::size_t count, Old old) {
    List& list = *static_cast<List*>(erased);
    constexpr bool is_reused = traits_of<Element>.has_unpack() && is_reusable<Element>();
    if ((old == Old::dropped || (old == Old::reused && !is_reused)) && !list.empty())
      set_size(list, 0);
    const std::size_t before = list.size();
    if (before != count) set_size(list, count);
    if constexpr (is_reused && !is_overwritten<Element>()) {
      for (std::size_t i = 0; old == Old::reused && i < before && i < count; ++i) renewed(list[i]);
    }
    void* first = list.data();
    return {static_cast<std::byte*>(first), count * sizeof(Element)};
  }

  HITCHLESS_COLD static bool load(const Place& in, void* list, const Defaults* /*defaults*/,
                                  const Loader& /*self*/) {
    List fresh;
    return load_vector(in, loader, list, &fresh);
  }

  static constexpr VectorLoader make_loader() {
    return {{.type = &DefinitionOf<List>::type,
             .unpack = &unpack_vector,
             .load = &load,
             .object_size = sizeof(List)},
            &LoaderOf<Element>::loader,
            could_load_of<Element>(),
            &resize,
            &reset_by_move<List>,
            sizeof(Element),
            is_translatable(traits_of<Element>)};
  }
};

template <class Element>
constinit const VectorLoader TableLoader<std::vector<Element>>::loader = make_loader();

template <class Element>
struct TableLoader<std::optional<Element>> {
  static const OptionalLoader loader;

 private:
  HITCHLESS_COLD static void* change(void* erased, OptionalLoader::Change what) {
    auto& optional = *static_cast<std::optional<Element>*>(erased);
    if (what == OptionalLoader::Change::empty) optional.reset();
    if (what == OptionalLoader::Change::fill && !optional) optional.emplace();
    return optional ? std::addressof(*optional) : nullptr;
  }
};

template <class Element>
constinit const OptionalLoader TableLoader<std::optional<Element>>::loader{
    {.type = &DefinitionOf<std::optional<Element>>::type,
     .unpack = &unpack_optional,
     .load = &load_optional,
     .object_size = sizeof(std::optional<Element>),
     .takes_optionals = true},
    &InPlace<Element>::field_loader,
    &change};

}  // namespace hitchless::detail

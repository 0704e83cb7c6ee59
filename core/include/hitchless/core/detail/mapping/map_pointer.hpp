// Shared, weak and raw pointers: the number of an object, or 0.
#pragma once

#include <hitchless/core/detail/mapping/map_polymorphic.hpp>
#include <hitchless/core/detail/mapping/put_elements.hpp>

#include <memory>

namespace hitchless::detail {

template <class T>
concept SharesItself = requires(T& object) { object.weak_from_this(); };

/// What all pointers to a `T` have in common. Only its functions need `T` to be complete.
template <class T>
struct PointerMapping {
  static constexpr Kind builtin = Kind::reference;
  static constexpr bool takes_optionals = true;
  static constexpr std::uint32_t fixed_size = 4;
  static constexpr Traits traits() { return {}; }

 protected:
  static Identity identity_for(Encoder& out, const T* object) {
    check_target();
    if constexpr (std::is_polymorphic_v<T>) {
      const SavedObject whole = whole_object(out, pointee_at(object), false);
      return {whole.type != nullptr ? whole.type->id : TypeId(), whole.address};
    } else {
      return {type_id<T>, object};
    }
  }

  template <Cursor C>
  static SavedObject saved_object(Encoder& out, const T* object) {
    check_target();
    if constexpr (std::is_polymorphic_v<T>) {
      return whole_object(out, pointee_at(object), true);
    } else {
      static constexpr SavedType type{
          type_id<T>, sizeof(T), type_of<T>(),
          [](Encoder& to, const SavedType& /*type*/, const void* address) {
            put_value<C, T>(to, *static_cast<const T*>(address));
          }};
      return {&type, object};
    }
  }

  static LoadedObject load_as(const Place& in, Hold hold) {
    check_target();
    if constexpr (std::is_polymorphic_v<T>) {
      return load_object(in, {hold, nullptr, type_id<T>, SharesItself<T>, info_of_base<T>()});
    } else {
      static constexpr ObjectMaker maker = sharing_maker();
      return load_object(in, {hold, &maker, {}, SharesItself<T>});
    }
  }

 private:
  static void check_target() {
    static_assert(std::is_object_v<T> && !std::is_unbounded_array_v<T>,
                  "Hitchless saves a pointer to one object of a known type. For an array, point to "
                  "a std::vector.");
  }

  static constexpr ObjectMaker sharing_maker() {
    ObjectMaker maker = maker_of<T>();
    if constexpr (!HasOwnMaker<T>) maker.share = &share_object<T>;
    if constexpr (!HasOwnMaker<T> && !HasConstruction<T>)
      maker.create_shared = []() -> std::shared_ptr<void> { return std::make_shared<T>(); };
    return maker;
  }
};

template <class T>
struct Mapping<std::shared_ptr<T>, Family::unknown> : PointerMapping<std::remove_cv_t<T>> {
  template <Cursor C>
  static void stream(Encoder& out, const std::shared_ptr<T>& pointer) {
    if (!pointer) return put_value<C>(out, std::uint32_t{0});
    const SavedObject object = Mapping::template saved_object<C>(out, pointer.get());
    if (object.type == nullptr) return;
    if (std::shared_ptr<const void>* share = put_shared(out, object)) *share = pointer;
  }

  static bool load(const Place& in, std::shared_ptr<T>& pointer) {
    LoadedObject loaded = Mapping::load_as(in, Hold::shared);
    if (loaded.accepted)
      pointer = std::shared_ptr<T>(std::move(loaded.owner), static_cast<T*>(loaded.address));
    return loaded.accepted;
  }
};

/// Fetches what the pointers to these two objects will need, which come in that order backwards.
void foresee_objects(Encoder& out, const void* later, const void* sooner);

template <class T>
inline constexpr bool is_shared_pointer = false;
template <class T>
inline constexpr bool is_shared_pointer<std::shared_ptr<T>> =
    family_of<std::shared_ptr<T>>() == Family::unknown;

/// A list of shared pointers, in which each would otherwise wait for its cache misses in turn.
template <class Element, Cursor C, class Iterator>
  requires is_shared_pointer<Element> && std::random_access_iterator<Iterator>
void put_elements(Encoder& out, Iterator at, std::size_t count) {
  std::uint64_t start = out.position();
  std::size_t noted = 0;
  for (std::size_t done = 1; done <= count && !out.failed(); ++done, ++at) {
    if (count - done >= 24) foresee_objects(out, at[24].get(), at[12].get());
    out.at_member(done - 1);
    Mapping<Element>::template stream<C>(out, *at);
    if (out.position() - start >= min_run_size || (done == count && noted != 0)) [[unlikely]] {
      out.note_values(type_of<Element>(), start, done - std::exchange(noted, done));
      start = out.position();
    }
  }
}

template <class T>
struct Mapping<std::weak_ptr<T>, Family::unknown> : PointerMapping<std::remove_cv_t<T>> {
  template <Cursor C>
  static void stream(Encoder& out, const std::weak_ptr<T>& pointer) {
    std::shared_ptr<T> locked = pointer.lock();
    if (!locked) return put_value<C>(out, std::uint32_t{0});
    const Identity object = Mapping::identity_for(out, locked.get());
    put_weak(out, object, std::move(locked));
  }

  static bool load(const Place& in, std::weak_ptr<T>& pointer) {
    LoadedObject loaded = Mapping::load_as(in, Hold::weak);
    if (loaded.accepted)
      pointer = std::shared_ptr<T>(std::move(loaded.owner), static_cast<T*>(loaded.address));
    return loaded.accepted;
  }
};

/// Set while the program starts, for each type that it has code to save a raw pointer to.
template <class T>
inline const bool is_marked_as_observed = mark_as_observed(observed_mark<T>);

/// Whether a load gave this object to a raw pointer and found no owner for it.
bool is_orphan(Identity object) noexcept;

template <class T>
struct Mapping<T*, Family::unknown> : PointerMapping<std::remove_cv_t<T>> {
  template <Cursor C>
  static void stream(Encoder& out, const T* pointer) {
    static_cast<void>(&is_marked_as_observed<std::remove_cv_t<T>>);
    if (pointer == nullptr) return put_value<C>(out, std::uint32_t{0});
    const SavedObject object = Mapping::template saved_object<C>(out, pointer);
    if (object.type == nullptr) return;
    if (const Identity identity{object.type->id, object.address}; is_orphan(identity)) {
      // It lives without a share.
      static_cast<void>(put_shared(out, object));
    } else {
      put_observer(out, identity);
    }
  }

  static bool load(const Place& in, T*& pointer) {
    const LoadedObject loaded = Mapping::load_as(in, Hold::observer);
    // What it pointed to may have been replaced by this very load.
    pointer = static_cast<T*>(loaded.address);
    return loaded.accepted;
  }
};

}  // namespace hitchless::detail

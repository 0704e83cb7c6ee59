// A stored value of any type, for code that explores a save.
#pragma once

#include <hitchless/core/detail/mapping/mappings.hpp>
#include <hitchless/core/detail/read/load_watch.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>

namespace hitchless {

namespace detail {

struct WalkEnd {};

/// A range over a walk, for a range-based `for`. `Item::at(walk)` makes what it yields.
template <class Walk, class Item>
class WalkRange {
 public:
  explicit WalkRange(const Place& owner) noexcept : walk_(owner), more_(walk_.next()) {}

  [[nodiscard]] WalkRange begin() const noexcept { return *this; }
  [[nodiscard]] static WalkEnd end() noexcept { return {}; }
  Item operator*() const noexcept { return Item(walk_.place()); }
  WalkRange& operator++() noexcept {
    more_ = walk_.next();
    return *this;
  }
  bool operator==(WalkEnd /*end*/) const noexcept { return !more_; }

 private:
  Walk walk_;
  bool more_;
};

/// Why a read under `watch` returned false.
Error cause_of_failure(const Place& value, const LossWatch& watch, KeyView key) noexcept;

}  // namespace detail

/// A view, valid while its save or document lives. Where nothing is stored it is `Kind::missing`,
/// and every call still works.
class Value {
 public:
  Value() noexcept = default;
  explicit Value(const detail::Place& place) noexcept : place_(place) {}

  explicit operator bool() const noexcept { return place_.type != nullptr; }
  [[nodiscard]] Kind kind() const noexcept { return place_.kind(); }

  /// Of a record.
  [[nodiscard]] Role role() const noexcept { return *this ? place_.type->role : Role::none; }
  [[nodiscard]] std::string_view type_name() const noexcept {
    return *this ? place_.type->name : std::string_view();
  }

  /// Converts as `Reader::read` does.
  template <detail::Loadable T>
  bool read(T& object) const {
    if constexpr (detail::is_unpacked_inline<T>) {
      if (place_.type != nullptr && place_.options.report == nullptr) [[likely]] {
        if constexpr (!std::is_scalar_v<T>)
          detail::before_load_into(std::addressof(object), sizeof(T));
        if (detail::unpack_inline(place_, object)) [[likely]] {
          detail::forgive(place_);
          return true;
        }
      }
    }
    return detail::read_value(place_, detail::EntryLoaderOf<T>::loader, std::addressof(object));
  }

  /// The same with the cause of a failure, as `Reader::try_read` gives it.
  template <detail::Loadable T>
  Result<void> try_read(T& object) const {
    return read_with_cause(object, {});
  }

  template <detail::Loadable T>
  [[nodiscard]] T get(T fallback) const {
    read(fallback);
    return fallback;
  }

  /// The members of a scope or record. Of anything else, a reader with nothing in it.
  [[nodiscard]] Reader scope() const;

  /// The number of elements or members. Of an optional, 0 or 1.
  [[nodiscard]] std::size_t size() const noexcept { return detail::size_of(place_); }

  /// An element of an array, blob or optional, found without walking the array.
  Value operator[](std::size_t index) const noexcept {
    return index < size() ? Value(detail::find_element(place_, static_cast<std::uint32_t>(index)))
                          : Value();
  }

  /// `for (Value element : value.elements())`
  [[nodiscard]] detail::WalkRange<detail::ElementWalk, Value> elements() const noexcept {
    return detail::WalkRange<detail::ElementWalk, Value>(place_);
  }

  /// Of a reference: equal numbers in one section are one object. It is 0 for null.
  [[nodiscard]] std::uint32_t identity() const noexcept { return detail::identity_of(place_); }
  /// The object of a reference. Objects may form cycles, and chains too long to recurse along.
  [[nodiscard]] Value target() const noexcept { return Value(detail::target_of(place_)); }

  friend const detail::Place& place_of(const Value& value) noexcept { return value.place_; }

 private:
  friend class Reader;

  template <class T>
  Result<void> read_with_cause(T& object, detail::KeyView key) const {
    const detail::LossWatch watch(place_);
    if (read(object)) return {};
    return detail::cause_of_failure(place_, watch, key);
  }

  detail::Place place_;
};

}  // namespace hitchless

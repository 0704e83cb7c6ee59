#pragma once

#include <hitchless/core/fields.hpp>
#include <hitchless/core/value.hpp>

namespace hitchless {

/// One keyed value of a scope or record.
struct Member {
  Key key;
  /// Empty unless the save carries it: a described field's does, a single key's with
  /// `record_names`.
  std::string_view name;
  Value value;
};

/// Answers by key, in any order, in constant or logarithmic time. It reads a scope and a described
/// struct alike. A view, valid while its save or document lives; any threads may use it at once
/// unless it has a report.
class Reader {
 public:
  class Iterator {
   public:
    explicit Iterator(const detail::Place& owner)
        : owner_(owner), walk_(owner), more_(walk_.next()) {}

    Member operator*() const;
    Iterator& operator++() noexcept {
      more_ = walk_.next();
      return *this;
    }
    bool operator==(detail::WalkEnd /*end*/) const noexcept { return !more_; }

   private:
    detail::Place owner_;
    detail::MemberWalk walk_;
    bool more_;
  };

  /// Has nothing in it.
  Reader() noexcept = default;
  explicit Reader(const detail::Place& place);

  /// False for the reader of a scope that is not in the save.
  explicit operator bool() const noexcept { return place_.type != nullptr; }

  /// Reads into a live object. Numbers convert where they fit, containers are replaced whole, and
  /// a struct takes the fields that the save has; one too few or too many is no failure.
  ///
  /// False if the key is missing, if memory ran out, or if anything stored under the key was
  /// refused or unknown, however deep. The object has then taken all that did fit.
  template <detail::Loadable T>
  HITCHLESS_INLINE bool read(const Key& key, T& object) const {
    if constexpr (detail::is_unpacked_inline<T>) {
      return read_small(key, object);
    } else {
      return read_with(key.value(), key.name().data(), detail::rest_of(key),
                       detail::EntryLoaderOf<T>::loader, std::addressof(object));
    }
  }

  /// `read` with the cause of a failure: `not_found`, `out_of_memory`, or `mismatch` with the path
  /// of the first value that was dropped.
  template <detail::Loadable T>
  Result<void> try_read(const Key& key, T& object) const {
    return value(key).read_with_cause(object, detail::view_of(key));
  }

  /// `fallback`, after a `read` into it.
  template <detail::Loadable T>
  [[nodiscard]] T get(const Key& key, T fallback) const {
    read(key, fallback);
    return fallback;
  }

  /// The same for a literal fallback. The text is valid as long as the reader is.
  [[nodiscard]] std::string_view get(const Key& key, const char* fallback) const {
    return get(key, std::string_view(fallback));
  }

  /// A nested scope or struct. If there is none, a reader with nothing in it.
  [[nodiscard]] Reader scope(const Key& key) const { return value(key).scope(); }

  [[nodiscard]] HITCHLESS_INLINE Value value(const Key& key) const {
    const detail::KeyId id = detail::id_of(key);
    return place_.options.report == nullptr ? value_at(id) : reported_value({id, key.name()});
  }

  /// Asking does not count as reading for a report.
  [[nodiscard]] bool contains(const Key& key) const noexcept {
    return static_cast<bool>(value_at(detail::id_of(key)));
  }

  /// The number of different keys.
  [[nodiscard]] std::size_t size() const noexcept { return detail::size_of(place_); }

  /// `for (const Member& member : reader)`, in stored order.
  [[nodiscard]] Iterator begin() const { return Iterator(place_); }
  [[nodiscard]] static detail::WalkEnd end() noexcept { return {}; }

  /// The game's own version of this data, as it was given when the data was first saved.
  [[nodiscard]] std::uint32_t data_version() const noexcept {
    return *this ? detail::version_of(place_, *place_.type) : place_.data_version;
  }

  /// The `context` option.
  [[nodiscard]] const Context& context() const noexcept { return place_.context(); }

  /// The `report` option, for code that has findings of its own. May be null.
  [[nodiscard]] LoadReport* report() const noexcept { return place_.options.report; }

  friend const detail::Place& place_of(const Reader& reader) noexcept { return reader.place_; }

 private:
  template <class T>
  bool read_small(const Key& key, T& object) const {
    return value(key).read(object);
  }
  bool read_with(std::uint64_t key, const char* name, detail::KeyRest rest,
                 const detail::Loader& loader, void* object) const;

  [[nodiscard]] HITCHLESS_INLINE Value value_at(detail::KeyId key) const noexcept {
    const detail::TypeAt found = detail::locate_member(place_, key);
    return Value(place_.inner(found.type, found.at));
  }
  [[nodiscard]] Value reported_value(detail::KeyView key) const;

  detail::Place place_;
};

}  // namespace hitchless

#pragma once

#include <hitchless/core/limits.hpp>
#include <hitchless/detail/cereal/keys.hpp>
#include <hitchless/detail/cereal/special_values.hpp>

#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace hitchless {

namespace detail::bridge {

/// A copy that lasts as long as the thread, since a read words its error only when it has ended.
inline std::string_view lasting_cause(std::string_view what) {
  static constinit thread_local std::array<char, 2048> causes{};
  static constinit thread_local std::size_t used = 0;
  const std::string cause = std::string("its cereal function, which threw: ").append(what, 0, 200);
  std::size_t at = std::string_view(causes.data(), used).find(cause);
  if (at == std::string_view::npos) {
    if (cause.size() > causes.size() - used) return "its cereal function, which threw";
    at = std::exchange(used, used + cause.size());
    cause.copy(&causes[at], cause.size());
  }
  return {&causes[at], cause.size()};
}

/// Fails the read with the exception that is being handled. Lack of memory ends the whole read.
HITCHLESS_NOINLINE inline void refuse_with_exception(const Place& value) {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& exception) {
    refuse(value, lasting_cause(exception.what()));
  } catch (...) {
    refuse(value, lasting_cause("an exception of the game's own"));
  }
}

/// Each archive numbers its unnamed values from 0.
inline bool is_of_two_archives(const Place& scope) noexcept {
  if (scope.kind() != Kind::scope || table_of(scope) != nullptr) return false;
  const auto entries = scope.index->entries_of(scope.index->node_at(scope.at)).span();
  return std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) {
    return entry.state == Entry::State::replaced && scope.index->key_of(entry) == KeyId{0, true};
  });
}

template <class T>
struct Constructor;

}  // namespace detail::bridge

/// What cereal functions load from. A game makes one only for code that calls an archive directly:
/// one for a scope, as a local variable, ended by `finish`.
class CerealInputArchive final : public cereal::detail::InputArchiveBase,
                                 public cereal::HitchlessArchive {
 public:
  // NOLINTBEGIN(readability-identifier-naming): cereal's names.
  using is_loading = std::true_type;
  using is_saving = std::false_type;

  /// Loads the values that have been deferred. The outermost archive does so too, when it ends.
  void serializeDeferments() {
    std::vector<std::function<void()>>& waiting = outermost_->deferred_;
    while (!waiting.empty()) {
      for (const auto& load : std::exchange(waiting, {})) load();
    }
  }
  void loadBinary(void* data, std::streamsize size) {
    (*this)(cereal::binary_data(data, static_cast<std::size_t>(size)));
  }
  /// For `load_and_construct`.
  template <class T>
  std::uint32_t loadClassVersion() {
    return stored_version(0);
  }
  // NOLINTEND(readability-identifier-naming)

  explicit CerealInputArchive(const Reader& in) : CerealInputArchive(in, nullptr, false) {
    watch_.emplace(place_of(in));
  }
  CerealInputArchive(const CerealInputArchive&) = delete;
  CerealInputArchive& operator=(const CerealInputArchive&) = delete;
  ~CerealInputArchive() override { innermost() = outer_; }

  template <class... Values>
  CerealInputArchive& operator()(Values&&... values) {
    (take(values), ...);
    return *this;
  }
  template <class T>
  CerealInputArchive& operator&(T&& value) {
    return (*this)(value);
  }
  template <class T>
  CerealInputArchive& operator>>(T&& value) {
    return (*this)(value);
  }

  /// After the last value. It fails as `Reader::try_read` does, if anything was dropped.
  Result<void> finish() {
    if (!in_) return Error(ErrorCode::not_found, "nothing is stored");
    if (detail::bridge::is_of_two_archives(place_of(in_))) {
      return Error(ErrorCode::mismatch,
                   "two archives wrote to one scope, and the second's values hide the first's. "
                   "Give each a scope of its own");
    }
    end();
    return watch_ ? watch_->result() : Result<void>();
  }

  /// The reader's `context` option.
  [[nodiscard]] const Context& context() const noexcept { return in_.context(); }

 private:
  template <class, detail::Family>
  friend struct detail::Mapping;
  template <class>
  friend struct detail::bridge::Constructor;

  /// Reading recurses, so it keeps fewer names on the stack than saving does.
  using Keys = detail::bridge::ObjectKeys<32>;

  static constexpr detail::Place nowhere{};

  static CerealInputArchive*& innermost() noexcept {
    static constinit thread_local CerealInputArchive* archive = nullptr;
    return archive;
  }

  HITCHLESS_INLINE CerealInputArchive(const Reader& in, Keys* whole, bool walks)
      : in_(in),
        walk_(walks ? place_of(in) : nowhere),
        outer_(std::exchange(innermost(), this)),
        has_searched_(!walks),
        keys_(whole) {
    if (outer_ != nullptr && place_of(outer_->in_).index == place_of(in).index)
      outermost_ = outer_->outermost_;
  }

  /// Calls `load(archive)` for an object's scope. An exception costs the rest of that object.
  template <class Load>
  static void take_scope(const Reader& in, Keys* whole, const Load& load) {
    CerealInputArchive archive(in, whole, in.report() == nullptr);
    std::vector<std::function<void()>>& waiting = archive.outermost_->deferred_;
    const std::size_t waited_before = waiting.size();
    try {
      load(archive);
      archive.end();
    } catch (...) {
      // What they would load into may be gone.
      waiting.resize(std::min<std::size_t>(waiting.size(), waited_before));
      detail::bridge::refuse_with_exception(place_of(in));
    }
  }

  template <class T>
  static void take_object(const Reader& in, T& object, Keys* whole = nullptr) {
    take_scope(in, whole, [&](CerealInputArchive& archive) {
      prologue(archive, object);
      archive.run_function(object, 0);
      epilogue(archive, object);
    });
  }

  /// Values without names are told apart only by their order, so one that is left over may mean
  /// that others have gone to the wrong place.
  HITCHLESS_INLINE void end() {
    if (!deferred_.empty()) serializeDeferments();
    if (has_searched_ || is_ahead_ || walk_.next()) check_what_is_left();
  }
  HITCHLESS_NOINLINE void check_what_is_left() {
    const detail::Place left =
        detail::find_member(place_of(in_), {keys_.unnamed_count(), true}).place;
    if (left.type != nullptr) {
      detail::bridge::refuse(left, "its cereal function, which reads fewer values without names");
    } else if (in_order_ ? found_ != in_.size() : has_missed_by_name()) {
      detail::bridge::refuse(place_of(in_),
                             "its cereal function, which must load values by the names that they "
                             "were saved with");
    }
  }
  /// Whether values were missed that the save has under other keys, as far as that can be told from
  /// an update which added some and removed others.
  [[nodiscard]] bool has_missed_by_name() const noexcept {
    if (missed_ == 0 || found_ == in_.size()) return false;
    const bool found_nothing = found_ == versions_;
    const bool asked_for_as_many = found_ + missed_ == in_.size();
    return has_missed_unnamed_ ? found_nothing || asked_for_as_many
                               : is_split_ && found_nothing && asked_for_as_many;
  }

  template <class T>
  void run_function(T& object, std::uint32_t base) {
    if constexpr (!detail::bridge::Serializes<T>) is_split_ = true;
    if constexpr (detail::bridge::Loads<T, std::uint32_t>) {
      detail::bridge::call_load(*this, object, stored_version(base));
    } else {
      detail::bridge::call_load(*this, object);
    }
  }
  std::uint32_t stored_version(std::uint32_t base) {
    const detail::KeyId key = detail::id_of(Keys::version_key_of(base));
    if (!contains(key)) return 0;
    ++versions_;
    return find({key, {}}).get(std::uint32_t{0});
  }

  HITCHLESS_INLINE detail::KeyView named(std::uint64_t hash, std::string_view name) {
    const std::uint64_t ordinal = keys_.count(hash);
    if (ordinal == 1) [[likely]]
      return {{hash, false}, name};
    return {detail::id_of(detail::bridge::key_of_repeat(name, ordinal)), {}};
  }

  // Values are mostly asked for in the order in which they are stored, and then need no search.

  /// Whether the walk's next member has this key.
  HITCHLESS_INLINE bool is_next(detail::KeyId key) noexcept {
    if (!is_ahead_) is_ahead_ = walk_.next();
    return is_ahead_ && walk_.key() == key;
  }
  HITCHLESS_INLINE const detail::Place& take_next() noexcept {
    is_ahead_ = false;
    ++found_;
    return walk_.place();
  }
  bool contains(detail::KeyId key) noexcept { return is_next(key) || in_.contains(Key(key)); }

  HITCHLESS_NOINLINE Value find(detail::KeyView key) {
    if (is_next(key.id)) return Value(take_next());
    if (key.id.is_number && is_split_ && keys_.has_only_unnamed()) key.id = key_in_order(key.id);
    const Value stored = in_.value(Key(key));
    if (stored) {
      ++found_;
      has_searched_ = true;
      while (is_ahead_ && walk_.place().at.offset <= place_of(stored).at.offset)
        is_ahead_ = walk_.next();
      return stored;
    }
    ++missed_;
    has_missed_unnamed_ = has_missed_unnamed_ || key.id.is_number;
    if (key.id.is_number && has_size_) {
      detail::bridge::refuse(place_of(in_), "the size that it gives for itself");
      // The game's loop would go on for as long as that size says.
      if (!watch_) throw cereal::Exception("it has fewer values than its size");
    }
    return stored;
  }

  /// A load function may leave out the names that its save function gives, as with any of cereal's
  /// archives. If all that is stored has a name, an unnamed value is the next of those.
  detail::KeyId key_in_order(detail::KeyId unnamed) {
    if (!in_order_) {
      if (place_of(in_).kind() != Kind::scope || in_.contains(Key::number(0))) return unnamed;
      in_order_ = std::make_unique<detail::MemberWalk>(place_of(in_));
    }
    while (in_order_->next()) {
      if (!keys_.is_version(in_order_->key())) return in_order_->key();
    }
    return unnamed;
  }

  template <class T>
  HITCHLESS_INLINE void take_keyed(detail::KeyView key, T& value) {
    if constexpr (detail::bridge::Ordinary<std::remove_const_t<T>>) {
      if (is_next(key.id)) [[likely]] {
        const detail::Place& stored = take_next();
        if (!std::is_arithmetic_v<T> || !detail::unpack_inline(stored, value))
          detail::load_value(stored, value);
        return;
      }
    }
    take(find(key), value);
  }
  template <class T>
  void take_named(std::uint64_t hash, std::string_view name, T& value) {
    take_keyed(named(hash, name), value);
  }
  template <class T>
  void take_unnamed(T& value) {
    take_keyed({keys_.unnamed(), {}}, value);
  }

  template <class T>
  HITCHLESS_INLINE void take(T& value) {
    using namespace detail::bridge;
    using Plain = std::remove_const_t<T>;
    if constexpr (is_instance<Plain, cereal::NameValuePair>) {
      const std::string_view name = value.name;
      take_named(hash_of(name), name, value.value);
    } else if constexpr (DeferredWithName<Plain>) {
      const std::string_view name = value.value.name;
      defer(find(named(hash_of(name), name)), value.value);
    } else if constexpr (is_instance<Plain, cereal::SizeTag>) {
      value.size = static_cast<std::remove_reference_t<decltype(value.size)>>(take_size());
    } else if constexpr (JoinsItsObject<Plain>) {
      require_functions_of_base<BaseIn<Plain>>();
      if constexpr (HasArchiveFunctions<BaseIn<Plain>>) {
        if (keys_.is_due(value)) run_function(*value.base_ptr, keys_.next_base());
      }
    } else if constexpr (!Elided<Plain>) {
      take_unnamed(value);
    }
  }

  template <class T>
  void take(const Value& stored, T& value) {
    using namespace detail::bridge;
    using Plain = std::remove_const_t<T>;
    if constexpr (is_instance<Plain, cereal::DeferredData>) {
      defer(stored, value);
    } else if constexpr (BaseWrapper<Plain>) {
      if (keys_.is_due(value)) take_base(stored, *value.base_ptr);
    } else if constexpr (Special<Plain>) {
      if (stored) SpecialValue<Plain>::read(stored, value);
    } else if constexpr (!Elided<Plain>) {
      stored.read(value);
    }
  }

  template <class Base>
  void take_base(const Value& stored, Base& base) {
    if constexpr (detail::bridge::BridgedAsScope<Base>) {
      if (const Reader scope = stored.scope()) take_object(scope, base, &keys_);
    } else {
      take(stored, base);
    }
  }

  /// `wrapper` holds the value, or a reference to it.
  template <class Wrapper>
  void defer(const Value& stored, const Wrapper& wrapper) {
    outermost_->deferred_.emplace_back([archive = outermost_, stored, copy = wrapper]() mutable {
      archive->take(stored, copy.value);
    });
  }

  HITCHLESS_NOINLINE std::uint64_t take_size() {
    std::uint64_t size = 0;
    const detail::KeyView key =
        named(detail::bridge::hash_of(detail::bridge::size_name), detail::bridge::size_name);
    if (contains(key.id)) {
      size = find(key).get(size);
    } else if (!has_size_ && detail::is_numbered_scope(place_of(in_))) {
      size = in_.size();
    }
    has_size_ = true;
    if (size <= Limits().max_elements || size / 8 <= place_of(in_).index->bytes.size()) return size;
    detail::bridge::refuse(place_of(in_), "the size that it gives for itself");
    return 0;
  }

  Reader in_;
  /// Over nothing where each value needs a `read` of its own: for a report, or outside any read.
  detail::MemberWalk walk_;
  CerealInputArchive* outer_;
  /// Of those on this thread that are reading this section.
  CerealInputArchive* outermost_ = this;
  std::vector<std::function<void()>> deferred_;
  /// Only in the game's own archive. Any other lies inside a read, which has one.
  std::optional<detail::LossWatch> watch_;
  /// Only once an unnamed value has been looked for among named ones.
  std::unique_ptr<detail::MemberWalk> in_order_;
  /// Of the values asked for. Those found include the class versions.
  std::uint32_t found_ = 0;
  std::uint32_t versions_ = 0;
  std::uint32_t missed_ = 0;
  bool has_missed_unnamed_ = false;
  /// It was saved by another function than the one that loads it.
  bool is_split_ = false;
  /// The walk stands on a member that has not been taken.
  bool is_ahead_ = false;
  bool has_searched_;
  bool has_size_ = false;
  Keys keys_;
};

}  // namespace hitchless

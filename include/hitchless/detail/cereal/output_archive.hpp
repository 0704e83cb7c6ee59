#pragma once

#include <hitchless/detail/cereal/scope_writer.hpp>
#include <hitchless/detail/cereal/special_values.hpp>

#include <exception>

namespace hitchless {

namespace detail::bridge {

/// Fails the save with the exception that is being handled.
HITCHLESS_NOINLINE inline void fail_with_exception(Encoder& out, std::string_view type) {
  const auto fail = [&](std::string_view what) {
    out.fail({ErrorCode::cancelled, {"the cereal function of ", type, " threw: ", what}});
  };
  try {
    throw;
  } catch (const std::bad_alloc&) {
    out.fail({ErrorCode::out_of_memory, {"the cereal function of ", type, " ran out of memory"}});
  } catch (const std::exception& exception) {
    fail(exception.what());
  } catch (...) {
    fail("an exception of the game's own");
  }
}

template <class T>
HITCHLESS_INLINE const auto& without_name(const T& value) noexcept {
  if constexpr (is_instance<T, cereal::NameValuePair>) {
    return value.value;
  } else {
    return value;
  }
}
template <class T>
using Unnamed = std::remove_cvref_t<decltype(without_name(std::declval<const T&>()))>;

/// So that the wait for them overlaps the values before them.
template <class T>
HITCHLESS_INLINE void prefetch_elements([[maybe_unused]] const T& value) noexcept {
  if constexpr (Standard<T> && requires { value.data(), value.capacity(); })
    Backend::prefetch(value.data(), 64, 0);
}

}  // namespace detail::bridge

/// What cereal functions save into. A game makes one only for code that calls an archive directly:
/// one for a scope, used while its writer is. Failures go to the save's result.
class CerealOutputArchive final : public cereal::detail::OutputArchiveBase,
                                  public cereal::HitchlessArchive {
 public:
  // NOLINTBEGIN(readability-identifier-naming): cereal's names.
  using is_loading = std::false_type;
  using is_saving = std::true_type;

  /// Deferred values are written where they are listed, so there is nothing left to do.
  void serializeDeferments() noexcept {}
  void saveBinary(const void* data, std::streamsize size) {
    (*this)(cereal::binary_data(data, static_cast<std::size_t>(size)));
  }
  // NOLINTEND(readability-identifier-naming)

  explicit CerealOutputArchive(Writer& out) noexcept
      : CerealOutputArchive(encoder_of(out), nullptr) {
    may_hold_size_ = false;
  }
  CerealOutputArchive(const CerealOutputArchive&) = delete;
  CerealOutputArchive& operator=(const CerealOutputArchive&) = delete;
  HITCHLESS_INLINE ~CerealOutputArchive() override = default;

  template <class... Values>
  HITCHLESS_INLINE CerealOutputArchive& operator()(const Values&... values) {
    using namespace detail::bridge;
    if constexpr (sizeof...(Values) > 1 && (PlainNumber<Unnamed<Values>> && ...)) {
      if (try_put_numbers(values...)) [[likely]]
        return *this;
    }
    (prefetch_elements(without_name(values)), ...);
    (put(values), ...);
    return *this;
  }
  template <class T>
  HITCHLESS_INLINE CerealOutputArchive& operator&(const T& value) {
    return (*this)(value);
  }
  template <class T>
  HITCHLESS_INLINE CerealOutputArchive& operator<<(const T& value) {
    return (*this)(value);
  }

  /// The save's `context` option.
  [[nodiscard]] const Context& context() const noexcept {
    return *scope_.encoder().settings().context;
  }

 private:
  template <class, detail::Family>
  friend struct detail::Mapping;

  using Keys = detail::bridge::ScopeWriter::Keys;

  HITCHLESS_INLINE CerealOutputArchive(detail::Encoder& out, Keys* whole) noexcept
      : scope_(out, whole) {}

  /// Writes the object's scope, without a key.
  template <class T>
  HITCHLESS_INLINE static void put_object(detail::Encoder& out, const T& object,
                                          Keys* whole = nullptr) {
    // It is mostly one of a list, and the processor's own prefetcher stops at the end of each page.
    if constexpr (sizeof object >= 64) detail::Backend::prefetch(std::addressof(object), 128, 2048);
    CerealOutputArchive archive(out, whole);
    if (!archive.scope_.begin()) return;
    try {
      prologue(archive, object);
      archive.run_function(object, 0);
      epilogue(archive, object);
      if (archive.held_size_ != no_size) [[unlikely]]
        archive.put_size_unless_implied();
    } catch (...) {
      detail::bridge::fail_with_exception(out, detail::bridge::class_name<T>());
      archive.scope_.abandon();
      return;
    }
    archive.scope_.end();
  }

  /// Every object has its version, so none depends on an earlier one being read.
  template <class T>
  HITCHLESS_INLINE void run_function(const T& object, std::uint32_t base) {
    using namespace detail::bridge;
    if constexpr (Saves<T, std::uint32_t>) {
      const std::uint32_t version = class_version<T>();
      if (version != 0 && base == 0)
        put_keyed(detail::id_of(version_key), version_key.name(), version);
      if (version != 0 && base != 0) put_base_version(base, version);
      call_save(*this, object, version);
    } else {
      call_save(*this, object);
    }
  }
  HITCHLESS_NOINLINE void put_base_version(std::uint32_t base, std::uint32_t version) {
    const Key key = Keys::version_key_of(base);
    put_keyed(detail::id_of(key), key.name(), version);
  }

  template <class... Values>
  HITCHLESS_INLINE bool try_put_numbers(const Values&... values) {
    using namespace detail::bridge;
    std::uint32_t unnamed = scope_.keys().unnamed_count();
    const auto key_of = [&]<class T>(const T& value) HITCHLESS_INLINE_LAMBDA -> detail::KeyId {
      if constexpr (is_instance<T, cereal::NameValuePair>) {
        return {hash_of(value.name), false};
      } else {
        return {unnamed++, true};
      }
    };
    const std::array keys{key_of(values)...};
    const bool is_put = [&]<std::size_t... Index>(std::index_sequence<Index...>)
                            HITCHLESS_INLINE_LAMBDA {
                              return scope_.try_put_numbers(KeyedNumber<Unnamed<Values>>{
                                  keys[Index], without_name(values)}...);
                            }(std::index_sequence_for<Values...>());
    if (is_put) scope_.keys().pass_unnamed_up_to(unnamed);
    return is_put;
  }

  template <class T>
  HITCHLESS_INLINE void put(const T& value) {
    using namespace detail::bridge;
    if constexpr (is_instance<T, cereal::NameValuePair>) {
      const std::string_view name = value.name;
      put_keyed({hash_of(name), false}, name, value.value);
    } else if constexpr (DeferredWithName<T>) {
      put(value.value);
    } else if constexpr (is_instance<T, cereal::SizeTag>) {
      put_size(static_cast<std::uint64_t>(value.size));
    } else if constexpr (JoinsItsObject<T>) {
      require_functions_of_base<BaseIn<T>>();
      if constexpr (HasArchiveFunctions<BaseIn<T>>) {
        Keys& keys = scope_.keys();
        if (keys.is_due(value)) run_function<BaseIn<T>>(*value.base_ptr, keys.next_base());
      }
    } else if constexpr (!Elided<T>) {
      put_keyed(scope_.keys().unnamed(), {}, value);
    }
  }

  template <class T>
  HITCHLESS_INLINE void put_keyed(detail::KeyId key, std::string_view name, const T& value) {
    if constexpr (detail::bridge::PlainNumber<T>) {
      if (scope_.try_put_numbers(detail::bridge::KeyedNumber<T>{key, value})) [[likely]]
        return;
    } else if constexpr (detail::bridge::Ordinary<T> && detail::bridge::BridgedAsScope<T>) {
      if (scope_.try_put_scope(key, name, value)) [[likely]]
        return;
    }
    put_any(key.value, key.is_number, name, value);
  }

  /// It takes the key in pieces, which go in registers.
  template <class T>
  HITCHLESS_NOINLINE void put_any(std::uint64_t key, bool is_number, std::string_view name,
                                  const T& value) {
    scope_.put({key, is_number}, name,
               [this, &value](const Key& own) HITCHLESS_INLINE_LAMBDA { write(own, value); });
  }

  template <class T>
  HITCHLESS_INLINE void write(const Key& key, const T& value) {
    using namespace detail::bridge;
    Writer out(scope_.encoder());
    if constexpr (is_instance<T, cereal::DeferredData>) {
      write(key, value.value);
    } else if constexpr (BaseWrapper<T>) {
      if (scope_.keys().is_due(value)) write_base<BaseIn<T>>(key, *value.base_ptr);
    } else if constexpr (Special<T>) {
      SpecialValue<T>::write(out, key, value);
    } else if constexpr (!Elided<T>) {
      out.write(key, value);
    }
  }

  template <class Base>
  void write_base(const Key& key, const Base& base) {
    if constexpr (detail::bridge::BridgedAsScope<Base>) {
      detail::Encoder& out = scope_.encoder();
      const detail::Type& type = *detail::type_of<Base>();
      out.put_entry_header(detail::view_of(key), type);
      put_object(out, base, &scope_.keys());
      out.end_entry(key, type);
    } else {
      write(key, base);
    }
  }

  /// The first size waits. If just that many values follow, the scope is a list without it.
  HITCHLESS_NOINLINE void put_size(std::uint64_t size) {
    if (size > scope_.encoder().settings().limits.max_elements) {
      scope_.stop_following();
      scope_.encoder().check_elements(size);
    } else if (std::exchange(may_hold_size_, false)) {
      held_size_ = size;
    } else {
      if (held_size_ != no_size) store_size(std::exchange(held_size_, no_size));
      store_size(size);
    }
  }
  HITCHLESS_NOINLINE void put_size_unless_implied() {
    scope_.stop_following();
    if (held_size_ != scope_.keys().unnamed_count() || scope_.has_names()) store_size(held_size_);
  }
  void store_size(std::uint64_t size) {
    constexpr std::string_view name = detail::bridge::size_name;
    put_keyed({detail::bridge::hash_of(name), false}, name, size);
  }

  static constexpr std::uint64_t no_size = UINT64_MAX;

  std::uint64_t held_size_ = no_size;
  bool may_hold_size_ = true;
  detail::bridge::ScopeWriter scope_;
};

}  // namespace hitchless

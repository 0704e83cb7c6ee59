// Telling C++ types apart at run time, without RTTI and across shared libraries.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/detail/base/xxh64.hpp>

#include <type_traits>

namespace hitchless::detail {

/// Each program and shared library has its own. Only its address counts.
HITCHLESS_HIDDEN inline char this_module = 0;

struct TypeMark {
  std::uint64_t name_hash = 0;
  /// Null for a type that no other module can name.
  const char* module = nullptr;
};

template <class T>
constexpr auto signature_with() noexcept {
  return std::string_view(HITCHLESS_FUNCTION_NAME);
}

/// As the compiler spells it, so it is never stored.
template <class T>
constexpr std::string_view spelling_of_type() noexcept {
  constexpr std::string_view known = signature_with<double>();
  constexpr std::string_view sample = "double";
  const std::string_view signature = signature_with<T>();
  return signature.substr(known.rfind(sample), signature.size() + sample.size() - known.size());
}

constexpr TypeMark mark_for(std::string_view spelling) noexcept {
  bool is_local = false;
  for (const std::string_view sign :
       {"{anonymous}", "(anonymous", "`anonymous", "<lambda", "(lambda", "<unnamed", "(unnamed"}) {
    is_local = is_local || spelling.find(sign) != std::string_view::npos;
  }
  return {Xxh64::of(spelling), is_local ? nullptr : &this_module};
}

/// Not const, so that no linker folds two of them into one.
template <class T>
inline constinit TypeMark mark_of = mark_for(spelling_of_type<T>());

/// Within one module a type has one mark, whose address tells it even from another of its name.
/// A module with hidden symbols has marks of its own, and there the name decides.
class TypeId {
 public:
  /// Of no type.
  constexpr TypeId() noexcept = default;
  constexpr explicit TypeId(const TypeMark& mark) noexcept : mark_(&mark) {}

  constexpr explicit operator bool() const noexcept { return mark_ != nullptr; }
  [[nodiscard]] std::uint64_t hash() const noexcept { return *this ? mark_->name_hash : 0; }

  friend bool operator==(TypeId a, TypeId b) noexcept {
    if (a.mark_ == b.mark_) return true;
    return a && b && a.mark_->name_hash == b.mark_->name_hash &&
           a.mark_->module != b.mark_->module && a.mark_->module != nullptr &&
           b.mark_->module != nullptr;
  }

 private:
  const TypeMark* mark_ = nullptr;
};

template <class T>
inline constexpr TypeId type_id{mark_of<std::remove_cv_t<T>>};

}  // namespace hitchless::detail

// Types that an editor or a scripting layer makes at run time.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/result.hpp>
#include <hitchless/core/stored_type.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace hitchless {

/// Owns the types that it makes, which must live until the call that writes them returns. A type
/// may hold those of a save or another builder, for as long as they live.
class TypeBuilder {
 public:
  /// Each kind has only the members that `StoredType` shows for it. All of it is copied.
  struct Definition {
    Kind kind = Kind::record;
    StoredType element = {};
    Collection collection = Collection::list;
    std::uint32_t length = 0;
    StoredType::Period period = {};
    std::string_view name = {};
    Role role = Role::none;
    /// A field without a name takes that of its key.
    std::span<const StoredType::Field> fields = {};
    StoredType::History history = {};
  };

  TypeBuilder() noexcept = default;
  TypeBuilder(TypeBuilder&&) noexcept = default;
  TypeBuilder& operator=(TypeBuilder&&) noexcept = default;
  ~TypeBuilder() = default;

  /// A number, string, blob, scope or reference. Missing for a kind that needs a definition.
  [[nodiscard]] static StoredType builtin(Kind kind) noexcept;
  /// Plain `char`.
  [[nodiscard]] static StoredType character() noexcept;

  /// A type to be defined later. Until then only an array or optional may hold it, which is how a
  /// type comes to hold itself.
  Result<StoredType> declare() noexcept;

  /// Makes a type, or completes a declared one. `ErrorCode::invalid_argument` says why no save
  /// could hold it.
  Result<StoredType> define(const Definition& definition, StoredType declared = {}) noexcept;

 private:
  class Types;

  detail::Shared<Types> types_;
};

}  // namespace hitchless

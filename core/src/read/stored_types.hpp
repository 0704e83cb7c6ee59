#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/result.hpp>

#include <atomic>

#include "read/byte_scanner.hpp"

namespace hitchless::detail {

/// Whether a later format may give this id to a built-in type.
constexpr bool is_reserved_type(std::uint16_t id) noexcept {
  return id > char_id && id < wire::first_defined_type;
}
Error newer_type() noexcept;

/// The types of one section, built from its definitions as the parser meets them.
class StoredTypes {
 public:
  explicit StoredTypes(Allocator* allocator) noexcept : by_id_(allocator), defined_(allocator) {}

  /// Call first.
  [[nodiscard]] bool add_builtins() noexcept;

  /// Reads the definition after a define tag.
  Result<void> define(ByteScanner& in) noexcept;

  /// Links and checks the definitions read since the last call. Needed before any is used.
  [[nodiscard]] bool needs_resolving() const noexcept { return resolved_ != defined_.size(); }
  Result<void> resolve() noexcept;

  /// Null if no such type is resolved.
  [[nodiscard]] const Type* find(std::uint16_t id) const noexcept {
    return id < by_id_.size() ? by_id_[id] : nullptr;
  }
  [[nodiscard]] std::span<const Type* const> by_id() const noexcept { return by_id_.span(); }

  /// The last described types that a defined one was found to match. Any thread may set them.
  struct Matches {
    std::atomic<const Type*> layout{nullptr};
    std::atomic<const Type*> keys{nullptr};
    std::atomic<const Type*> nested{nullptr};
    /// The last that it was found not to match.
    std::atomic<const Type*> not_nested{nullptr};
  };
  [[nodiscard]] Matches& matches(const Type& type) const noexcept {
    return defined_[type.id - wire::first_defined_type]->matches;
  }

 private:
  struct Defined final : Counted {
    explicit Defined(Allocator* allocator) noexcept
        : references(allocator),
          fields(allocator),
          by_key(allocator),
          steps(allocator),
          migrations(allocator) {}

    Type type;
    Vector<std::uint16_t> references;
    Vector<Field> fields;
    Vector<std::uint16_t> by_key;
    Vector<Step> steps;
    Vector<Migration> migrations;
    /// Records and fixed arrays inside one another, this one included.
    std::uint32_t nesting = 0;
    bool measured = false;
    Matches matches;
  };

  static Result<void> read_history(ByteScanner& in, Defined& defined) noexcept;
  static Result<void> read_record(ByteScanner& in, Defined& defined) noexcept;
  Result<void> link(Defined& defined) const noexcept;
  Result<void> measure(Defined& defined, std::uint32_t depth) noexcept;

  Vector<const Type*> by_id_;
  Vector<Shared<Defined>> defined_;
  std::size_t resolved_ = 0;
  std::uint64_t print_ = 0;
};

}  // namespace hitchless::detail

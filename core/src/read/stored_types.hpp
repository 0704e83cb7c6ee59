#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/core/result.hpp>

#include <atomic>

#include "base/flat_layout.hpp"
#include "read/byte_scanner.hpp"

namespace hitchless::detail {

/// Whether a later format may give this id to a built-in type.
constexpr bool is_reserved_type(std::uint16_t id) noexcept {
  return id > char_id && id < wire::first_defined_type && id != reference_id;
}
Error newer_type() noexcept;

/// A record or fixed array with more members than this is *wide*: one of them is found without
/// passing all those before it. Fewer are not worth an index.
inline constexpr std::uint32_t max_passed_members = 64;

inline std::uint32_t member_count(const Type& type) noexcept {
  return type.kind == Kind::record ? static_cast<std::uint32_t>(type.fields.size()) : type.length;
}
inline const Type& member_type(const Type& type, std::uint32_t member) noexcept {
  return type.kind == Kind::record ? *View<const Field>(type.fields)[member].type : *type.element;
}
inline bool is_wide(const Type& type) noexcept {
  return member_count(type) > max_passed_members && !type.is_table;
}
inline bool is_flat(const Type& type) noexcept {
  return type.fixed_size != 0 || !type.steps.empty();
}

/// Where a field of a flat record starts: `offset` bytes after that many of the record's steps.
struct FieldStart {
  std::uint32_t steps = 0;
  std::uint32_t offset = 0;
};

class TypeCache;

/// The types of one section, built from its definitions as the parser meets them.
class StoredTypes {
 public:
  explicit StoredTypes(Allocator* allocator) noexcept : by_id_(allocator), defined_(allocator) {}

  /// Call first.
  [[nodiscard]] bool add_builtins() noexcept;

  /// Starts on another section, with the types of `earlier` or with none. From now on it takes the
  /// runs of definitions that `cache` knows from there, and leaves the others there.
  [[nodiscard]] bool begin_again(TypeCache& cache, std::uint32_t section_data_version,
                                 const StoredTypes* earlier) noexcept;
  /// In bytes. Only counted with a cache.
  [[nodiscard]] std::size_t definitions_size() const noexcept { return definitions_size_; }

  /// Reads the definition after a define tag.
  Result<void> define(ByteScanner& in, const Limits& limits) noexcept;
  [[nodiscard]] std::size_t count() const noexcept { return defined_.size(); }

  /// Links and checks the definitions read since the last call. Needed before any is used.
  [[nodiscard]] bool needs_resolving() const noexcept { return resolved_ != defined_.size(); }
  Result<void> resolve() noexcept;

  /// Null if no such type is resolved.
  [[nodiscard]] const Type* find(std::uint16_t id) const noexcept {
    return id < by_id_.size() ? by_id_[id] : nullptr;
  }
  [[nodiscard]] std::span<const Type* const> by_id() const noexcept { return by_id_.span(); }

  /// Of a flat record.
  [[nodiscard]] FieldStart field_start(const Type& type, std::uint32_t field) const noexcept {
    return defined_[type.id - wire::first_defined_type]->starts[field];
  }

  /// The last described types that a defined one was found to match. Any thread may set them.
  struct Matches {
    std::atomic<const Type*> layout{nullptr};
    std::atomic<const Type*> keys{nullptr};
    /// The last that it was found not to match.
    std::atomic<const Type*> other_layout{nullptr};
  };
  [[nodiscard]] Matches& matches(const Type& type) const noexcept {
    return defined_[type.id - wire::first_defined_type]->matches;
  }

 private:
  friend class TypeCache;

  /// All that a run of definitions depends on besides its bytes. `Matches` depend on the versions.
  struct Lineage {
    /// The serial of the run before it, or 0.
    std::uint64_t run = 0;
    std::uint32_t data_version = 0;
    std::uint32_t games_version = 0;

    friend bool operator==(const Lineage&, const Lineage&) = default;
  };

  /// Once it is resolved only `matches` changes, so sections may share it.
  struct Defined final : Counted {
    explicit Defined(Allocator* allocator) noexcept
        : fields(allocator),
          numbers(allocator),
          steps(allocator),
          starts(allocator),
          migrations(allocator),
          run_bytes(allocator) {}

    Type type;
    /// The ids of the types inside, which may not be defined yet: `element_id`, or in `numbers`.
    View<std::uint16_t> references;
    std::uint16_t element_id = 0;
    Vector<Field> fields;
    /// Of a record, in one allocation: its references, then `Type::by_key`.
    Vector<std::uint16_t> numbers;
    Vector<Step> steps;
    Vector<FieldStart> starts;
    Vector<Migration> migrations;
    /// In the first type of a run that may outlive its section: what the run's names point into.
    Bytes run_bytes;
    /// Records and fixed arrays inside one another, this one included.
    std::uint32_t nesting = 0;
    bool measured = false;
    Matches matches;
  };

  static Result<void> read_kind(ByteScanner& in, Defined& defined) noexcept;
  static Result<void> read_history(ByteScanner& in, Defined& defined) noexcept;
  static Result<void> read_record(ByteScanner& in, Defined& defined) noexcept;
  Result<void> link(Defined& defined) const noexcept;
  Result<void> measure(Defined& defined, std::uint32_t depth) noexcept;
  static Result<void> lay_out(Defined& defined, FlatLayout& layout) noexcept;
  /// Takes the whole run that starts here from the cache, if that has it.
  Result<bool> recall(ByteScanner& in, const Limits& limits) noexcept;
  [[nodiscard]] bool remember(std::span<const Shared<Defined>> fresh) noexcept;
  [[nodiscard]] bool adopt(std::span<const Shared<Defined>> types) noexcept;

  Vector<const Type*> by_id_;
  Vector<Shared<Defined>> defined_;
  std::size_t resolved_ = 0;
  /// Tables that do not count towards `max_types`.
  std::size_t free_tables_ = 0;
  std::uint64_t print_ = 0;
  TypeCache* cache_ = nullptr;
  Lineage lineage_;
  std::size_t definitions_size_ = 0;
  /// The definitions that need resolving, and their offset.
  ByteView run_;
  std::size_t run_start_ = 0;
};

}  // namespace hitchless::detail

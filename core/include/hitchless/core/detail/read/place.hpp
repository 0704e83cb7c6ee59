// The reader's working view of a value, and ways to get from one to those inside it.
#pragma once

#include <hitchless/core/detail/read/index.hpp>
#include <hitchless/core/read_options.hpp>

namespace hitchless::detail {

/// A stored value, and the options it is read with. `type` is null where nothing is stored.
struct Place {
  const Index* index = nullptr;
  const Type* type = nullptr;
  Position at;
  ReadOptions options;
  std::uint32_t data_version = 0;
  /// A colour's component, which converts by scale. Values inside do not inherit it.
  bool is_intensity = false;

  [[nodiscard]] Kind kind() const noexcept { return type != nullptr ? type->kind : Kind::missing; }
  [[nodiscard]] Unpacker unpacker() const noexcept { return {index->bytes, at.offset}; }
  /// Where the value starts, for tools.
  [[nodiscard]] const std::byte* bytes() const noexcept { return &index->bytes[at.offset]; }
  [[nodiscard]] bool has_members() const noexcept {
    return kind() == Kind::scope || kind() == Kind::record;
  }
  [[nodiscard]] bool has_elements() const noexcept {
    return kind() == Kind::array || kind() == Kind::fixed_array || kind() == Kind::blob;
  }
  [[nodiscard]] const Context& context() const noexcept {
    return options.context != nullptr ? *options.context : empty_context;
  }
  [[nodiscard]] Place inner(const Type* inner_type, Position inner_at) const noexcept {
    return {index, inner_type, inner_at, options, data_version};
  }
  /// The bytes of a string or blob.
  [[nodiscard]] std::span<const std::byte> counted_bytes() const noexcept {
    return index->bytes.subview(std::size_t{at.offset} + 4, index->u32_at(at.offset)).span();
  }
};

/// The record that lays out a scope which is stored as a row, or null. Scopes with the same keys
/// and types mostly share one.
HITCHLESS_INLINE const Type* table_of(const Place& scope) noexcept {
  return scope.kind() == Kind::scope ? scope.index->table_at(scope.at) : nullptr;
}
Place field_of_row(const Place& scope, const Type& table, std::uint32_t ordinal) noexcept;

/// Whether `scope` is a row whose values can be unpacked as the struct `wanted`.
bool is_row_like(const Place& scope, const Type& wanted) noexcept;

/// Whether it is known without a walk that the keys of `scope` are the numbers from 0 up, in order.
bool counts_from_zero(const Place& scope) noexcept;

/// Whether values of `stored`, a type of the section of `in`, can be unpacked as `wanted`: they are
/// laid out alike all the way down, and no migration stands between them.
bool same_layout(const Place& in, const Type& stored, const Type& wanted) noexcept;

/// The data version at which a record or scope of the type `stored` was written.
std::uint32_t version_of(const Place& in, const Type& stored) noexcept;

enum class StepState : std::uint8_t { done, due, unclear };

/// Whether data of the type `stored` has had one of the steps of `wanted`.
StepState state_of(const Place& in, const Type& stored, const Type& wanted,
                   Migration step) noexcept;

/// Whether the step is due on the value. If that is unclear it is not, and the read fails.
bool should_run(const Place& in, const Type& wanted, Migration step) noexcept;

/// The version of a step that a later build gave this struct, or 0. Its fields may mean something
/// else there.
std::uint32_t unknown_migration(const Place& in, const Type& stored, const Type& wanted) noexcept;

/// What is inside any optionals and owners. Its type is null if one of them is empty, or if it is a
/// null reference.
Place unwrapped(const Place& place) noexcept;

/// The number of the object that a reference points to, from 1 to `object_count`. It is 0 for any
/// other value, and for a reference that is null or whose object is lost.
std::uint32_t identity_of(const Place& reference) noexcept;
/// That object, or nothing.
Place target_of(const Place& reference) noexcept;
/// Whether a reference points to an object that its section lacks, as a salvaged one may.
bool is_lost(const Place& reference) noexcept;
std::uint32_t object_count(const Index& index) noexcept;
/// An object of the section of `in`, or nothing.
Place object_at(const Place& in, std::uint32_t number) noexcept;
/// The number of the object that a value lies in, unless the way to it is from the root. Then 0.
std::uint32_t object_around(const Place& value) noexcept;

/// The number of members or elements; of an optional, 0 or 1; otherwise 0.
std::uint32_t size_of(const Place& place) noexcept;

struct FoundMember {
  Place place;
  /// Among the owner's fields, or its entries as written.
  std::uint32_t ordinal = 0;
};
FoundMember find_member(const Place& owner, KeyId key) noexcept;

/// The same, in few enough bytes to come back in registers.
struct TypeAt {
  const Type* type = nullptr;
  Position at;
};
TypeAt locate_member(const Place& owner, KeyId key) noexcept;

/// Nothing if `index` is past the end.
Place find_element(const Place& owner, std::uint32_t index) noexcept;

/// Walks the members of a scope or record in stored order: `while (walk.next())`.
class MemberWalk {
 public:
  explicit MemberWalk(const Place& owner) noexcept : place_(owner.inner(nullptr, owner.at)) {
    if (owner.kind() == Kind::record) {
      fields_ = owner.type->fields;
      end_ = static_cast<std::uint32_t>(owner.type->fields.size());
    } else if (const Type* table = table_of(owner)) {
      fields_ = table->fields;
      end_ = static_cast<std::uint32_t>(table->fields.size());
      place_.at = owner.index->values_of(*table, owner.at);
      is_row_ = true;
    } else if (owner.kind() == Kind::scope) {
      const Node& node = owner.index->node_at(owner.at);
      entries_ = owner.index->entries_of(node);
      end_ = node.entry_count;
    }
  }

  HITCHLESS_INLINE bool next() noexcept {
    if (fields_.size() != 0) {
      if (next_ == end_) return false;
      if (next_ != 0) place_.at = skip(*place_.index, *place_.type, place_.at);
      key_ = fields_[next_].key;
      place_.type = fields_[next_++].type;
      return true;
    }
    while (next_ != end_) {
      const Entry& entry = entries_[next_++];
      if (entry.state != Entry::State::live) continue;
      key_ = place_.index->key_of(entry);
      place_.type = place_.index->type_of(entry);
      place_.at = entry.at;
      return true;
    }
    return false;
  }

  [[nodiscard]] const Place& place() const noexcept { return place_; }
  [[nodiscard]] KeyId key() const noexcept { return key_; }
  [[nodiscard]] std::uint32_t ordinal() const noexcept { return next_ - 1; }
  [[nodiscard]] std::string_view name() const noexcept {
    return fields_.size() != 0 && !is_row_ ? fields_[ordinal()].name
                                           : recorded_name(*place_.index, key_);
  }

 private:
  Place place_;
  KeyId key_;
  View<const Field> fields_;
  View<const Entry> entries_;
  std::uint32_t next_ = 0;
  std::uint32_t end_ = 0;
  bool is_row_ = false;
};

/// Elements that lie one after another. An array is one run, a range one for each part.
struct Run {
  Position at;
  std::uint32_t count = 0;
};
std::uint32_t run_count(const Place& owner) noexcept;
Run run_at(const Place& owner, std::uint32_t run) noexcept;

/// Walks the elements of an array, blob or optional by index: `while (walk.next())`.
class ElementWalk {
 public:
  explicit ElementWalk(const Place& owner) noexcept
      : owner_(owner), place_(owner), runs_(run_count(owner)) {}

  HITCHLESS_INLINE bool next() noexcept {
    if (left_ != 0) {
      --left_;
      place_.at = skip(*place_.index, *place_.type, place_.at);
      return true;
    }
    while (next_run_ != runs_) {
      const Run run = run_at(owner_, next_run_++);
      if (run.count == 0) continue;
      left_ = run.count - 1;
      place_.type = owner_.type->element;
      place_.at = run.at;
      return true;
    }
    return false;
  }

  [[nodiscard]] const Place& place() const noexcept { return place_; }

 private:
  Place owner_;
  Place place_;
  std::uint32_t runs_;
  std::uint32_t next_run_ = 0;
  std::uint32_t left_ = 0;
};

}  // namespace hitchless::detail

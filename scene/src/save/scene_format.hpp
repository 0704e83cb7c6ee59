// The layout of a scene's section, which docs/scenes.md describes.
#pragma once

#include "world/world_data.hpp"

namespace hitchless::detail {

inline constexpr Key state_key = "state";
inline constexpr SavedAt authored_state{SaveMode::normal, {}, {}, true, true};
SavedAt saved_now(const WorldData& world, SaveMode mode);
void write_saved_at(Writer& out, const SavedAt& saved);
SavedAt read_saved_at(const Reader& in);

/// As a set, since the order in which they came is no part of the state.
void write_ids(Writer& out, const Key& key, std::span<const std::uint64_t> ids);
/// Adds those of an array. False if memory ran out.
[[nodiscard]] bool read_ids(const Value& list, IdSet& ids);
void write_destroyed(Writer& out, const IdSet& destroyed);
Result<void> read_destroyed(const Reader& in, IdSet& destroyed);

/// An object's place among those that are sent to another scene.
enum class Journey : std::uint8_t { none, leads, follows };

HITCHLESS_INLINE void write_origin(Writer& out, std::uint64_t prefab, Origin origin) {
  if (prefab != 0) out.write("prefab", prefab);
  if (origin != usual_origin(prefab)) out.write("origin", static_cast<std::uint8_t>(origin));
}

/// Who makes the object, and where it hangs.
HITCHLESS_INLINE void write_lineage(Writer& out, const ObjectData& object, Journey journey) {
  const bool moves = journey != Journey::none && object.origin == Origin::authored;
  write_origin(out, object.prefab, moves ? Origin::moved : object.origin);
  if (object.parent != 0 && journey != Journey::leads) {
    out.write("parent", object.parent);
    if (object.order != 0) out.write("order", object.order);
  }
}

/// Writes nothing if its rules leave it out.
void write_object(Writer& out, WorldData& world, std::uint32_t slot, SaveMode mode,
                  const SaveRules& mode_rules, Journey journey);

/// The same in fewer instructions, for an object that stays in its scene and is only a value.
/// False, with nothing written, for any other.
HITCHLESS_INLINE bool try_write_value_object(Writer& out, ObjectData& object,
                                             const SaveRules& mode_rules) {
  const Operations& operations = *object.operations;
  if (object.details || object.stand_in || object.awaits_restore || !mode_rules.saved ||
      operations.value.write == nullptr || operations.write_traits != nullptr) {
    return false;
  }
  object.in_play = true;
  out.scope(Key::number(object.id), [&](Writer& fields) HITCHLESS_INLINE_LAMBDA {
    write_lineage(fields, object, Journey::none);
    operations.value.write(encoder_of(fields), state_key, object.self);
  });
  return true;
}

/// Copies a stored object with its data version, and if they are given, with another origin or
/// the lost parts of a live one.
void write_stored_object(Writer& out, KeyId id, const Place& stored,
                         std::optional<Origin> origin = {}, const Details* live = nullptr);
/// A record that only has the object made.
void write_unsaved_object(Writer& out, std::uint64_t id, std::uint64_t prefab, Origin origin);

/// Nothing unless the member is a scope. Each entry of a scope takes bytes of the file, whereas a
/// record could repeat a long list of empty fields for free.
Place scope_in(const Place& owner, const Key& key) noexcept;

/// Whether this entry of a scene's section is an object.
inline bool is_stored_object(const MemberWalk& entry) noexcept {
  return entry.key().is_number && entry.key().value != 0 && entry.place().kind() == Kind::scope;
}

/// A stored object. Its views are valid while the document lives.
class ObjectRecord {
 public:
  ObjectRecord() noexcept = default;
  explicit ObjectRecord(const Place& stored) { read(stored); }
  /// For a new one.
  HITCHLESS_INLINE void read(const Place& stored) {
    data_version_ = stored.data_version;
    index_ = stored.index;
    type_ = stored.type;
    at_ = stored.at;
    const Type* table = table_of(stored);
    if (table != nullptr && table->fields.size() == 1 && table->fields[0].key == id_of(state_key)) {
      state_type_ = table->fields[0].type;
      state_at_ = index_->values_of(*table, at_);
    } else {
      read_entries();
    }
  }

  /// With the object's own data version, and no read options.
  [[nodiscard]] Place place() const noexcept { return {index_, type_, at_, {}, data_version_}; }
  /// The object's own value, if it has one.
  [[nodiscard]] HITCHLESS_INLINE Place state() const noexcept {
    return {state_type_ != nullptr ? index_ : nullptr, state_type_, state_at_, {}, data_version_};
  }
  [[nodiscard]] std::string_view socket() const {
    return has_socket ? Reader(place()).get("socket", "") : std::string_view();
  }
  /// Adds them. False if memory ran out.
  [[nodiscard]] bool read_lost_parts(IdSet& lost) const;
  /// Whether it is a root, and has neither components nor anything to do with parts.
  [[nodiscard]] bool stands_alone() const noexcept {
    return (parent | order | part_of) == 0 && !has_socket && !has_lost_parts && !has_components;
  }

  std::uint64_t prefab = 0;
  std::uint64_t parent = 0;
  std::uint64_t order = 0;
  std::uint64_t part_of = 0;
  Origin origin = Origin::authored;
  bool has_socket : 1 = false;
  bool has_lost_parts : 1 = false;
  bool has_components : 1 = false;
  bool has_removed : 1 = false;

 private:
  void read_entries();

  // Much smaller than two `Place`s, since a load holds one for each object.
  std::uint32_t data_version_ = 0;
  const Index* index_ = nullptr;
  const Type* type_ = nullptr;
  const Type* state_type_ = nullptr;
  Position at_;
  Position state_at_;
};

/// The value in an entry of "unclaimed", with its own data version.
Place value_of_unclaimed(const Place& entry);
/// What a component has stored in the object, with its own data version.
Place find_stored_component(const ObjectRecord& object, KeyId key);
/// Calls `visit(key, place)` for each of them.
template <std::invocable<KeyId, const Place&> Visit>
void each_stored_component(const ObjectRecord& object, Visit&& visit) {
  if (!object.has_components) return;
  for (MemberWalk walk(scope_in(object.place(), "components")); walk.next();)
    visit(walk.key(), walk.place());
  for (MemberWalk walk(scope_in(object.place(), "unclaimed")); walk.next();)
    visit(walk.key(), value_of_unclaimed(walk.place()));
}

}  // namespace hitchless::detail

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/read/load_record.hpp>

namespace hitchless::detail {
namespace {

const FieldKey* find_key(std::span<const FieldKey> keys, KeyId key) {
  const auto found = std::lower_bound(keys.begin(), keys.end(), key,
                                      [](const FieldKey& one, KeyId id) { return one.key < id; });
  return found != keys.end() && found->key == key ? &*found : nullptr;
}

bool has_newer_key(const Place& in, const RecordPlan& plan, const FieldKey& former) {
  for (const FieldKey& other : plan.keys) {  // NOLINT(readability-use-anyofallof)
    if (other.field == former.field && other.rank < former.rank &&
        find_member(in, other.key).place.type != nullptr) {
      return true;
    }
  }
  return false;
}

template <std::invocable<std::size_t, const Place&> Note>
void match_members(const Place& in, const RecordPlan& plan, const Note& note) {
  const LoadReport* const report = in.options.report;
  if (report != nullptr) report_opened(in);
  const std::span<const Field> fields = plan.type->fields;
  // Members mostly come in the order of the fields.
  std::size_t next = 0;
  for (MemberWalk walk(in); walk.next();) {
    if (next == fields.size() || fields[next].key != walk.key()) {
      const FieldKey* key = find_key(plan.keys, walk.key());
      if (key == nullptr || (key->rank != 0 && has_newer_key(in, plan, *key))) continue;
      next = key->field;
    }
    if (report != nullptr) report_taken(in, walk.ordinal(), {fields[next].key, fields[next].name});
    note(next++, walk.place());
  }
}

/// Whether a scope is a variant or a pointer to a base class, with its one entry under the name of
/// that entry's type. As a struct it would seem to lack every field, and its value would be
/// dropped.
bool is_choice(const Place& in, const RecordPlan& plan) {
  if (in.kind() != Kind::scope || size_of(in) != 1) return false;
  MemberWalk entry(in);
  entry.next();
  if (find_key(plan.keys, entry.key()) != nullptr) return false;
  const Type& held = *entry.place().type;
  return entry.key() ==
         KeyId{hash_name(held.name.empty() ? to_string(held.kind) : held.name), false};
}

HITCHLESS_NOINLINE bool load_gathered(const Place& in, const RecordPlan& plan, void* object,
                                      std::span<FieldSource> sources, const Defaults* defaults) {
  const View<FieldSource> by_field(sources);
  std::fill(sources.begin(), sources.end(), FieldSource{nullptr, 0, 0});
  const auto note = [&](std::size_t field, const Place& stored) {
    by_field[field] = {stored.type, stored.at.offset, stored.at.node};
  };
  const bool is_list = plan.type->role != Role::none && in.has_elements();
  if (in.has_members()) {
    match_members(in, plan, note);
  } else if (is_list && size_of(in) <= sources.size()) {
    std::size_t field = 0;
    for (ElementWalk walk(in); walk.next();) note(field++, walk.place());
  } else if (plan.base_field < sources.size()) {
    note(plan.base_field, in);
  } else {
    return false;
  }

  Place stored = in;
  stored.is_intensity = is_color(*in.type, *plan.type);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    stored.type = sources[i].type;
    stored.at = {sources[i].offset, sources[i].node};
    if (stored.type != nullptr || defaults != nullptr) plan.loaders[i](stored, object, defaults);
  }

  for (std::size_t i = 0; in.options.report != nullptr && i < sources.size(); ++i) {
    const Field& field = plan.type->fields[i];
    if (sources[i].type != nullptr) continue;
    report_defaulted(in,
                     in.has_members() ? KeyView{field.key, field.name} : KeyView{{i, true}, {}});
  }
  return true;
}

}  // namespace

bool load_record(const Place& in, const RecordPlan& plan, void* object,
                 std::span<FieldSource> sources, const Defaults* defaults) {
  HITCHLESS_ASSERT(sources.size() == plan.loaders.size());
  if (is_choice(in, plan)) return false;
  const bool by_scale = is_color(*in.type, *plan.type);
  // Mostly nothing can tell in which order the fields load, and they need not be gathered first.
  if (in.has_members() && !plan.is_ordered && !by_scale && defaults == nullptr &&
      in.options.report == nullptr) {
    match_members(in, plan, [&](std::size_t field, const Place& stored) {
      plan.loaders[field](stored, object, nullptr);
    });
    return true;
  }
  return load_gathered(in, plan, object, sources, defaults);
}

bool RecordTranslation::prepare(const Place& array, const RecordPlan& plan,
                                std::span<const FieldUnpacker> unpackers) {
  if (array.kind() != Kind::array || array.options.report != nullptr || size_of(array) < 2)
    return false;
  const Type& record = *array.type->element;
  const bool is_flat = record.fixed_size != 0 || !record.steps.empty();
  if (record.kind != Kind::record || !is_flat || record.fields.size() > moves_.size()) return false;
  if (unknown_migration(array, record, *plan.type) != 0) return false;

  field_ = find_element(array, 0);
  field_.is_intensity = is_color(record, *plan.type);
  for (const Field& stored : record.fields) {
    Move& move = moves_[move_count_++];
    move = {stored.type, nullptr, nullptr};
    const FieldKey* key = find_key(plan.keys, stored.key);
    if (key == nullptr || (key->rank != 0 && has_newer_key(field_, plan, *key))) continue;
    const FieldUnpacker own = unpackers[key->field];
    if (own != nullptr && same_layout(array, *stored.type, *plan.type->fields[key->field].type)) {
      move.unpack = own;
    } else {
      move.load = plan.loaders[key->field];
    }
  }
  return true;
}

void RecordTranslation::load(Position& at, void* object) {
  const ByteView bytes = field_.index->bytes;
  Unpacker next(bytes, at.offset);
  for (const Move& move : std::span(moves_).first(move_count_)) {
    if (move.unpack != nullptr) {
      next = move.unpack(next, object);
      continue;
    }
    field_.type = move.stored;
    field_.at = {static_cast<std::uint32_t>(next.offset_in(bytes)), at.node};
    if (move.load != nullptr) move.load(field_, object, nullptr);
    next = Unpacker(bytes, skip(*field_.index, *move.stored, field_.at).offset);
  }
  at.offset = static_cast<std::uint32_t>(next.offset_in(bytes));
}

bool is_numbered_scope(const Place& in) noexcept {
  if (in.kind() != Kind::scope) return false;
  if (counts_from_zero(in)) return true;
  const std::uint32_t count = size_of(in);
  for (MemberWalk walk(in); walk.next();) {
    if (!walk.key().is_number || walk.key().value >= count) return false;
  }
  return true;
}

}  // namespace hitchless::detail

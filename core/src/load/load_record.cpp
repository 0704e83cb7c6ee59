#include <hitchless/core/detail/read/load_record.hpp>

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/scratch.hpp>
#include <hitchless/core/detail/read/spellings.hpp>

#include <algorithm>
#include <new>
#include <optional>

#include "load/load_steps.hpp"

namespace hitchless::detail {
namespace {

std::optional<FieldKey> find_key(const RecordPlan& plan, KeyId key) {
  const View<const Field> fields(plan.type->fields);
  const std::span<const std::uint16_t> by_key = plan.type->by_key;
  const auto own =
      std::lower_bound(by_key.begin(), by_key.end(), key,
                       [&](std::uint16_t field, KeyId id) { return fields[field].key < id; });
  if (own != by_key.end() && fields[*own].key == key)
    return FieldKey{key.value, key.is_number, *own, 0};
  const auto former = std::lower_bound(plan.former_keys.begin(), plan.former_keys.end(), key,
                                       [](const FieldKey& one, KeyId id) { return one.id() < id; });
  if (former != plan.former_keys.end() && former->id() == key) return *former;
  return std::nullopt;
}

bool has_newer_key(const Place& in, const RecordPlan& plan, const FieldKey& former) {
  const auto is_stored = [&](KeyId key) { return find_member(in, key).place.type != nullptr; };
  return is_stored(plan.type->fields[former.field].key) ||
         std::any_of(plan.former_keys.begin(), plan.former_keys.end(), [&](const FieldKey& other) {
           return other.field == former.field && other.rank < former.rank && is_stored(other.id());
         });
}

/// A scope's values that are numbered from 0, such as the unnamed ones of a cereal function, have
/// only their order to go by. One that no field takes may be meant for a field that got nothing, or
/// got its neighbour. A hook that then reads it makes up for the refusal.
HITCHLESS_NOINLINE void refuse_unnamed_values(const Place& in, const RecordPlan& plan) {
  static constexpr Type wanted{
      .kind = Kind::record,
      .name = "any field, since it has no name. Give its field .formerly(Key::number(n))"};
  const auto has_id = [](const Field& field) { return field.key.is_number; };
  if (in.kind() != Kind::scope || find_member(in, {0, true}).place.type == nullptr ||
      std::any_of(plan.type->fields.begin(), plan.type->fields.end(), has_id)) {
    return;
  }
  // A read tells only so many losses apart, and could not see a hook make up for more.
  int left = 12;
  for (MemberWalk walk(in); left != 0 && walk.next();) {
    if (!walk.key().is_number || find_key(plan, walk.key())) continue;
    report_refused(walk.place(), wanted);
    --left;
  }
}

template <std::invocable<std::size_t, const Place&> Note>
void match_members(const Place& in, const RecordPlan& plan, const Note& note) {
  const LoadReport* const report = in.options.report;
  if (report != nullptr) report_opened(in);
  const std::span<const Field> fields = plan.type->fields;
  // Members mostly come in the order of the fields.
  std::size_t next = 0;
  std::size_t found_by_name = 0;
  bool has_stray_number = false;
  for (MemberWalk walk(in); walk.next();) {
    if (next == fields.size() || fields[next].key != walk.key()) {
      auto key = find_key(plan, walk.key());
      if (!key && in.kind() == Kind::scope)
        key = find_key(plan, key_of_named_field(walk, *plan.type));
      has_stray_number = has_stray_number || (!key && walk.key().is_number);
      if (!key || (key->rank != 0 && has_newer_key(in, plan, *key))) continue;
      next = key->field;
    }
    if (report != nullptr) report_taken(in, walk.ordinal(), {fields[next].key, fields[next].name});
    found_by_name += walk.key().is_number ? 0U : 1U;
    note(next++, walk.place());
  }
  if (has_stray_number && found_by_name < fields.size()) refuse_unnamed_values(in, plan);
}

/// Whether a scope is a variant or a pointer to a base class, with its one entry under the name of
/// that entry's type. As a struct it would seem to lack every field, and its value would be
/// dropped.
bool is_choice(const Place& in, const RecordPlan& plan) {
  if (in.kind() != Kind::scope || size_of(in) != 1) return false;
  MemberWalk entry(in);
  entry.next();
  if (find_key(plan, entry.key())) return false;
  const Type& held = *entry.place().type;
  return entry.key() ==
         KeyId{hash_name(held.name.empty() ? to_string(held.kind) : held.name), false};
}

/// Whether a loosely typed section gives the fields in order. A list of unlike values is a scope.
bool lists_fields(const Place& in, const RecordPlan& plan) {
  if (in.kind() == Kind::record || !is_loose(in) || plan.base_field < plan.fields.size())
    return false;
  return in.kind() == Kind::array || (size_of(in) != 0 && is_numbered_scope(in));
}

/// Whether the numbers in a record convert by scale.
bool is_color(const Type& stored, const Type& wanted) noexcept {
  return stored.role == Role::color || wanted.role == Role::color;
}

/// For `Missing::reset`: the default of each field, in the enclosing struct's default or else in a
/// struct that is constructed when it is first needed.
class FieldDefaults {
 public:
  FieldDefaults(const RecordPlan& plan, const Defaults* enclosing,
                std::span<void*> addresses) noexcept
      : plan_(plan), enclosing_(enclosing), addresses_(addresses) {}
  FieldDefaults(const FieldDefaults&) = delete;
  FieldDefaults& operator=(const FieldDefaults&) = delete;
  ~FieldDefaults() {
    if (own_ != nullptr) plan_.set_alive(own_, false);
    if (heap_ != nullptr) ::operator delete(heap_, std::align_val_t{plan_.alignment});
  }

  /// Null if there is none.
  void* of(std::size_t field) {
    if (whole_ == nullptr) {
      whole_ = enclosing_ != nullptr ? enclosing_->find() : nullptr;
      if (whole_ == nullptr) whole_ = construct();
      if (whole_ == nullptr) return nullptr;
      plan_.locate(whole_, addresses_);
    }
    return addresses_[field];
  }

 private:
  void* construct() {
    if (plan_.set_alive == nullptr) return nullptr;
    void* room = small_.data();
    if (plan_.size > small_.size() || plan_.alignment > alignof(std::max_align_t)) {
      if (heap_ == nullptr) heap_ = ::operator new(plan_.size, std::align_val_t{plan_.alignment});
      room = heap_;
    }
    plan_.set_alive(room, true);
    return own_ = room;
  }

  alignas(std::max_align_t) std::array<std::byte, max_size_on_stack> small_;
  const RecordPlan& plan_;
  const Defaults* enclosing_;
  std::span<void*> addresses_;
  void* heap_ = nullptr;
  void* own_ = nullptr;
  void* whole_ = nullptr;
};

/// Loads each field from its source, and resets those that have none or are refused.
HITCHLESS_NOINLINE void load_or_reset(Place& stored, const RecordPlan& plan,
                                      const Defaults* enclosing,
                                      std::span<const FieldSource> sources,
                                      std::span<void*> addresses) {
  FieldDefaults all(plan, enclosing, addresses.subspan(sources.size()));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    stored.type = sources[i].type;
    stored.at = {sources[i].offset, sources[i].node};
    const auto find = [&] { return all.of(i); };
    const Defaults defaults(find);
    const FieldLoader& field = *plan.fields[i];
    if (stored.type != nullptr && load_value(stored, *field.loader, addresses[i], &defaults))
      continue;
    if (void* its_default = find()) field.reset(addresses[i], its_default, *field.loader);
  }
}

HITCHLESS_NOINLINE bool load_gathered(const Place& in, const RecordPlan& plan,
                                      const Defaults* enclosing, std::span<FieldSource> sources,
                                      std::span<void*> addresses) {
  const View<FieldSource> by_field(sources);
  std::fill(sources.begin(), sources.end(), FieldSource{nullptr, 0, 0});
  const auto note = [&](std::size_t field, const Place& stored) {
    by_field[field] = {stored.type, stored.at.offset, stored.at.node};
  };
  const bool is_list = plan.type->role != Role::none && in.has_elements();
  if (lists_fields(in, plan)) {
    std::size_t field = 0;
    if (size_of(in) > sources.size()) return false;
    for_each_element(in, [&](const Place& stored) { note(field++, stored); });
  } else if (in.has_members()) {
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
  if (in.options.missing == Missing::reset) {
    load_or_reset(stored, plan, enclosing, sources, addresses);
  } else {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      stored.type = sources[i].type;
      stored.at = {sources[i].offset, sources[i].node};
      if (stored.type != nullptr)
        load_value(stored, *plan.fields[i]->loader, addresses[i], nullptr);
    }
  }

  for (std::size_t i = 0; in.options.report != nullptr && i < sources.size(); ++i) {
    const Field& field = plan.type->fields[i];
    if (sources[i].type != nullptr) continue;
    report_defaulted(in,
                     in.has_members() ? KeyView{field.key, field.name} : KeyView{{i, true}, {}});
  }
  return true;
}

HITCHLESS_NO_FRAME bool load_fields(const Place& in, const RecordPlan& plan,
                                    const Defaults* enclosing, std::span<FieldSource> sources,
                                    std::span<void*> addresses) {
  const auto load = [&](std::size_t field, const Place& stored) {
    const Loader& loader = *plan.fields[field]->loader;
    if (loader.builtin_id == stored.type->id && loader.builtin_id != 0 &&
        loader.unpack != nullptr) {
      Unpacker at = stored.unpacker();
      unpack_with(at, loader, addresses[field]);
    } else {
      load_value(stored, loader, addresses[field], nullptr);
    }
  };
  if (is_choice(in, plan)) return false;
  // Mostly the fields can load as they come, and need not be gathered first.
  if (in.has_members() && !lists_fields(in, plan) && in.options.missing != Missing::reset &&
      in.options.report == nullptr && !is_color(*in.type, *plan.type) &&
      (!plan.is_ordered || same_keys(*in.index, *in.type, *plan.type))) {
    match_members(in, plan, load);
    return true;
  }
  return load_gathered(in, plan, enclosing, sources, addresses);
}

/// A `Guid` or a colour from text.
HITCHLESS_NOINLINE bool load_from_text(const Place& in, const RecordPlan& plan,
                                       std::span<FieldSource> sources, std::span<void*> addresses) {
  auto load = [&](const Place& list) {
    return load_gathered(list, plan, nullptr, sources, addresses);
  };
  const auto call = [](const Place& list, void* erased) {
    return (*static_cast<decltype(load)*>(erased))(list);
  };
  return load_respelled(in, *plan.type, call, &load);
}

/// What becomes of one stored field of every element. Without a loader it is skipped.
struct FieldMove {
  const Type* stored;
  const Loader* loader;
  bool is_own_layout;
  std::size_t field;
};
constexpr std::size_t max_translated_fields = 64;

}  // namespace

bool load_record(const Place& in, const RecordPlan& plan, void* object, const Defaults* enclosing,
                 std::span<FieldSource> sources, std::span<void*> addresses) {
  HITCHLESS_ASSERT(sources.size() == plan.fields.size() && addresses.size() == 2 * sources.size());
  if (plan.locate != nullptr) plan.locate(object, addresses);
  if (!load_fields(in, plan, enclosing, sources, addresses))
    return load_from_text(in, plan, sources, addresses);
  if (!in.type->migrations.empty()) [[unlikely]] {
    if (const std::uint32_t version = unknown_migration(in, *in.type, *plan.type); version != 0)
      report_unknown_migration(in, version);
  }
  return true;
}

void reset_record(const RecordPlan& plan, void* object, void* its_default,
                  std::span<void*> addresses) {
  const std::size_t count = plan.fields.size();
  plan.locate(object, addresses);
  plan.locate(its_default, addresses.subspan(count));
  for (std::size_t i = 0; i < count; ++i)
    plan.fields[i]->reset(addresses[i], addresses[count + i], *plan.fields[i]->loader);
}

Unpacker unpack_record(Unpacker at, const RecordPlan& plan, void* object,
                       std::span<void*> addresses) {
  HITCHLESS_ASSERT(addresses.size() == plan.fields.size());
  plan.locate(object, addresses);
  const std::span<const FieldLoader* const> fields = plan.fields;
  for (std::size_t i = 0; i < fields.size(); ++i) unpack_with(at, *fields[i]->loader, addresses[i]);
  return at;
}

HITCHLESS_NOINLINE bool translate_list(const Place& array, const ListLoader& loader, void* list) {
  const RecordPlan& plan = *loader.element->plan;
  const Type& record = *array.type->element;
  const bool is_flat = record.fixed_size != 0 || !record.steps.empty();
  if (array.options.report != nullptr || size_of(array) < 2 || record.kind != Kind::record ||
      !is_flat || std::max(record.fields.size(), plan.fields.size()) > max_translated_fields ||
      unknown_migration(array, record, *plan.type) != 0) {
    return false;
  }

  Place field = find_element(array, 0);
  field.is_intensity = is_color(record, *plan.type);
  std::array<FieldMove, max_translated_fields> all_moves;
  const std::span<FieldMove> moves = std::span(all_moves).first(record.fields.size());
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Field& stored = record.fields[i];
    moves[i] = {stored.type, nullptr, false, 0};
    const auto key = find_key(plan, stored.key);
    if (!key || (key->rank != 0 && has_newer_key(field, plan, *key))) continue;
    const Loader* own = plan.fields[key->field]->loader;
    moves[i] = {stored.type, own, can_unpack(array, *stored.type, *own), key->field};
  }

  const ByteView bytes = array.index->bytes;
  std::array<void*, max_translated_fields> addresses;
  loader.restart(list, size_of(array));
  for (std::uint32_t i = 0, runs = run_count(array); i < runs; ++i) {
    Run run = run_at(array, i);
    for (Unpacker next(bytes, run.at.offset); run.count != 0; --run.count) {
      plan.locate(loader.add(list), addresses);
      for (const FieldMove& move : moves) {
        if (move.is_own_layout) {
          unpack_with(next, *move.loader, addresses[move.field]);
          continue;
        }
        field.type = move.stored;
        field.at = {static_cast<std::uint32_t>(next.offset_in(bytes)), run.at.node};
        if (move.loader != nullptr) load_value(field, *move.loader, addresses[move.field], nullptr);
        next = Unpacker(bytes, skip(*field.index, *move.stored, field.at).offset);
      }
    }
  }
  return true;
}

}  // namespace hitchless::detail

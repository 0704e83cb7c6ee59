#include <hitchless/core/detail/write/saver.hpp>

#include <hitchless/core/detail/mapping/map_record.hpp>

#include <cstring>
#include <functional>

#include "mapping/element_steps.hpp"

namespace hitchless::detail {
namespace {

/// `EntryHeader::put_alone`, for a type that is known only at run time.
void put_header_of(Encoder& out, const KeyView& key, const Type& type) {
  const auto line = static_cast<std::uint8_t>(std::hash<const Type*>()(&type) / alignof(Type));
  if (out.types().is_cached(&type, line)) [[likely]] {
    const std::uint16_t tag = wire::tag_of(out.types().cached_id(line), key.id.is_number);
    const TableSlot* slot = out.slot();
    if (slot == nullptr && out.entry_room().fits(wire::entry_header_size)) {
      const Encoder::Mark end = out.mark_after(wire::entry_header_size);
      Backend::Cursor(out.bytes(), out.used()).put_tag_and_key(tag, key.id.value);
      out.advance_to(end);
      return;
    }
    if (slot != nullptr && out.entry_room().fits(type.fixed_size) &&
        ((slot->key == key.id.value && slot->types[key.id.is_number ? 1 : 0] == &type) ||
         out.switch_table(key.id.value, tag))) {
      out.take_slot(type.fixed_size != 0);
      return;
    }
  }
  out.put_entry_header(key, type, line);
}

template <class Bits>
HITCHLESS_INLINE void put_bits(Encoder& out, const void* number) {
  Bits bits = 0;
  std::memcpy(&bits, number, sizeof bits);
  put_value<Backend::Cursor>(out, bits);
}

/// The field or element at `index`.
HITCHLESS_NO_FRAME void put_part(Encoder& out, std::size_t index, const Saver& saver,
                                 const void* value) {
  if (saver.number_size == 4) {
    put_bits<std::uint32_t>(out, value);
  } else if (saver.number_size == 0) {
    if (!saver.packable) out.at_member(index);
    saver.put(out, value, saver);
  } else if (saver.number_size == 8) {
    put_bits<std::uint64_t>(out, value);
  } else if (saver.number_size == 1) {
    put_bits<std::uint8_t>(out, value);
  } else {
    put_bits<std::uint16_t>(out, value);
  }
}

struct SavedFields {
  static const Saver& part_of(const Saver* field) noexcept { return *field; }
  /// Any other struct is a level of its own.
  static const RecordSaver* of(const Saver& saver) noexcept {
    return saver.has_fields && saver.packable ? static_cast<const RecordSaver*>(&saver) : nullptr;
  }
};

/// False has done nothing.
HITCHLESS_NOINLINE bool put_by_steps(Encoder& out, ByteView objects, std::size_t object_size,
                                     const RecordSaver& saver) {
  ElementSteps<Saver, SavedFields> element;
  if (!element.prepare(saver, without_const(&objects[0]), object_size)) return false;
  const auto steps = element.steps();
  const std::size_t count = objects.size() / object_size;
  const bool is_level = !saver.packable;
  for (RunNotes notes(out, count); notes.done() != count && !out.failed();
       notes.add(out, saver.type)) {
    const ByteView object = objects.subview(notes.done() * object_size, object_size);
    if (count >= min_packed_run) {
      Backend::prefetch(&object[0], 128, 4096);
      Backend::prefetch(out.bytes().data(), 128, out.used() + 2048);
    }
    if (is_level) {
      out.at_member(notes.done());
      if (!out.enter()) break;
    }
    for (const auto& step : steps) {
      if (step.part != nullptr) {
        if (!step.part->packable) out.at_member(step.size);
        step.part->put(out, &object[step.offset], *step.part);
      } else if (step.size <= out.room()) [[likely]] {
        const Encoder::Mark end = out.mark_after(step.size);
        Backend::Cursor(out.bytes(), out.used())
            .put_bytes(object.subview(step.offset, step.size).span());
        out.advance_to(end);
      } else {
        out.put_bytes(object.subview(step.offset, step.size).span());
      }
    }
    if (is_level) out.leave();
  }
  return true;
}

}  // namespace

void write_entry(Encoder& out, std::uint64_t key, const char* name, KeyRest rest,
                 const Saver& saver, const void* value) {
  const KeyView view{{key, rest.is_number}, {name, rest.name_size}};
  Encoder::Unfinished unfinished(out);
  put_header_of(out, view, *saver.type);
  saver.put(out, value, saver);
  out.end_entry(Key(view), *saver.type);
  unfinished.done();
}

void put_record(Encoder& out, const void* object, const RecordSaver& saver,
                std::span<void*> addresses) {
  HITCHLESS_ASSERT(addresses.size() == saver.fields.size());
  if (!saver.packable && !out.enter()) return;
  saver.locate(without_const(object), addresses);
  const std::span<const Saver* const> fields = saver.fields;
  for (std::size_t i = 0; i < fields.size(); ++i) put_part(out, i, *fields[i], addresses[i]);
  if (!saver.packable) out.leave();
}

void put_optional(Encoder& out, const void* value, const Saver& saver) {
  put_value<Backend::Cursor>(out, value != nullptr);
  if (!out.enter()) return;
  if (value != nullptr) saver.put(out, value, saver);
  out.leave();
}

bool begin_list(Encoder& out, std::size_t count) {
  if (!out.check_elements(count)) return false;
  put_value<Backend::Cursor>(out, static_cast<std::uint32_t>(count));
  return out.enter();
}

void put_list(Encoder& out, std::span<const std::byte> objects, std::size_t object_size,
              const Saver& saver) {
  const std::size_t count = objects.empty() ? 0 : objects.size() / object_size;
  if (!begin_list(out, count)) return;
  const ByteView all(objects);
  if (count < min_elements_for_steps || !saver.has_fields ||
      !put_by_steps(out, all, object_size, static_cast<const RecordSaver&>(saver))) {
    for (RunNotes notes(out, count); notes.done() != count && !out.failed();
         notes.add(out, saver.type)) {
      out.at_member(notes.done());
      saver.put(out, &all[notes.done() * object_size], saver);
    }
  }
  out.leave();
}

void put_map_entry(Encoder& out, const void* key, const void* value, const MapSaver& saver,
                   RunNotes& notes) {
  out.at_member(notes.done());
  if (out.failed() || (!saver.entry_is_packable && !out.enter())) return;
  put_part(out, 0, *saver.key, key);
  put_part(out, 1, *saver.value, value);
  if (!saver.entry_is_packable) out.leave();
  notes.add(out, saver.entry);
}

}  // namespace hitchless::detail

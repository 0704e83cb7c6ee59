// Recursion here is as deep as the value, which the encoder bounds.
// NOLINTBEGIN(misc-no-recursion)
#include <hitchless/core/value_writer.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/read/spellings.hpp>
#include <hitchless/core/detail/write/objects.hpp>
#include <hitchless/core/path.hpp>

#include "base/key_text.hpp"
#include "explore/value_slot.hpp"
#include "read/numbers.hpp"
#include "read/stored_types.hpp"
#include "report/loss_log.hpp"
#include "write/buffer_runs.hpp"
#include "write/copy_entry.hpp"

namespace hitchless {
namespace detail {
namespace {

bool takes_parts(const Type& type, std::size_t count) {
  if (type.kind == Kind::optional) return count <= 1;
  if (type.kind == Kind::array) return true;
  return (type.kind == Kind::record || type.kind == Kind::fixed_array) &&
         count == member_count(type);
}

bool check_type(Encoder& out, StoredType type) {
  if (type.kind() == Kind::missing)
    out.fail({ErrorCode::invalid_argument, "a value's type is missing, or not defined"});
  return !out.failed();
}

}  // namespace

bool ValueSlot::begin(std::size_t size) {
  if (is_begun_ || position_ != out.position()) [[unlikely]]
    fail_misused(is_begun_ ? "it was written twice" : stray_write);
  is_begun_ = true;
  if (header_ != nullptr) put_passing_header(out, header_->key, type, header_->written_at, size);
  return !out.failed();
}

void ValueSlot::fail_unsuited(std::initializer_list<MessagePart> what) {
  const Error value(ErrorCode::mismatch, what);
  fail({ErrorCode::mismatch, {"cannot write ", value.message(), " as ", type_label(type)}});
}

void ValueSlot::fail(const Error& error) {
  if (out.failed()) return;
  const auto located = without_exceptions([&]() -> Result<void> {
    std::string path;
    const ValueSlot* slot = this;
    for (; slot->owner_ != nullptr; slot = slot->owner_) {
      const Type& owner = slot->owner_->type;
      if (owner.kind == Kind::record) {
        const Field& field = owner.fields[slot->index_];
        path.insert(0, '/' + key_step(Key(field.key), field.name));
      } else if (owner.kind != Kind::optional) {
        const std::string index = std::to_string(slot->index_);
        path.insert(0, owner.collection == Collection::list ? '/' + index : "/[" + index + ']');
      }
    }
    if (!slot->label_.empty()) return error.within({slot->label_, path});
    return error.within({key_step(Key(slot->header_->key.id), slot->header_->key.name), path});
  });
  out.fail(located.error());
}

}  // namespace detail

StoredType ValueWriter::type() const noexcept { return StoredType(&slot_.type); }
void ValueWriter::fail(const Error& error) { slot_.out.fail(error); }
bool ValueWriter::failed() const noexcept { return slot_.out.failed(); }

void ValueWriter::put_number(Kind kind, std::uint64_t bits) {
  const detail::Type& type = slot_.type.kind == Kind::duration ? *slot_.type.element : slot_.type;
  if (!detail::is_number(type.kind)) {
    slot_.fail_unsuited({"a number"});
    return;
  }
  const bool is_same = kind == type.kind || is_char_and_byte(type, *detail::builtin_type(kind));
  const auto fitting = is_same ? bits : detail::number_as(type.kind, kind, bits);
  if (!fitting) {
    slot_.fail_unsuited({"this ", to_string(kind)});
    return;
  }
  if (slot_.begin(type.fixed_size)) slot_.out.put_number(*fitting, type.fixed_size);
  slot_.end();
}

void ValueWriter::bytes(std::span<const std::byte> value) {
  if (slot_.type.kind != Kind::string && slot_.type.kind != Kind::blob) {
    slot_.fail_unsuited({"text or bytes"});
    return;
  }
  if (slot_.begin(4 + value.size()) && slot_.out.put_length(value.size()))
    slot_.out.put_bytes(value);
  slot_.end();
}

void ValueWriter::parts(std::size_t count, detail::WritePart part) {
  const detail::Type& type = slot_.type;
  detail::Encoder& out = slot_.out;
  if (!detail::takes_parts(type, count)) {
    slot_.fail_unsuited({count, " parts"});
    return;
  }
  if (!slot_.begin(type.fixed_size) || !put_count(out, type, count)) return;
  detail::Encoder::Unfinished unfinished(out);
  const detail::Nesting nesting(out, type);
  const auto write_part = [&](const detail::Type& its_type, std::size_t index) {
    detail::ValueSlot(slot_, its_type, index).fill([&](ValueWriter& inner) { part(inner, index); });
  };
  if (type.kind == Kind::record) {
    for (std::size_t i = 0; i < count && !out.failed(); ++i) write_part(*type.fields[i].type, i);
  } else {
    detail::ElementRuns runs(out, *type.element);
    for (std::size_t i = 0; i < count && !out.failed(); ++i) {
      write_part(*type.element, i);
      runs.add();
    }
    runs.finish();
  }
  unfinished.done();
  slot_.end();
}

void ValueWriter::scope(detail::CallbackRef<Writer&> body) {
  if (slot_.type.kind != Kind::scope) {
    slot_.fail_unsuited({"a scope"});
    return;
  }
  if (!slot_.begin(0)) return;
  detail::Encoder::Unfinished unfinished(slot_.out);
  detail::put_scope<detail::Backend::Cursor>(slot_.out, body);
  unfinished.done();
  slot_.end();
}

void ValueWriter::reference(std::uint32_t object) {
  if (slot_.type.kind != Kind::reference) {
    slot_.fail_unsuited({"a reference"});
    return;
  }
  if (object != 0 && (is_owner(slot_.type) || !is_object(slot_.out, object))) {
    slot_.fail_unsuited({"object ", object});
    return;
  }
  if (slot_.begin(sizeof object)) slot_.out.put_number(object, sizeof object);
  slot_.end();
}

void ValueWriter::copy(const Value& value) {
  const detail::Place& place = place_of(value);
  if (place.type != &slot_.type) {
    slot_.fail_unsuited({"a stored value of another type"});
    return;
  }
  // The type has been defined for this section's version, which decides what migrations are due.
  const bool has_version =
      !detail::is_builtin(place.kind()) && place.type->id != detail::reference_id;
  if (has_version && place.data_version != slot_.out.settings().data_version) {
    slot_.fail_unsuited({"a value of data version ", place.data_version});
    return;
  }
  if (slot_.begin(slot_.type.fixed_size)) copy_value(slot_.out, place);
  slot_.end();
}

void write_value(Writer& out, const Key& key, StoredType type, detail::WriteValue body) {
  detail::Encoder& encoder = encoder_of(out);
  if (!detail::check_type(encoder, type)) return;
  const detail::ValueSlot::Header header{detail::view_of(key)};
  detail::ValueSlot(encoder, *definition_of(type), {}, &header).fill(body);
  encoder.end_entry(key, *detail::builtin_type(Kind::scope));
}

std::uint32_t new_object(Writer& out) { return detail::new_object(encoder_of(out)); }

void write_objects(Writer& out, std::span<const std::uint32_t> objects, StoredType type,
                   detail::WritePart body) {
  detail::Encoder& encoder = encoder_of(out);
  if (!detail::check_type(encoder, type) || objects.empty()) return;
  const detail::Type& its_type = *definition_of(type);
  if (its_type.is_range) {
    out.fail({ErrorCode::invalid_argument, "an array that was written in parts is no object"});
    return;
  }
  detail::Encoder::Unfinished unfinished(encoder);
  begin_objects(encoder, objects, its_type);
  detail::ElementRuns runs(encoder, its_type);
  for (std::size_t i = 0; i < objects.size() && !out.failed(); ++i, runs.add())
    detail::ValueSlot(encoder, its_type, "an object").fill([&](ValueWriter& one) { body(one, i); });
  runs.finish();
  end_objects(encoder);
  unfinished.done();
}

void mark_loosely_typed(Writer& out) {
  encoder_of(out).put_lone_name(
      {{detail::Xxh64::of(detail::loose_mark), false}, detail::loose_mark});
}

bool is_loosely_typed(const Reader& reader) noexcept { return is_loose(place_of(reader)); }

}  // namespace hitchless
// NOLINTEND(misc-no-recursion)

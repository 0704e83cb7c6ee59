#include <hitchless/core/detail/write/encoder.hpp>

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/write/first_definitions.hpp>

#include <algorithm>

#include "objects/object_queue.hpp"

namespace hitchless::detail {
namespace {

// A second, independent hash lets through another name with the same key, for the reader to see.
std::uint64_t print_of_name(std::string_view name) {
  return checksum(std::as_bytes(std::span(name.data(), name.size())), 0);
}

std::uint8_t kind_byte(const Type& type, const EncoderSettings& settings) {
  if (type.is_range) return wire::range_kind;
  if (type.collection != Collection::list && settings.marks_collections)
    return type.collection == Collection::map ? wire::map_kind : wire::set_kind;
  return static_cast<std::uint8_t>(type.kind);
}

}  // namespace

void Encoder::begin(const EncoderSettings& settings) noexcept {
  HITCHLESS_ASSERT(buffer_ == nullptr);
  settings_ = settings;
  settings_.context = &empty_context;
  has_context_ = false;
  offer_context(settings.context);
}

void Encoder::start(BufferExchange& exchange, const EncoderSettings& settings) noexcept {
  begin(settings);
  exchange_ = &exchange;
  if (settings_.record_names) recent_names_.fill(0);
  if (!settings_.keeps_types) {
    types_.clear();
    definitions_size_ = 0;
    observed_types_ = count_observed_types();
  }
  pointer_depth_ = 0;
  if (objects_) objects_->clear();
  depth_ = 0;
  slots_ = {};
  steady_ = {};
  trials_.fill({});
  submitted_ = unfolded_at_ = 0;
  last_noted_type_ = nullptr;
  if (failed()) status_ = {};
}

void Encoder::start_failed(const EncoderSettings& settings, const Error& error) noexcept {
  begin(settings);
  status_ = error;
}

void Encoder::offer_context(const Context* context) noexcept {
  if (context != nullptr && !std::exchange(has_context_, true)) settings_.context = context;
}

Result<void> Encoder::finish() {
  if (objects_) objects_->finish(*this);
  drop_rows();
  if (const auto submitted = submit(); !submitted) fail(submitted.error());
  exchange_ = nullptr;
  unwatched_depth_ = 0;
  if (watcher_ != nullptr) std::exchange(watcher_, nullptr)->end_section(submitted_);
  // A copy of a success would take the room for the error along.
  if (!failed()) return {};
  return status_;
}

void Encoder::watch(EntryWatcher& watcher) noexcept {
  watcher_ = &watcher;
  unwatched_depth_ = EntryWatcher::every_depth;
}

std::uint64_t Encoder::bytes_written() const noexcept {
  return position() + (diverted_ ? diverted_->next - Backend::origin_of(diverted_->bytes) : 0);
}

void Encoder::begin_watched_entry(KeyView key, const Type& type) noexcept {
  unwatched_depth_ = watcher_->begin_entry(depth_, key, type, bytes_written());
  // The inline way into a row would open the inline path to its entries.
  if (unwatched_depth_ == EntryWatcher::every_depth) steady_ = {};
  set_limits();
}

void Encoder::end_watched_entry() noexcept {
  unwatched_depth_ = watcher_->end_entry(depth_, bytes_written());
  set_limits();
}

void Encoder::fail(const Error& error) {
  if (failed()) return;
  status_ = error;
  drop_rows();
  row_run_ = {};
  next_ = origin();
  static_cast<void>(submit());
}

void Encoder::fail_too_deep() {
  fail({ErrorCode::limit_exceeded,
        {"values are nested deeper than max_depth (", settings_.limits.max_depth, ")"}});
}

void Encoder::fail_interrupted() noexcept {
  fail({ErrorCode::cancelled, "an exception left a value half written"});
}

Result<void> Encoder::submit() {
  HITCHLESS_ASSERT(open_rows_ == 0);
  if (buffer_ == nullptr) return {};
  end_row_run();
  Buffer& buffer = *std::exchange(buffer_, nullptr);
  buffer.used = used();
  if (used() == 0) buffer.run_count = 0;
  submitted_ += used();
  bytes_ = {};
  next_ = limit_ = entry_limit_ = last_direct_row_ = 0;
  HITCHLESS_TRY(exchange_->submit(buffer));

  const std::uint64_t most =
      std::min<std::uint64_t>(settings_.limits.max_decoded_size, wire::max_section_size);
  if (submitted_ <= most) return {};
  return Error(ErrorCode::limit_exceeded,
               {"a section is larger than max_decoded_size (", most, " bytes)"});
}

bool Encoder::next_buffer() {
  if (const auto submitted = submit(); !submitted) fail(submitted.error());
  if (failed() || exchange_ == nullptr) return false;
  const auto buffer = exchange_->acquire();
  if (!buffer) {
    fail(buffer.error());
    return false;
  }
  buffer_ = *buffer;
  HITCHLESS_ASSERT(buffer_->bytes.size() >= min_buffer_size);
  buffer_->run_count = 0;
  bytes_ = buffer_->bytes;
  next_ = limit_ = origin();
  if (bytes_.size() > TableSet::row_window && !settings_.record_names &&
      settings_.limits.max_elements >= TableSet::max_row_size) {
    last_direct_row_ = next_ + bytes_.size() - TableSet::row_window;
  }
  return true;
}

// The inline path counts no elements. It cannot pass max_elements within that many bytes, though.
void Encoder::set_limits() noexcept {
  const std::size_t unchecked = std::max<std::size_t>(settings_.limits.max_elements, 4);
  const std::size_t left =
      open_rows_ != 0 ? rows_[0].start + TableSet::max_row_size - next_ : bytes_.size() - used();
  limit_ = next_ + std::min(left, unchecked);
  const bool is_watched = unwatched_depth_ == EntryWatcher::every_depth;
  entry_limit_ = settings_.record_names || is_watched ? 0 : limit_;
}

bool Encoder::make_room(std::uint64_t size) {
  if (!rows_have_room(size)) unfold_all();
  if (open_rows_ == 0 && buffer_ == nullptr && !next_buffer()) return false;
  // A large value is split rather than leave much of a buffer empty.
  if (size > bytes_.size() - used() && size <= bytes_.size() / 8 && !next_buffer()) return false;
  set_limits();
  return size <= room();
}

void Encoder::put_bytes(std::span<const std::byte> bytes) {
  if (!rows_have_room(bytes.size())) unfold_all();
  while (!bytes.empty()) {
    if (used() == bytes_.size() && !next_buffer()) return;
    const auto piece = bytes.first(std::min(bytes.size(), bytes_.size() - used()));
    if (open_rows_ == 0 && buffer_->is_cold) {
      Backend::copy_to_cold(piece, ahead(piece.size()));
    } else {
      std::copy(piece.begin(), piece.end(), ahead(piece.size()).span().begin());
    }
    next_ += piece.size();
    bytes = bytes.subspan(piece.size());
  }
  set_limits();
}

void Encoder::put_number(std::uint64_t bits, std::size_t size) {
  if (room() >= sizeof bits) [[likely]] {
    // What comes next overwrites the surplus.
    Backend::Cursor(bytes_, used()).put(bits);
    next_ += size;
    return;
  }
  std::array<std::byte, sizeof bits> little{};
  Backend::Cursor(little, 0).put(bits);
  put_bytes(std::span(little).first(size));
}

void Encoder::fail_too_many(std::uint64_t count) {
  fail({ErrorCode::limit_exceeded,
        {"a container of ", count, " elements is past max_elements (",
         settings_.limits.max_elements, ")"}});
}

bool Encoder::put_length(std::uint64_t size) {
  if (size > wire::max_section_size) {
    fail({ErrorCode::limit_exceeded,
          {"a string or blob of ", size, " bytes does not fit a section"}});
  }
  put_number(size, 4);
  return !failed();
}

HITCHLESS_INLINE void Encoder::put_name(std::string_view name) {
  if (name.size() > wire::max_name_size) name = {};
  put_number(name.size(), 2);
  if (!name.empty()) put_bytes(std::as_bytes(std::span(name.data(), name.size())));
}

// A name has two cells, since two that shared their only one would drive each other out.
bool Encoder::is_new_name(KeyView key) const noexcept {
  if (!settings_.record_names || key.id.is_number || key.name.empty()) return false;
  const std::uint64_t print = print_of_name(key.name);
  return recent_names_[static_cast<std::uint8_t>(key.id.value)] != print &&
         recent_names_[static_cast<std::uint8_t>(key.id.value >> 8)] != print;
}

void Encoder::put_key_name(KeyView key) {
  if (key.name.size() > wire::max_name_size) {
    fail({ErrorCode::limit_exceeded,
          {"a name of ", key.name.size(), " bytes is too long to record: ", key.name}});
    return;
  }
  std::uint64_t& first = recent_names_[static_cast<std::uint8_t>(key.id.value)];
  (first == 0 ? first : recent_names_[static_cast<std::uint8_t>(key.id.value >> 8)]) =
      print_of_name(key.name);
  put_number(wire::name_tag, 2);
  put_number(key.id.value, 8);
  put_name(key.name);
}

void Encoder::put_lone_name(KeyView key) {
  if (slot_ != nullptr) unfold_innermost();
  put_key_name(key);
}

void Encoder::record_names() noexcept {
  if (std::exchange(settings_.record_names, true)) return;
  recent_names_.fill(0);
  entry_limit_ = last_direct_row_ = 0;
}

HITCHLESS_INLINE void Encoder::put_type_reference(TypeTable::Versioned type, bool key_is_number) {
  if (type.type->kind >= Kind::boolean && type.type->kind < Kind::scope) {
    put_number(wire::tag_of(type.type->id, key_is_number), 2);
  } else if (const auto id = types_.id_of(type)) {
    put_number(wire::tag_of(*id, key_is_number), 2);
  } else {
    fail(id.error());
  }
}

void Encoder::put_history(const Type& type, std::uint32_t written_at) {
  if (!has_history(type) && written_at == section_version) return;
  put_number(wire::history_kind, 1);
  // A value that has been copied before keeps the version that it had then.
  put_number(type.written_at != section_version ? type.written_at : written_at, 4);
  put_number(type.migrations.size(), 2);
  for (const Migration step : type.migrations) {
    put_number(step.version, 4);
    put_number(step.owner, 4);
  }
}

void Encoder::put_definition(const Type& type, std::uint32_t written_at) {
  put_number(wire::define_tag, 2);
  if (type.kind == Kind::record || type.kind == Kind::scope) put_history(type, written_at);
  const bool owns = is_owner(type) || (type.observed != nullptr && is_observed(*type.observed));
  put_number(owns ? wire::owner_kind : kind_byte(type, settings_), 1);
  if (type.kind == Kind::scope) return;
  if (type.kind == Kind::record) {
    // Every step runs on data without a version, so that needs no mark.
    const bool is_versioned =
        settings_.data_version != 0 || written_at != section_version || has_history(type);
    const bool is_marked =
        is_versioned && type.lists_migrations && type.migrations.empty() && type.role == Role::none;
    put_number(is_marked ? wire::no_migrations_role : static_cast<std::uint8_t>(type.role), 1);
    put_name(settings_.shape_names ? type.name : std::string_view());
    put_number(type.fields.size(), 2);
    for (const Field& field : type.fields) {
      put_type_reference({field.type, written_at}, field.key.is_number);
      put_number(field.key.value, 8);
      put_name(settings_.shape_names ? field.name : std::string_view());
    }
    return;
  }
  put_type_reference({type.element, written_at}, false);
  if (type.kind == Kind::fixed_array) put_number(type.length, 4);
  if (type.kind == Kind::duration) {
    put_number(type.numerator, 8);
    put_number(type.denominator, 8);
  }
}

void Encoder::put_definitions() {
  const std::uint64_t start = position();
  for (auto next = types_.take_undefined(); next.type != nullptr; next = types_.take_undefined())
    put_definition(*next.type, next.written_at);
  definitions_size_ += static_cast<std::size_t>(position() - start);
  if (const std::uint64_t most = max_types(settings_.limits); types_.count() > most) {
    fail({ErrorCode::limit_exceeded,
          {"a section defines more than the ", most, " types that max_decoded_size allows"}});
  }
}

void Encoder::put_first_definitions(const Type& type) {
  FirstDefinitions& first = *settings_.first_definitions;
  const std::uint64_t circumstances =
      (std::uint64_t{settings_.data_version} << 32) | observed_types_;
  if (const FirstDefinitions::Known* known = first.find(type, circumstances)) {
    if (!types_.add_defined(known->inner_types.span())) fail(out_of_memory());
    definitions_size_ = known->bytes.size();
    put_bytes(known->bytes.span());
    return;
  }
  const auto start = static_cast<std::size_t>(position());
  put_definitions();
  first.note({circumstances, types_.count(), start, definitions_size_});
}

void Encoder::put_objects_header(TypeTable::Versioned type, std::size_t count) {
  if (failed()) return;
  if (slot_ != nullptr) unfold_innermost();
  std::uint64_t id = 0;
  if (type.type != nullptr) {
    const auto found = types_.id_of(type);
    if (!found) {
      fail(found.error());
      return;
    }
    id = *found;
    if (types_.has_undefined()) put_definitions();
  }
  put_number(wire::objects_tag | (id << 16) | (std::uint64_t{count} << 32), 8);
}

void Encoder::end_noted_entry(KeyView key, const Type& type) {
  if (depth_ < pointer_depth_) {
    objects_->end_entry(*this, key, type);
    pointer_depth_ = depth_;
  }
  end_entry();
}

std::uint16_t Encoder::put_header(KeyView key, TypeTable::Versioned type, const Type* lasting) {
  if (failed()) return 0;
  if (depth_ < unwatched_depth_) begin_watched_entry(key, *type.type);
  const auto id = types_.id_of(type);
  if (!id) {
    fail(id.error());
    return 0;
  }
  const std::uint16_t tag = wire::tag_of(*id, key.id.is_number);
  const bool needs_name = is_new_name(key);
  if (slot_ != nullptr) {
    // A row holds values alone, and each under a key of its own.
    if (needs_name || types_.has_undefined() || type.type->is_range) {
      unfold_innermost();
    } else if (put_row_key(key.id.value, tag, *type.type,
                           *id < wire::first_defined_type ? &builtin_types[*id] : lasting)) {
      return *id;
    }
  }
  if (types_.has_undefined()) {
    const bool is_first = types_.count() == 1 && lasting != nullptr;
    if (is_first && settings_.first_definitions != nullptr) {
      put_first_definitions(*lasting);
    } else {
      put_definitions();
    }
  }
  if (needs_name) put_key_name(key);
  put_number(tag, 2);
  put_number(key.id.value, 8);
  return *id;
}

std::uint16_t Encoder::put_entry_header(KeyView key, const Type& type) {
  return put_header(key, {&type}, nullptr);
}

void Encoder::put_copied_header(KeyView key, const Type& type, std::uint32_t written_at) {
  const bool is_same = written_at == settings_.data_version;
  put_header(key, {&type, is_same ? section_version : std::min(written_at, section_version - 1)},
             nullptr);
}

void Encoder::put_entry_header(KeyView key, const Type& type, std::uint8_t cache_line) {
  const std::uint16_t id = put_header(key, {&type}, &type);
  if (id >= wire::first_defined_type) types_.cache(&type, cache_line, id);
}

}  // namespace hitchless::detail

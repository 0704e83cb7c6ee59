// Recursion here is as deep as the value, which loading bounds.
#include <hitchless/core/detail/base/try.hpp>

#include <deque>

#include "spelling.hpp"
#include "type_names.hpp"

namespace hitchless::json {
namespace {

constexpr std::size_t numbers_per_line = 16;

bool is_scalar(StoredType type) {
  return (type.kind() >= Kind::boolean && type.kind() <= Kind::f64) ||
         type.kind() == Kind::duration;
}

bool is_tuple(StoredType record) {
  for (std::size_t i = 0; i < record.field_count(); ++i) {
    if (record.field(i).key != Key::number(i)) return false;
  }
  return record.role() == Role::tuple;
}

std::string_view text_in(const Value& value) { return value.get(std::string_view()); }

/// Prints the values of one section.
class ValuePrinter {
 public:
  ValuePrinter(Printer& out, const KeyNames* names) : out_(out), names_(names) {}

  void print(const Value& value) {
    switch (value.kind()) {
      case Kind::missing:
        out_.text() += "null";
        break;
      case Kind::string:
        out_.string(text_in(value));
        break;
      case Kind::blob:
        out_.hex(text_in(value));
        break;
      case Kind::scope:
        print_scope(value.scope());
        break;
      case Kind::record:
        print_record(value);
        break;
      case Kind::reference:
        print_reference(value);
        break;
      case Kind::optional:
        // Brackets tell an empty inner optional from an empty outer one.
        if (!may_be_null(StoredType(value).element()) || value.size() == 0) {
          print(value[0]);
          break;
        }
        [[fallthrough]];
      case Kind::array:
      case Kind::fixed_array:
        print_elements(value);
        break;
      case Kind::duration:
        print(ticks_of(value));
        break;
      default:
        append_number(out_.text(), value);
    }
  }

  /// Prints the member "objects", if any reference so far was not null.
  void print_objects() {
    if (objects_.empty()) return;
    out_.member("objects");
    out_.open('{');
    // Printing one may add more.
    for (std::size_t label = 1; !objects_.empty() && !out_.failed(); ++label, objects_.pop_front())
      print_member(std::to_string(label), objects_.front());
    out_.close('}');
  }

  void print_types() { types_.print_definitions(out_, names_); }

 private:
  struct RecordLayout {
    /// Empty for a tuple, which is printed as an array.
    std::vector<std::string> quoted_keys;
    std::vector<Key> keys;
    std::size_t items_per_line = 1;
  };

  /// Whether plain JSON gives the value this very type.
  static bool type_goes_without_saying(const Value& value) {
    const Kind kind = value.kind();
    return kind == Kind::boolean || kind == Kind::i32 ||
           (kind == Kind::scope && !has_history(StoredType(value).history())) ||
           (kind == Kind::string && is_utf8(text_in(value)));
  }

  void print_member(std::string key, const Value& value) {
    if (!type_goes_without_saying(value)) key += ':' + types_.text_of(StoredType(value));
    out_.member(key);
    print(value);
  }

  void print_scope(const Reader& scope) {
    out_.open('{');
    for (const Member& member : scope) {
      if (out_.failed()) break;
      std::string key = key_text(member.key, member.name, names_);
      if (const std::string_view prefab = prefab_in(member); !prefab.empty()) {
        out_.member(key + ":u64");
        out_.open('{', Printer::one_line);
        out_.member(hash_marker);
        out_.string(prefab);
        out_.close('}');
      } else {
        print_member(std::move(key), member.value);
      }
    }
    out_.close('}');
  }

  /// A scene's object has the key of its prefab as a number.
  [[nodiscard]] std::string_view prefab_in(const Member& member) const {
    if (names_ == nullptr || member.key != Key("prefab") || member.value.kind() != Kind::u64)
      return {};
    const auto hash = member.value.get(std::uint64_t{0});
    const std::string_view name = names_->find(hash);
    return is_utf8(name) && Key::from(name) == Key::from_hash(hash) ? name : std::string_view();
  }

  /// Objects are labelled in the order of their first mention.
  void print_reference(const Value& reference) {
    const Value target = reference.target();
    if (!target) {
      print(target);
      return;
    }
    const auto [found, is_new] = labels_.try_emplace(reference.identity(), labels_.size() + 1);
    if (is_new) objects_.push_back(target);
    out_.open('{', Printer::one_line);
    out_.member(reference_marker) += std::to_string(found->second);
    out_.close('}');
  }

  const RecordLayout& layout_of(StoredType type) {
    const auto [found, is_new] = layouts_.try_emplace(type);
    RecordLayout& layout = found->second;
    if (!is_new) return layout;
    const bool is_keyed = !is_tuple(type);
    bool is_short = type.field_count() <= 4;
    for (std::size_t i = 0; i < type.field_count(); ++i) {
      const StoredType::Field field = type.field(i);
      is_short = is_short && (is_scalar(field.type) || field.type.kind() == Kind::string);
      layout.keys.push_back(field.key);
      if (is_keyed)
        append_quoted(layout.quoted_keys.emplace_back(), key_text(field.key, field.name, names_));
    }
    if (is_short) layout.items_per_line = Printer::one_line;
    return layout;
  }

  void print_record(const Value& record) {
    const RecordLayout& layout = layout_of(StoredType(record));
    const bool keyed = !layout.quoted_keys.empty();
    const Reader fields = record.scope();
    out_.open(keyed ? '{' : '[', layout.items_per_line);
    for (std::size_t i = 0; i < layout.keys.size(); ++i) {
      if (keyed) {
        out_.quoted_member(layout.quoted_keys[i]);
      } else {
        out_.item();
      }
      print(fields.value(layout.keys[i]));
    }
    out_.close(keyed ? '}' : ']');
  }

  void print_elements(const Value& list) {
    const std::size_t if_scalar =
        list.size() <= numbers_per_line ? Printer::one_line : numbers_per_line;
    out_.open('[', is_scalar(StoredType(list).element()) ? if_scalar : 1);
    for (const Value element : list.elements()) {
      if (out_.failed()) break;
      out_.item();
      print(element);
    }
    out_.close(']');
  }

  Printer& out_;
  const KeyNames* names_;
  TypeNames types_;
  std::unordered_map<StoredType, RecordLayout> layouts_;
  std::unordered_map<std::uint32_t, std::size_t> labels_;
  /// Those that are labelled, and not printed yet.
  std::deque<Value> objects_;
};

void print_section(Printer& out, std::string_view key, const Reader& root, const KeyNames* names) {
  out.member(key);
  out.open('{');
  out.member("data_version") += std::to_string(root.data_version());
  if (is_loosely_typed(root)) out.member("loosely_typed") += "true";
  ValuePrinter values(out, names);
  out.member("values");
  values.print(as_value(root));
  values.print_objects();
  values.print_types();
  out.close('}');
}

void print_metadata(Printer& out, const Metadata& metadata) {
  const auto text = [&](std::string_view key, std::string_view value) {
    out.member(key);
    out.string(value);
  };
  const auto number = [&](std::string_view key, const std::string& digits) {
    if (digits.size() > 15) {
      text(key, digits);
    } else {
      out.member(key) += digits;
    }
  };
  out.member("metadata");
  out.open('{');
  text("id", to_string(metadata.id));
  if (metadata.parent) text("parent", to_string(metadata.parent));
  number("sequence", std::to_string(metadata.sequence));
  text("kind", to_string(metadata.kind));
  text("time", time_text(metadata.time));
  number("play_time_ms", std::to_string(metadata.play_time.count()));
  text("title", metadata.title);
  text("game_version", metadata.game_version);
  text("scene_name", metadata.scene_name);
  text("playthrough", metadata.playthrough);
  number("data_version", std::to_string(metadata.data_version));
  if (!metadata.lineage.empty()) {
    out.member("lineage");
    out.hex(as_text(metadata.lineage));
  }
  out.close('}');
}

Result<void> print_save(Printer& out, const Save& save, const KeyNames* names) {
  out.open('{');
  out.member(dump_marker) += std::to_string(dump_version);
  if (save.encrypted()) out.member("encrypted") += "true";
  print_metadata(out, save.metadata());
  if (const Reader game = save.game_metadata()) print_section(out, "game_metadata", game, names);
  print_section(out, "root", save.root(), names);
  if (!save.sections().empty()) {
    out.member("sections");
    out.open('{');
    for (const Section& section : save.sections()) {
      if (out.failed()) break;
      const auto document = section.decode();
      HITCHLESS_TRY(document);
      print_section(out, key_text(section.id(), {}, names), document->root(), names);
    }
    out.close('}');
  }
  if (!save.thumbnail().empty()) {
    out.member("thumbnail");
    out.hex(as_text(save.thumbnail()));
  }
  out.close('}');
  return out.finish();
}

}  // namespace

Result<void> dump(Sink& sink, const Save& save, const KeyNames* names) {
  return detail::without_exceptions([&] {
    Printer out(sink);
    const SaveNames all_names(save, names);
    return print_save(out, save, &all_names);
  });
}

Result<void> dump(Sink& sink, const Value& value, const KeyNames* names) {
  return detail::without_exceptions([&] {
    Printer out(sink);
    // Printing is no read of the game's, so a load report is not to hear of it.
    auto place = place_of(value);
    place.options = {};
    const Value unobserved(place);
    ValuePrinter(out, names)
        .print(value.kind() == Kind::reference ? unobserved.target() : unobserved);
    return out.finish();
  });
}

}  // namespace hitchless::json

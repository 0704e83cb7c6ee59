// Recursion here is as deep as the value, which loading bounds.
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "spelling.hpp"
#include "type_names.hpp"

namespace hitchless::json {
namespace {

using detail::Place;
using detail::Type;

constexpr std::size_t numbers_per_line = 16;

bool is_scalar(const Type& type) {
  return detail::is_number(type.kind) || type.kind == Kind::duration;
}

bool is_tuple(const Type& record) {
  std::uint64_t next = 0;
  const auto is_next = [&](const detail::Field& field) {
    return field.key == detail::KeyId{next++, true};
  };
  return record.role == Role::tuple &&
         std::all_of(record.fields.begin(), record.fields.end(), is_next);
}

/// Prints the values of one section.
class ValuePrinter {
 public:
  ValuePrinter(Printer& out, const KeyNames* names) : out_(out), names_(names) {}

  void print(const Place& value) {
    switch (value.kind()) {
      case Kind::missing:
        out_.text() += "null";
        break;
      case Kind::string:
        out_.string(as_text(value.counted_bytes()));
        break;
      case Kind::blob:
        out_.hex(as_text(value.counted_bytes()));
        break;
      case Kind::scope:
        print_scope(value);
        break;
      case Kind::record:
        print_record(value);
        break;
      case Kind::optional:
        // Brackets tell an empty inner optional from an empty outer one.
        if (value.type->element->kind != Kind::optional || size_of(value) == 0) {
          print(find_element(value, 0));
          break;
        }
        [[fallthrough]];
      case Kind::array:
      case Kind::fixed_array:
        print_elements(value);
        break;
      case Kind::duration:
        print(value.inner(value.type->element, value.at));
        break;
      default:
        append_number(out_.text(), value);
    }
  }

  void print_types() { types_.print_definitions(out_, names_); }

 private:
  struct RecordLayout {
    /// Empty for a tuple, which is printed as an array.
    std::vector<std::string> quoted_keys;
    std::size_t items_per_line = 1;
  };

  /// Whether plain JSON gives the value this very type.
  static bool type_goes_without_saying(const Place& value) {
    const Kind kind = value.kind();
    return kind == Kind::boolean || kind == Kind::i32 ||
           (kind == Kind::scope && !has_history(*value.type)) ||
           (kind == Kind::string && is_utf8(as_text(value.counted_bytes())));
  }

  void print_scope(const Place& scope) {
    out_.open('{');
    for (detail::MemberWalk walk(scope); walk.next() && !out_.failed();) {
      std::string key = key_text(Key(walk.key()), walk.name(), names_);
      if (!type_goes_without_saying(walk.place())) key += ':' + types_.text_of(*walk.place().type);
      out_.member(key);
      print(walk.place());
    }
    out_.close('}');
  }

  const RecordLayout& layout_of(const Type& type) {
    const auto [found, is_new] = layouts_.try_emplace(&type);
    RecordLayout& layout = found->second;
    if (!is_new) return layout;
    const auto is_short = [](const detail::Field& field) {
      return is_scalar(*field.type) || field.type->kind == Kind::string;
    };
    if (type.fields.size() <= 4 && std::all_of(type.fields.begin(), type.fields.end(), is_short)) {
      layout.items_per_line = Printer::one_line;
    }
    if (is_tuple(type)) return layout;
    for (const detail::Field& field : type.fields) {
      append_quoted(layout.quoted_keys.emplace_back(),
                    key_text(Key(field.key), field.name, names_));
    }
    return layout;
  }

  void print_record(const Place& record) {
    const RecordLayout& layout = layout_of(*record.type);
    const bool keyed = !layout.quoted_keys.empty();
    out_.open(keyed ? '{' : '[', layout.items_per_line);
    for (detail::MemberWalk walk(record); walk.next();) {
      if (keyed) {
        out_.quoted_member(layout.quoted_keys[walk.ordinal()]);
      } else {
        out_.item();
      }
      print(walk.place());
    }
    out_.close(keyed ? '}' : ']');
  }

  void print_elements(const Place& list) {
    const std::size_t if_scalar =
        size_of(list) <= numbers_per_line ? Printer::one_line : numbers_per_line;
    out_.open('[', is_scalar(*list.type->element) ? if_scalar : 1);
    for (detail::ElementWalk walk(list); walk.next() && !out_.failed();) {
      out_.item();
      print(walk.place());
    }
    out_.close(']');
  }

  Printer& out_;
  const KeyNames* names_;
  TypeNames types_;
  std::unordered_map<const Type*, RecordLayout> layouts_;
};

void print_section(Printer& out, std::string_view key, const Reader& root, const KeyNames* names) {
  out.member(key);
  out.open('{');
  out.member("data_version") += std::to_string(root.data_version());
  ValuePrinter values(out, names);
  out.member("values");
  values.print(place_of(root));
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
    return print_save(out, save, names);
  });
}

Result<void> dump(Sink& sink, const Value& value, const KeyNames* names) {
  return detail::without_exceptions([&] {
    Printer out(sink);
    Place unobserved = place_of(value);
    unobserved.options = {};
    ValuePrinter(out, names).print(unobserved);
    return out.finish();
  });
}

}  // namespace hitchless::json

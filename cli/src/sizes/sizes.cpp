#include "sizes.hpp"

#include <hitchless/core/path.hpp>

#include "../files.hpp"
#include "../saves.hpp"

namespace hitchless::cli {
namespace {

constexpr std::size_t max_keys_of_a_field = 1000;
/// A tree of values has as many paths as values.
constexpr std::size_t max_fields = 100'000;
constexpr std::size_t longest_caption = 40;

/// At most so many bytes, and no part of a character.
std::string_view start_of(std::string_view text, std::size_t size) {
  for (int i = 0; i < 3 && size != 0 && size < text.size() && (text[size] & 0xC0) == 0x80; ++i)
    --size;
  return text.substr(0, size);
}

std::string counted(std::size_t count, const char* one, const char* many) {
  return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

}  // namespace

Size size_of(const Section& section) {
  return {static_cast<double>(section.stored_size()), section.size()};
}

Result<Totals> Totals::of(const Save& save) {
  const auto file_size = size_with_packs(save);
  RETURN_IF_FAILED(file_size);
  Totals totals;
  totals.thumbnail = {static_cast<double>(save.thumbnail_size()), save.thumbnail_size()};
  totals.whole = totals.thumbnail;
  totals.whole += size_of(root_section(save));
  for (const Section& section : save.sections()) totals.whole += size_of(section);
  const auto stored = static_cast<double>(*file_size);
  totals.overhead.stored = std::max(0.0, stored - std::exchange(totals.whole.stored, stored));
  totals.overhead_label = is_incremental(save) ? "(metadata, headers and older sections in packs)"
                                               : "(metadata and headers)";
  return totals;
}

Result<std::optional<Part>> Part::of(const Save& save, const Section* section, Losses& losses,
                                     const json::KeyNames& names) {
  const auto document =
      section != nullptr ? losses.decode(*section) : std::optional(save.root_document());
  RETURN_IF_FAILED(document);
  if (!*document) return std::optional<Part>();
  auto footprint = Footprint::of(section != nullptr ? *section : root_section(save), **document);
  RETURN_IF_FAILED(footprint);
  return std::optional(Part(**document, std::move(*footprint), names));
}

Value Part::inside(Value value) const noexcept {
  for (std::size_t depth = 0; depth < max_walk_depth; ++depth) {
    if (value.kind() == Kind::optional && value.size() != 0) {
      value = value[0];
    } else if (value.kind() == Kind::reference && footprint_.counts_target_of(value)) {
      value = value.target();
    } else {
      break;
    }
  }
  return value;
}

bool Part::goes_by_key(const Value& list) {
  return StoredType(list).collection() == Collection::map && list.size() != 0 &&
         !map_step(list[0].scope().value(Key::number(0))).empty();
}

std::string Part::step_to(const Child& child, const Value& owner) const {
  if (child.member == nullptr) return element_step(owner, child.index);
  return json::key_text(child.member->key, child.member->name, names_);
}

std::string_view Part::prefab_in(const Member& member) const {
  if (member.key != Key("prefab") || member.value.kind() != Kind::u64) return {};
  return names_->find(member.value.get(std::uint64_t{0}));
}

std::string Part::caption_of(const Value& owner) const {
  const Reader members = owner.scope();
  for (const Key& key : {Key("name"), Key("title"), Key("id")}) {
    const Value text = members.value(key);
    if (text.kind() == Kind::string && !text.get(std::string_view()).empty())
      return summary_of(text, longest_caption);
  }
  return std::string(start_of(prefab_in({"prefab", {}, members.value("prefab")}), longest_caption));
}

std::string type_name_of(const Value& value) {
  return value.kind() == Kind::scope ? "scope" : json::type_text(value);
}

std::string summary_of(const Value& value, std::size_t longest_text) {
  switch (value.kind()) {
    case Kind::string: {
      const auto text = value.get(std::string_view());
      const std::string start = '"' + std::string(start_of(text, longest_text));
      if (text.size() <= longest_text) return start + '"';
      return start + "...\" (" + counted(text.size(), "byte", "bytes") + ')';
    }
    case Kind::blob:
      if (value.size() > 32) return counted(value.size(), "byte", "bytes");
      break;
    case Kind::array:
    case Kind::fixed_array:
      if (StoredType(value).collection() == Collection::map)
        return counted(value.size(), "entry", "entries");
      return counted(value.size(), "element", "elements");
    case Kind::record:
    case Kind::scope:
      return counted(value.size(), "key", "keys");
    case Kind::optional:
      return value.size() == 0 ? "null" : summary_of(value[0], longest_text);
    case Kind::reference:
      return value.identity() == 0 ? "null" : "shared object " + std::to_string(value.identity());
    default:
      break;
  }
  MemoryFile printed;
  if (!json::dump(printed, value)) return "?";
  printed.text.pop_back();
  return std::move(printed.text);
}

void FieldSizes::add(const Part& part, const Value& start) {
  types_of_part_.clear();
  ++parts_;
  add_children(part, part.inside(start), nodes_.front(), 0);
}

void FieldSizes::add_children(const Part& part, const Value& owner, Node& node, std::size_t depth) {
  const bool is_record = owner.kind() == Kind::record;
  if (is_record && (node.last_part != parts_ || node.last_record != StoredType(owner))) {
    node.last_part = parts_;
    node.last_record = StoredType(owner);
    node.by_ordinal.clear();
  }
  Node* field = nullptr;
  part.for_each_child(owner, [&](const Child& child) {
    const bool is_reference = child.value.kind() == Kind::reference;
    if (is_record && child.index == node.by_ordinal.size())
      node.by_ordinal.push_back(is_reference ? nullptr : node_for(part, child, owner, node));
    if (is_reference) {
      // It has the type of its object, which may differ from one to the next.
      field =
          node_for(part, {part.inside(child.value), {}, child.index, child.member}, owner, node);
    } else if (is_record) {
      field = node.by_ordinal[child.index];
    } else if (child.member != nullptr || child.index == 0) {
      field = node_for(part, child, owner, node);
    }
    if (field == nullptr) return;
    field->size += child.size;
    ++field->count;
    if (child.value.kind() >= Kind::scope && depth < max_walk_depth)
      add_children(part, part.inside(child.value), *field, depth + 1);
  });
}

FieldSizes::Node* FieldSizes::node_for(const Part& part, const Child& child, const Value& owner,
                                       Node& parent) {
  const Kind kind = child.value.kind();
  const std::string*& type = types_of_part_[StoredType(child.value)];
  if (type == nullptr) type = &*types_.insert(type_name_of(child.value)).first;

  decltype(parent.by_key)::key_type id(std::nullopt, type->data());
  if (child.member != nullptr && (owner.kind() == Kind::record || !child.member->key.is_number())) {
    id.first = {child.member->key.value(), child.member->key.is_number()};
    if (parent.children.size() >= max_keys_of_a_field && !parent.by_key.contains(id))
      id.first.reset();
  }
  if (const auto known = parent.by_key.find(id); known != parent.by_key.end()) return known->second;
  if (nodes_.size() == max_fields) return nullptr;
  Node& made = nodes_.emplace_back();
  made.step = id.first ? part.step_to(child, owner) : "*";
  made.type = *type;
  made.has_members = kind == Kind::record || kind == Kind::scope;
  parent.children.push_back(&made);
  return parent.by_key[id] = &made;
}

}  // namespace hitchless::cli

// Parses a section, walks it, reads it into structs and copies it.
#include <hitchless/core/load_report.hpp>

#include <set>

#include "fuzz/sample.hpp"
#include "read/document_builder.hpp"
#include "support/section.hpp"

namespace hitchless::fuzz {
namespace {

void walk(const Value& value) {
  static_cast<void>(value.get(std::int16_t{}));
  static_cast<void>(value.get(0.0));
  static_cast<void>(value.get(std::string()));
  static_cast<void>(value.get(Point{}));
  const Reader scope = value.scope();
  for (const Member& member : scope) {
    require(place_of(scope.value(member.key)).at.offset == place_of(member.value).at.offset);
    walk(member.value);
  }
  std::size_t index = 0;
  for (const Value& element : value.elements()) {
    require(place_of(value[index++]).at.offset == place_of(element).at.offset);
    walk(element);
  }
}

/// A room whose pointers have become plain values, which a cycle would make endless.
struct PlainRoom {
  Point light;
  std::vector<PlainRoom> closets;
  std::unique_ptr<PlainRoom> next;
};
HITCHLESS_FIELDS(PlainRoom, light, closets, next)

/// Visits whatever the pointers lead to, so that a sanitizer sees one that dangles.
void read_rooms(const Document& document, LoadReport* report) {
  ObjectGraph graph;
  Context context;
  context.add(graph);
  const Reader root = document.root({.report = report, .context = &context});
  std::vector<const Room*> ahead{root.scope("player").get<Room*>("seen", nullptr)};
  const auto rooms = root.get("rooms", std::vector<std::shared_ptr<Room>>());
  for (const auto& room : rooms) ahead.push_back(room.get());
  for (std::set<const Room*> visited{nullptr}; !ahead.empty();) {
    const Room* room = ahead.back();
    ahead.pop_back();
    if (!visited.insert(room).second) continue;
    ahead.insert(ahead.end(), {room->seen, room->next.lock().get()});
    for (const auto& closet : room->closets) ahead.push_back(closet.get());
  }
  static_cast<void>(root.get("rooms", std::vector<PlainRoom>()));
}

/// A load checks a section block by block, which must come to the same.
bool parses_in_pieces(std::span<const std::byte> section) {
  detail::Bytes bytes;
  require(bytes.append(section));
  detail::DocumentBuilder builder(nullptr, 0, limits);
  for (std::size_t size = 1; size < section.size(); size += 1 + (section.size() % 61)) {
    if (!builder.advance(bytes.span().first(size), section.size())) return false;
  }
  return static_cast<bool>(builder.finish(bytes));
}

void read_section(std::span<const std::byte> bytes) {
  const test::SectionSettings settings{.encoder = {.limits = limits}};
  const auto document = test::parse(bytes, settings);
  require(parses_in_pieces(bytes) == static_cast<bool>(document));
  if (!document) return;
  LoadReport report;
  for (const Member& member : document->root()) {
    walk(member.value);
    static_cast<void>(member.value.get(Squad{}));
    static_cast<void>(member.value.get(std::vector<Unit>()));
    static_cast<void>(member.value.get(std::vector<Point>()));
  }
  static_cast<void>(document->root({.report = &report}).get("squad", Squad{}));
  static_cast<void>(document->root({.report = &report}).get("points", std::vector<Point>()));
  const Reader whole = document->root();
  const detail::Place& root = place_of(whole);
  for (std::uint32_t number = 1; number <= detail::object_count(*root.index); ++number) {
    walk(Value(detail::object_at(root, number)));
  }
  read_rooms(*document, nullptr);
  read_rooms(*document, &report);
  // With a report, the general path does the reading.
  require(document->root().get("outline", Outline{}) ==
          document->root({.report = &report}).get("outline", Outline{}));
  static_cast<void>(report.text());

  const auto copy = test::encode(
      [&](Writer& out) {
        for (const Member& member : document->root()) out.write(member.key, member.value);
      },
      settings);
  if (!copy) return;
  const Document again = *test::parse(*copy, settings);
  require(again.root().size() == document->root().size());
}

}  // namespace
}  // namespace hitchless::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hitchless::fuzz::read_section(std::as_bytes(std::span(data, size)));
  return 0;
}

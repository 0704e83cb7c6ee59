// The forms of value that format 2 added.
#include <string>
#include <variant>
#include <vector>

#include "golden/golden.hpp"

namespace golden {
namespace {

enum class Element : std::uint8_t { fire = 1, ice = 2, poison = 4 };
HITCHLESS_ENUM(Element, fire, ice, poison)

struct Hero {
  std::int32_t health = 0;
};

constexpr auto hitchless_describe(hitchless::TypeTag<Hero> /*type*/) {
  // Later than the save's data version, so only its history keeps the step from running.
  const auto scale = [](const hitchless::Reader& /*in*/, Hero& hero) { hero.health /= 100; };
  return hitchless::describe<Hero>("Hero", hitchless::field("health", &Hero::health),
                                   hitchless::migrate(9, scale));
}

constexpr Element fire_and_poison{5};
constexpr Element fire_and_unnamed{9};
constexpr std::wstring_view wide_text = L"é\U0001F5E1";
constexpr std::int32_t guard_count = 40;

/// Rows of two tables, with a row inside.
void write_guard(hitchless::Writer& out, std::int32_t i) {
  out.write("name", "guard " + std::to_string(i));
  if (i % 4 == 0) out.write("target", -i);
  out.scope("post", [&](hitchless::Writer& post) {
    post.write("x", static_cast<float>(i) / 2);
    post.write(hitchless::Key::number(7), i % 2 == 0);
  });
}

bool is_guard(const hitchless::Reader& in, std::int32_t i) {
  const hitchless::Reader post = in.scope("post");
  return in.get("name", "") == "guard " + std::to_string(i) &&
         in.get("target", 1) == (i % 4 == 0 ? -i : 1) &&
         post.get("x", -1.0F) == static_cast<float>(i) / 2 &&
         post.get(hitchless::Key::number(7), i % 2 != 0) == (i % 2 == 0);
}

/// Rows in a list.
auto loot() {
  std::vector<std::variant<std::int32_t, float>> all(20);
  std::int32_t next = 0;
  for (auto& one : all) one = next++;
  return all;
}

hitchless::Key key_of_guard(std::int32_t i) {
  return hitchless::Key::number(static_cast<std::uint64_t>(i));
}

}  // namespace

void write_forms(hitchless::Capture& capture) {
  hitchless::Writer& out = capture.root();
  out.write("hero", Hero{700});
  out.write("flags", fire_and_poison);
  out.write("unnamed flag", fire_and_unnamed);
  out.write("wide text", std::wstring(wide_text));
  out.scope("guards", [](hitchless::Writer& guards) {
    for (std::int32_t i = 0; i < guard_count; ++i)
      guards.scope(key_of_guard(i), [&](hitchless::Writer& guard) { write_guard(guard, i); });
  });
  out.write("loot", loot());

  const auto older = hitchless::snapshot({.data_version = 1}, [](hitchless::Writer& old) {
    old.scope("door", [](hitchless::Writer& door) { door.write("open", true); });
  });
  if (expect_success(older)) out.write("copied", older->root().value("door"));
}

void check_forms(const hitchless::Save& save) {
  const hitchless::Reader in = save.root();
  expect(save.metadata().data_version == 3, "the metadata's data version");
  expect(in.get("hero", Hero{}).health == 700, "hero");
  expect(in.get("flags", Element{}) == fire_and_poison, "flags");
  expect(in.get("unnamed flag", Element{}) == fire_and_unnamed, "unnamed flag");
  expect(in.get("wide text", std::wstring()) == wide_text, "wide text");
  for (std::int32_t i = 0; i < guard_count; ++i)
    expect(is_guard(in.scope("guards").scope(key_of_guard(i)), i), "guards");
  expect(in.get("loot", decltype(loot())()) == loot(), "loot");
  expect(in.scope("copied").get("open", false) && in.scope("copied").data_version() == 1, "copied");
}

}  // namespace golden

// The forms of value that format 2 added.
#include <string>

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

}  // namespace

void write_forms(hitchless::Capture& capture) {
  hitchless::Writer& out = capture.root();
  out.write("hero", Hero{700});
  out.write("flags", fire_and_poison);
  out.write("unnamed flag", fire_and_unnamed);
  out.write("wide text", std::wstring(wide_text));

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
  expect(in.scope("copied").get("open", false) && in.scope("copied").data_version() == 1, "copied");
}

}  // namespace golden

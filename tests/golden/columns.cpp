// Values that between them take every method of storing a plane.
#include <optional>
#include <string>
#include <vector>

#include "golden/golden.hpp"

namespace golden {
namespace {

struct Crate {
  bool operator==(const Crate&) const = default;

  std::uint32_t id = 0;
  std::string kind;
  std::string label;
  std::uint32_t noise = 0;
  std::uint8_t level = 0;
  std::uint32_t speed = 0;
  std::optional<std::int16_t> lean;
  std::vector<std::vector<std::uint16_t>> shelves;
};
HITCHLESS_FIELDS(Crate, id, kind, label, noise, level, speed, lean, shelves)

std::vector<Crate> make_crates() {
  std::vector<Crate> crates;
  std::uint64_t state = 1;
  const auto next = [&] {
    state = (state * 6364136223846793005U) + 1;
    return static_cast<std::uint32_t>(state >> 32U);
  };
  for (std::uint32_t i = 0; i < 1000; ++i) {
    constexpr std::array kinds{"wooden", "iron", "cursed chest"};
    Crate& crate = crates.emplace_back();
    crate.id = 5000 + i;
    crate.kind = kinds[next() % 3];
    crate.label = "crate " + std::to_string(i);
    crate.noise = next();
    crate.level = static_cast<std::uint8_t>(1 + (next() % 20));
    if (next() % 5 == 0) crate.speed = next();
    if (next() % 2 == 0) crate.lean = static_cast<std::int16_t>(static_cast<int>(next() % 9) - 4);
    crate.shelves.resize(next() % 3);
    for (auto& shelf : crate.shelves) shelf.resize(next() % 3, static_cast<std::uint16_t>(i));
  }
  return crates;
}

}  // namespace

void write_columns(hitchless::Capture& capture) { capture.root().write("crates", make_crates()); }

void check_columns(const hitchless::Save& save) {
  expect(save.root().get("crates", std::vector<Crate>()) == make_crates(), "the crates");
}

}  // namespace golden

// One game at three versions. Each writes a save; the newest loads all three, and the oldest is
// told that it does not understand the newest. Prints what each load had to adapt.
#include <iostream>

#include "version1.hpp"
#include "version2.hpp"
#include "version3.hpp"

namespace {

template <class T>
bool succeeded(const hitchless::Result<T>& result) {
  if (!result) std::cerr << result.error().message() << '\n';
  return static_cast<bool>(result);
}

template <class Player>
bool save(hitchless::SaveStore& store, std::string_view slot, std::uint32_t data_version,
          const Player& player) {
  hitchless::set_data_version(data_version);  // A real game does this once, at start-up.
  auto ticket = store.save(slot, [&](hitchless::Writer& out) { out.write("player", player); });
  return succeeded(ticket.wait());
}

template <class Player>
bool loads_as(hitchless::SaveStore& store, std::string_view slot, const Player& expected) {
  const auto loaded = store.load(slot);
  if (!succeeded(loaded)) return false;
  hitchless::LoadReport report;
  Player player;
  const bool right = loaded->root({.report = &report}).read("player", player) && player == expected;
  std::cout << "-- " << slot << (right ? ": as expected\n" : ": WRONG\n") << report.text();
  return right;
}

// Version 1 has never heard of copper or of weapons by name. It had better not save over this.
bool is_too_new(hitchless::SaveStore& store, std::string_view slot) {
  const auto loaded = store.load(slot);
  if (!succeeded(loaded)) return false;
  version1::Player player;
  const auto read = loaded->root().try_read("player", player);
  std::cout << "-- " << slot << ": " << (read ? "WRONG" : read.error().message()) << '\n';
  return !read && player.name == "Cy";
}

}  // namespace

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  auto store = hitchless::SaveStore::open(argc > 1 ? argv[1] : "saves");
  if (!succeeded(store)) return 1;

  const version1::Player ada{"Ada", 80, 12, version1::Weapon::bow, {1, 2}, {{7}}};
  const version2::Player bo{"Bo", 55.5F, 3, version2::Weapon::sword, {1, 2, 3}, {{7, 4}}, 9s};
  const version3::Player cy{"Cy",      20,       250,    version3::Weapon::longbow,
                            {4, 5, 6}, {{2, 8}}, 1500ms, "owl"};
  bool fine = save(*store, "from_version1", version1::data_version, ada) &&
              save(*store, "from_version2", version2::data_version, bo) &&
              save(*store, "from_version3", version3::data_version, cy);

  std::cout << "Version 3 loads:\n";
  const version3::Player ada_today{"Ada",     80,       1200, version3::Weapon::longbow,
                                   {1, 2, 0}, {{1, 7}}, 0ms,  {}};
  const version3::Player bo_today{"Bo",      55.5F,    300,    version3::Weapon::sword,
                                  {1, 2, 3}, {{4, 7}}, 9000ms, {}};
  fine = fine && loads_as(*store, "from_version1", ada_today) &&
         loads_as(*store, "from_version2", bo_today) && loads_as(*store, "from_version3", cy);

  std::cout << "\nVersion 1 loads:\n";
  hitchless::set_data_version(version1::data_version);
  return fine && is_too_new(*store, "from_version3") ? 0 : 1;
}

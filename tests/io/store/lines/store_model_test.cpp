// Three machines with skewed clocks and different versions of a game save, load, rename, crash,
// meet faults and sync at random. The model knows each save's parent, and nothing of how a store
// does.
#include <map>
#include <random>
#include <set>

#include "support/store_helpers.hpp"

namespace hitchless::test::store_model_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;
using Files = std::map<std::string, std::vector<std::byte>>;

constexpr std::uint32_t kept = 2;
/// Within these, the store promises to spare every line.
constexpr int most_rewinds = 4;
constexpr int most_launches = 28;

struct Saved {
  /// 0 for none. A save does not carry on from one of a newer version.
  int parent = 0;
  std::uint32_t version = 0;
  /// The game overwrote it while it knew of it.
  bool is_given_up = false;
};

struct Machine {
  SetClock clock;
  KeptLog log;
  StoreDisk disk;
  std::uint32_t version = 1;
  std::optional<SaveStore> store;
  int head = 0;
  std::set<int> known;
  /// As of its last sync.
  Files synced;
};

class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) {
    for (Machine& machine : machines_) {
      machine.clock.time += std::chrono::hours(pick(200)) - 100h;
      machine.version = 1 + (pick(3) == 0 ? 0 : 1);
      launch(machine);
    }
  }

  void step() {
    Machine& machine = machines_[pick(machines_.size())];
    for (Machine& each : machines_) each.clock.time += 1min;
    const GameVersion version(machine.version);
    const std::uint32_t action = pick(20);
    if (action < 3) {
      sync(machine);
    } else if (action == 3) {
      damage(machine);
    } else {
      play(machine, action);
    }
  }

  void play(Machine& machine, std::uint32_t action) {
    const std::set<int> before = good_saves(machine);
    const bool is_faulty = pick(4) == 0;
    if (is_faulty) arm_fault(machine);
    act(machine, action, is_faulty);
    const bool crashed = machine.disk.faults->lost_power();
    machine.disk.faults->heal();
    if (crashed) launch(machine);
    expect_only_superseded_gone(before, good_saves(machine));
    EXPECT_LE(machine.disk.files->list()->size(), 120U);
  }

  int pruned = 0;
  int conflicts = 0;
  int set_aside = 0;

 private:
  std::uint32_t pick(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }
  std::string manual_slot() { return {static_cast<char>('a' + pick(2))}; }

  static Files files_of(const Machine& machine) {
    Files files;
    for (const std::string& name : *machine.disk.files->list())
      files[name] = *machine.disk.files->contents(name);
    return files;
  }

  /// -1 unless it loads.
  int number_of(const std::vector<std::byte>& file) {
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    auto known = numbers_.find(text);
    if (known == numbers_.end()) known = numbers_.emplace(text, number_in(load_from(file))).first;
    return known->second;
  }

  std::set<int> good_saves(const Machine& machine, std::string_view suffix = {}) {
    std::set<int> numbers;
    for (const auto& [name, file] : files_of(machine)) {
      if (name.ends_with(suffix)) numbers.insert(number_of(file));
    }
    numbers.erase(-1);
    return numbers;
  }

  [[nodiscard]] bool descends(int save, int ancestor) const {
    while (save > ancestor) save = saves_.at(save).parent;
    return save == ancestor;
  }

  void expect_only_superseded_gone(const std::set<int>& before, const std::set<int>& after) {
    for (const int save : before) {
      if (after.contains(save)) continue;
      ++pruned;
      const auto carries_it_on = [&](int later) {
        return descends(later, save) && saves_[later].version >= saves_[save].version;
      };
      // One step may drop a save together with the descendant that the game gave up.
      const auto is_given_up = [&](int later) {
        return saves_[later].is_given_up && carries_it_on(later);
      };
      EXPECT_TRUE(std::any_of(after.begin(), after.end(), carries_it_on) ||
                  std::any_of(before.begin(), before.end(), is_given_up))
          << "save " << save << " is gone";
    }
  }

  void launch(Machine& machine) {
    machine.store.reset();
    StoreOptions options = small_store(WorkMode::straight_through);
    options.keep_quick = options.keep_automatic = kept;
    options.compress = false;
    options.clock = &machine.clock;
    options.hooks = &machine.log;
    machine.store = machine.disk.open(options);
    machine.head = 0;
    machine.known = good_saves(machine);
    ++launches_;
  }

  void arm_fault(Machine& machine) {
    FaultyStorage& faults = *machine.disk.faults;
    const std::uint32_t kind = pick(4);
    if (kind == 0 && launches_ < most_launches) {
      faults.cut_power_after(pick(120));
    } else if (kind == 1) {
      faults.full_after(pick(600));
    } else {
      constexpr std::array operations{Operation::list,   Operation::open,   Operation::read,
                                      Operation::commit, Operation::rename, Operation::remove};
      faults.fail(operations[pick(operations.size())], 1 + pick(3));
    }
  }

  void act(Machine& machine, std::uint32_t action, bool is_faulty) {
    const bool may_start_line = launches_ < most_launches;
    if (action < 10) {
      save(machine, Slot::automatic(), is_faulty);
    } else if (action < 11) {
      save(machine, Slot::quick(), is_faulty);
    } else if (action < 14) {
      save(machine, manual_slot(), is_faulty);
    } else if (action < 15) {
      transfer(machine);
    } else if (may_start_line && action < 16) {
      load_any(machine);
    } else if (may_start_line) {
      start_again(machine, is_faulty);
    }
  }

  void start_again(Machine& machine, bool is_faulty) {
    if (pick(8) == 0) machine.version = 2;
    const GameVersion version(machine.version);
    if (!is_faulty) launch(machine);
    if (pick(6) != 0) resume(machine);
  }

  void give_up_occupant(Machine& machine, const std::string& slot) {
    const auto file = machine.disk.files->contents(slot + ".sav");
    const int occupant = file ? number_of(*file) : -1;
    if (machine.known.contains(occupant) && saves_[occupant].version <= machine.version)
      saves_[occupant].is_given_up = true;
  }

  void save(Machine& machine, const Slot& slot, bool is_faulty) {
    const int number = static_cast<int>(saves_.size());
    const bool carries_on = saves_[machine.head].version <= machine.version;
    saves_[number] = {carries_on ? machine.head : 0, machine.version};
    if (slot.kind() == SaveKind::manual) give_up_occupant(machine, std::string(slot.name()));
    const SaveTicket ticket = save_number(*machine.store, slot, number);
    const Result<void> saved = ticket.wait();
    EXPECT_TRUE(saved || is_faulty) << saved.error().message();
    if (!saved) return;
    machine.head = number;
    machine.known.insert(number);
    EXPECT_EQ(number_of(*machine.disk.files->contents(std::string(ticket.slot()) + ".sav")),
              number);
    set_aside += static_cast<int>(good_saves(machine, ".aside").size());
    if (is_faulty || slot.kind() != SaveKind::automatic) return;

    std::uint32_t own_line = 0;
    for (const auto& [name, file] : files_of(machine)) {
      const bool rotates = name.starts_with("auto-") && name.find(' ') == std::string::npos;
      own_line += rotates && number_of(file) > 0 && descends(number, number_of(file)) ? 1U : 0U;
    }
    // A store looks at a folder of more than 64 files only now and then.
    if (files_of(machine).size() <= 64) {
      EXPECT_LE(own_line, kept);
    }
  }

  void transfer(Machine& machine) {
    const std::string to = manual_slot();
    const std::string from = to == "a" ? "b" : "a";
    give_up_occupant(machine, to);
    static_cast<void>(pick(2) == 0 ? machine.store->rename(from, to, IfExists::replace)
                                   : machine.store->copy(from, to, IfExists::replace));
  }

  void loaded(Machine& machine, int number) {
    if (number <= 0 || number == machine.head) return;
    rewinds_ += machine.head != 0 && descends(machine.head, number) ? 1 : 0;
    machine.head = number;
    machine.known.insert(number);
    ++launches_;
  }

  void load_any(Machine& machine) {
    const Result<SlotList> slots = machine.store->list();
    if (!slots || slots->empty()) return;
    machine.known.merge(good_saves(machine));
    if (rewinds_ < most_rewinds)
      loaded(machine, number_in(machine.store->load((*slots)[pick(slots->size())].name)));
  }

  void resume(Machine& machine) {
    if (rewinds_ >= most_rewinds && machine.head != 0) return;
    const Result<Save> save = machine.store->load_latest();
    if (!save) return;
    const int number = number_in(save);
    loaded(machine, number);
    conflicts += save->conflicts().empty() ? 0 : 1;
    EXPECT_EQ(save->from_newer_game(), saves_[number].version > machine.version);
    for (const int other : good_saves(machine, ".sav")) {
      EXPECT_TRUE(other == number || !descends(other, number) || save->recovery())
          << "continued " << number << " though " << other << " carries it on";
    }
  }

  void damage(Machine& machine) {
    const Files files = files_of(machine);
    if (files.empty() || pick(2) == 0) return;
    const auto& [name, file] = *std::next(files.begin(), static_cast<int>(pick(files.size())));
    if (number_of(file) > 0) machine.disk.damage_body(name);
  }

  /// Changes go both ways. Where both sides changed a file, this machine's gets another name.
  void sync(Machine& machine) {
    Files local = files_of(machine);
    const auto differs = [&](const Files& files, const std::string& name) {
      const auto now = files.find(name);
      const auto then = machine.synced.find(name);
      if (now == files.end() || then == machine.synced.end())
        return (now == files.end()) != (then == machine.synced.end());
      return now->second != then->second;
    };
    for (const auto& [name, file] : machine.synced) {
      if (!local.contains(name) && !differs(cloud_, name)) cloud_.erase(name);
    }
    for (const auto& [name, file] : local) {
      if (!differs(local, name)) continue;
      const bool clashes = cloud_.contains(name) && differs(cloud_, name) && cloud_[name] != file;
      cloud_[clashes ? "conflicted copy " + std::to_string(++clashes_) + ".sav" : name] = file;
    }
    for (const auto& [name, file] : local) EXPECT_TRUE(machine.disk.files->remove(name));
    for (const auto& [name, file] : cloud_) machine.disk.files->put(name, file);
    machine.synced = cloud_;
  }

  std::mt19937 random_;
  std::array<Machine, 3> machines_;
  Files cloud_;
  std::map<int, Saved> saves_{{0, {}}};
  std::map<std::string, int, std::less<>> numbers_;
  int launches_ = 0;
  int rewinds_ = 0;
  int clashes_ = 0;
};

class StoreModel : public testing::TestWithParam<unsigned> {};

INSTANTIATE_TEST_SUITE_P(Seeds, StoreModel, testing::Range(0U, 3U));

TEST_P(StoreModel, NoLineLosesItsNewestSaveAndTheFolderStaysBounded) {
  constexpr unsigned seeds = 4;
  std::array<int, 3> totals{};
  for (unsigned seed = GetParam() * seeds; seed < (GetParam() + 1) * seeds; ++seed) {
    Model model(seed);
    for (int step = 0; step < 120; ++step) {
      model.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
    totals = {totals[0] + model.pruned, totals[1] + model.conflicts, totals[2] + model.set_aside};
  }
  // Otherwise the model would not be testing them.
  for (const int total : totals) EXPECT_GT(total, 0);
}

}  // namespace
}  // namespace hitchless::test::store_model_test

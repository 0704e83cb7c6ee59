// Two stores on one folder change, save, load, copy, remove, crash and meet faults at random. The
// model knows what each save should hold, and nothing of packs.
#include <random>

#include "support/chunks.hpp"

namespace hitchless::test::pack_model_test {
namespace {

using Operation = FaultyStorage::Operation;

struct Game {
  std::shared_ptr<FaultyStorage> faults;
  std::optional<SaveStore> store;
  /// With every change that it has passed to a save, durable or not.
  Chunks world;
};

class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) {
    options_.keep_automatic = options_.keep_quick = 2;
    options_.keep_backups = seed % 3 != 0;
    options_.clock = &clock_;
    for (Game& game : games_) launch(game);
  }

  void step() {
    Game& game = games_[pick(5) == 0 ? 1 : 0];
    clock_.time += std::chrono::minutes(20);
    log_.lines.clear();
    const std::uint32_t action = pick(20);
    if (action == 0) {
      load_any(game);
      return;
    }
    const bool is_faulty = pick(4) == 0;
    if (is_faulty) arm_fault(*game.faults);
    if (action == 1) {
      static_cast<void>(game.store->remove(manual_slot()));
    } else if (action == 2) {
      static_cast<void>(game.store->copy(manual_slot(), manual_slot(), IfExists::replace));
    } else {
      save(game, action == 3, is_faulty);
    }
    const bool has_crashed = game.faults->lost_power();
    if (has_crashed) game.store.reset();
    game.faults->heal();
    if (has_crashed || pick(25) == 0) launch(game);
  }

  /// Whatever manifest is there, under any name, holds what its save did.
  void check_every_save() {
    const auto copy = std::make_shared<MemoryStorage>();
    const std::vector<std::string> names = *files_->list();
    for (const std::string& name : names)
      copy->put(detail::pack_in_name(name) ? name : name + ".sav", *files_->contents(name));
    SaveStore store = *SaveStore::open(copy, options_);
    for (const std::string& name : names) {
      if (detail::pack_in_name(name)) continue;
      Chunks found = chunks_in(store.load(name));
      ASSERT_EQ(found, worlds_[found[root_chunk]]) << name;
    }
  }

  /// In the end nothing is left that no save uses.
  void check_for_leaks() {
    games_[1].store.reset();
    for (int session = 0; session < 2; ++session) {
      launch(games_[0]);
      save(games_[0], false, false);
      clock_.time += std::chrono::hours(200);
    }
    games_[0].store.reset();
    EXPECT_EQ(unused_packs_in(*files_), std::set<std::string>());
  }

 private:
  std::uint32_t pick(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }
  std::string manual_slot() { return {static_cast<char>('a' + pick(2))}; }

  void launch(Game& game) {
    game.store.reset();
    game.faults = std::make_shared<FaultyStorage>(files_);
    game.store = *SaveStore::open(game.faults, options_);
    game.world = chunks_in(game.store->load_latest());
    if (game.world.empty()) game.store->forget_parent();
  }

  void load_any(Game& game) {
    const SlotList slots = *game.store->list();
    if (!slots.empty()) game.world = chunks_in(game.store->load(slots[pick(slots.size())].name));
  }

  void arm_fault(FaultyStorage& faults) {
    constexpr std::array operations{Operation::list,  Operation::open,   Operation::read,
                                    Operation::begin, Operation::commit, Operation::rename,
                                    Operation::remove};
    const std::uint32_t kind = pick(4);
    if (kind == 0) {
      faults.cut_power_after(pick(250));
    } else if (kind == 1) {
      faults.full_after(pick(4'000));
    } else {
      faults.fail(operations[pick(operations.size())], 1 + pick(8));
    }
  }

  void save(Game& game, bool is_whole, bool is_faulty) {
    const int number = static_cast<int>(worlds_.size()) + 1;
    Chunks changes{{root_chunk, number}};
    // Few values, so that a section often gets back what it has or had.
    for (std::uint32_t count = pick(pick(8) == 0 ? 30 : 5); count != 0; --count)
      changes[static_cast<int>(pick(30))] = pick(5) == 0 ? removed : static_cast<int>(pick(3));
    worlds_[number] = game.world = with(game.world, changes);
    const std::uint32_t kind = pick(6);
    const Slot generated = kind == 0 ? Slot::quick() : Slot::automatic();
    const Slot slot = kind == 1 ? Slot(manual_slot()) : generated;
    const SaveTicket ticket = is_whole ? save_chunks(*game.store, slot, game.world, 200)
                                       : change_chunks(*game.store, slot, changes, 200);
    const Result<void> saved = ticket.wait();
    EXPECT_TRUE(saved || is_faulty) << saved.error().message();
    EXPECT_TRUE(!saved || files_->open(std::string(ticket.slot()) + ".sav"));
  }

  std::mt19937 random_;
  SetClock clock_;
  KeptLog log_;
  StoreOptions options_ = world_store(&log_);
  std::shared_ptr<MemoryStorage> files_ = std::make_shared<MemoryStorage>();
  std::array<Game, 2> games_;
  /// By the number in their roots.
  std::map<int, Chunks> worlds_;
};

class PackModel : public testing::TestWithParam<unsigned> {};

INSTANTIATE_TEST_SUITE_P(Seeds, PackModel, testing::Range(0U, 3U));

TEST_P(PackModel, EverySaveHoldsWhatItShouldAndNoPackLeaks) {
  Model model(GetParam());
  for (int step = 1; step <= 100; ++step) {
    model.step();
    if (step % 10 == 0) model.check_every_save();
    ASSERT_FALSE(HasFailure()) << "step " << step;
  }
  model.check_for_leaks();
}

}  // namespace
}  // namespace hitchless::test::pack_model_test

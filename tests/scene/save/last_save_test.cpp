// What a scene keeps when it is closed without `leave`.
#include "scene/game.hpp"
#include "support/save_bytes.hpp"

namespace save_last_save_test {

using namespace game;

/// The value of the object in a new run with both levels open, or -1. There is no more than one.
int value_after_restart(Game& game, ObjectId id, std::string_view scene) {
  Game next;
  next.author_with_prefab(next.open("cave"), "guard");
  next.open("town");
  next.open("tower");
  EXPECT_EQ(next.load(game.save()).text(), "");
  const Node* node = next.find(id);
  return node != nullptr && node->self.scene()->name() == scene ? node->value : -1;
}

constexpr ObjectId guard_id = ObjectId::named("guard");

class LastSave : public testing::Test {
 protected:
  LastSave() { game_.load(); }

  Game game_;
  Scene& cave_ = game_.open("cave");
  Scene& town_ = game_.open("town");
  Node& guard_ = game_.author_with_prefab(cave_, "guard");
};

TEST_F(LastSave, ItIsKeptEvenWhileTheStoreHasYetToWriteIt) {
  SaveStore store = must(
      SaveStore::open(std::make_shared<MemoryStorage>(),
                      {.mode = WorkMode::pumped, .pool = {.size = 1 << 18, .buffer_size = 1024}}));
  for (int i = 0; i < 100; ++i) Game::spawn(cave_, "orc");
  for (guard_.value = 1; guard_.value <= 3; ++guard_.value) save_world(game_.world, store, "slot");
  game_.close("cave", false);
  must(store.flush());
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 3);
}

TEST_F(LastSave, ClosingMayRaceWithTheWriter) {
  SaveStore store = must(SaveStore::open(std::make_shared<MemoryStorage>(),
                                         {.pool = {.size = 1 << 18, .buffer_size = 1024}}));
  for (int i = 0; i < 100; ++i) Game::spawn(cave_, "orc");
  for (guard_.value = 1; guard_.value <= 6; ++guard_.value) save_world(game_.world, store, "slot");
  game_.close("cave", false);
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 6);
}

TEST_F(LastSave, ItOutlivesTheStoreAndItsReusedBuffers) {
  {
    SaveStore store = memory_store();
    guard_.value = 5;
    must(save_world(game_.world, store, "slot").wait());
    must(store.save("other", [](Writer& out) { out.write("noise", std::vector(99'999, 7)); })
             .wait());
  }
  guard_.self.reset();
  game_.close("cave", false);
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 5);
}

TEST_F(LastSave, ACaptureThatFailsOrLeavesThingsOutDoesNotReplaceIt) {
  guard_.value = 5;
  game_.checkpoint();
  guard_.value = 6;
  must(game_.world.set_rules(custom_mode(1), {.saved = false}));
  game_.checkpoint(custom_mode(1));
  EXPECT_FALSE(snapshot([&](Capture& capture) {
    WorldCapture frames(game_.world);
    frames.begin(capture);
    guard_.self.announce();
    frames.cancel();
  }));
  game_.close("cave", false);
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 5);
}

TEST_F(LastSave, ASceneThatACaptureHasFinishedMayCloseAndKeepsThatCapture) {
  for (int i = 0; i < 20; ++i) Game::spawn(town_, "orc");
  guard_.value = 5;
  EXPECT_TRUE(snapshot([&](Capture& capture) {
    WorldCapture frames(game_.world);
    frames.begin(capture);
    while (frames.progress() < 0.2F) frames.step(0us);
    game_.close("cave", false);
    frames.finish();
  }));
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 5);
}

TEST_F(LastSave, OnceTheSceneIsClosedASaveMayComeAtAnyPointOfTheTeardown) {
  guard_.value = 5;
  game_.checkpoint();
  game_.scenes.erase("cave");
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 5);
  game_.collect_garbage();
  EXPECT_EQ(value_after_restart(game_, guard_id, "cave"), 5);
}

TEST_F(LastSave, AnObjectThatWasSentAwaySinceExistsOnce) {
  game_.checkpoint();
  guard_.value = 7;
  must(cave_.send(guard_.self, "town"));
  game_.close("cave", false);
  EXPECT_EQ(value_after_restart(game_, guard_id, "town"), 7);
}

TEST_F(LastSave, AnObjectThatArrivedAndWentOnExistsOnce) {
  guard_.value = 7;
  must(cave_.send(guard_.self, "town"));
  game_.load();
  must(town_.send(game_.find(guard_id)->self, "tower"));
  game_.close("town", false);
  game_.close("cave", false);
  EXPECT_EQ(value_after_restart(game_, guard_id, "tower"), 7);
}

TEST(LastSaveOfMoved, AnObjectExistsOnceHoweverItsScenesAreClosed) {
  for (unsigned way = 0; way < 32; ++way) {
    const auto bit = [&](unsigned index) { return ((way >> index) & 1U) != 0; };
    const bool was_saved = bit(0);
    const bool leaves_town = bit(1);
    Game game;
    Node& guard = game.author_with_prefab(game.open("cave"), "guard");
    game.open("town");
    game.open("tower");
    game.load();
    guard.value = 1;
    if (was_saved) game.checkpoint();
    guard.value = 2;
    if (bit(2)) must(guard.self.move_to(game.open("tower")));
    must(guard.self.move_to(game.open("town")));
    if (bit(3)) game.close("town", leaves_town);
    game.close("cave", bit(4));
    if (!bit(3)) game.close("town", leaves_town);
    EXPECT_EQ(value_after_restart(game, guard_id, "town"), leaves_town ? 2 : int{was_saved}) << way;
  }
}

TEST(LastSaveMemory, AnOpenSceneHoldsTwoCopiesOfWhatItIsNow) {
  test::MeteredAllocator memory;
  SaveStore store =
      must(SaveStore::open(std::make_shared<MemoryStorage>(), {.mode = WorkMode::pumped}));
  Game game({.allocator = &memory});
  constexpr std::size_t size = 4 << 20;
  std::string text(size, 'x');
  Registration self = must(game.open("cave").add(text, {.id = {1}}));
  game.close("cave");
  self = must(game.open("cave").add(text, {.id = {1}}));
  game.load();
  for (int i = 0; i < 4; ++i) must(save_world(game.world, store, "slot").wait());
  EXPECT_LT(memory.held, (2 * size) + (size / 2));
  text.resize(100);
  for (int i = 0; i < 2; ++i) must(save_world(game.world, store, "slot").wait());
  EXPECT_LT(memory.held, size / 2);
}

/// Refuses everything while it is told to.
struct FailingAllocator final : Allocator {
  void* allocate(std::size_t size) noexcept override {
    return fails ? nullptr : ::operator new(size, std::nothrow);
  }
  void deallocate(void* memory, std::size_t /*size*/) noexcept override {
    ::operator delete(memory);
  }

  bool fails = false;
};

TEST(LastSaveWithoutMemory, LaterSavesFailRatherThanHoldLess) {
  FailingAllocator allocator;
  Game game({.allocator = &allocator});
  game.author(game.open("cave"), "door");
  const Save save = game.checkpoint();
  allocator.fails = true;
  game.close("cave", false);
  allocator.fails = false;
  EXPECT_NE(message_of(snapshot([&](Capture& capture) {
              game.world.save(capture);
            })).find("closing scene 'cave'"),
            std::string::npos);
  game.load(save);
  EXPECT_TRUE(game.checkpoint().section_document("scene/cave"));
}

}  // namespace save_last_save_test

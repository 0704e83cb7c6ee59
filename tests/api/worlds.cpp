// Incremental saves, and a job system.
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/scene.hpp>

#include "api/api.hpp"

namespace api::worlds {
namespace {

class InlineJobs final : public JobSystem {
 public:
  std::size_t workers() const noexcept override { return 2; }
  void run(Job job) noexcept override { job(); }
};

bool holds_gold(const Result<Document>& section) {
  return section && section->root().get("gold", 0) == 7;
}

void save_changes(SaveStore& store) {
  const Result<Section> left = store.capture_section("cave", write_gold);
  CHECK(left);
  const auto everything = [&](Capture& capture) {
    capture.carry(*left);
    capture.section("swamp", write_gold);
  };
  CHECK(store.save(Slot::automatic(), everything).wait());
  const auto changes = [](Capture& capture) {
    capture.section(Key::number(1), write_gold);
    capture.remove("swamp");
  };
  CHECK(store.save_changes(Slot::automatic(), {.title = "Mined"}, changes).wait());
}

void load_on_demand(SaveStore& store) {
  const Result<Save> save = store.load_latest();
  CHECK(save && save->sections().size() == 2 && save->lost_sections().empty());
  CHECK(save->section("cave") && !save->find_section("cave")->previous());
  save->drop_section("cave");
  store.prefetch_section("cave");
  CHECK(holds_gold(store.load_section("cave")));
  CHECK(holds_gold(store.load_section_async(Key::number(1)).wait()));
  CHECK(store.load_section("swamp").error().code() == ErrorCode::not_found);
  CHECK(!store.load_previous_section("cave") && !store.load_previous_section_async("cave").wait());

  World world;
  CHECK(world.prefetch("cave") && !world.revert_scene("cave") &&
        !world.revert_scene("cave", *save));
}

}  // namespace
}  // namespace api::worlds

void api::use_worlds() {
  worlds::InlineJobs jobs;
  const auto storage = std::make_shared<MemoryStorage>();
  CHECK(storage->suits_any_thread());
  Result<SaveStore> store = SaveStore::open(storage, {.incremental = true, .jobs = &jobs});
  CHECK(store);
  worlds::save_changes(*store);
  worlds::load_on_demand(*store);
}

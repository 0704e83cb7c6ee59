// Each entity registered as an object of a scene. Load is from an uncompressed file, and includes
// registering them. The size is that of the file which the default settings write.
#include <sstream>

#include "contenders/hitchless_contender.hpp"
#include "entity_scene.hpp"

namespace bench {
namespace {

using reference::Entity;

class InScene {
 public:
  explicit InScene(std::vector<Entity> data)
      : entities_(std::move(data)), scene_(entities_), store_(open_store()) {}

  std::size_t capture(const std::vector<Entity>& /*data*/, Stopwatch& watch) {
    hitchless::SaveTicket ticket;
    watch.time([&] { ticket = save_world(scene_.world(), store_, "slot"); });
    checked(ticket.wait());
    require(ticket.stats().pool_growth == 0, "the pool was too small");
    return static_cast<std::size_t>(ticket.stats().stored_bytes);
  }

  void load(std::vector<Entity>& out, Stopwatch& watch) {
    std::ostringstream stream;
    checked(hitchless::save_to(stream, checked(store_.load("slot")),
                               {.compress = false, .recompress = true}));
    const std::string file = stream.str();
    std::optional<EntityScene> level;
    watch.time([&] {
      out.resize(entities_.size());
      for (std::size_t i = 0; i < out.size(); ++i) out[i].id = entities_[i].id;
      const hitchless::Save save = checked(hitchless::load_from(std::as_bytes(std::span(file))));
      checked(level.emplace(out).world().load(save));
    });
  }

 private:
  hitchless::SaveStore open_store() {
    const hitchless::Save save = checked(
        hitchless::snapshot([&](hitchless::Capture& capture) { scene_.world().save(capture); }));
    hitchless::StoreOptions options = options_for(save.find_section("scene/reference")->size());
    options.keep_backups = false;
    return checked(
        hitchless::SaveStore::open(std::make_shared<hitchless::MemoryStorage>(), options));
  }

  std::vector<Entity> entities_;
  EntityScene scene_;
  hitchless::SaveStore store_;
};

const bool added_scene = add<reference_workload, InScene>("hitchless_scene") &&
                         add<million_workload, InScene>("hitchless_scene");

}  // namespace
}  // namespace bench

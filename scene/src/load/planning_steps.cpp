// The steps of a load that change nothing: they decode the save and decide what to do.
#include <algorithm>

#include "load/scene_loader.hpp"

namespace hitchless::detail {

void SceneLoader::add_source(std::size_t target, const Result<Document>& document,
                             bool is_arrival) {
  if (!document) {
    check(document.error().within({"scene '", plan_.targets[target].scene->name, "'"}));
    return;
  }
  plan_.sources.push_back({target, *document, is_arrival, read_saved_at(document->root())});
  stored_count_ += document->root().size();
}

void SceneLoader::decode(std::size_t target) {
  LoadTarget& loaded = plan_.targets[target];
  const std::span<const std::uint64_t> destroyed = loaded.scene->destroyed.ids();
  const auto is_absent = [&](std::uint64_t id) {
    const std::uint32_t slot = world_->find_from(*loaded.scene, id);
    return slot == no_index || world_->objects[slot].stand_in ||
           world_->objects[slot].scene != loaded.scene;
  };
  if (loaded.stored.failure) {
    check(*loaded.stored.failure);
  } else if (loaded.whole && loaded.stored.section) {
    add_source(target, loaded.stored.decode(), false);
    if (!status_) return;
    loaded.saved_at = plan_.sources.back().saved_at;
    loaded.replaces = loaded.replaces || !loaded.saved_at.as_authored;
    check(read_destroyed(plan_.sources.back().document.root(), loaded.destroyed));
  } else if (loaded.replaces && std::any_of(destroyed.begin(), destroyed.end(), is_absent)) {
    check(
        Error(ErrorCode::not_found, {"the save is from before scene '", loaded.scene->name,
                                     "', whose destroyed objects only the level can make again"}));
  }
  for (const Section& arrival : loaded.stored.arrivals) add_source(target, arrival.decode(), true);
}

void SceneLoader::index(std::size_t entry) {
  if (entry == 0) check(plan_.records.reserve(stored_count_));
  while (!walk_ || !walk_->next())
    walk_.emplace(place_of(plan_.sources[next_source_++].document.root()));
  if (!is_stored_object(*walk_)) return;
  const std::uint64_t id = walk_->key().value;
  const auto source = static_cast<std::uint32_t>(next_source_ - 1);
  // An arrival replaces its own scene's record. One of another scene would be dropped unheard.
  const std::size_t target = plan_.sources[source].target;
  const LoadRecord* earlier = target != 0 ? plan_.records.find(id) : nullptr;
  if (earlier != nullptr && plan_.sources[earlier->source].target != target)
    objects_.note(SceneFinding::Kind::in_another_scene, {id});
  check(plan_.records.set(id, {id, StoredObject(walk_->place()), source}));
}

void SceneLoader::decide_object(std::size_t record) {
  check(plan_.decide_object(plan_.records.values()[record]));
}

void SceneLoader::decide_part(std::size_t record) {
  LoadRecord& own = plan_.records.values()[record];
  if (own.stored.part_of != 0) check(plan_.decide_part(own));
  if (plan_.is_ordered(own)) check(plan_.siblings.push_back(static_cast<std::uint32_t>(record)));
}

void SceneLoader::sort_siblings(std::size_t /*once*/) { plan_.sort_siblings(); }

}  // namespace hitchless::detail

// The steps of a load that change nothing: they decode the save and decide what to do.
#include <algorithm>

#include "load/scene_loader.hpp"

namespace hitchless::detail {

void SceneLoader::add_source(std::size_t target, const Section& section, bool is_arrival) {
  const Result<Document> document = plan_.targets[target].stored.decode(section);
  if (!document) {
    check(document.error().within({"scene '", plan_.targets[target].scene->name, "'"}));
    return;
  }
  plan_.sources.push_back(
      {target, section.id().value(), *document, is_arrival, read_saved_at(document->root())});
  stored_count_ += document->root().size();
}

void SceneLoader::fetch(std::size_t target) {
  plan_.targets[target].stored.prefetch(plan_.targets[target].whole);
}

void SceneLoader::decode(std::size_t target) {
  LoadTarget& loaded = plan_.targets[target];
  if (loaded.stored.failure) {
    check(*loaded.stored.failure);
  } else if (loaded.whole && loaded.stored.section) {
    add_source(target, *loaded.stored.section, false);
    if (!status_) return;
    loaded.saved_at = plan_.sources.back().saved_at;
    loaded.replaces = loaded.replaces || !loaded.saved_at.as_authored;
    check(read_destroyed(plan_.sources.back().document.root(), loaded.destroyed));
  }
  for (const Section& arrival : loaded.stored.arrivals) add_source(target, arrival, true);
}

// A level mostly registers its objects in the order that it did before they were saved. Records of
// one shape keep that order, and pass over the members of other shapes.
std::uint32_t SceneLoader::find_object(const SceneData& scene, std::uint64_t id) {
  constexpr std::size_t most_tried = 8;
  const std::size_t end = std::min(likely_member_ + most_tried, scene.members.size());
  for (std::size_t at = likely_member_; at < end; ++at) {
    const std::uint32_t slot = scene.members[at];
    if (slot == no_index || world_->objects[slot].id != id || world_->objects[slot].stand_in)
      continue;
    likely_member_ = at + 1;
    return slot;
  }
  const std::uint32_t slot = world_->slots.find(id);
  if (slot != no_index && world_->objects[slot].scene == &scene)
    likely_member_ = world_->position_of(slot) + 1;
  return slot;
}

void SceneLoader::index(std::size_t entry) {
  if (entry == 0)
    check(plan_.records.reserve(stored_count_) && plan_.index().reserve(stored_count_));
  while (!walk_ || !walk_->next()) {
    walk_.emplace(place_of(plan_.sources[next_source_++].document.root()));
    likely_member_ = 0;
  }
  if (!is_stored_object(*walk_)) return;
  const std::uint64_t id = walk_->key().value;
  const auto source = static_cast<std::uint32_t>(next_source_ - 1);
  // An arrival replaces its own scene's record. One of another scene would be dropped unheard.
  const std::size_t target = plan_.sources[source].target;
  const LoadRecord* earlier = target != 0 ? plan_.find(id) : nullptr;
  if (earlier != nullptr && plan_.sources[earlier->source].target != target)
    objects_.note(SceneFinding::Kind::in_another_scene, {id});
  check(plan_.add(id, walk_->place(), source, find_object(*plan_.targets[target].scene, id)));
}

void SceneLoader::decide_object(std::size_t record) {
  check(plan_.decide_object(involved(record)));
}

void SceneLoader::decide_part(std::size_t record) {
  LoadRecord& own = involved(record);
  if (own.stored.part_of != 0) check(plan_.decide_part(own));
  if (plan_.is_ordered(own)) check(plan_.siblings.push_back(plan_.index().involved()[record]));
}

// A save without a state for the scene means the scene as built, and only the level knows that.
void SceneLoader::check_as_built(std::size_t target) {
  const LoadTarget& loaded = plan_.targets[target];
  const SceneData& scene = *loaded.scene;
  const bool has_state = loaded.stored.section && !loaded.saved_at.as_authored;
  if (!plan_.restores_save || !loaded.replaces || has_state) return;
  const auto is_lost = [&](std::uint64_t id) {
    const std::uint32_t slot = world_->find_from(scene, id);
    return !loaded.destroyed.contains(id) && plan_.find(id) == nullptr &&
           (slot == no_index || world_->objects[slot].stand_in ||
            world_->objects[slot].scene != &scene);
  };
  const auto is_played = [&](std::uint32_t slot) {
    return slot != no_index && !plan_.must_go(slot, loaded) &&
           plan_.keeps_played_state(slot, loaded);
  };
  const auto refuse = [&](std::string_view reason) {
    check(Error(ErrorCode::not_found, {"the save has no state for scene '", scene.name, "', ",
                                       reason, ": close the scene, build it again and load then"}));
  };
  const std::span<const std::uint64_t> destroyed = scene.destroyed.ids();
  if (std::any_of(destroyed.begin(), destroyed.end(), is_lost)) {
    refuse("whose destroyed objects only the level can make again");
  } else if (std::any_of(scene.members.begin(), scene.members.end(), is_played)) {
    refuse("whose objects have been in play since the level built them");
  }
}

void SceneLoader::sort(std::size_t /*once*/) {
  plan_.sort_siblings();
  check(plan_.list_what_to_make());
}

}  // namespace hitchless::detail

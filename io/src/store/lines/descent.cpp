#include "store/lines/descent.hpp"

#include <hitchless/core/data_version.hpp>

#include <algorithm>

namespace hitchless::detail::store {
namespace {

constexpr std::size_t most_in_a_list = 64;
/// Ancestors whose saves are not here are still named this far back: another machine may have them.
constexpr std::size_t recent_ancestors = 32;

void put_first(std::vector<RunPoint>& points, RunPoint point) {
  std::erase_if(points, [&](const RunPoint& other) {
    if (other.run == point.run) point.depth = std::max(point.depth, other.depth);
    return other.run == point.run;
  });
  points.insert(points.begin(), point);
  if (points.size() > most_in_a_list) points.pop_back();
}

std::shared_ptr<Descent::Head> without_failed(std::shared_ptr<Descent::Head> head) {
  while (head && head->has_failed) head = head->previous;
  return head;
}

}  // namespace

std::uint32_t Descent::game_version() const noexcept {
  return std::max(highest_version_, data_version());
}

void Descent::note_seen(const RunPoint& save) { put_first(seen_, save); }

void Descent::note_unseen(const RunPoint& save) {
  std::erase_if(seen_, [&](const RunPoint& point) { return point.includes(save); });
  note_arrival(save);
}

void Descent::note_arrival(const RunPoint& save) { put_first(arrivals_, save); }

void Descent::set_head(std::shared_ptr<Head> head) {
  if (const auto old = without_failed(head_)) note_seen(old->record.lineage.self);
  if (head && !head->record.playthrough.empty()) heads_[head->record.playthrough] = head;
  head_ = std::move(head);
}

const SaveRecord* Descent::head() const noexcept {
  const std::shared_ptr<Head> head = without_failed(head_);
  return head ? &head->record : nullptr;
}

void Descent::forget() {
  set_head(nullptr);
  heads_.clear();
}

void Descent::loaded(const SaveRecord& save) {
  const std::shared_ptr<Head> old = without_failed(head_);
  if (old && old->record.id == save.id) return;
  auto head = std::make_shared<Head>(Head{save});
  if (old && old->record.descends_from(save)) {
    // The player has gone back, as after a death. What lies beyond the save is a branch now.
    const Lineage& beyond = old->record.lineage;
    std::vector<RunPoint>& left = head->record.lineage.left;
    left = beyond.left;
    std::for_each(beyond.ancestors.rbegin(), beyond.ancestors.rend(), [&](const RunPoint& point) {
      if (!includes(save.lineage.ancestors, point)) put_first(left, point);
    });
    put_first(left, beyond.self);
  }
  std::for_each(save.lineage.seen.rbegin(), save.lineage.seen.rend(), [&](const RunPoint& point) {
    if (catalog_->has_run(point.run) && !includes(seen_, point)) note_seen(point);
  });
  set_head(std::move(head));
}

std::shared_ptr<Descent::Head> Descent::head_for(std::string_view playthrough,
                                                 const SaveId& parent) {
  std::shared_ptr<Head> head = without_failed(head_);
  if (parent && !(head && (head->record.id == parent || head->origin == parent))) {
    const SaveRecord* named = catalog_->find(parent);
    if (named == nullptr) return nullptr;
    loaded(*named);
    return head_;
  }
  if (playthrough.empty() || (head && head->record.playthrough == playthrough)) return head;
  if (const auto own = heads_.find(playthrough); own != heads_.end())
    return without_failed(own->second);
  // A game that begins to name its playthroughs carries on from an unnamed one.
  return head && head->record.playthrough.empty() ? head : nullptr;
}

std::shared_ptr<Descent::Head> Descent::begin_save(SaveRecord save, const SaveId& parent) {
  highest_version_ = std::max(highest_version_, save.data_version);
  const std::shared_ptr<Head> from = head_for(save.playthrough, parent);
  auto head = std::make_shared<Head>(Head{std::move(save), parent, true, parent, from});
  Lineage& lineage = head->record.lineage;
  lineage.self = {run_of(head->record.id), 0};
  if (from) {
    const SaveRecord& before = from->record;
    if (!parent) head->parent = before.id;
    if (head->record.playthrough.empty()) head->record.playthrough = before.playthrough;
    head->origin = from->is_own ? from->origin : before.id;
    lineage.self.depth = before.lineage.self.depth + 1;
    lineage.left = before.lineage.left;
    trim(lineage.left, 0);
    if (from->is_own) {
      lineage.self.run = before.lineage.self.run;
      lineage.ancestors = before.lineage.ancestors;
    } else if (before.data_version <= game_version()) {
      // Otherwise this game has dropped what it did not know of, and supersedes nothing.
      branch(lineage, before);
    }
  }
  set_head(head);
  for (const RunPoint& point : seen_) {
    if (point.run != lineage.self.run && !includes(lineage.ancestors, point))
      lineage.seen.push_back(point);
  }
  return head;
}

void Descent::branch(Lineage& lineage, const SaveRecord& from) const {
  std::vector<RunPoint>& ancestors = lineage.ancestors;
  ancestors.push_back(from.lineage.self);
  ancestors.insert(ancestors.end(), from.lineage.ancestors.begin(), from.lineage.ancestors.end());
  // Saves without lineage name only their parents, so those are followed while they are here.
  while (!from.has_lineage && ancestors.size() < most_in_a_list) {
    const auto earlier = catalog_->parent_run(ancestors.back().run);
    if (!earlier) break;
    ancestors.push_back({*earlier, 0});
  }
  trim(ancestors, recent_ancestors);
}

void Descent::trim(std::vector<RunPoint>& points, std::size_t always_kept) const {
  std::vector<RunPoint> kept;
  for (const RunPoint& point : points) {
    if (kept.size() < always_kept || (kept.size() < most_in_a_list && catalog_->has_run(point.run)))
      kept.push_back(point);
  }
  points = std::move(kept);
}

}  // namespace hitchless::detail::store

#include "report/report_data.hpp"

#include <algorithm>

namespace hitchless::detail {
namespace {

std::uint64_t code_of(const Place& value) {
  return (std::uint64_t{value.at.offset} << 16) | value.type->id;
}

}  // namespace

void ReportData::add_collision(std::string_view name, std::string_view other) {
  table_.add(FindingKind::hash_collision, name, "same key as " + std::string(other), {});
}

ReportData::SeenSection& ReportData::section_of(const Place& value) {
  SeenSection& section = sections_[value.index];
  if (section.document) return section;
  const DocumentData& document = DocumentData::of(*value.index);
  // Only its reference count changes.
  section.document = Shared<DocumentData>::share(const_cast<DocumentData*>(&document));
  for (std::size_t i = 1; i < document.names.size(); ++i) {
    if (document.names[i - 1].key == document.names[i].key)
      add_collision(document.names[i].name, document.names[i - 1].name);
  }
  return section;
}

void ReportData::add(FindingKind kind, const Place& value, const KeyView* member,
                     std::string_view detail) {
  section_of(value);
  table_.add(kind, value, member, detail, names_);
}

ReportData::Opened& ReportData::opened(const Place& owner) {
  if (!opened_.empty()) {
    Opened& last = opened_[last_opened_];
    if (last.at.offset == owner.at.offset && last.type == owner.type && last.index == owner.index)
      return last;
  }
  auto& known = section_of(owner).opened;
  if (const auto found = known.find(code_of(owner)); found != known.end())
    return opened_[last_opened_ = found->second];

  const Index& index = *owner.index;
  const bool has_entries = owner.kind() == Kind::scope && table_of(owner) == nullptr;
  const Node* scope = has_entries ? &index.node_at(owner.at) : nullptr;
  const std::size_t first_flag = taken_.size();
  taken_.resize(first_flag + (scope != nullptr ? scope->entry_count : size_of(owner)));
  opened_.push_back({&index, owner.type, owner.at, first_flag, size_of(owner)});
  last_opened_ = opened_.size() - 1;
  known.emplace(code_of(owner), last_opened_);

  for (std::uint32_t i = 0; scope != nullptr && i < scope->entry_count; ++i) {
    const Entry& entry = index.entries[scope->first_entry + i];
    if (entry.state == Entry::State::replaced)
      replaced_.push_back(owner.inner(index.type_of(entry), entry.at));
  }
  return opened_.back();
}

void ReportData::take(const Place& owner, std::uint32_t ordinal, KeyView key) {
  Opened& members = opened(owner);
  if (taken_[members.first_flag + ordinal]) return;
  taken_[members.first_flag + ordinal] = true;
  --members.unread;
  if (key.name.empty() || owner.kind() != Kind::scope) return;
  names_.learn(key);
  const std::string_view recorded = recorded_name(*owner.index, key.id);
  if (!recorded.empty() && recorded != key.name) add_collision(key.name, recorded);
}

void ReportData::take_all(const Place& record) {
  if (!section_of(record).opened.contains(code_of(record))) return;
  for (MemberWalk walk(record); walk.next();) {
    take(record, walk.ordinal(), {});
    if (walk.place().kind() == Kind::record) take_all(walk.place());
  }
}

bool ReportData::is_clean_since(ReportMark mark) const noexcept {
  const auto since = std::span(opened_).subspan(mark.opened);
  return this->mark().findings == mark.findings &&
         std::all_of(since.begin(), since.end(), [](const Opened& one) { return one.unread == 0; });
}

std::vector<Finding> ReportData::findings() const {
  FindingTable all = table_;
  for (const Place& entry : replaced_)
    all.add(FindingKind::duplicated, entry, nullptr, "the last value was loaded", names_);
  for (const Opened& members : opened_) {
    if (members.unread == 0) continue;
    const Place owner{members.index, members.type, members.at, {}, 0};
    for (MemberWalk walk(owner); walk.next();) {
      if (taken_[members.first_flag + walk.ordinal()]) continue;
      const KeyView key{walk.key(), walk.name()};
      all.add(FindingKind::never_read, owner, &key, {}, names_);
    }
  }
  return all.findings();
}

}  // namespace hitchless::detail

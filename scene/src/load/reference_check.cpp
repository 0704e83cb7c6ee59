#include "load/reference_check.hpp"

#include <hitchless/core/load_report.hpp>

namespace hitchless::detail {
namespace {

constinit thread_local const ReferenceCheck::Reading* innermost_reading = nullptr;

}  // namespace

ReferenceCheck::Reading::Reading(ReferenceCheck& check, ObjectId holder) noexcept
    : check_(check), holder_(holder), outer_(std::exchange(innermost_reading, this)) {}

ReferenceCheck::Reading::~Reading() { innermost_reading = outer_; }

void note_loaded_reference(Target target) noexcept {
  const ReferenceCheck::Reading* reading = innermost_reading;
  if (reading == nullptr || (target.object == 0 && target.key == 0)) return;
  if (!reading->check_.found_.push_back({reading->holder_, target}))
    reading->check_.is_complete_ = false;
}

std::string_view ReferenceCheck::problem_with(Target target) {
  if (target.object == 0) {
    const Asset* asset = world_.catalog.assets.find(target.key);
    return asset != nullptr && asset->self != nullptr ? "" : "no such asset";
  }
  const std::uint32_t slot = world_.slots.find(target.object);
  if (slot == no_index) return "no such object in the open scenes";
  Details* details = world_.objects[slot].details.get();
  const bool has_it = target.key == 0 || (details != nullptr && component_of(*details, target.key));
  return has_it ? "" : "no such component";
}

void ReferenceCheck::report() {
  LoadReport* report = world_.options.read.report;
  for (const Reference& reference : found_) {
    const std::string_view problem = problem_with(reference.target);
    if (problem.empty()) continue;
    report->add(FindingKind::broken_reference, "#*", problem,
                '#' + std::to_string(reference.holder.value));
  }
  if (!is_complete_) report->add(FindingKind::other, "#*", "no memory to check all references");
}

}  // namespace hitchless::detail

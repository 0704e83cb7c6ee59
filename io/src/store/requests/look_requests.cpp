// The requests that only look.
#include <algorithm>

#include "store/requests/request.hpp"
#include "store/slots/survey.hpp"

namespace hitchless::detail::store {

class SlotListData final : public Counted {
 public:
  std::vector<SlotInfo> slots;
};

namespace {

/// The agenda mounts the storage before any request runs. This then learns what is in the folder,
/// so that no later operation on one slot has to.
class OpenRequest final : public Request {
 public:
  explicit OpenRequest(Engine& engine) : Request(engine, "hitchless opening the store", {}) {}

 private:
  Result<bool> advance() override {
    if (!survey_) survey_.emplace(folder(), Survey::Scope::slots, Survey::Keep::nothing);
    Result<bool> done = survey_->step();
    // The first save looks again.
    if (!done) return done.error().code() == ErrorCode::out_of_memory ? done : true;
    if (*done) note_what_is_there();
    return done;
  }

  /// The store remembers only so many, so those that no other save speaks for come last.
  void note_what_is_there() {
    survey_->make_familiar(Familiarity::none, Familiarity::found);
    for (const Survey::Found& found : survey_->found()) {
      if (found.wreck) folder().descent().note_seen(*found.wreck);
    }
    const History history = survey_->history();
    const std::vector<std::size_t>& order = history.latest_first();
    std::vector<bool> settled(order.size());
    std::vector<std::size_t> tips;
    for (const std::size_t save : order) {
      if (!settled[save]) tips.push_back(save);
      history.mark_settled_by(save, settled);
    }
    const auto note = [&](std::size_t save) {
      folder().descent().note_seen(survey_->found()[save].record->lineage.self);
    };
    std::for_each(order.rbegin(), order.rend(), note);
    std::for_each(tips.rbegin(), tips.rend(), note);
  }

  std::optional<Survey> survey_;
};

class ForgetParentRequest final : public Request {
 public:
  explicit ForgetParentRequest(Engine& engine)
      : Request(engine, "hitchless forgetting the parent", {}) {}

  [[nodiscard]] bool needs_storage() const noexcept override { return false; }
  [[nodiscard]] bool reads(std::string_view /*slot*/) const noexcept override { return false; }

 private:
  Result<bool> advance() override {
    folder().descent().forget();
    folder().current().forget();
    return true;
  }
};

class ExistsRequest final : public Request {
 public:
  ExistsRequest(Engine& engine, std::string_view slot)
      : Request(engine, "hitchless looking for slot", slot) {}

 private:
  Result<bool> advance() override {
    const Result<SlotFiles> files = SlotFiles::of(subject());
    HITCHLESS_TRY(files);
    const Result<bool> found = folder().has(*files);
    HITCHLESS_TRY(found);
    ticket->found = *found;
    return true;
  }
};

class ListRequest final : public Request {
 public:
  ListRequest(Engine& engine, const ListOptions& options)
      : Request(engine, "hitchless listing the slots", {}),
        playthrough_(options.playthrough),
        scope_(options.set_aside ? Survey::Scope::set_aside : Survey::Scope::slots),
        keep_(options.thumbnails ? Survey::Keep::thumbnails : Survey::Keep::metadata) {}

 private:
  Result<bool> advance() override {
    if (!survey_) survey_.emplace(folder(), scope_, keep_);
    Result<bool> done = survey_->step();
    ticket->raise_progress(survey_->progress());
    if (done && *done) HITCHLESS_TRY(deliver());
    return done;
  }

  Result<void> deliver() {
    const auto list = make<SlotListData>(environment().allocator());
    if (!list) return out_of_memory();
    std::vector<Survey::Found>& found = survey_->found();
    const History history = survey_->history();
    for (const std::size_t save : history.latest_first()) {
      if (found[save].slot.save && is_wanted(found[save])) list->slots.push_back(found[save].slot);
    }
    for (Survey::Found& each : found) {
      if (each.slot.problem && is_wanted(each)) list->slots.push_back(std::move(each.slot));
    }
    if (scope_ == Survey::Scope::slots) survey_->note_arrivals();
    if (!playthrough_) survey_->make_familiar(Familiarity::found, Familiarity::shown);
    ticket->slots = SlotList(list, list->slots);
    return {};
  }

  /// A file that cannot be read may be any playthrough's.
  [[nodiscard]] bool is_wanted(const Survey::Found& found) const noexcept {
    return !playthrough_ || !found.record || found.record->playthrough == *playthrough_;
  }

  std::optional<std::string> playthrough_;
  Survey::Scope scope_;
  Survey::Keep keep_;
  std::optional<Survey> survey_;
};

}  // namespace

TicketBase start_opening(Engine& engine) noexcept { return start_request<OpenRequest>(engine); }

TicketBase start_forgetting_parent(Engine& engine) noexcept {
  return start_request<ForgetParentRequest>(engine);
}

TicketBase start_exists(Engine& engine, std::string_view slot) noexcept {
  return start_request<ExistsRequest>(engine, slot);
}

TicketBase start_list(Engine& engine, const ListOptions& options) noexcept {
  return start_request<ListRequest>(engine, options);
}

}  // namespace hitchless::detail::store

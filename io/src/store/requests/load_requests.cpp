// Loading a slot, and "continue".
#include <hitchless/core/detail/container/pack_stack.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "store/requests/request.hpp"
#include "store/sections/save_loading.hpp"
#include "store/slots/survey.hpp"
#include "store/slots/vacating.hpp"

namespace hitchless::detail::store {
namespace {

/// Whether the file is at fault. An older save is no answer to a newer format or another key.
bool calls_for_backup(const Error& error) {
  return is_damage(error) || error.code() == ErrorCode::not_found || error.code() == ErrorCode::io;
}

/// Whether it says nothing of the file, so that no other may stand in.
bool ends_the_load(const Error& error) {
  return error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::would_block;
}

Error with_advice_on_packs(const Error& error) {
  return {error.code(),
          {error.message(),
           "; an incremental save needs its packs: copy the .pack files too, or make it one file "
           "with `hitchless convert` in the folder that has them"}};
}

/// Tries files one after another until one loads. An incremental save that lacks a pack may be one
/// that file sync is still delivering, so it is taken only in a second round, if none is whole.
class LoadingRequest : public Request {
 protected:
  LoadingRequest(Engine& engine, const char* action, std::optional<std::string_view> slot,
                 Reading reading, bool takes_any)
      : Request(engine, action, slot), reading_(reading), takes_any_(takes_any) {}

  struct Failure {
    std::string slot;
    Error cause;
  };

  /// Starts the next `attempt`, or works towards it. Fails when there is none left.
  virtual Result<void> choose() = 0;
  /// An error ends the request.
  virtual Result<void> passed_over(const SlotFiles& files, bool is_backup, const Error& cause) = 0;
  /// Comes before `passed_over`, for a save that lacks a pack.
  virtual void note_partial() {}
  /// Forgets what it has tried.
  virtual void start_over() {}
  /// The last chance to say more of the save, before the game has it.
  virtual void annotate(SaveData& /*save*/, const SaveRecord& /*record*/) {}

  void attempt(const SlotFiles& files, bool is_backup, Decode decode) {
    files_ = files;
    is_backup_ = is_backup;
    decode_ = decode;
    loading_.emplace(folder(), file(), decode, reading_);
  }

  /// What the result will say was passed over.
  std::optional<Failure>& failure() noexcept { return failure_; }

 private:
  [[nodiscard]] const std::string& file() const noexcept {
    return is_backup_ ? files_.backup : files_.save;
  }

  Result<bool> advance() final {
    if (!loading_) return go_on(choose());
    const Result<bool> loaded = loading_->step();
    if (loaded && !*loaded) {
      ticket->raise_progress(loading_->progress());
      return false;
    }
    // Another process saved, and deleted packs, between the manifest's opening and theirs.
    if (restarts_left_ != 0 && loading_->was_overtaken()) {
      --restarts_left_;
      return restart();
    }
    const Error* loss = loading_->new_loss();
    if (loaded && (loss == nullptr || may_take_partial())) {
      HITCHLESS_TRY(deliver(loading_->save()));
      return true;
    }
    const Error cause = loaded ? *loss : loaded.error();
    if (loss != nullptr) note_partial();
    has_met_partial_ = has_met_partial_ || loaded;
    lacks_pack_ = lacks_pack_ || (loss != nullptr && is_damage(*loss));
    loading_.reset();
    // The game did not get what is in it, so overwriting it will not supersede it.
    if (Catalog::File* known = folder().catalog().find(file())) {
      known->familiarity = Familiarity::none;
      if (loss != nullptr && known->record)
        folder().descent().note_unseen(known->record->lineage.self);
    }
    if (ends_the_load(cause)) return cause;
    return go_on(passed_over(files_, is_backup_, cause));
  }

  /// One that cannot tell which sections it has lost would pass for a smaller world.
  [[nodiscard]] bool may_take_partial() const noexcept {
    return takes_any_ ||
           (is_second_round_ && data_of(loading_->save())->check_sections_are_known());
  }

  Result<bool> go_on(const Result<void>& chosen) {
    if (chosen) return false;
    if (ends_the_load(chosen.error())) return chosen.error();
    if (!has_met_partial_ || is_second_round_)
      return lacks_pack_ ? with_advice_on_packs(chosen.error()) : chosen.error();
    is_second_round_ = true;
    return restart();
  }

  Result<bool> restart() {
    loading_.reset();
    failure_.reset();
    lacks_pack_ = false;
    start_over();
    return false;
  }

  Result<void> deliver(Save save) {
    data_of(save)->slot = files_.slot;
    data_of(save)->is_backup = is_backup_;
    if (failure_) {
      const bool own_backup = is_backup_ && failure_->slot == files_.slot;
      data_of(save)->recovery =
          Recovery{own_backup ? Recovery::StandIn::backup : Recovery::StandIn::older_save,
                   failure_->slot, failure_->cause};
      environment().log(LogLevel::warning, {"loaded '", file(), "' in place of slot '",
                                            failure_->slot, "': ", failure_->cause.message()});
    }
    const Result<Catalog::File*> known = folder().note_loaded(file(), save);
    HITCHLESS_TRY(known);
    (*known)->familiarity = Familiarity::shown;
    if (decode_ == Decode::all) (*known)->loads = true;
    const SaveRecord& record = *(*known)->record;
    if (record.data_version > folder().descent().game_version()) {
      environment().log(LogLevel::warning, {"'", file(), "' is from a newer version of the game"});
    }
    annotate(*data_of(save), record);
    const PackStack* stack = data_of(save)->stack();
    if (const Error* loss = loading_->new_loss())
      environment().log(LogLevel::error, {"'", file(), "' has lost sections: ", loss->message()});
    HITCHLESS_TRY(folder().current().loaded(
        file(), save, stack != nullptr ? std::optional(*stack) : std::nullopt));
    folder().descent().loaded(record);
    ticket->save = std::move(save);
    return {};
  }

  Reading reading_;
  /// The game has named the very file.
  bool takes_any_;
  bool is_second_round_ = false;
  bool has_met_partial_ = false;
  bool lacks_pack_ = false;
  int restarts_left_ = 16;
  SlotFiles files_;
  bool is_backup_ = false;
  Decode decode_ = Decode::all;
  std::optional<SaveLoading> loading_;
  std::optional<Failure> failure_;
};

class LoadRequest final : public LoadingRequest {
 public:
  LoadRequest(Engine& engine, std::string_view slot, const SlotLoadOptions& options,
              Reading reading)
      : LoadingRequest(engine, "hitchless loading slot", slot, reading,
                       options.from != LoadFrom::save_or_backup),
        options_(options) {}

 private:
  Result<void> choose() override {
    const Result<SlotFiles> files = SlotFiles::of(subject());
    HITCHLESS_TRY(files);
    attempt(*files, options_.from == LoadFrom::backup_only, options_.decode);
    return {};
  }

  Result<void> passed_over(const SlotFiles& files, bool is_backup, const Error& cause) override {
    if (const auto& first = failure()) {
      return Error(first->cause.code(),
                   {first->cause.message(), "; its backup failed too: ", cause.message()});
    }
    if (is_backup || !calls_for_backup(cause)) return cause;
    const Result<bool> has_backup = folder().has(files.backup);
    HITCHLESS_TRY(has_backup);
    if (!*has_backup) return cause;
    if (options_.from == LoadFrom::save_only) {
      return Error(cause.code(), {cause.message(), "; the slot has a backup"});
    }
    failure() = Failure{files.slot, cause};
    attempt(files, true, options_.decode);
    return {};
  }

  SlotLoadOptions options_;
};

class LoadLatestRequest final : public LoadingRequest {
 public:
  LoadLatestRequest(Engine& engine, const LatestOptions& options, Reading reading)
      : LoadingRequest(engine, "hitchless loading the latest save", {}, reading, false),
        kind_(options.kind),
        playthrough_(options.playthrough),
        decode_(options.decode) {}

 private:
  using Found = Survey::Found;

  Result<void> choose() override {
    if (!history_) return survey();
    for (const std::size_t index : history_->latest_first()) {
      const Found& found = survey_->found()[index];
      if (!found.record || !is_wanted(*found.record)) continue;
      if (partial_playthrough_ && found.record->playthrough != *partial_playthrough_) continue;
      const bool is_backup = found.slot.problem.has_value();
      if (!was_tried_) blame(is_backup ? &found : maybe_later_than(*found.record));
      taken_ = index;
      attempt(found.files, is_backup, decode_);
      return {};
    }
    if (!was_tried_) blame(maybe_later_than({}));
    if (!failure()) return Error(ErrorCode::not_found, "there is none");
    return failure()->cause.within({"none loads; slot '", failure()->slot, "'"});
  }

  Result<void> survey() {
    if (!survey_) survey_.emplace(folder(), Survey::Scope::slots, Survey::Keep::metadata);
    const Result<bool> done = survey_->step();
    HITCHLESS_TRY(done);
    if (!*done) return {};
    survey_->note_arrivals();
    history_.emplace(survey_->history());
    return {};
  }

  /// A file that cannot be read has no place in the order, so it may have been the latest, unless
  /// the save knew of it. One that only lacks encryption is likely the older, and is blamed last.
  [[nodiscard]] const Found* maybe_later_than(const SaveRecord& save) {
    const Found* plain = nullptr;
    for (const Found& found : survey_->found()) {
      if (!found.slot.problem || found.was_known_to(save)) continue;
      if (!found.plain) return &found;
      if (plain == nullptr) plain = &found;
    }
    return plain;
  }

  void blame(const Found* found) {
    if (found != nullptr) failure() = Failure{found->files.slot, *found->slot.problem};
  }

  [[nodiscard]] bool is_wanted(const SaveRecord& save) const noexcept {
    return kind_.value_or(save.kind) == save.kind &&
           (!playthrough_ || save.playthrough == *playthrough_);
  }

  void note_partial() override {
    is_partial_ = true;
    if (!partial_playthrough_) partial_playthrough_ = survey_->found()[taken_].record->playthrough;
  }

  void start_over() override {
    history_.reset();
    survey_.reset();
    was_tried_ = false;
    passed_over_.clear();
    partial_playthrough_.reset();
  }

  // The slot's backup then stands in the order for it, if it has one.
  Result<void> passed_over(const SlotFiles& files, bool is_backup, const Error& cause) override {
    if (!std::exchange(was_tried_, true)) failure() = Failure{files.slot, cause};
    Found& found = survey_->found()[taken_];
    if (!std::exchange(is_partial_, false)) passed_over_.push_back(found.record->lineage.self);
    found.record.reset();
    if (is_backup || !found.slot.has_backup) return {};
    found.slot.save.reset();
    found.slot.problem = cause;
    HITCHLESS_TRY(survey_->read_backup(found));
    survey_->sort();
    history_.emplace(survey_->history());
    return {};
  }

  void annotate(SaveData& save, const SaveRecord& taken) override {
    const std::vector<Found>& all = survey_->found();
    const std::vector<std::size_t>& order = history_->latest_first();
    std::vector<bool> settled(order.size());
    history_->mark_settled_by(taken_, settled);
    std::vector<const SaveRecord*> sides;
    for (const std::size_t index : order) {
      const Found& other = all[index];
      if (!other.record || !is_wanted(*other.record) ||
          other.record->playthrough != taken.playthrough || taken.descends_from(*other.record)) {
        continue;
      }
      if (settled[index] && !was_lost_to_an_older_game(*other.record, taken, sides)) continue;
      history_->mark_settled_by(index, settled);
      sides.push_back(&*other.record);
      save.conflicts.push_back(other.slot.save ? *other.slot.save : *other.slot.backup);
      environment().log(LogLevel::warning, {"slots '", save.slot, "' and '", other.files.slot,
                                            "' were played apart; continuing the first"});
    }
    if (all[taken_].slot.has_backup && !save.is_backup) compare_with_backup(save, taken);
    for (const RunPoint& point : passed_over_) folder().descent().note_seen(point);
    for (const SaveRecord* side : sides) folder().descent().note_seen(side->lineage.self);
  }

  /// File sync may have put another machine's save, or an earlier one, over the slot's own.
  void compare_with_backup(SaveData& save, const SaveRecord& taken) {
    Found backup = survey_->found()[taken_];
    backup.record.reset();
    if (!survey_->read_backup(backup) || !backup.record || !is_wanted(*backup.record) ||
        backup.record->playthrough != taken.playthrough || supersedes(taken, *backup.record)) {
      return;
    }
    save.conflicts.push_back(*backup.slot.backup);
    environment().log(LogLevel::warning,
                      {"slot '", save.slot, "' does not carry on from its backup"});
  }

  /// An older version of the game went on without what this one had saved.
  [[nodiscard]] bool was_lost_to_an_older_game(const SaveRecord& other, const SaveRecord& taken,
                                               std::span<const SaveRecord* const> sides) const {
    return other.data_version > taken.data_version &&
           other.data_version <= folder().descent().game_version() &&
           std::none_of(sides.begin(), sides.end(), [&](const SaveRecord* side) {
             return side->data_version >= other.data_version;
           });
  }

  std::optional<SaveKind> kind_;
  std::optional<std::string> playthrough_;
  Decode decode_;
  std::optional<Survey> survey_;
  std::optional<History> history_;
  /// The one that is being tried.
  std::size_t taken_ = 0;
  bool was_tried_ = false;
  bool is_partial_ = false;
  std::vector<RunPoint> passed_over_;
  /// That of a save which lacks a pack: another character's save is no stand-in for it.
  std::optional<std::string> partial_playthrough_;
};

}  // namespace

TicketBase start_load(Engine& engine, std::string_view slot, const SlotLoadOptions& options,
                      Reading reading) noexcept {
  return start_request<LoadRequest>(engine, slot, options, reading);
}

TicketBase start_load_latest(Engine& engine, const LatestOptions& options,
                             Reading reading) noexcept {
  return start_request<LoadLatestRequest>(engine, options, reading);
}

}  // namespace hitchless::detail::store

// Loading a slot, and "continue".
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "store/slots/requests.hpp"

namespace hitchless::detail::store {
namespace {

/// Whether the file is at fault. An older save is no answer to a newer format or another key.
bool calls_for_backup(const Error& error) {
  const ErrorCode code = error.code();
  return code == ErrorCode::damaged || code == ErrorCode::truncated ||
         code == ErrorCode::not_a_save || code == ErrorCode::not_found || code == ErrorCode::io;
}

/// Tries files one after another until one loads.
class LoadingRequest : public Request {
 protected:
  using Request::Request;

  struct Failure {
    std::string slot;
    Error cause;
  };

  /// Starts the next `attempt`, or works towards it. Fails when there is none left.
  virtual Result<void> choose() = 0;
  /// An error ends the request.
  virtual Result<void> passed_over(const SlotFiles& files, bool is_backup, const Error& cause) = 0;

  void attempt(const SlotFiles& files, bool is_backup, Decode decode) {
    files_ = files;
    is_backup_ = is_backup;
    scan_.emplace(folder(), is_backup ? files.backup : files.save, ContainerReader::Goal::load,
                  decode);
  }

  /// What the result will say was passed over.
  std::optional<Failure>& failure() noexcept { return failure_; }

 private:
  Result<bool> advance() final {
    if (!scan_) {
      HITCHLESS_TRY(choose());
      return false;
    }
    Result<bool> loaded = scan_->step();
    if (!loaded) {
      scan_.reset();
      if (loaded.error().code() == ErrorCode::out_of_memory) return loaded;
      HITCHLESS_TRY(passed_over(files_, is_backup_, loaded.error()));
      return false;
    }
    ticket->raise_progress(scan_->progress());
    if (*loaded) deliver(scan_->save());
    return loaded;
  }

  void deliver(Save save) {
    data_of(save)->slot = files_.slot;
    if (failure_) {
      const bool own_backup = is_backup_ && failure_->slot == files_.slot;
      data_of(save)->recovery =
          Recovery{own_backup ? Recovery::StandIn::backup : Recovery::StandIn::older_save,
                   failure_->slot, failure_->cause};
      engine().environment().log(
          LogLevel::warning,
          {"loaded '", is_backup_ ? files_.backup : files_.save, "' in place of slot '",
           failure_->slot, "': ", failure_->cause.message()});
    }
    folder().note_sequence(is_backup_ ? files_.backup : files_.save, save.metadata().sequence);
    folder().parent = save.metadata().id;
    ticket->save = std::move(save);
  }

  SlotFiles files_;
  bool is_backup_ = false;
  std::optional<FileScan> scan_;
  std::optional<Failure> failure_;
};

class LoadRequest final : public LoadingRequest {
 public:
  LoadRequest(Engine& engine, std::string_view slot, const SlotLoadOptions& options)
      : LoadingRequest(engine, "hitchless loading", slot), options_(options) {}

 private:
  Result<void> choose() override {
    const Result<SlotFiles> files = look_up_slot();
    if (!files) return files.error();
    // The storage is asked even for a file that it did not list: another process may be replacing
    // it.
    attempt(*files, options_.from == LoadFrom::backup_only, options_.decode);
    return {};
  }

  Result<void> passed_over(const SlotFiles& files, bool is_backup, const Error& cause) override {
    if (const auto& first = failure()) {
      return Error(first->cause.code(),
                   {first->cause.message(), "; its backup failed too: ", cause.message()});
    }
    if (is_backup || !calls_for_backup(cause) || !folder().has(files.backup)) return cause;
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
  LoadLatestRequest(Engine& engine, const LatestOptions& options)
      : LoadingRequest(engine, "hitchless loading the latest save", {}), options_(options) {}

  [[nodiscard]] bool reads(std::string_view /*slot*/) const noexcept override { return true; }

 private:
  struct Candidate {
    SlotFiles files;
    bool is_backup;
    SaveInfo info;
  };

  Result<void> choose() override {
    if (!unread_) {
      HITCHLESS_TRY(folder().refresh());
      unread_ = folder().slots();
      return {};
    }
    if (!unread_->empty()) return read_one();
    if (candidates_.empty()) {
      if (!failure()) return Error(ErrorCode::not_found, "there is none");
      return failure()->cause.within({"none loads; slot '", failure()->slot, "'"});
    }
    const auto latest = std::min_element(
        candidates_.begin(), candidates_.end(),
        [](const Candidate& a, const Candidate& b) { return is_later(a.info, b.info); });
    if (latest->is_backup && !was_tried_) blame_save_of(latest->files);
    attempt(latest->files, latest->is_backup, options_.decode);
    candidates_.erase(latest);
    return {};
  }

  Result<void> read_one() {
    const SlotFiles files = std::move(unread_->back());
    unread_->pop_back();
    const Result<SlotInfo> slot = describe_slot(folder(), files, false);
    if (!slot) return slot.error();
    if (slot->save) consider(files, false, *slot->save);
    if (slot->backup) consider(files, true, *slot->backup);
    // A file that cannot be read has no place in the order, so it may have been the latest.
    if (slot->problem) {
      unreadable_.push_back({files.slot, *slot->problem});
      failure() = unreadable_.back();
    }
    return {};
  }

  void blame_save_of(const SlotFiles& files) {
    for (const Failure& each : unreadable_) {
      if (each.slot == files.slot) failure() = each;
    }
  }

  void consider(const SlotFiles& files, bool is_backup, const SaveInfo& info) {
    if (options_.kind.value_or(info.metadata().kind) == info.metadata().kind) {
      candidates_.push_back({files, is_backup, info});
    }
  }

  Result<void> passed_over(const SlotFiles& files, bool is_backup, const Error& cause) override {
    if (!std::exchange(was_tried_, true)) failure() = Failure{files.slot, cause};
    if (is_backup || !folder().has(files.backup)) return {};
    if (const Result<SaveInfo> info = folder().info(files.backup)) consider(files, true, *info);
    return {};
  }

  LatestOptions options_;
  std::optional<std::vector<SlotFiles>> unread_;
  std::vector<Candidate> candidates_;
  std::vector<Failure> unreadable_;
  bool was_tried_ = false;
};

}  // namespace

TicketBase start_load(Engine& engine, std::string_view slot,
                      const SlotLoadOptions& options) noexcept {
  return start_request<LoadRequest>(engine, slot, options);
}

TicketBase start_load_latest(Engine& engine, const LatestOptions& options) noexcept {
  return start_request<LoadLatestRequest>(engine, options);
}

}  // namespace hitchless::detail::store

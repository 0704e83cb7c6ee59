// Removing, copying, renaming and restoring. A power cut between any two changes loses no save.
#include "store/requests/request.hpp"
#include "store/slots/file_copy.hpp"
#include "store/slots/pruning.hpp"
#include "store/slots/vacating.hpp"

namespace hitchless::detail::store {
namespace {

/// A file that was set aside, as a slot without a backup.
Result<SlotFiles> set_aside_file(const std::string& name) {
  if (SlotFiles::owning_set_aside(name)) return SlotFiles{{}, name, {}};
  return Error(ErrorCode::invalid_argument, "it is not the name of a file that was set aside");
}

using Locate = Result<SlotFiles> (*)(const std::string&);

Result<SlotFiles> slot_files(const std::string& slot) { return SlotFiles::of(slot); }

class RemoveRequest final : public Request {
 public:
  RemoveRequest(Engine& engine, const char* action, std::string_view subject, Locate locate)
      : Request(engine, action, subject), locate_(locate) {}

 private:
  Result<bool> advance() override {
    Result<SlotFiles> files = locate_(subject());
    HITCHLESS_TRY(files);
    if (tried_ == 2) {
      if (!has_removed_) return no_such_slot();
      if (!files->slot.empty()) engine().agenda().overtake(*this, files->slot);
      return true;
    }
    // The backup goes first: left alone, it would bring the slot back with an older save.
    const std::string& name = tried_++ == 0 ? files->backup : files->save;
    if (name.empty()) return false;
    const Result<void> removed = folder().remove(name);
    if (!failed_with(removed, ErrorCode::not_found)) HITCHLESS_TRY(removed);
    has_removed_ = has_removed_ || removed;
    return false;
  }

  Locate locate_;
  int tried_ = 0;
  bool has_removed_ = false;
};

/// Brings a slot's save to another slot. Into a free one its backup follows. A taken one is
/// replaced by a commit, just as a save would replace it.
class TransferRequest final : public Request {
 public:
  enum class Original : std::uint8_t { stays, goes };

  TransferRequest(Engine& engine, const char* action, std::string_view from, Locate locate,
                  std::string_view to, IfExists if_exists, Original original)
      : Request(engine, action, from),
        locate_(locate),
        to_{std::string(to), {}, {}},
        if_exists_(if_exists),
        original_(original) {}

  [[nodiscard]] bool reads(std::string_view slot) const noexcept override {
    return Request::reads(slot) || slot == to_.slot;
  }

 private:
  /// Each phase is a step that names the next. With none left, only tidying up remains.
  using Phase = Result<void> (TransferRequest::*)();

  Result<bool> advance() override {
    if (phase_ == nullptr) {
      if (!vacating_ || !vacating_->sets_aside()) return true;
      if (!pruning_) pruning_.emplace(Pruning::of_set_aside(folder(), to_));
      return pruning_->step();
    }
    HITCHLESS_TRY((this->*phase_)());
    return false;
  }

  Result<void> check() {
    auto target = SlotFiles::of(to_.slot);
    if (!target) return target.error().within({"to '", to_.slot, "'"});
    auto source = locate_(subject());
    HITCHLESS_TRY(source);
    from_ = std::move(*source);
    to_ = std::move(*target);
    HITCHLESS_TRY(find_source());
    if (from_.slot == to_.slot) return Error(ErrorCode::invalid_argument, "it is its own target");
    const Result<bool> is_taken = folder().has(to_);
    HITCHLESS_TRY(is_taken);
    was_taken_ = *is_taken;
    if (was_taken_ && if_exists_ == IfExists::fail) {
      return Error(ErrorCode::already_exists, {"slot '", to_.slot, "' is taken"});
    }
    if (original_ == Original::goes && !was_taken_) {
      // In the same step as the look, to leave another store no time to take the name.
      phase_ = &TransferRequest::bring_backup;
      return folder().rename(from_.save, to_.save);
    }
    inspect_source_file();
    return {};
  }

  /// Afterwards `from_` names only files that are there.
  Result<void> find_source() {
    for (std::string* name : {&from_.save, &from_.backup}) {
      const Result<bool> is_there = name->empty() ? false : folder().has(*name);
      HITCHLESS_TRY(is_there);
      if (!*is_there) name->clear();
    }
    // Where all that is left of the slot is its backup, that counts as its save.
    if (from_.save.empty()) std::swap(from_.save, from_.backup);
    if (from_.save.empty()) return no_such_slot();
    return {};
  }

  /// A save of any version may be moved.
  void inspect_source_file() {
    inspection_.emplace(folder(), from_.save, Inspection::Depth::every_checksum, UINT32_MAX);
    phase_ = &TransferRequest::inspect_source;
  }

  Result<void> inspect_source() {
    const Result<bool> done = inspection_->step();
    HITCHLESS_TRY(done);
    if (!*done) return {};
    if (inspection_->verdict() == Inspection::Verdict::damaged) {
      if (original_ == Original::stays) return inspection_->cause();
      if (!from_.backup.empty() && !std::exchange(has_swapped_, true)) {
        // The target must load what the source did.
        std::swap(from_.save, from_.backup);
        inspect_source_file();
        return {};
      }
    }
    source_ = inspection_->record();
    source_is_good_ = inspection_->verdict() == Inspection::Verdict::good;
    vacating_.emplace(folder(), to_, source_is_good_ ? source_ : std::nullopt, Familiarity::found);
    phase_ = &TransferRequest::vacate;
    return {};
  }

  Result<void> vacate() {
    const Result<bool> done = vacating_->step();
    HITCHLESS_TRY(done);
    if (!*done) return {};
    copy_.emplace(folder(), from_.save, to_.save, vacating_->keep_old_as());
    phase_ = &TransferRequest::copy_save;
    return {};
  }

  Result<void> copy_save() {
    const Result<bool> done = copy_->step();
    HITCHLESS_TRY(done);
    if (!*done) return {};
    engine().agenda().overtake(*this, to_.slot);
    if (!was_taken_) {
      phase_ = &TransferRequest::bring_backup;
    } else if (original_ == Original::stays) {
      phase_ = nullptr;
    } else if (from_.backup.empty()) {
      phase_ = &TransferRequest::remove_source;
    } else {
      inspection_.emplace(folder(), from_.backup, Inspection::Depth::every_checksum,
                          source_ ? source_->data_version : 0);
      phase_ = &TransferRequest::dispose_of_backup;
    }
    return {};
  }

  Result<void> bring_backup() {
    engine().agenda().overtake(*this, to_.slot);
    phase_ = nullptr;
    if (from_.backup.empty()) return {};
    // Another store may have given the target a backup by now.
    const Result<bool> is_taken = folder().has(to_.backup);
    HITCHLESS_TRY(is_taken);
    if (original_ == Original::goes)
      return folder().rename(from_.backup, *is_taken ? to_.new_set_aside() : to_.backup);
    if (*is_taken) return {};
    copy_.emplace(folder(), from_.backup, to_.backup, to_.new_set_aside());
    phase_ = &TransferRequest::copy_backup;
    return {};
  }

  Result<void> copy_backup() {
    const Result<bool> done = copy_->step();
    HITCHLESS_TRY(done);
    if (*done) phase_ = nullptr;
    return {};
  }

  /// The target's own save has become its backup, so the source's has no place.
  Result<void> dispose_of_backup() {
    const Result<bool> done = inspection_->step();
    HITCHLESS_TRY(done);
    if (!*done) return {};
    phase_ = &TransferRequest::remove_source;
    if (source_is_good_ && inspection_->verdict() == Inspection::Verdict::good &&
        supersedes(*source_, *inspection_->record())) {
      return folder().remove(from_.backup);
    }
    const std::string aside = to_.new_set_aside();
    environment().log(LogLevel::warning, {"setting '", from_.backup, "' aside as '", aside, "'"});
    return folder().rename(from_.backup, aside);
  }

  Result<void> remove_source() {
    phase_ = nullptr;
    // What another store has saved there in the meantime was not copied.
    const Result<SaveInfo> now = folder().info(from_.save);
    if (now && source_ && now->metadata().id != source_->id) return {};
    return folder().remove(from_.save);
  }

  Locate locate_;
  SlotFiles from_;
  SlotFiles to_;
  IfExists if_exists_;
  Original original_;
  Phase phase_ = &TransferRequest::check;
  bool was_taken_ = false;
  bool has_swapped_ = false;
  std::optional<SaveRecord> source_;
  bool source_is_good_ = false;
  std::optional<Inspection> inspection_;
  std::optional<Vacating> vacating_;
  std::optional<FileCopy> copy_;
  std::optional<Pruning> pruning_;
};

}  // namespace

TicketBase start_remove(Engine& engine, std::string_view slot) noexcept {
  return start_request<RemoveRequest>(engine, "hitchless removing slot", slot, &slot_files);
}

TicketBase start_remove_set_aside(Engine& engine, std::string_view file) noexcept {
  return start_request<RemoveRequest>(engine, "hitchless removing", file, &set_aside_file);
}

TicketBase start_copy(Engine& engine, std::string_view from, std::string_view to,
                      IfExists if_exists) noexcept {
  return start_request<TransferRequest>(engine, "hitchless copying slot", from, &slot_files, to,
                                        if_exists, TransferRequest::Original::stays);
}

TicketBase start_rename(Engine& engine, std::string_view from, std::string_view to,
                        IfExists if_exists) noexcept {
  return start_request<TransferRequest>(engine, "hitchless renaming slot", from, &slot_files, to,
                                        if_exists, TransferRequest::Original::goes);
}

TicketBase start_restore(Engine& engine, std::string_view file, std::string_view to,
                         IfExists if_exists) noexcept {
  return start_request<TransferRequest>(engine, "hitchless restoring", file, &set_aside_file, to,
                                        if_exists, TransferRequest::Original::goes);
}

}  // namespace hitchless::detail::store

// Removing, copying and renaming. A power cut between any two changes loses no save.
#include <algorithm>

#include "store/slots/requests.hpp"

namespace hitchless::detail::store {
namespace {

/// The backup goes first: left alone, it would bring the slot back with an older save.
class RemoveRequest final : public Request {
 public:
  RemoveRequest(Engine& engine, std::string_view slot)
      : Request(engine, "hitchless removing", slot) {}

 private:
  Result<bool> advance() override {
    if (!files_) {
      auto files = look_up_slot();
      if (!files) return files.error();
      if (!folder().has(*files)) return no_such_slot();
      files_ = std::move(*files);
      for (const std::string& name : {files_->save, files_->backup}) {
        if (folder().has(name)) doomed_.push_back(name);
      }
    }
    if (doomed_.empty()) {
      engine().agenda().overtake(*this, files_->slot);
      return true;
    }
    const std::string name = std::move(doomed_.back());
    doomed_.pop_back();
    HITCHLESS_TRY(folder().remove(name));
    return false;
  }

  std::optional<SlotFiles> files_;
  std::vector<std::string> doomed_;
};

/// Brings a slot's save to another slot. Its backup follows, unless the other slot was taken.
class TransferRequest : public Request {
 public:
  TransferRequest(Engine& engine, const char* action, std::string_view from, std::string_view to,
                  IfExists if_exists)
      : Request(engine, action, from), to_{std::string(to), {}, {}}, if_exists_(if_exists) {}

  [[nodiscard]] bool reads(std::string_view slot) const noexcept final {
    return Request::reads(slot) || slot == to_.slot;
  }

 protected:
  // Each is stepped until it gives true, and then it has made no change.
  virtual Result<bool> prepare() = 0;
  virtual Result<bool> transfer_save(const std::string& keep_old_as) = 0;
  virtual Result<bool> transfer_backup() = 0;

  [[nodiscard]] const SlotFiles& from() const noexcept { return from_; }
  [[nodiscard]] const SlotFiles& to() const noexcept { return to_; }

 private:
  enum class Phase : std::uint8_t { check, prepare, vacate, save, backup };

  Result<bool> advance() final {
    Result<bool> finished = step_phase();
    if (!finished || !*finished || phase_ == Phase::backup) return finished;
    if (phase_ == Phase::save) engine().agenda().overtake(*this, to_.slot);
    phase_ = static_cast<Phase>(static_cast<int>(phase_) + 1);
    return false;
  }

  Result<bool> step_phase() {
    switch (phase_) {
      case Phase::check:
        return check();
      case Phase::prepare:
        return prepare();
      case Phase::vacate:
        return vacating_->step();
      case Phase::save:
        return transfer_save(vacating_->keep_old_as());
      case Phase::backup:
        break;
    }
    return folder().has(from_.backup) ? transfer_backup() : true;
  }

  Result<bool> check() {
    auto target = SlotFiles::of(to_.slot);
    if (!target) return target.error().within({"to '", to_.slot, "'"});
    auto source = look_up_slot();
    if (!source) return source.error();
    from_ = std::move(*source);
    to_ = std::move(*target);
    if (!folder().has(from_)) return no_such_slot();
    if (from_.slot == to_.slot) return Error(ErrorCode::invalid_argument, "it is its own target");
    if (folder().has(to_) && if_exists_ == IfExists::fail) {
      return Error(ErrorCode::already_exists, {"slot '", to_.slot, "' is taken"});
    }
    // All that is left of the slot is its backup, which then counts as its save.
    if (!folder().has(from_.save)) from_.save = std::exchange(from_.backup, {});
    vacating_.emplace(folder(), to_);
    return true;
  }

  SlotFiles from_;
  SlotFiles to_;
  IfExists if_exists_;
  Phase phase_ = Phase::check;
  std::optional<Vacating> vacating_;
};

class RenameRequest final : public TransferRequest {
 public:
  RenameRequest(Engine& engine, std::string_view from, std::string_view to, IfExists if_exists)
      : TransferRequest(engine, "hitchless renaming", from, to, if_exists) {}

 private:
  Result<bool> prepare() override { return true; }

  Result<bool> transfer_save(const std::string& keep_old_as) override {
    if (!keep_old_as.empty() && !std::exchange(moved_old_, true)) {
      HITCHLESS_TRY(folder().rename(to().save, keep_old_as));
      return false;
    }
    if (std::exchange(moved_save_, true)) return true;
    HITCHLESS_TRY(folder().rename(from().save, to().save));
    return false;
  }

  Result<bool> transfer_backup() override {
    if (std::exchange(moved_backup_, true)) return true;
    if (!folder().has(to())) {
      HITCHLESS_TRY(folder().rename(from().backup, to().backup));
    } else if (folder().info(from().backup)) {
      HITCHLESS_TRY(folder().remove(from().backup));
    } else {
      HITCHLESS_TRY(folder().rename(from().backup, folder().aside_name(from())));
    }
    return false;
  }

  bool moved_old_ = false;
  bool moved_save_ = false;
  bool moved_backup_ = false;
};

/// Copies one file into a transaction, a piece at a time, and commits it.
class FileCopy {
 public:
  Result<bool> step(SlotFolder& folder, const std::string& from, const std::string& to,
                    std::string_view keep_old_as) {
    if (committed_) return true;
    if (!transaction_) {
      HITCHLESS_TRY(begin(folder, from));
    } else if (copied_ < source_->size()) {
      const auto size = std::min<std::uint64_t>(piece_.size(), source_->size() - copied_);
      const auto piece = std::span(piece_).first(static_cast<std::size_t>(size));
      HITCHLESS_TRY(source_->read(copied_, piece));
      HITCHLESS_TRY(transaction_->append(piece));
      copied_ += size;
    } else {
      source_.reset();
      committed_ = true;
      HITCHLESS_TRY(folder.commit(*transaction_, to, keep_old_as));
    }
    return false;
  }

 private:
  Result<void> begin(SlotFolder& folder, const std::string& from) {
    auto source = folder.open(from);
    if (!source) return source.error();
    auto transaction = folder.begin();
    if (!transaction) return transaction.error();
    piece_.resize(std::size_t{64} << 10);
    source_ = std::move(*source);
    transaction_ = std::move(*transaction);
    return {};
  }

  std::unique_ptr<Source> source_;
  std::unique_ptr<Transaction> transaction_;
  std::vector<std::byte> piece_;
  std::uint64_t copied_ = 0;
  bool committed_ = false;
};

class CopyRequest final : public TransferRequest {
 public:
  CopyRequest(Engine& engine, std::string_view from, std::string_view to, IfExists if_exists)
      : TransferRequest(engine, "hitchless copying", from, to, if_exists) {}

 private:
  Result<bool> prepare() override {
    if (!scan_) scan_.emplace(folder(), from().save, ContainerReader::Goal::verify);
    const Result<bool> verified = scan_->step();
    if (verified && *verified) scan_.reset();
    return verified;
  }

  Result<bool> transfer_save(const std::string& keep_old_as) override {
    return save_.step(folder(), from().save, to().save, keep_old_as);
  }

  Result<bool> transfer_backup() override {
    return folder().has(to()) ? true : backup_.step(folder(), from().backup, to().backup, {});
  }

  std::optional<FileScan> scan_;
  FileCopy save_;
  FileCopy backup_;
};

}  // namespace

TicketBase start_remove(Engine& engine, std::string_view slot) noexcept {
  return start_request<RemoveRequest>(engine, slot);
}

TicketBase start_copy(Engine& engine, std::string_view from, std::string_view to,
                      IfExists if_exists) noexcept {
  return start_request<CopyRequest>(engine, from, to, if_exists);
}

TicketBase start_rename(Engine& engine, std::string_view from, std::string_view to,
                        IfExists if_exists) noexcept {
  return start_request<RenameRequest>(engine, from, to, if_exists);
}

}  // namespace hitchless::detail::store

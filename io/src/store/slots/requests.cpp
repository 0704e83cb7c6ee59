// What all requests share, and those that only look.
#include "store/slots/requests.hpp"

#include <algorithm>

namespace hitchless::detail::store {

class SlotListData final : public Counted {
 public:
  std::vector<SlotInfo> slots;
};

Result<Turn> Request::step() {
  const Zone zone(engine_->environment().options().hooks, action_);
  const Result<bool> done = advance();
  if (!done) return done.error();
  return *done ? Turn::done : Turn::keep;
}

Turn Request::recover(const Error& error) noexcept {
  const std::string_view zone = action_;
  const std::string_view action = zone.substr(zone.find(' ') + 1);
  outcome_ = slot_ ? error.within({action, " slot '", *slot_, "'"}) : error.within({action});
  engine_->environment().log(
      error.code() == ErrorCode::not_found ? LogLevel::info : LogLevel::error,
      {outcome_.error().message()});
  return Turn::done;
}

Result<void> Request::retire() noexcept {
  const auto self = Shared<Request>::adopt(this);
  return outcome_;
}

Result<void> Request::abandon() noexcept {
  recover(closed_too_soon());
  return retire();
}

Result<SlotFiles> Request::look_up_slot() {
  Result<SlotFiles> files = SlotFiles::of(*slot_);
  if (files) HITCHLESS_TRY(folder().refresh());
  return files;
}

namespace {

/// The engine mounts the storage before any request runs, which is all that this one needs.
class MountRequest final : public Request {
 public:
  explicit MountRequest(Engine& engine) : Request(engine, "hitchless opening the store", {}) {}

 private:
  Result<bool> advance() override { return true; }
};

class ForgetParentRequest final : public Request {
 public:
  explicit ForgetParentRequest(Engine& engine)
      : Request(engine, "hitchless forgetting the parent", {}) {}

  [[nodiscard]] bool needs_storage() const noexcept override { return false; }
  [[nodiscard]] bool reads(std::string_view /*slot*/) const noexcept override { return true; }

 private:
  Result<bool> advance() override {
    folder().parent = {};
    return true;
  }
};

class ExistsRequest final : public Request {
 public:
  ExistsRequest(Engine& engine, std::string_view slot)
      : Request(engine, "hitchless looking for", slot) {}

 private:
  Result<bool> advance() override {
    const Result<SlotFiles> files = look_up_slot();
    if (!files) return files.error();
    ticket->found = folder().has(*files);
    return true;
  }
};

class ListRequest final : public Request {
 public:
  ListRequest(Engine& engine, const ListOptions& options)
      : Request(engine, "hitchless listing the slots", {}), options_(options) {}

 private:
  Result<bool> advance() override {
    if (!list_) {
      HITCHLESS_TRY(folder().refresh());
      files_ = folder().slots();
      list_ = make<SlotListData>(engine().environment().options().allocator);
      if (!list_) return out_of_memory();
      list_->slots.reserve(files_.size());
      return false;
    }
    std::vector<SlotInfo>& slots = list_->slots;
    if (slots.size() < files_.size()) {
      auto slot = describe_slot(folder(), files_[slots.size()], options_.thumbnails);
      if (!slot) return slot.error();
      slots.push_back(std::move(*slot));
      ticket->raise_progress(static_cast<float>(slots.size()) / static_cast<float>(files_.size()));
      return false;
    }
    std::sort(slots.begin(), slots.end(), [](const SlotInfo& a, const SlotInfo& b) {
      if (a.save && b.save) return is_later(*a.save, *b.save);
      return a.save || b.save ? a.save.has_value() : a.name < b.name;
    });
    ticket->slots = SlotList(list_, slots);
    return true;
  }

  ListOptions options_;
  std::vector<SlotFiles> files_;
  Shared<SlotListData> list_;
};

}  // namespace

TicketBase start_mount(Engine& engine) noexcept { return start_request<MountRequest>(engine); }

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

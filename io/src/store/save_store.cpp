#include <hitchless/io/default_storage.hpp>
#include <hitchless/io/save_store.hpp>

#include "capture/save_settings.hpp"
#include "store/requests/request.hpp"
#include "store/save_job.hpp"

namespace hitchless {
namespace {

Result<SaveStore> once_opened(Result<SaveStore> store) noexcept {
  if (store) HITCHLESS_TRY(store->opened().wait());
  return store;
}

/// The ticket of a save that could not begin.
SaveTicket refused_save(detail::store::Engine& engine, const Slot& slot,
                        const Error& cause) noexcept {
  const Error error = detail::store::failure_to_save(slot.kind(), slot.name(), cause);
  engine.environment().log(LogLevel::error, {error.message()});
  auto state = detail::Counted::make<detail::store::TicketState>(engine.environment().allocator());
  if (state) {
    state->engine = detail::Shared<detail::store::Engine>::share(&engine);
    state->is_save = true;
    state->finish(error);
  } else {
    engine.unheard_failures().add(error);
  }
  return SaveTicket(detail::TicketBase(std::move(state)));
}

}  // namespace

SaveStore::SaveStore(detail::Shared<detail::store::Engine> engine) noexcept
    : engine_(std::move(engine)),
      hooks_(engine_->environment().hooks()),
      opened_(detail::store::start_opening(*engine_)) {}

SaveStore& SaveStore::operator=(SaveStore&& other) noexcept {
  SaveStore taken(std::move(other));
  std::swap(engine_, taken.engine_);
  std::swap(hooks_, taken.hooks_);
  std::swap(opened_, taken.opened_);
  return *this;
}

SaveStore::~SaveStore() {
  if (engine_) engine_->close();
}

Result<SaveStore> SaveStore::open(std::string_view folder, const StoreOptions& options) noexcept {
  return once_opened(open_async(folder, options));
}

Result<SaveStore> SaveStore::open(std::shared_ptr<Storage> storage,
                                  const StoreOptions& options) noexcept {
  return once_opened(open_async(std::move(storage), options));
}

Result<SaveStore> SaveStore::open_async(std::string_view folder,
                                        const StoreOptions& options) noexcept {
  return detail::without_exceptions([&] { return open_async(default_storage(folder), options); });
}

Result<SaveStore> SaveStore::open_async(std::shared_ptr<Storage> storage,
                                        const StoreOptions& options) noexcept {
  auto engine = detail::Counted::make<detail::store::Engine>(options.allocator, options);
  const Result<void> started = engine ? engine->start(std::move(storage)) : detail::out_of_memory();
  if (!started) return started.error().within({"opening the store"});
  return SaveStore(std::move(engine));
}

OpenSave SaveStore::begin_save(const Slot& slot, const SaveOptions& options) noexcept {
  return begin(slot, options, false);
}

OpenSave SaveStore::begin(const Slot& slot, const SaveOptions& options,
                          bool only_changes) noexcept {
  const detail::store::Environment& environment = engine_->environment();
  const detail::store::Duration started = environment.clock().steady();
  const auto settings = detail::encoder_settings(options, environment.options().limits);
  std::uint32_t growth = 0;
  const Result<detail::store::SaveJob*> job = engine_->take_job(growth);
  if (!job) return {Capture(nullptr, settings), refused_save(*engine_, slot, job.error())};
  SaveTicket ticket{detail::TicketBase((*job)->ticket)};
  (*job)->capture().begin(slot, options, only_changes, started, growth);
  return {Capture(&(*job)->capture(), settings), std::move(ticket)};
}

Ticket<Save> SaveStore::load_async(std::string_view slot, const SlotLoadOptions& options) noexcept {
  return Ticket<Save>(
      detail::store::start_load(*engine_, slot, options, detail::store::Reading::once_fetched));
}

Ticket<Save> SaveStore::load_latest_async(const LatestOptions& options) noexcept {
  return Ticket<Save>(
      detail::store::start_load_latest(*engine_, options, detail::store::Reading::once_fetched));
}

Ticket<SlotList> SaveStore::list_async(const ListOptions& options) noexcept {
  return Ticket<SlotList>(detail::store::start_list(*engine_, options));
}

Ticket<bool> SaveStore::exists_async(std::string_view slot) noexcept {
  return Ticket<bool>(detail::store::start_exists(*engine_, slot));
}

Ticket<void> SaveStore::remove_async(std::string_view slot) noexcept {
  return Ticket<void>(detail::store::start_remove(*engine_, slot));
}

Ticket<void> SaveStore::copy_async(std::string_view from, std::string_view to,
                                   IfExists if_exists) noexcept {
  return Ticket<void>(detail::store::start_copy(*engine_, from, to, if_exists));
}

Ticket<void> SaveStore::rename_async(std::string_view from, std::string_view to,
                                     IfExists if_exists) noexcept {
  return Ticket<void>(detail::store::start_rename(*engine_, from, to, if_exists));
}

Ticket<void> SaveStore::restore_async(std::string_view file, std::string_view slot,
                                      IfExists if_exists) noexcept {
  return Ticket<void>(detail::store::start_restore(*engine_, file, slot, if_exists));
}

Ticket<void> SaveStore::remove_set_aside_async(std::string_view file) noexcept {
  return Ticket<void>(detail::store::start_remove_set_aside(*engine_, file));
}

Ticket<void> SaveStore::forget_parent() noexcept {
  return Ticket<void>(detail::store::start_forgetting_parent(*engine_));
}

Result<Save> SaveStore::load(std::string_view slot, const SlotLoadOptions& options) noexcept {
  return Ticket<Save>(start_load(*engine_, slot, options, detail::store::Reading::at_once)).wait();
}

Result<Save> SaveStore::load_latest(const LatestOptions& options) noexcept {
  return Ticket<Save>(start_load_latest(*engine_, options, detail::store::Reading::at_once)).wait();
}

Result<SlotList> SaveStore::list(const ListOptions& options) noexcept {
  return list_async(options).wait();
}

Result<bool> SaveStore::exists(std::string_view slot) noexcept { return exists_async(slot).wait(); }

Result<void> SaveStore::remove(std::string_view slot) noexcept { return remove_async(slot).wait(); }

Result<void> SaveStore::copy(std::string_view from, std::string_view to,
                             IfExists if_exists) noexcept {
  return copy_async(from, to, if_exists).wait();
}

Result<void> SaveStore::rename(std::string_view from, std::string_view to,
                               IfExists if_exists) noexcept {
  return rename_async(from, to, if_exists).wait();
}

Result<void> SaveStore::restore(std::string_view file, std::string_view slot,
                                IfExists if_exists) noexcept {
  return restore_async(file, slot, if_exists).wait();
}

Result<void> SaveStore::remove_set_aside(std::string_view file) noexcept {
  return remove_set_aside_async(file).wait();
}

Result<void> SaveStore::flush(std::chrono::nanoseconds timeout) noexcept {
  return engine_->flush(timeout);
}

bool SaveStore::pump(std::chrono::nanoseconds budget) noexcept {
  return engine_->driver().pump(budget, [&] { return engine_->agenda().is_busy(); });
}

std::size_t SaveStore::run_callbacks() {
  // A callback may destroy the store.
  const detail::Shared<detail::store::Engine> engine = engine_;
  engine->driver().attend();
  return engine->callbacks().run();
}

}  // namespace hitchless

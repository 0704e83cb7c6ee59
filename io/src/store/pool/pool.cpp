#include "store/pool/pool.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "store/engine.hpp"
#include "store/pool/lane.hpp"
#include "store/save_job.hpp"

namespace hitchless::detail::store {
namespace {

constexpr std::size_t smallest_pool_buffer = 1024;
constexpr std::uint32_t most_preallocated = 1U << 16;

/// A buffer is free again as soon as it is full, unless the storage is still settling.
PoolOptions straight_through_pool(const StoreOptions& store) {
  // Small blocks compress less well.
  const bool compresses = store.compress && (store.codec || HITCHLESS_HAS_ZSTD != 0);
  const std::size_t largest = std::size_t{compresses ? 256U : 64U} << 10;
  const std::size_t buffer_size = std::min(store.pool.buffer_size, largest);
  return {.size = 2 * buffer_size,
          .buffer_size = buffer_size,
          .max_size = std::size_t{2048} * buffer_size,
          .when_full = WhenFull::grow,
          .pending_saves = 1,
          .open_sections = 2,
          .carried_sections = 0,
          .types_per_section = 32};
}

Result<void> check_pool(const PoolOptions& pool) {
  if (pool.buffer_size < smallest_pool_buffer || pool.buffer_size > max_block_size) {
    return Error(ErrorCode::invalid_argument,
                 {"pool.buffer_size is ", pool.buffer_size, ", not from 1 KiB to 16 MiB"});
  }
  if (pool.size == 0 || pool.pending_saves == 0 || pool.open_sections == 0) {
    return Error(ErrorCode::invalid_argument,
                 "pool.size, pool.pending_saves and pool.open_sections must not be 0");
  }
  if (std::max({pool.pending_saves, pool.open_sections, pool.carried_sections,
                pool.types_per_section}) > most_preallocated) {
    return Error(ErrorCode::invalid_argument,
                 {"a count in the pool options is above ", most_preallocated});
  }
  return {};
}

template <class T, class Make>
bool stock(Recycler<T>& items, std::size_t count, std::size_t most, Make make) {
  if (!items.set_capacity(std::max(count, most))) return false;
  for (std::size_t i = 0; i < count; ++i) {
    Shared<T> item = make();
    if (!item) return false;
    items.give(*items.add(std::move(item)));
  }
  return true;
}

/// Waits for a free item as long as the writer has one to give back.
template <class T, class Returning>
T* wait_for_item(Engine& engine, Recycler<T>& items, Returning any_returning) {
  T* item = nullptr;
  static_cast<void>(engine.wait_until([&] {
    const bool worth_waiting = any_returning();
    item = items.take();
    return item != nullptr || !worth_waiting;
  }));
  return item;
}

}  // namespace

Pool::Pool(Engine& engine, const StoreOptions& options) noexcept
    : engine_(&engine),
      allocator_(options.allocator),
      options_(options.pool),
      parcels_(allocator_),
      lanes_(allocator_),
      jobs_(allocator_) {}

Result<void> Pool::fill() noexcept {
  HITCHLESS_TRY(check_pool(options_));
  if (engine_->options().mode == WorkMode::straight_through) {
    options_ = straight_through_pool(engine_->options());
    most_items_ = 256;
  }
  constexpr std::size_t most_buffers = std::size_t{1} << 20;
  const std::size_t buffers = ((options_.size - 1) / options_.buffer_size) + 1;
  if (buffers > most_buffers) {
    return Error(ErrorCode::invalid_argument, {"pool.size is over ", most_buffers, " buffers"});
  }
  const bool grows = options_.when_full != WhenFull::fail;
  const std::size_t buffer_cap =
      grows ? std::min(options_.max_size / options_.buffer_size, most_buffers) : 0;
  const std::size_t item_cap = grows ? most_items_ : 0;

  const auto touched_parcel = [&] {
    Shared<Parcel> parcel = make_parcel();
    if (parcel) std::memset(parcel->bytes.data(), 0xFF, parcel->bytes.size());
    return parcel;
  };
  // Each buffer may come with a message that only ends its section.
  const auto warm_lane = [&] { return make_lane((2 * buffers) + options_.carried_sections); };
  mailbox_ = make_mailbox(allocator_);
  if (mailbox_ && stock(parcels_, buffers, buffer_cap, touched_parcel) &&
      stock(lanes_, options_.open_sections, item_cap, warm_lane) &&
      stock(jobs_, options_.pending_saves, item_cap, [&] { return make_job(); })) {
    return {};
  }
  return out_of_memory().within({"allocating a pool of ", options_.size, " bytes"});
}

void Pool::drain() noexcept {
  while (Parcel* parcel = parcels_.take()) parcel->memory = Bytes();
}

Shared<Parcel> Pool::make_parcel() noexcept {
  auto parcel = Counted::make<Parcel>(allocator_, allocator_);
  if (!parcel || !parcel->memory.resize(options_.buffer_size)) return {};
  parcel->bytes = parcel->memory.span();
  parcel->is_cold =
      HITCHLESS_BACKEND_SAFE == 0 && engine_->options().mode != WorkMode::straight_through;
  return parcel;
}

Shared<Lane> Pool::make_lane(std::size_t messages) noexcept {
  Shared<Sender> sender = mailbox_->make_sender(messages);
  if (!sender) return {};
  auto lane = Counted::make<Lane>(allocator_, allocator_, *engine_, std::move(sender));
  if (!lane || !lane->reserve(options_.types_per_section)) return {};
  return lane;
}

Shared<SaveJob> Pool::make_job() noexcept {
  auto job = Counted::make<SaveJob>(allocator_, *engine_);
  if (!job || !job->prepare()) return {};
  return job;
}

template <class T, class Make>
Result<T*> Pool::grow(Recycler<T>& items, Growth& growth, std::string_view what,
                      Make make) noexcept {
  if (!items.is_full()) {
    Shared<T> made = make();
    if (!made) return out_of_memory();
    if (T* item = items.add(std::move(made))) {
      ++growth;
      return item;
    }
  }
  return Error(ErrorCode::pool_exhausted, {"all of the pool's ", what, " are in use"});
}

Result<Parcel*> Pool::take_parcel(Growth& growth) noexcept {
  Parcel* parcel = parcels_.take();
  if (parcel == nullptr && options_.when_full == WhenFull::block) {
    parcel = wait_for_item(*engine_, parcels_, [&] { return with_writer_ != 0; });
  }
  if (parcel != nullptr) return parcel;
  return grow(parcels_, growth, "buffers", [&] { return make_parcel(); });
}

Result<Lane*> Pool::take_lane(Growth& growth) noexcept {
  if (Lane* lane = lanes_.take()) return lane;
  return grow(lanes_, growth, "open sections", [&] { return make_lane(0); });
}

Result<SaveJob*> Pool::take_job(Growth& growth) noexcept {
  SaveJob* job = jobs_.take();
  if (job == nullptr && options_.when_full == WhenFull::block) {
    const Engine::Hurry hurry(*engine_);
    job = wait_for_item(*engine_, jobs_, [&] { return engine_->is_busy(); });
  }
  if (job != nullptr) return job;
  return grow(jobs_, growth, "pending saves", [&] { return make_job(); });
}

void Pool::give(Lane& lane) noexcept { lanes_.give(lane); }
void Pool::give(SaveJob& job) noexcept { jobs_.give(job); }

void Pool::hand_back(Parcel& parcel) noexcept {
  give(parcel);
  --with_writer_;
}

}  // namespace hitchless::detail::store

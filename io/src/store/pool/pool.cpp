#include "store/pool/pool.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/section_copy.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

constexpr std::size_t runs_per_buffer = std::tuple_size_v<decltype(Buffer::runs)>;

Parcel* from_its_start(Parcel* parcel) noexcept {
  if (parcel == nullptr) return nullptr;
  parcel->holders = 1;
  parcel->bytes_used = parcel->runs_used = 0;
  return parcel;
}

std::size_t buffer_count(const PoolOptions& options) noexcept {
  return ((options.size - 1) / options.buffer_size) + 1;
}

}  // namespace

Result<void> check_pool(const PoolOptions& options) noexcept {
  constexpr std::size_t smallest_buffer = 1024;
  constexpr std::size_t most_buffers = std::size_t{1} << 20;
  constexpr std::uint32_t most_of_the_rest = 1U << 16;
  if (options.buffer_size < smallest_buffer || options.buffer_size > max_block_size) {
    return Error(ErrorCode::invalid_argument,
                 {"pool.buffer_size is ", options.buffer_size, ", not from 1 KiB to 16 MiB"});
  }
  if (options.size == 0 || options.pending_saves == 0 || options.open_sections == 0) {
    return Error(ErrorCode::invalid_argument,
                 "pool.size, pool.pending_saves and pool.open_sections must not be 0");
  }
  if (buffer_count(options) > most_buffers) {
    return Error(ErrorCode::invalid_argument, {"pool.size is over ", most_buffers, " buffers"});
  }
  if (std::max({options.pending_saves, options.open_sections, options.carried_sections,
                options.types_per_section}) > most_of_the_rest) {
    return Error(ErrorCode::invalid_argument,
                 {"a count in the pool options is above ", most_of_the_rest});
  }
  return {};
}

Error pool_exhausted(std::string_view items) noexcept {
  return {ErrorCode::pool_exhausted, {"all of the pool's ", items, " are in use"}};
}

Pool::Pool(const PoolOptions& options, bool is_cold, Allocator* allocator) noexcept
    : options_(options),
      is_cold_(is_cold),
      allocator_(allocator),
      parcels_(allocator),
      extra_parcels_(allocator),
      lanes_(allocator) {}

Result<void> Pool::fill(Mailbox& mailbox, bool with_tables) noexcept {
  mailbox_ = &mailbox;
  const std::size_t buffers = buffer_count(options_);
  const auto touched_parcel = [&] {
    constexpr std::size_t smallest_page = 4096;
    Shared<Parcel> parcel = make_parcel();
    if (!parcel) return parcel;
    Bytes& memory = parcel->memory;
    for (std::size_t at = 0; at < memory.size(); at += smallest_page) memory[at] = std::byte{0xFF};
    memory.back() = std::byte{0xFF};
    return parcel;
  };
  // Each buffer may come with a part that only ends its section.
  const auto warm_lane = [&] {
    Shared<Lane> lane = make_lane((2 * buffers) + options_.carried_sections);
    return lane && (!with_tables || lane->reserve_tables()) ? lane : Shared<Lane>();
  };
  if (parcels_.stock(buffers, touched_parcel) && lanes_.stock(options_.open_sections, warm_lane)) {
    return {};
  }
  return out_of_memory().within({"allocating a pool of ", options_.size, " bytes"});
}

void Pool::shrink() noexcept {
  if (extra_count_ == 0) return;
  let_go(begun_.exchange(nullptr));
  while (Parcel* parcel = extra_parcels_.take()) {
    parcel->memory = Bytes(allocator_);
    parcel->runs = Vector<PackedRun>(allocator_);
    --extra_count_;
    const std::lock_guard lock(emptied_mutex_);
    parcel->next_emptied = std::exchange(emptied_, parcel);
  }
}

void Pool::drain() noexcept {
  let_go(begun_.exchange(nullptr));
  shrink();
  while (Parcel* parcel = parcels_.take()) parcel->memory = Bytes();
}

bool Pool::is_at_cap() const noexcept {
  return parcels_.size() + extra_count_ >= options_.max_size / options_.buffer_size;
}

bool Pool::is_running_low() const noexcept {
  const std::size_t size = parcels_.size();
  return lent_ + 1 + (size / 8) >= size;
}

Parcel* Pool::take_parcel() noexcept {
  if (Parcel* begun = begun_.exchange(nullptr)) {
    return begun->holders == 1 ? from_its_start(begun) : begun;
  }
  Parcel* parcel = parcels_.take();
  if (parcel == nullptr) parcel = extra_parcels_.take();
  if (parcel != nullptr) ++lent_;
  return from_its_start(parcel);
}

Parcel* Pool::add_parcel() noexcept {
  const std::lock_guard lock(emptied_mutex_);
  if (emptied_ == nullptr)
    emptied_ = extra_parcels_.add(Counted::make<Parcel>(allocator_, allocator_));
  if (emptied_ == nullptr || !give_memory(*emptied_)) return nullptr;
  emptied_->is_extra = true;
  ++extra_count_;
  ++lent_;
  return from_its_start(std::exchange(emptied_, emptied_->next_emptied));
}

bool Pool::give_memory(Parcel& parcel) const noexcept {
  constexpr std::size_t bytes_per_run = 1024;
  return parcel.memory.resize(options_.buffer_size) &&
         parcel.runs.resize(runs_per_buffer + (options_.buffer_size / bytes_per_run));
}

Shared<Parcel> Pool::make_parcel() noexcept {
  auto parcel = Counted::make<Parcel>(allocator_, allocator_);
  if (!parcel || !give_memory(*parcel)) return {};
  return parcel;
}

void Pool::let_go(Parcel* parcel) noexcept {
  if (parcel == nullptr || --parcel->holders != 0) return;
  --lent_;
  (parcel->is_extra ? extra_parcels_ : parcels_).give(*parcel);
}

Shared<Lane> Pool::make_lane(std::size_t waiting_parts) noexcept {
  Shared<Sender> sender;
  if (mailbox_ != nullptr) {
    sender = mailbox_->make_sender(waiting_parts);
    if (!sender) return {};
  }
  auto lane = Counted::make<Lane>(allocator_, allocator_, *this, std::move(sender));
  if (!lane || !lane->reserve(options_.types_per_section)) return {};
  return lane;
}

void Pool::open(Parcel& parcel, Buffer& buffer) const noexcept {
  buffer.bytes = parcel.memory.span().subspan(parcel.bytes_used);
  buffer.is_cold = is_cold_;
}

Part Pool::seal(Parcel& parcel, const Buffer& buffer) noexcept {
  Part part;
  if (buffer.used != 0) {
    const auto runs = parcel.runs.span().subspan(parcel.runs_used, buffer.run_count);
    std::copy_n(buffer.runs.begin(), runs.size(), runs.begin());
    part = {.parcel = &parcel, .bytes = buffer.bytes.first(buffer.used), .runs = runs};
    ++sealed_;
    ++parcel.holders;
    // Whole cache lines, since another core reads this part while the next is written.
    constexpr std::size_t line = 64;
    parcel.bytes_used += (buffer.used + line - 1) / line * line;
    parcel.runs_used += runs.size();
  }
  // Less would make the first block of a large section too small to compress well.
  const std::size_t least_room = std::max(options_.buffer_size / 4, min_buffer_size);
  const bool has_room = parcel.bytes_used + least_room <= options_.buffer_size &&
                        parcel.runs_used + runs_per_buffer <= parcel.runs.size();
  let_go(has_room ? begun_.exchange(&parcel) : &parcel);
  return part;
}

// In this order: whoever finds that no parcel is expected also finds those that came back.
void Pool::give(const Part& part) noexcept {
  if (part.parcel == nullptr) return;
  if (part.copy) part.copy->make();
  let_go(part.parcel);
  --sealed_;
}

}  // namespace hitchless::detail

// What captures borrow: buffers and lanes. A store has one pool, and so has each stream or
// snapshot.
#pragma once

#include <hitchless/io/store_options.hpp>

#include "store/pool/lane.hpp"

namespace hitchless::detail {

/// Smaller blocks compress noticeably worse.
inline constexpr std::size_t compressible_buffer_size = std::size_t{256} << 10;
inline constexpr std::size_t uncompressed_buffer_size = std::size_t{64} << 10;

/// Any threads may take and give at the same time. While an item is free, that takes no lock and
/// allocates nothing. Each call that makes an item gives null when memory runs out.
class Pool {
 public:
  /// `is_cold` says that another core reads the buffers, or this one only much later.
  Pool(const PoolOptions& options, bool is_cold, Allocator* allocator) noexcept;

  /// Allocates and touches what the options ask for, and gives every lane a way into `mailbox`,
  /// which must outlive the pool. Without this call the pool starts empty, and has no mailbox.
  /// Unless `with_tables`, a lane takes the memory for those when it first needs it.
  Result<void> fill(Mailbox& mailbox, bool with_tables) noexcept;
  /// Frees the buffers that it grew by, unless they are lent out.
  void shrink() noexcept;
  /// Frees the memory of all buffers that are not lent out. The pool is not used afterwards.
  void drain() noexcept;

  [[nodiscard]] const PoolOptions& options() const noexcept { return options_; }

  /// Null if none is free.
  [[nodiscard]] Parcel* take_parcel() noexcept;
  [[nodiscard]] Parcel* add_parcel() noexcept;
  [[nodiscard]] bool is_at_cap() const noexcept;
  /// Whether so few buffers are left that the writer should start to free some.
  [[nodiscard]] bool is_running_low() const noexcept;

  /// Points `buffer` at the room in a parcel that was just taken.
  void open(Parcel& parcel, Buffer& buffer) const noexcept;
  /// Takes the parcel back. What was written stays as it is until the part is given back.
  [[nodiscard]] Part seal(Parcel& parcel, const Buffer& buffer) noexcept;
  void give(const Part& part) noexcept;
  /// Whether parts are under way, so that waiting would free a buffer.
  [[nodiscard]] bool expects_parcels() const noexcept { return sealed_ != 0; }

  /// Null if none is free.
  [[nodiscard]] Lane* take_lane() noexcept { return lanes_.take(); }
  [[nodiscard]] Lane* add_lane() noexcept { return lanes_.add(make_lane(0)); }
  void give(Lane& lane) noexcept { lanes_.give(lane); }

 private:
  Shared<Parcel> make_parcel() noexcept;
  [[nodiscard]] bool give_memory(Parcel& parcel) const noexcept;
  void let_go(Parcel* parcel) noexcept;
  Shared<Lane> make_lane(std::size_t waiting_parts) noexcept;

  PoolOptions options_;
  bool is_cold_;
  Allocator* allocator_;
  Mailbox* mailbox_ = nullptr;
  Recycler<Parcel> parcels_;
  Recycler<Parcel> extra_parcels_;
  /// A parcel with room left. The pool has the right to write in it, and passes that on first.
  std::atomic<Parcel*> begun_{nullptr};
  /// Extra parcels that have their memory.
  std::atomic<std::size_t> extra_count_{0};
  std::mutex emptied_mutex_;
  Parcel* emptied_ = nullptr;
  Recycler<Lane> lanes_;
  std::atomic<std::uint32_t> sealed_{0};
  /// Parcels that are not free.
  std::atomic<std::size_t> lent_{0};
};

/// `ErrorCode::invalid_argument` for options that a store's pool cannot have.
Result<void> check_pool(const PoolOptions& options) noexcept;

/// Such as "buffers".
Error pool_exhausted(std::string_view items) noexcept;

}  // namespace hitchless::detail

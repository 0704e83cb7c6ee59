// What captures borrow: buffers, lanes and jobs.
#pragma once

#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/io/store_options.hpp>

#include "store/pool/mailbox.hpp"
#include "store/pool/recycler.hpp"

namespace hitchless::detail::store {

class Engine;
class Lane;

class Parcel final : public Recyclable, public Buffer {
 public:
  explicit Parcel(Allocator* allocator) noexcept : memory(allocator) {}

  Bytes memory;
};

/// Any threads may take and give at the same time. While an item is free, that takes no lock and
/// allocates nothing. Each item that the pool has to add is counted in `growth`.
class Pool {
 public:
  using Growth = std::atomic<std::uint32_t>;

  Pool(Engine& engine, const StoreOptions& options) noexcept;

  /// Checks the options, then allocates and touches everything.
  Result<void> fill() noexcept;
  /// Frees the memory of the buffers that are not lent out.
  void drain() noexcept;

  Result<Parcel*> take_parcel(Growth& growth) noexcept;
  Result<Lane*> take_lane(Growth& growth) noexcept;
  Result<SaveJob*> take_job(Growth& growth) noexcept;
  void give(Parcel& parcel) noexcept { parcels_.give(parcel); }
  void give(Lane& lane) noexcept;
  void give(SaveJob& job) noexcept;

  // A parcel is with the writer between these two.
  void hand_over(Parcel& /*parcel*/) noexcept { ++with_writer_; }
  void hand_back(Parcel& parcel) noexcept;

  [[nodiscard]] Mailbox& mailbox() const noexcept { return *mailbox_; }

 private:
  Shared<Parcel> make_parcel() noexcept;
  Shared<Lane> make_lane(std::size_t messages) noexcept;
  Shared<SaveJob> make_job() noexcept;

  template <class T, class Make>
  Result<T*> grow(Recycler<T>& items, Growth& growth, std::string_view what, Make make) noexcept;

  Engine* engine_;
  Allocator* allocator_;
  PoolOptions options_;
  /// The most lanes, and the most jobs, that growth leads to.
  std::uint32_t most_items_ = 1024;
  // The lanes' senders go before their mailbox.
  Shared<Mailbox> mailbox_;
  Recycler<Parcel> parcels_;
  Recycler<Lane> lanes_;
  Recycler<SaveJob> jobs_;
  std::atomic<std::uint32_t> with_writer_{0};
};

}  // namespace hitchless::detail::store

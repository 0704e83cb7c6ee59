// How a store works, fixed when it opens.
#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/codec.hpp>
#include <hitchless/core/job_system.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/io/clock.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace hitchless {

/// Who compresses and writes.
enum class WorkMode : std::uint8_t {
  /// A thread of the store's own. The safe backend has none, and works straight through.
  background,
  /// The caller, during each call, in little memory.
  straight_through,
  /// Whoever calls `SaveStore::pump`: the game loop with a budget, or a job system.
  pumped,
};

/// What a save does when the pool has no free buffer, pending save or open section. Where waiting
/// could free nothing, the first two allocate instead.
enum class WhenFull : std::uint8_t {
  /// Allocates more, up to `max_size`, and then waits for the writer. It frees what it added once
  /// no save is pending.
  grow,
  /// Waits for the writer at once.
  block,
  /// Fails with `ErrorCode::pool_exhausted`.
  fail,
};

/// What is allocated and touched when the store opens. A save within all of it allocates nothing on
/// the caller's thread. Working straight through needs no pool: it uses two buffers, of at most
/// 64 KiB without compression, and one more for each further section that is open at once.
struct PoolOptions {
  std::size_t size = std::size_t{16} << 20;
  /// From 1 KiB to 16 MiB. Small sections share a buffer.
  std::size_t buffer_size = std::size_t{256} << 10;
  /// Where growing gives way to waiting. One below `size` counts as `size`.
  std::size_t max_size = std::size_t{512} << 20;
  WhenFull when_full = WhenFull::grow;
  /// Saves that have started and are not yet done.
  std::uint32_t pending_saves = 8;
  /// Sections being written at one time, the root included.
  std::uint32_t open_sections = 16;
  /// Carried or small sections that wait for the writer. More allocate, whatever `when_full` says.
  std::uint32_t carried_sections = 256;
  /// Distinct stored types in one section. More allocate, whatever `when_full` says.
  std::uint32_t types_per_section = 256;
};

enum class LogLevel : std::uint8_t { info, warning, error };

namespace detail::store {

void print_failure(std::string_view message) noexcept;

}  // namespace detail::store

/// Ties a store into an engine. Any threads may call it at the same time. Only `work_waiting` may
/// call the store.
class StoreHooks {
 public:
  virtual ~StoreHooks() = default;

  /// Failures, recoveries, conflicts, pool growth, and files that were set aside or pruned. Unless
  /// it is overridden, and in a store without hooks, errors go to standard error.
  virtual void log(LogLevel level, std::string_view message) noexcept {
    if (level == LogLevel::error) detail::store::print_failure(message);
  }

  /// Profiler zones, properly nested on each thread. The name is a literal.
  virtual void begin_zone(const char* /*name*/) noexcept {}
  virtual void end_zone(const char* /*name*/) noexcept {}

  /// Captured bytes have joined the queue for the writer or, if negative, have been dealt with.
  virtual void queue_changed(std::int64_t /*bytes*/) noexcept {}

  /// Runs on the writer thread before any work: the place to set its name, priority and affinity.
  /// The store has given it background priority, in a way that any user may undo.
  virtual void thread_started() noexcept {}

  /// When pumped: there is work that the last `pump` did not know of. Runs on the thread that
  /// brought it, perhaps in the middle of a capture.
  virtual void work_waiting() noexcept {}
};

/// What it points to must outlive the store and its captures. In a browser the allocator must also
/// outlive the saves that a destroyed store is still finishing.
struct StoreOptions {
  WorkMode mode = WorkMode::background;
  PoolOptions pool = {};

  /// Quick saves and autosaves that are kept on each line of descent, each at least 1.
  std::uint32_t keep_quick = 3;
  std::uint32_t keep_automatic = 3;
  /// Whether overwriting a slot keeps its previous save.
  bool keep_backups = true;
  /// Saves keep their sections in packs that they share, and store no unchanged section again.
  /// Otherwise a save is one file, unless it comes from `save_changes`.
  bool incremental = false;
  /// How long a finished capture waits for a thumbnail that was promised for later.
  std::chrono::milliseconds thumbnail_timeout{2000};

  /// False writes uncompressed saves. Compressed ones still load.
  bool compress = true;
  /// Null means zstd at level 1, where the build has it. zstd saves load with any codec set.
  std::shared_ptr<const Codec> codec = nullptr;
  /// With a cipher, saves are encrypted, and one that is not is refused.
  std::shared_ptr<const Cipher> cipher = nullptr;
  /// Lets such a save in, for a game that took up encryption after it shipped.
  bool accept_unencrypted = false;
  Limits limits = {};

  Allocator* allocator = nullptr;
  const Clock* clock = nullptr;
  StoreHooks* hooks = nullptr;
  /// Encodes and decodes blocks side by side, in any mode. The file is the same with or without.
  JobSystem* jobs = nullptr;
};

}  // namespace hitchless

#include "store/environment.hpp"

#include <algorithm>
#include <cstdio>

#include "backend/worker.hpp"
#include "store/pool/pool.hpp"

namespace hitchless::detail::store {
namespace {

Result<void> check_options(const StoreOptions& options) noexcept {
  if (options.keep_quick == 0 || options.keep_automatic == 0) {
    return Error(ErrorCode::invalid_argument, "keep_quick and keep_automatic must not be 0");
  }
  return check_pool(options.pool);
}

/// A buffer is free again as soon as it is full, unless the storage is still settling.
PoolOptions straight_through_pool(const StoreOptions& store) noexcept {
  const std::size_t buffer_size = std::min(
      store.pool.buffer_size, store.compress ? compressible_buffer_size : uncompressed_buffer_size);
  return {.size = 2 * buffer_size,
          .buffer_size = buffer_size,
          .max_size = std::size_t{2048} * buffer_size,
          .when_full = WhenFull::grow,
          .pending_saves = 1,
          .open_sections = 2,
          .carried_sections = 0,
          .types_per_section = 32};
}

}  // namespace

Environment::Environment(StoreOptions options) noexcept
    : options_(std::move(options)), status_(check_options(options_)) {
  if (!backend::Worker::is_available && options_.mode == WorkMode::background) {
    options_.mode = WorkMode::straight_through;
  }
  if (options_.mode == WorkMode::straight_through) options_.pool = straight_through_pool(options_);
}

void Environment::log(LogLevel level, std::initializer_list<MessagePart> message) const noexcept {
  StoreHooks standard;
  (hooks() != nullptr ? *hooks() : standard).log(level, Error(ErrorCode::io, message).message());
}

void Environment::let_go_of_the_game() noexcept {
  options_.hooks = nullptr;
  options_.clock = nullptr;
  options_.jobs = nullptr;
}

void print_failure(std::string_view message) noexcept {
  std::fprintf(stderr, "hitchless: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace hitchless::detail::store

#include <hitchless/core/data_version.hpp>

#include <atomic>

namespace hitchless {
namespace {

// The library's only global state: a snapshot or a message has no store to inherit it from.
constinit std::atomic<std::uint32_t> game_data_version{0};

}  // namespace

void set_data_version(std::uint32_t version) noexcept { game_data_version = version; }

std::uint32_t data_version() noexcept { return game_data_version; }

}  // namespace hitchless

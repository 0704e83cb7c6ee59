#pragma once

#include <cstddef>
#include <span>

namespace hitchless::detail {

/// Copies to the start of `to`. Where the processor can, a long copy goes around the caches: that
/// spares reading each line of `to` first. It is ordered before later stores, as any copy is.
void streaming_copy(std::span<const std::byte> from, std::span<std::byte> to) noexcept;

}  // namespace hitchless::detail

#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/codec.hpp>
#include <hitchless/core/job_system.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/io/clock.hpp>

#include <memory>

namespace hitchless {

/// Which sections a load decompresses and indexes. The others follow on first use.
enum class Decode : std::uint8_t { all, root_only };

/// For loading from a stream or from memory.
struct LoadOptions {
  /// The game's own codec. zstd is known without it.
  std::shared_ptr<const Codec> codec = nullptr;
  /// With a cipher, a save that is not encrypted is refused.
  std::shared_ptr<const Cipher> cipher = nullptr;
  /// Lets such a save in, for a game that took up encryption after it shipped.
  bool accept_unencrypted = false;
  Decode decode = Decode::all;
  Limits limits = {};
  Allocator* allocator = nullptr;
  const Clock* clock = nullptr;
  /// Decodes blocks side by side. The source is only read by the calling thread.
  JobSystem* jobs = nullptr;
};

}  // namespace hitchless

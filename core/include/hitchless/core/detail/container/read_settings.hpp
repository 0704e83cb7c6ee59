#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/codec.hpp>
#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/job_system.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/core/metadata.hpp>

#include <array>
#include <memory>

namespace hitchless::detail {

/// The game's codec and the built-in one. Either may be null.
using Codecs = std::array<std::shared_ptr<const Codec>, 2>;

struct ReadSettings {
  Limits limits = {};
  Allocator* allocator = nullptr;
  Codecs codecs = {};
  /// Must outlive the reading.
  const Cipher* cipher = nullptr;
  bool accept_unencrypted = false;
  /// Loads what a manifest holds itself. The caller adds the sections that are in its packs.
  bool accept_manifest = false;
  /// False decodes only the root.
  bool decode_sections = true;
  /// For `time_since_saved`.
  Timestamp now = {};
  /// Must outlive the reading.
  JobSystem* jobs = nullptr;
  /// Packs keep it, so that a section leads back to the store that can read it in the background.
  Shared<Counted> store = {};
};

}  // namespace hitchless::detail

#include "capture/save_settings.hpp"

#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/zstd_codec.hpp>

#include <random>

namespace hitchless::detail {

SaveId new_save_id() {
  std::random_device entropy;
  std::array<std::uint32_t, 4> words{};
  for (std::uint32_t& word : words) word = entropy();
  return detail::bit_cast<SaveId>(words);
}

void assign_metadata(Metadata& metadata, const SaveOptions& options) {
  metadata.parent = options.parent;
  metadata.play_time = options.play_time;
  metadata.title = options.title;
  metadata.game_version = options.game_version;
  metadata.scene_name = options.scene_name;
  metadata.playthrough = options.playthrough;
  metadata.data_version = inherited_version(options.data_version);
}

Metadata metadata_of(const SaveOptions& options) {
  Metadata metadata;
  assign_metadata(metadata, options);
  return metadata;
}

Result<Metadata> new_metadata(const SaveOptions& options, const Clock* clock,
                              const Metadata* exact) noexcept {
  return without_exceptions([&]() -> Result<Metadata> {
    if (exact != nullptr) return *exact;
    Metadata metadata = metadata_of(options);
    metadata.id = new_save_id();
    metadata.time = clock_or_system(clock).now();
    return metadata;
  });
}

EncoderSettings encoder_settings(const SaveOptions& options, const Limits& limits,
                                 const Metadata* exact) noexcept {
  return {.limits = limits,
          .context = options.context,
          .data_version =
              exact != nullptr ? options.data_version : inherited_version(options.data_version),
          .record_names = options.record_names,
          .profile = options.profile};
}

std::shared_ptr<const Codec> writing_codec(bool compress,
                                           const std::shared_ptr<const Codec>& given) {
  if (!compress) return nullptr;
  if (given) return given;
  if (auto zstd = zstd_codec()) return zstd;
  return {std::shared_ptr<void>(), &columns_alone()};
}

ReadSettings read_settings(const LoadOptions& options) {
  return {.limits = options.limits,
          .allocator = options.allocator,
          .codecs = {options.codec, zstd_codec()},
          .cipher = options.cipher.get(),
          .accept_unencrypted = options.accept_unencrypted,
          .decode_sections = options.decode == Decode::all,
          .now = clock_or_system(options.clock).now(),
          .jobs = options.jobs};
}

}  // namespace hitchless::detail

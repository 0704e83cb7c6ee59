// From the public options to what the container takes.
#pragma once

#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/detail/write/encoder.hpp>
#include <hitchless/io/load_options.hpp>
#include <hitchless/io/save_options.hpp>

namespace hitchless::detail {

/// Asks the system for entropy, so keep it off the game's thread. May throw.
SaveId new_save_id();

/// Without id, sequence, kind and time. Allocates.
Metadata metadata_of(const SaveOptions& options);
/// The same over other metadata, whose memory it reuses.
void assign_metadata(Metadata& metadata, const SaveOptions& options);

/// With a new id and the time, or else a copy of `exact`.
Result<Metadata> new_metadata(const SaveOptions& options, const Clock* clock,
                              const Metadata* exact) noexcept;

/// With `exact`, a data version of 0 stays 0.
EncoderSettings encoder_settings(const SaveOptions& options, const Limits& limits,
                                 const Metadata* exact = nullptr) noexcept;

/// Adds zstd and the time. Refers to the options' cipher. Allocates.
ReadSettings read_settings(const LoadOptions& options);

/// Null where nothing is to be compressed.
std::shared_ptr<const Codec> writing_codec(bool compress,
                                           const std::shared_ptr<const Codec>& given);

}  // namespace hitchless::detail

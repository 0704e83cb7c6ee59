// Saving and loading without a store, on the caller's thread, in either backend.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/data_version.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/io/capture.hpp>
#include <hitchless/io/load_options.hpp>
#include <hitchless/io/save_options.hpp>
#include <hitchless/io/zstd_codec.hpp>
#include <hitchless/safe/stream_adapters.hpp>

namespace hitchless {

struct StreamOptions {
  bool compress = true;
  /// Null means zstd at level 1, where the build has it.
  std::shared_ptr<const Codec> codec = nullptr;
  std::shared_ptr<const Cipher> cipher = nullptr;
  /// Sorts the bytes of packed structs so that they compress better.
  bool regroup = true;
  /// Compresses carried sections anew even where they have this codec already.
  bool recompress = false;
  /// Of each open section: 64 bytes to 16 MiB. 0 means 256 KiB with a codec and 64 KiB without.
  std::size_t buffer_size = 0;
  Limits limits = {};
  Allocator* allocator = nullptr;
  const Clock* clock = nullptr;
  /// Encodes blocks side by side. The output is only written by the calling thread.
  JobSystem* jobs = nullptr;
};

struct SnapshotOptions {
  Limits limits = {};
  Allocator* allocator = nullptr;
  const Clock* clock = nullptr;
};

namespace detail {

/// Refers to a callback, whatever its type.
class CaptureCallback {
 public:
  template <SaveCallback Write>
    requires std::is_object_v<Write>
  explicit CaptureCallback(Write* write) noexcept
      : write_(write), call_([](const void* erased, Capture& capture) {
          run_capture(capture, *const_cast<Write*>(static_cast<const Write*>(erased)));
        }) {}

  void operator()(Capture& capture) const { call_(write_, capture); }

 private:
  const void* write_;
  void (*call_)(const void*, Capture&);
};

// For tools, `exact` replaces all the metadata that the options and the clock would give, and no
// data version is inherited.
Result<void> write_save(Sink& sink, const SaveOptions& options, const StreamOptions& stream,
                        CaptureCallback write, const Metadata* exact = nullptr);
Result<Save> take_snapshot(const SaveOptions& options, const SnapshotOptions& snapshot,
                           CaptureCallback write, const Metadata* exact = nullptr);

/// `Sink&` for a sink, and an adapter for a `std::ostream`.
inline Sink& sink_for(Sink& sink) noexcept { return sink; }
inline OstreamSink sink_for(std::ostream& stream) noexcept { return OstreamSink(stream); }

}  // namespace detail

/// A `Sink` or a binary `std::ostream`. It is never asked to seek.
template <class T>
concept Output = requires(T& out) { detail::sink_for(out); };

/// Writes a whole save before it returns, and flushes a `std::ostream`. After a failure, or an
/// exception from `write`, what was written does not load.
template <Output Out, SaveCallback Write>
Result<void> save_to(Out& out, const SaveOptions& options, const StreamOptions& stream,
                     Write&& write) {
  auto&& sink = detail::sink_for(out);
  const auto call = [&](Capture& capture) { detail::run_capture(capture, write); };
  auto written = detail::write_save(sink, options, stream, detail::CaptureCallback(&call));
  if constexpr (!std::derived_from<Out, Sink>) {
    if (written) return sink.flush();
  }
  return written;
}
template <Output Out, SaveCallback Write>
Result<void> save_to(Out& out, const SaveOptions& options, Write&& write) {
  return save_to(out, options, {}, write);
}
template <Output Out, SaveCallback Write>
Result<void> save_to(Out& out, Write&& write) {
  return save_to(out, {}, {}, write);
}

/// Writes a snapshot or a loaded save, with its own metadata, id and thumbnail.
Result<void> save_to(Sink& out, const Save& save, const StreamOptions& stream = {});
Result<void> save_to(std::ostream& out, const Save& save, const StreamOptions& stream = {});

/// Captures a save in memory, uncompressed. To put it in a slot later, `Capture::carry` it.
template <SaveCallback Write>
Result<Save> snapshot(const SaveOptions& options, const SnapshotOptions& memory, Write&& write) {
  const auto call = [&](Capture& capture) { detail::run_capture(capture, write); };
  return detail::take_snapshot(options, memory, detail::CaptureCallback(&call));
}
template <SaveCallback Write>
Result<Save> snapshot(const SaveOptions& options, Write&& write) {
  return snapshot(options, {}, write);
}
template <SaveCallback Write>
Result<Save> snapshot(Write&& write) {
  return snapshot({}, {}, write);
}

/// Captures one section in memory, such as a level that the player leaves. Of `options` it uses
/// `data_version`, `record_names` and `context`.
template <std::invocable<Writer&> Write>
Result<Section> capture_section(const Key& id, const SaveOptions& options,
                                const SnapshotOptions& memory, Write&& write) {
  const auto one_section = [&](Capture& capture) {
    capture.section(id, detail::inherited_version(options.data_version), write);
  };
  const Metadata none;
  const auto save =
      detail::take_snapshot(options, memory, detail::CaptureCallback(&one_section), &none);
  if (!save) return save.error();
  return save->sections().front();
}
template <std::invocable<Writer&> Write>
Result<Section> capture_section(const Key& id, const SaveOptions& options, Write&& write) {
  return capture_section(id, options, {}, write);
}

/// The save refers to none of these afterwards.
Result<Save> load_from(Source& source, const LoadOptions& options = {});
Result<Save> load_from(std::span<const std::byte> bytes, const LoadOptions& options = {});
/// From where the stream stands to its end. One that cannot seek is read into memory first.
Result<Save> load_from(std::istream& stream, const LoadOptions& options = {});

/// Reads the metadata and the thumbnail, and nothing of the body.
Result<SaveInfo> load_info_from(Source& source, const LoadOptions& options = {});

/// Checks every checksum in the memory of one block, and decodes no section. Needs no codec and no
/// key; with the right key it also authenticates.
Result<void> verify_checksums(Source& source, const LoadOptions& options = {});

}  // namespace hitchless

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/streams.hpp>

#include "capture/direct_capture.hpp"
#include "capture/save_settings.hpp"
#include "store/pool/pool.hpp"

namespace hitchless::detail {
namespace {

class MemoryConsumer final : public PartConsumer {
 public:
  MemoryConsumer(SaveData& save, const ReadSettings& settings) noexcept
      : save_(&save), settings_(&settings), streams_(settings.allocator) {}

  Result<bool> add(const Part& part) override {
    HITCHLESS_TRY(part.carried ? save_->add(Section(part.carried)) : add_bytes(part));
    return true;
  }

 private:
  Result<void> add_bytes(const Part& part) {
    Shared<SectionData>* stream = state_of_stream(streams_, part);
    if (stream == nullptr) return out_of_memory();
    if (!*stream) {
      const auto made = SectionData::make(part.stream, *settings_);
      HITCHLESS_TRY(made);
      *stream = *made;
    }
    SectionData& data = **stream;
    if (!part.bytes.empty()) HITCHLESS_TRY(data.add(part.buffer()));
    if (!part.last) return {};
    if (part.stream.role != StreamRole::section) HITCHLESS_TRY(data.decode_in_place());
    return save_->add(Section(*stream));
  }

  SaveData* save_;
  const ReadSettings* settings_;
  Vector<Shared<SectionData>> streams_;
};

}  // namespace

Result<Save> take_snapshot(const SaveOptions& options, const SnapshotOptions& snapshot,
                           CaptureCallback write, const Metadata* exact) {
  auto metadata = new_metadata(options, snapshot.clock, exact);
  HITCHLESS_TRY(metadata);
  auto save = Counted::make<SaveData>(snapshot.allocator, snapshot.allocator);
  if (!save || !save->thumbnail.append(options.thumbnail)) return out_of_memory();
  save->thumbnail_size = options.thumbnail.size();
  save->metadata = std::move(*metadata);
  save->read_at = save->metadata.time;

  const ReadSettings settings{.limits = snapshot.limits, .allocator = snapshot.allocator};
  MemoryConsumer consumer(*save, settings);
  HITCHLESS_TRY(capture_directly(consumer, encoder_settings(options, snapshot.limits, exact),
                                 compressible_buffer_size, snapshot.allocator, write));
  HITCHLESS_TRY(save->complete(settings));
  return Save(std::move(save));
}

}  // namespace hitchless::detail

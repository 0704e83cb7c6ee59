#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/streams.hpp>

#include "capture/direct_target.hpp"
#include "capture/save_settings.hpp"

namespace hitchless::detail {
namespace {

class MemoryConsumer final : public SectionConsumer {
 public:
  MemoryConsumer(SaveData& save, const ReadSettings& settings) noexcept
      : save_(&save), settings_(&settings), streams_(settings.allocator) {}

  Result<std::uint32_t> open(const StreamInfo& info) override {
    const auto data = SectionData::make(info, *settings_);
    HITCHLESS_TRY(data);
    if (!streams_.push_back(*data)) return out_of_memory();
    return static_cast<std::uint32_t>(streams_.size() - 1);
  }

  Result<void> add(std::uint32_t stream, const Buffer& buffer, bool last) override {
    SectionData& data = *streams_[stream];
    if (buffer.used != 0) HITCHLESS_TRY(data.add(buffer));
    if (!last) return {};
    if (data.info().role != StreamRole::section) HITCHLESS_TRY(data.decode_in_place());
    return save_->add(Section(streams_[stream]));
  }

  Result<void> carry(const Section& section) override { return save_->add(section); }

 private:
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
  HITCHLESS_TRY(capture_directly(consumer, encoder_settings(options, snapshot.limits),
                                 compressible_buffer_size, snapshot.allocator, write));
  HITCHLESS_TRY(save->complete(settings));
  return Save(std::move(save));
}

}  // namespace hitchless::detail

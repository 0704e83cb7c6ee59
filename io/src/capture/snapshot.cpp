#include "capture/snapshot.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"
#include "store/pool/pool.hpp"

namespace hitchless::detail {
namespace {

/// For a snapshot whose memory is used once.
class NewSections final : public SectionSource {
 public:
  explicit NewSections(const SnapshotOptions& options) noexcept
      : settings_{.limits = options.limits, .allocator = options.allocator} {}

  Result<Shared<SectionData>> blank_section(const StreamInfo& stream) noexcept override {
    return SectionData::make(stream, settings_);
  }
  Result<void> finish_section(SectionData& section) override {
    if (section.info().role != StreamRole::section) HITCHLESS_TRY(section.decode_in_place());
    return {};
  }

 private:
  ReadSettings settings_;
};

}  // namespace

Result<void> begin_snapshot(SaveData& save, std::span<const std::byte> thumbnail) noexcept {
  if (!save.thumbnail.append(thumbnail)) return out_of_memory();
  save.thumbnail_size = thumbnail.size();
  save.read_at = save.metadata.time;
  save.is_snapshot = true;
  return {};
}

SnapshotWriter::SnapshotWriter(SectionSource& source, const SnapshotOptions& options) noexcept
    : source_(&source),
      settings_{.limits = options.limits, .allocator = options.allocator},
      capturer_(compressible_buffer_size, options.allocator),
      streams_(options.allocator) {}

Result<void> SnapshotWriter::fill(SaveData& save, const SaveOptions& options, CaptureCallback write,
                                  const Metadata* exact) {
  HITCHLESS_TRY(begin_snapshot(save, options.thumbnail));
  // What a tool has put together stands for a file.
  save.is_snapshot = exact == nullptr;
  save_ = &save;
  is_exact_ = exact != nullptr;
  ran_out_of_memory_ = false;
  streams_.truncate(0);
  HITCHLESS_TRY(capturer_.run(*this, encoder_settings(options, settings_.limits, exact), write));
  return save.arrange(settings_);
}

Result<SectionData*> SnapshotWriter::section_of(const StreamInfo& stream,
                                                std::uint32_t number) noexcept {
  Shared<SectionData>* section = state_of_stream(streams_, number);
  if (section == nullptr) return out_of_memory();
  if (!*section) {
    auto blank = source_->blank_section(stream);
    HITCHLESS_TRY(blank);
    *section = std::move(*blank);
  }
  return section->get();
}

Lane::Room SnapshotWriter::final_room(const StreamInfo& stream, std::uint32_t number) noexcept {
  const Result<SectionData*> section = section_of(stream, number);
  if (!section) ran_out_of_memory_ = true;
  const auto room = section ? (*section)->room() : std::span<std::byte>();
  if (room.size() < min_buffer_size) return {};
  return {room.first(std::min(room.size(), compressible_buffer_size)),
          Shared<Counted>::share(*section)};
}

Result<bool> SnapshotWriter::add(const Part& part) {
  if (ran_out_of_memory_) return out_of_memory();
  if (part.carried) {
    HITCHLESS_TRY(add_section(Section(part.carried)));
    return true;
  }
  const Result<SectionData*> section = section_of(part.stream, part.stream_number);
  HITCHLESS_TRY(section);
  if (!part.bytes.empty()) HITCHLESS_TRY((*section)->add(part.buffer()));
  if (part.last) {
    HITCHLESS_TRY(source_->finish_section(**section));
    HITCHLESS_TRY(add_section(Section(std::move(streams_[part.stream_number]))));
  }
  return true;
}

Result<void> SnapshotWriter::add_section(Section section) {
  return is_exact_ ? save_->add(std::move(section)) : save_->add_to_snapshot(std::move(section));
}

Result<Save> take_snapshot(const SaveOptions& options, const SnapshotOptions& snapshot,
                           CaptureCallback write, const Metadata* exact) {
  auto metadata = new_metadata(options, snapshot.clock, exact);
  HITCHLESS_TRY(metadata);
  auto save = Counted::make<SaveData>(snapshot.allocator, snapshot.allocator);
  if (!save) return out_of_memory();
  save->metadata = std::move(*metadata);
  NewSections sections(snapshot);
  HITCHLESS_TRY(SnapshotWriter(sections, snapshot).fill(*save, options, write, exact));
  HITCHLESS_TRY(save->decode_roots());
  return Save(std::move(save));
}

}  // namespace hitchless::detail

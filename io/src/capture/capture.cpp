#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/capture.hpp>
#include <hitchless/io/capture_profile.hpp>

#include "capture/capture_target.hpp"

namespace hitchless {

SectionWriter::SectionWriter(detail::CaptureTarget* target, const detail::StreamInfo& stream,
                             const detail::EncoderSettings& settings)
    : settings_(settings) {
  settings_.data_version = stream.data_version;
  if (target != nullptr) {
    if (const auto encoder = target->open(stream, settings_)) {
      target->hold();
      target_ = target;
      encoder_ = *encoder;
    } else {
      target->fail(encoder.error());
    }
  }
  bind();
}

SectionWriter::SectionWriter(SectionWriter&& other) noexcept { *this = std::move(other); }

SectionWriter& SectionWriter::operator=(SectionWriter&& other) noexcept {
  if (this == &other) return *this;
  abandon();
  target_ = std::exchange(other.target_, nullptr);
  encoder_ = std::exchange(other.encoder_, nullptr);
  settings_ = other.settings_;
  bind();
  other.bind();
  return *this;
}

SectionWriter::~SectionWriter() { abandon(); }

void SectionWriter::bind() noexcept {
  if (encoder_ == nullptr) {
    new (&discard_) detail::Encoder(nullptr);
    discard_.start_failed(settings_, {ErrorCode::cancelled, "the section is not open"});
  }
  new (&writer_) Writer(encoder_ != nullptr ? *encoder_ : discard_);
}

void SectionWriter::finish() {
  if (target_ == nullptr) return;
  detail::CaptureTarget* target = std::exchange(target_, nullptr);
  const auto closed = target->close(*std::exchange(encoder_, nullptr));
  if (!closed) target->fail(closed.error());
  target->let_go();
  bind();
}

void SectionWriter::abandon() noexcept {
  if (target_ == nullptr) return;
  if (!encoder_->failed()) target_->drop("a section");
  encoder_->fail({ErrorCode::cancelled, "the save was cancelled"});
  finish();
}

Capture::Capture(detail::CaptureTarget* target, const detail::EncoderSettings& settings) noexcept
    : target_(target), settings_(settings) {
  if (target_ != nullptr) target_->hold();
  if (settings_.profile != nullptr) detail::begin_profile(*settings_.profile);
}

Capture::Capture(Capture&& other) noexcept { *this = std::move(other); }

Capture& Capture::operator=(Capture&& other) noexcept {
  if (this == &other) return *this;
  abandon();
  target_ = std::exchange(other.target_, nullptr);
  settings_ = other.settings_;
  opened_root_ = std::exchange(other.opened_root_, false);
  if (opened_root_) root_ = std::move(other.root_);
  carried_root_ = other.carried_root_;
  return *this;
}

Capture::~Capture() { abandon(); }

void Capture::abandon() noexcept {
  if (target_ != nullptr) target_->drop("the capture");
  cancel();
}

SectionWriter Capture::begin(const detail::StreamInfo& stream, std::string_view name) {
  SectionWriter section(target_, stream, settings_);
  if (settings_.profile != nullptr && section.encoder_ != nullptr)
    section.encoder_->watch(detail::watch_section(*settings_.profile, stream, name));
  return section;
}

Writer& Capture::root() {
  if (!opened_root_) root_ = begin({detail::StreamRole::root, {}, settings_.data_version});
  opened_root_ = true;
  return root_.writer();
}

SectionWriter Capture::begin_section(const Key& id) {
  return begin_section(id, settings_.data_version);
}

SectionWriter Capture::begin_section(const Key& id, std::uint32_t data_version) {
  return begin({detail::StreamRole::section, detail::id_of(id), data_version}, id.name());
}

void Capture::carry(const Section& section) {
  if (target_ == nullptr) return;
  if (const auto carried = target_->carry(section); !carried) fail(carried.error());
}

void Capture::carry(const Save& save) {
  const detail::SaveData& data = *data_of(save);
  carried_root_ = true;
  carry(*data.root);
  if (const auto known = data.check_sections_are_known(); !known) fail(known.error());
  for (const Section& section : save.sections()) carry(section);
  if (data.times) carry(*data.times);
  if (data.game_data) carry(*data.game_data);
}

void Capture::remove(const Key& id) {
  if (target_ == nullptr) return;
  if (const auto removed = target_->remove(detail::id_of(id)); !removed) fail(removed.error());
}

bool Capture::is_snapshot() const noexcept {
  return target_ != nullptr && target_->stays_in_memory();
}

void Capture::fail(const Error& error) noexcept {
  if (target_ != nullptr) target_->fail(error);
}

void Capture::finish() {
  if (target_ == nullptr) return;
  // Even an empty root has the save's data version.
  if (!carried_root_ && !target_->takes_changes()) static_cast<void>(root());
  root_.finish();
  if (settings_.profile != nullptr) detail::end_profile(*settings_.profile);
  std::exchange(target_, nullptr)->let_go();
}

void Capture::cancel() noexcept {
  if (target_ == nullptr) return;
  fail({ErrorCode::cancelled, "the save was cancelled before it was finished"});
  root_.abandon();
  std::exchange(target_, nullptr)->let_go();
}

}  // namespace hitchless

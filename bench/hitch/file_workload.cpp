// A user's save as the workload. The meter does not have the game's types, so it writes the stored
// values again: the hand-off, compression and disk are the game's, the capture only resembles it.
#include <hitchless/io/save_files.hpp>

#include <optional>

#include "hitch/workload.hpp"

namespace hitch {
namespace {

class FileWorkload final : public Workload {
 public:
  explicit FileWorkload(const Settings& settings)
      : save_(checked(hitchless::load_file(
            settings.workload, {.cipher = settings.cipher, .accept_unencrypted = true}))) {
    add(std::nullopt, save_.root_document());
    for (const hitchless::Section& section : save_.sections())
      add(section.id(), checked(save_.section_document(section.id())));
  }

  [[nodiscard]] std::size_t raw_size() const override { return raw_size_; }
  double positional_ms() override { return 0; }
  void remember() override {}

  void adjust(hitchless::MeterOptions& options) const override {
    options.store.compress =
        hitchless::is_incremental(save_) || save_.file_size() < raw_size_ ||
        hitchless::root_section(save_).stored_size() < parts_[0].document.size();
    if (!save_.encrypted()) options.store.cipher = nullptr;
    options.save.data_version = parts_[0].document.data_version();
    options.save.thumbnail = save_.thumbnail();
  }

  void check(const hitchless::Save& save, std::size_t /*shares*/) const override {
    if (checked(save.state_hash()) != checked(save_.state_hash()))
      throw std::runtime_error("the save differs from the workload");
  }

  void write_share(hitchless::Capture& capture, std::size_t share, std::size_t shares) override {
    for (std::size_t i = share; i < parts_.size(); i += shares)
      write_part<hitchless::Writer>(capture, parts_[i]);
  }
  void write_safely(hitchless::Capture& capture) const override {
    for (const Part& part : parts_) write_part<SafeWriter>(capture, part);
  }

  void begin_budgeted(hitchless::Capture& capture) override {
    capture_ = std::move(capture);
    next_part_ = 0;
  }

  /// It takes whole sections.
  bool step(std::chrono::nanoseconds budget) override {
    const auto deadline = Clock::now() + budget;
    while (next_part_ != parts_.size()) {
      write_part<hitchless::Writer>(*capture_, parts_[next_part_]);
      if (++next_part_ != parts_.size() && Clock::now() >= deadline) return false;
    }
    capture_->finish();
    return true;
  }

  // Stored values do not change.
  void pick_changes() override {}
  void announce_changes() override {}
  void apply_changes() override {}

 private:
  struct Part {
    /// The root has none.
    std::optional<hitchless::Key> id;
    hitchless::Document document;
  };

  void add(std::optional<hitchless::Key> id, hitchless::Document document) {
    raw_size_ += document.size();
    parts_.push_back({std::move(id), std::move(document)});
  }

  template <class Out>
  static void write_part(hitchless::Capture& capture, const Part& part) {
    const auto write = [&](hitchless::Writer& writer) {
      Out out(encoder_of(writer));
      for (const hitchless::Member& member : part.document.root())
        out.write(member.key, member.value);
    };
    if (part.id) {
      capture.section(*part.id, part.document.data_version(), write);
    } else {
      write(capture.root());
    }
  }

  hitchless::Save save_;
  std::vector<Part> parts_;
  std::size_t raw_size_ = 0;
  std::optional<hitchless::Capture> capture_;
  std::size_t next_part_ = 0;
};

}  // namespace

std::unique_ptr<Workload> file_workload(const Settings& settings) {
  return std::make_unique<FileWorkload>(settings);
}

}  // namespace hitch

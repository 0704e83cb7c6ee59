// A user's save as the workload. The meter does not have the game's types, so it writes the stored
// values again: the hand-off, compression and disk are the game's, the capture only resembles it.
#include <fstream>
#include <optional>

#include "hitch/workload.hpp"

namespace hitch {
namespace {

using hitchless::Key;
using hitchless::Value;

bool same(const Value& a, const Value& b) {  // NOLINT(misc-no-recursion): as deep as max_depth
  if (a.kind() != b.kind() || a.size() != b.size()) return false;
  const auto& stored = place_of(a);
  if (stored.type->fixed_size != 0) {
    return std::memcmp(stored.bytes(), place_of(b).bytes(), stored.type->fixed_size) == 0;
  }
  if (a.kind() == hitchless::Kind::string || a.kind() == hitchless::Kind::blob) {
    return a.get(std::string_view()) == b.get(std::string_view());
  }
  if (stored.has_members()) {
    for (const hitchless::Member& member : a.scope()) {
      if (!same(member.value, b.scope().value(member.key))) return false;
    }
    return true;
  }
  std::size_t index = 0;
  for (const Value& element : a.elements()) {
    if (!same(element, b[index++])) return false;
  }
  return true;
}

hitchless::Save load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  return checked(hitchless::load_from(file));
}

class FileWorkload final : public Workload {
 public:
  explicit FileWorkload(const std::string& path) : save_(load(path)) {
    add(save_.root_document());
    for (const hitchless::Section& section : save_.sections())
      add(checked(save_.section_document(section.id())));
  }

  [[nodiscard]] std::size_t raw_size() const override { return raw_size_; }
  double positional_ms() override { return 0; }
  void remember() override {}

  void check(const hitchless::Save& save, std::size_t shares) const override {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (!same(values_[i], checked(save.section(Key::number(i % shares))).value(Key::number(i)))) {
        throw std::runtime_error("the save differs from the workload");
      }
    }
  }

  void write_share(hitchless::Capture& capture, std::size_t share, std::size_t shares) override {
    capture.section(Key::number(share), [&](hitchless::Writer& out) {
      for (std::size_t i = share; i < values_.size(); i += shares)
        out.write(Key::number(i), values_[i]);
    });
  }
  void write_safely(SafeWriter& out) const override {
    for (std::size_t i = 0; i < values_.size(); ++i) out.write(Key::number(i), values_[i]);
  }

  void begin_budgeted(hitchless::Capture& capture) override {
    section_ = capture.begin_section(Key::number(0));
    next_ = 0;
  }

  bool step(std::chrono::nanoseconds budget) override {
    if (!section_) return true;
    const auto deadline = Clock::now() + budget;
    while (next_ != values_.size()) {
      section_->writer().write(Key::number(next_), values_[next_]);
      if (++next_ != values_.size() && Clock::now() >= deadline) return false;
    }
    section_->finish();
    section_.reset();
    return true;
  }

  // Stored values do not change.
  void pick_changes() override {}
  void announce_changes() override {}
  void apply_changes() override {}

 private:
  void add(const hitchless::Document& document) {
    raw_size_ += document.size();
    for (const hitchless::Member& member : document.root()) values_.push_back(member.value);
  }

  hitchless::Save save_;
  /// The top-level values of all sections. A budgeted step takes whole ones.
  std::vector<Value> values_;
  std::size_t raw_size_ = 0;
  std::optional<hitchless::SectionWriter> section_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Workload> file_workload(const Settings& settings) {
  return std::make_unique<FileWorkload>(settings.workload);
}

}  // namespace hitch

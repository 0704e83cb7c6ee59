#include <hitchless/core/load_report.hpp>
#include <hitchless/core/reader.hpp>

#include "report/report_data.hpp"

namespace hitchless {
namespace {

std::string line_of(const Finding& finding) {
  std::string line(to_string(finding.kind));
  line.append(": ").append(finding.count == 1 ? finding.example : finding.path);
  if (!finding.detail.empty()) line.append(" (").append(finding.detail).append(")");
  if (finding.count != 1) {
    line.append(", ").append(detail::MessagePart(finding.count).text()).append(" times");
    if (finding.example != finding.path) line.append(", first at ").append(finding.example);
  }
  // Names come from the save, and must not break the line or steer a terminal.
  for (char& c : line) {
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7F) c = '?';
  }
  return line;
}

void add_at(LoadReport& report, FindingKind kind, const detail::Place& where,
            std::string_view note) {
  if (where.type == nullptr) {
    report.add(kind, std::string_view(), note);
    return;
  }
  detail::ReportData::update(&report, [&](auto& data) { data.add(kind, where, nullptr, note); });
}

}  // namespace

std::string_view to_string(FindingKind kind) noexcept {
  constexpr std::array<std::string_view, 10> words{
      "defaulted",      "converted",    "refused",          "duplicated", "never read",
      "hash collision", "unknown name", "broken reference", "other",      "out of memory"};
  const auto index = static_cast<std::size_t>(kind);
  return index < words.size() ? words[index] : "other";
}

std::vector<Finding> LoadReport::findings() const {
  std::vector<Finding> all = data_ ? data_->findings() : std::vector<Finding>();
  if (incomplete_) all.push_back({FindingKind::out_of_memory, {}, {}, "findings are missing", 1});
  return all;
}

std::uint64_t LoadReport::count(FindingKind kind) const {
  std::uint64_t sum = 0;
  for (const Finding& finding : findings()) sum += finding.kind == kind ? finding.count : 0;
  return sum;
}

bool LoadReport::empty() const noexcept {
  return !incomplete_ && (!data_ || data_->is_clean_since({}));
}

std::string LoadReport::text() const {
  std::string lines;
  for (const Finding& finding : findings()) lines.append(line_of(finding)).append("\n");
  return lines;
}

Result<void> LoadReport::check() const {
  if (empty()) return {};
  return detail::without_exceptions([&]() -> Result<void> {
    std::string message;
    for (const Finding& finding : findings())
      message.append(message.empty() ? "" : "; ").append(line_of(finding));
    const bool lacked_memory = count(FindingKind::out_of_memory) != 0;
    return Error(lacked_memory ? ErrorCode::out_of_memory : ErrorCode::mismatch, message);
  });
}

void LoadReport::add(FindingKind kind, const Value& where, std::string_view detail) noexcept {
  add_at(*this, kind, place_of(where), detail);
}

void LoadReport::add(FindingKind kind, const Reader& where, std::string_view detail) noexcept {
  add_at(*this, kind, place_of(where), detail);
}

void LoadReport::add(FindingKind kind, std::string_view path, std::string_view detail,
                     std::string_view example) noexcept {
  detail::ReportData::update(this,
                             [&](auto& data) { data.table().add(kind, path, detail, example); });
}

}  // namespace hitchless

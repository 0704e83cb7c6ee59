#include "base/key_text.hpp"
#include "report/loss_log.hpp"
#include "report/report_data.hpp"

namespace hitchless::detail {
namespace {

void report_mismatch(FindingKind kind, const Place& value, const Type& stored, const Type& wanted) {
  ReportData::update(value.options.report, [&](ReportData& data) {
    std::string detail(type_label(stored));
    data.add(kind, value, nullptr, detail.append(" as ").append(type_label(wanted)));
  });
}

void report_finding(FindingKind kind, const Place& value, const KeyView* member,
                    std::string_view detail) {
  ReportData::update(value.options.report,
                     [&](ReportData& data) { data.add(kind, value, member, detail); });
}

}  // namespace

void report_opened(const Place& owner) noexcept {
  ReportData::update(owner.options.report, [&](ReportData& data) { data.open(owner); });
}

void report_taken(const Place& owner, std::uint32_t ordinal, KeyView key) noexcept {
  ReportData::update(owner.options.report,
                     [&](ReportData& data) { data.take(owner, ordinal, key); });
}

void report_defaulted(const Place& owner, KeyView key) noexcept {
  report_finding(FindingKind::defaulted, owner, &key, {});
}

void report_converted(const Place& value, const Type& wanted) noexcept {
  report_mismatch(FindingKind::converted, value, *value.type, wanted);
}

void report_refused(const Place& value, const Type& wanted) noexcept {
  if (const Type* stored = unwrapped(value).type) {
    log_loss(value, {Loss::Cause::refused, {{wanted.length, true}, type_label(wanted)}});
    report_mismatch(FindingKind::refused, value, *stored, wanted);
  } else {
    report_finding(FindingKind::defaulted, value, nullptr, "an empty optional");
  }
}

void report_duplicated(const Place& element) noexcept {
  log_loss(element, {Loss::Cause::duplicated, {}});
  report_finding(FindingKind::duplicated, element, nullptr, "the first element was kept");
}

void report_unknown(const Place& value, KeyView name) noexcept {
  log_loss(value, {Loss::Cause::unknown_name, name});
  report_substituted(value, name);
}

void report_substituted(const Place& value, KeyView name) noexcept {
  report_finding(FindingKind::unknown_name, value, nullptr, KeyText(name));
}

void report_unknown_migration(const Place& value, std::uint32_t version) noexcept {
  log_loss(value, {Loss::Cause::migration, {{version, true}, {}}});
  ReportData::update(value.options.report, [&](ReportData& data) {
    data.add(FindingKind::unknown_name, value, nullptr, "migration " + std::to_string(version));
  });
}

void report_unclear_migration(const Place& value, std::uint32_t version) noexcept {
  log_loss(value, {Loss::Cause::unclear_migration, {{version, true}, {}}});
  ReportData::update(value.options.report, [&](ReportData& data) {
    data.add(FindingKind::unknown_name, value, nullptr,
             "migration " + std::to_string(version) + " may be due");
  });
}

void report_out_of_memory(const Place& value) noexcept {
  log_loss(value, {Loss::Cause::out_of_memory, {}});
  report_finding(FindingKind::out_of_memory, value, nullptr, {});
}

ReportMark begin_reported_read(const Place& value) noexcept {
  ReportMark mark;
  ReportData::update(value.options.report, [&](const ReportData& data) { mark = data.mark(); });
  return mark;
}

bool end_reported_read(const Place& value, const Type& wanted, ReportMark mark) noexcept {
  bool clean = false;
  ReportData::update(value.options.report, [&](ReportData& data) {
    const bool is_flat = value.type->fixed_size != 0 || !value.type->steps.empty();
    if (value.kind() == Kind::record && is_flat && same_layout(value, *value.type, wanted))
      data.take_all(value);
    clean = !value.options.strict || data.is_clean_since(mark);
  });
  return clean || !value.options.strict;
}

}  // namespace hitchless::detail

#pragma once

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/read/report_hooks.hpp>

#include "read/document_data.hpp"
#include "report/finding_table.hpp"

namespace hitchless::detail {

/// What is behind a `LoadReport`: its findings, and which members have been read.
class ReportData final : public Counted {
 public:
  /// Calls `change(ReportData&)` unless `report` is null. Running out of memory marks the report.
  template <std::invocable<ReportData&> Change>
  static void update(LoadReport* report, Change&& change) noexcept {
    if (report == nullptr) return;
    const auto changed = without_exceptions([&]() -> Result<void> {
      if (!report->data_) report->data_ = Shared<ReportData>::adopt(new (std::nothrow) ReportData);
      if (!report->data_) return out_of_memory();
      change(*report->data_);
      return {};
    });
    if (!changed) report->incomplete_ = true;
  }

  void add(FindingKind kind, const Place& value, const KeyView* member, std::string_view detail);
  FindingTable& table() noexcept { return table_; }

  void open(const Place& owner) { opened(owner); }
  void take(const Place& owner, std::uint32_t ordinal, KeyView key);
  /// For a struct that was read in one piece, in case it has been opened too.
  void take_all(const Place& record);

  [[nodiscard]] ReportMark mark() const noexcept {
    return {table_.total() + replaced_.size(), opened_.size()};
  }
  [[nodiscard]] bool is_clean_since(ReportMark mark) const noexcept;

  /// With what has not been read so far.
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  struct Opened {
    const Index* index = nullptr;
    const Type* type = nullptr;
    Position at;
    /// Where its members' flags start in `taken_`.
    std::size_t first_flag = 0;
    std::uint32_t unread = 0;
  };
  struct SeenSection {
    Shared<DocumentData> document;
    /// Indices of `opened_`, by offset and type.
    std::unordered_map<std::uint64_t, std::size_t> opened;
  };

  // Its containers may throw while it is built, which `Counted::make` does not allow for.
  void unreferenced() noexcept override { delete this; }

  SeenSection& section_of(const Place& value);
  Opened& opened(const Place& owner);
  void add_collision(std::string_view name, std::string_view other);

  std::map<const Index*, SeenSection> sections_;
  std::vector<Opened> opened_;
  std::size_t last_opened_ = 0;
  std::vector<bool> taken_;
  /// Entries whose key came again. They are spelled last, when the most names are known.
  std::vector<Place> replaced_;
  LearntNames names_;
  FindingTable table_;
};

}  // namespace hitchless::detail

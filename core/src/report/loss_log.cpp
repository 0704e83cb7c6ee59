#include "report/loss_log.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>

#include <algorithm>

#include "base/key_text.hpp"
#include "objects/graph_loads.hpp"
#include "report/finding_table.hpp"

namespace hitchless::detail {
namespace {

std::string size_label(const Place& value) {
  if (value.kind() == Kind::string || value.kind() == Kind::blob)
    return " of length " + std::to_string(value.counted_bytes().size());
  return value.has_elements() ? " of length " + std::to_string(size_of(value)) : "";
}

}  // namespace

/// It belongs to the thread and not to a `Place`, because the game may keep a reader for longer
/// than the read that handed it out. It never allocates.
struct LossLog {
  struct Item {
    Loss loss;
    const Index* index = nullptr;
    const Type* type = nullptr;
    Position at;
    /// The stored bytes that it is about.
    std::uint32_t start = 0;
    std::uint32_t end = 0;
    std::uint64_t serial = 0;
    /// The last item also stands for all the losses that found no room.
    bool stands_for_more = false;
    bool is_final = false;

    [[nodiscard]] bool is_mended_by(std::uint32_t read_start, std::uint32_t read_end) const {
      if (is_final) return false;
      return stands_for_more ? read_start <= start && end <= read_end
                             : read_start < end && start < read_end;
    }
  };

  [[nodiscard]] const Item* first_after(std::uint64_t mark) const {
    const auto held = std::span(items).first(size);
    const auto found =
        std::find_if(held.begin(), held.end(), [&](const Item& one) { return one.serial > mark; });
    return found != held.end() ? &*found : nullptr;
  }

  /// That of the innermost watch.
  const Index* section = nullptr;
  std::array<Item, 16> items{};
  std::size_t size = 0;
  std::uint64_t serial = 0;
  /// The serial of the latest loss for lack of memory.
  std::uint64_t out_of_memory = 0;
  Item latest_refusal;
  GraphLoad* open_graph = nullptr;
};

GraphLoad*& open_graph_of(LossLog& log) noexcept { return log.open_graph; }

LossLog& this_threads_loss_log() noexcept {
  static constinit thread_local LossLog log;
  return log;
}

std::string_view type_label(const Type& type) noexcept {
  if (type.id == char_id) return "char";
  return type.name.empty() ? to_string(type.kind) : type.name;
}

void log_loss(const Place& value, const Loss& loss) noexcept {
  LossLog& log = value.index->loss_log();
  if (log.section != value.index) return;
  value.index->has_losses.store(true, std::memory_order_relaxed);
  const std::uint32_t end = skip(*value.index, *value.type, value.at).offset;
  const bool is_final = loss.cause == Loss::Cause::migration ||
                        loss.cause == Loss::Cause::unclear_migration ||
                        loss.cause == Loss::Cause::out_of_memory;
  const LossLog::Item item{loss, value.index,  value.type, value.at, value.at.offset,
                           end,  ++log.serial, false,      is_final};
  if (loss.cause == Loss::Cause::out_of_memory) log.out_of_memory = item.serial;
  if (loss.cause == Loss::Cause::refused) log.latest_refusal = item;
  if (log.size < log.items.size()) {
    log.items[log.size++] = item;
    return;
  }
  LossLog::Item& last = log.items.back();
  last.start = std::min(last.start, item.start);
  last.end = std::max(last.end, item.end);
  last.serial = item.serial;
  last.stands_for_more = true;
  last.is_final = last.is_final || is_final;
}

void forgive_losses_at(const Place& value) noexcept {
  LossLog& log = value.index->loss_log();
  if (log.size == 0) return;
  const std::uint32_t end = skip(*value.index, *value.type, value.at).offset;
  const auto held = std::span(log.items).first(log.size);
  const auto kept = std::remove_if(held.begin(), held.end(), [&](const LossLog::Item& one) {
    return one.index == value.index && one.is_mended_by(value.at.offset, end);
  });
  log.size = static_cast<std::size_t>(kept - held.begin());
}

LossWatch::LossWatch(const Place& value) noexcept : type_(value.type), offset_(value.at.offset) {
  if (value.index == nullptr) return;
  log_ = &value.index->loss_log();
  outer_section_ = std::exchange(log_->section, value.index);
  outer_size_ = log_->size;
  serial_ = log_->serial;
}

LossWatch::~LossWatch() {
  // Losses pass on only to a watch of the same section.
  if (log_ == nullptr || log_->section == outer_section_) return;
  if (log_->open_graph != nullptr) end_graph_read(log_->open_graph, *log_->section);
  log_->section = outer_section_;
  log_->size = std::min(log_->size, outer_size_);
}

bool LossWatch::dropped() const noexcept {
  return log_ != nullptr && log_->serial != serial_ && log_->first_after(serial_) != nullptr;
}

bool LossWatch::ran_out_of_memory() const noexcept {
  return log_ != nullptr && log_->out_of_memory > serial_;
}

bool LossWatch::refused_whole() const noexcept {
  if (!dropped()) return false;
  const LossLog::Item& latest = log_->latest_refusal;
  return latest.serial > serial_ && latest.type == type_ && latest.at.offset == offset_;
}

Result<void> LossWatch::result(KeyView key) const noexcept {
  if (ran_out_of_memory()) return out_of_memory();
  if (!dropped()) return {};
  return without_exceptions([&]() -> Result<void> {
    const LossLog::Item& first = *log_->first_after(serial_);
    const Place where{first.index, first.type, first.at, {}, 0};
    const std::string path = path_of(where, key);
    const KeyView subject = first.loss.subject;
    if (first.loss.cause == Loss::Cause::refused) {
      const Place stored = unwrapped(where);
      return Error(ErrorCode::mismatch,
                   {path, ": the stored ", type_label(*stored.type), size_label(stored),
                    " does not fit ", subject.name,
                    subject.id.value != 0 ? " of length " + std::to_string(subject.id.value) : ""});
    }
    if (first.loss.cause == Loss::Cause::unclear_migration) {
      return Error(ErrorCode::mismatch,
                   {path, ": saved by a build without migration ", subject.id.value,
                    ", which may be due. Number it above the save's data version and other steps"});
    }
    if (first.loss.cause == Loss::Cause::migration) {
      return Error(ErrorCode::mismatch, {path, ": saved after migration ", subject.id.value,
                                         ", which this build does not have"});
    }
    if (first.loss.cause == Loss::Cause::pointer)
      return Error(ErrorCode::mismatch, {path, ": ", subject.name});
    if (first.loss.cause == Loss::Cause::duplicated)
      return Error(ErrorCode::mismatch, {path, ": an earlier element has the same key"});
    return Error(ErrorCode::mismatch, {path, ": nothing is named \"", KeyText(subject), "\""});
  });
}

}  // namespace hitchless::detail

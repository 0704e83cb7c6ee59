// Saving a large array over many frames, as it was at one instant.
#pragma once

#include <hitchless/core/detail/read/load_watch.hpp>
#include <hitchless/core/detail/write/prefetch.hpp>
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/io/budget.hpp>
#include <hitchless/io/capture.hpp>
#include <hitchless/io/detail/captured_set.hpp>
#include <hitchless/io/detail/fingerprinter.hpp>

#include <bit>
#include <memory>
#include <optional>

namespace hitchless {

namespace detail {

template <class Range>
concept Indexable = requires(const Range& range) {
  range.size();
  range.begin() + 1;
};

}  // namespace detail

inline namespace HITCHLESS_BACKEND_NAMESPACE {

/// Refers to a container, which must outlive it. Between `begin` and the
/// last `step` the game announces an index just before it changes, moves or removes the element
/// there. The container may grow and reallocate; what is added is left out. The result loads like
/// any array. Reading from a save into the container, or into a struct that has it as a member,
/// completes a running capture first. For one thread at a time. Destroying it while it runs cancels
/// the save.
template <detail::Indexable Range>
class RangeCapture final : private detail::LoadWatch {
 public:
  explicit RangeCapture(const Range& range, const BudgetedOptions& options = {}) noexcept
      : range_(range),
        options_(options),
        captured_(options.allocator),
        prints_(options.allocator),
        fingerprinter_(options.allocator) {}
  explicit RangeCapture(const Range&& range, const BudgetedOptions& options = {}) = delete;

  /// Afterwards `begin` allocates nothing for up to `count` elements. Does nothing while running.
  Result<void> reserve(std::size_t count) {
    if (running() || make_room(count)) return {};
    return Error(ErrorCode::out_of_memory, "out of memory");
  }

  /// Fixes the instant that is saved, under `key` in `section`, which it finishes at the end. A
  /// capture that is still running is completed first.
  void begin(SectionWriter section, const Key& key) {
    finish();
    Writer& out = section_.emplace(std::move(section)).writer();
    key_ = key;
    const auto count = static_cast<std::size_t>(range_.size());
    if (!make_room(count)) {
      out.fail({ErrorCode::out_of_memory, "out of memory"});
      return;
    }
    total_ = count;
    wrote_a_part_ = false;
    if (count == 0) write(0, 0);
    take_prints();
    watch(std::addressof(range_));
  }

  /// Costs one comparison while no capture runs.
  HITCHLESS_INLINE void announce(std::size_t index) {
    if (index < total_) [[unlikely]]
      capture_now(index);
  }

  /// The same for many elements. It is quicker, since it fetches some while it writes others.
  void announce(std::span<const std::size_t> indices) {
    constexpr std::size_t ahead = 8;
    const auto element_at = [&](std::size_t i) {
      return i < indices.size() ? worth_fetching(indices[i]) : nullptr;
    };
    for (std::size_t i = 0; running() && i < indices.size(); ++i) {
      if (const Element* later = element_at(i + (2 * ahead))) detail::prefetch_object(*later);
      if (const Element* soon = element_at(i + ahead)) detail::prefetch_contents(*soon);
      announce(indices[i]);
    }
  }

  /// Captures for about `budget`, and at least one element. True once the capture has ended, which
  /// it also does if the save fails.
  bool step(std::chrono::nanoseconds budget = detail::default_capture_budget) {
    if (!running()) return true;
    detail::Pacer pacer(options_.clock, budget);
    for (std::size_t batch = pacer.next_batch(); batch != 0; batch = pacer.next_batch()) {
      while (batch != 0) {
        const auto stretch =
            section_->writer().failed() ? detail::CapturedSet::Stretch() : captured_.sweep(batch);
        if (stretch.count == 0) {
          section_->finish();
          end();
          return true;
        }
        write(stretch.first, stretch.count);
        batch -= stretch.count;
      }
    }
    return false;
  }

  /// Captures all that is left, now.
  void finish() { step((std::chrono::nanoseconds::max)()); }

  /// Cancels the whole save, if a capture is running. The slot keeps what it had.
  void cancel() noexcept {
    if (running()) section_->writer().fail({ErrorCode::cancelled, "the capture was cancelled"});
    end();
  }

  [[nodiscard]] bool running() const noexcept { return section_.has_value(); }

  /// From 0 to 1.
  [[nodiscard]] float progress() const noexcept {
    return total_ == 0 ? 1.0F : static_cast<float>(captured_.swept()) / static_cast<float>(total_);
  }

 private:
  using Element = std::remove_cv_t<typename Range::value_type>;

  [[nodiscard]] auto at(std::size_t index) const {
    return detail::first_of(range_) + static_cast<std::ptrdiff_t>(index);
  }

  /// Null if it is captured, is gone, or does not lie in one block with the others.
  [[nodiscard]] HITCHLESS_INLINE const Element* worth_fetching(std::size_t index) const {
    if constexpr (detail::Contiguous<Range>) {
      if (index >= captured_.swept() && index < range_.size()) return std::to_address(at(index));
    }
    return nullptr;
  }

  HITCHLESS_NOINLINE void capture_now(std::size_t index) {
    if (index < captured_.swept() || !captured_.claim(index)) return;
    const bool needs_checks = !wrote_a_part_ || ((total_ - 1 - index) & (stride_ - 1)) == 0;
    if (needs_checks || index >= range_.size() ||
        !detail::try_write_single<Element>(section_->writer(), key_, total_, index, *at(index))) {
      write(index, 1);
    }
  }

  HITCHLESS_NOINLINE void write(std::size_t first, std::size_t count) {
    if (first + count > range_.size()) {
      fail_unannounced(first + count - 1, "was removed");
      return;
    }
    check_prints(first, count);
    detail::write_part<Element>(section_->writer(), key_, total_, first, at(first), count);
    wrote_a_part_ = true;
  }

  void before_load() override { finish(); }

  void end() noexcept {
    total_ = 0;
    section_.reset();
    watch(nullptr);
  }

  /// Without the full check a sample still shows up a container that was replaced as a whole.
  [[nodiscard]] std::size_t most_prints(std::size_t count) const noexcept {
    if (detail::checks_announcements(options_)) return count;
    return options_.check_announcements.has_value() ? 0 : sample_count;
  }

  bool make_room(std::size_t count) noexcept {
    prints_.truncate(0);
    const std::size_t prints = most_prints(count);
    return captured_.reset(count) && prints_.reserve(prints) &&
           (prints == 0 || fingerprinter_.reserve());
  }

  void take_prints() {
    const bool checks_all = detail::checks_announcements(options_);
    const std::size_t most = most_prints(total_);
    stride_ = checks_all ? 1 : std::bit_ceil((total_ / sample_count) + 1);
    std::size_t bytes = 0;
    for (std::size_t back = 0; back < total_ && prints_.size() < most; back += stride_) {
      static_cast<void>(prints_.push_back(print_of(total_ - 1 - back)));
      bytes += fingerprinter_.last_size();
      if (!checks_all && bytes >= sample_bytes) return;
    }
  }

  void check_prints(std::size_t first, std::size_t count) {
    const int shift = std::countr_zero(stride_);
    for (std::size_t i = (total_ - first - count + stride_ - 1) >> shift;
         i < prints_.size() && (i << shift) < total_ - first; ++i) {
      const std::size_t index = total_ - 1 - (i << shift);
      if (prints_[i] != print_of(index)) fail_unannounced(index, "changed");
    }
  }

  std::uint64_t print_of(std::size_t index) {
    Writer& out = section_->writer();
    detail::Encoder::Unfinished unfinished(encoder_of(out));
    const auto print = fingerprinter_.of(encoder_of(out).settings(), [&](Writer& hashed) {
      hashed.write<Element>(Key::number(0), *at(index));
    });
    unfinished.done();
    if (!print) out.fail(print.error());
    return print ? *print : 0;
  }

  void fail_unannounced(std::size_t index, std::string_view what) {
    section_->writer().fail({ErrorCode::invalid_argument,
                             {"element ", index, " of '", key_.name(), "' ", what,
                              " during the capture without being announced"}});
  }

  static constexpr std::size_t sample_count = 32;
  static constexpr std::size_t sample_bytes = 16 << 10;

  /// Zero while no capture runs.
  std::size_t total_ = 0;
  bool wrote_a_part_ = false;
  const Range& range_;
  BudgetedOptions options_;
  std::optional<SectionWriter> section_;
  Key key_ = Key::number(0);
  detail::CapturedSet captured_;
  /// Of every `stride_`-th element, a power of two. They go from the last element backwards, since
  /// the sweep reaches those last.
  detail::Vector<std::uint64_t> prints_;
  std::size_t stride_ = 1;
  detail::Fingerprinter fingerprinter_;
};

}  // namespace HITCHLESS_BACKEND_NAMESPACE
}  // namespace hitchless

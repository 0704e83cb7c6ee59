// Saving a large array over many frames, as it was at one instant.
#pragma once

#include <hitchless/core/detail/write/prefetch.hpp>
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/io/budget.hpp>
#include <hitchless/io/capture.hpp>
#include <hitchless/io/detail/captured_set.hpp>
#include <hitchless/io/detail/fingerprinter.hpp>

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
/// any array. For one thread at a time. Destroying it while it runs cancels the save.
template <detail::Indexable Range>
class RangeCapture {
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
    if (running() || captured_.reset(count)) return {};
    return Error(ErrorCode::out_of_memory, "out of memory");
  }

  /// Fixes the instant that is saved, under `key` in `section`, which it finishes at the end. A
  /// capture that is still running is completed first.
  void begin(SectionWriter section, const Key& key) {
    finish();
    Writer& out = section_.emplace(std::move(section)).writer();
    key_ = key;
    const auto count = static_cast<std::size_t>(range_.size());
    if (!captured_.reset(count) || (options_.check_announcements && !prints_.resize(count))) {
      out.fail({ErrorCode::out_of_memory, "out of memory"});
      return;
    }
    total_ = count;
    wrote_a_part_ = false;
    if (count == 0) write(0, 0);
    for (std::size_t i = 0; options_.check_announcements && i < count; ++i)
      prints_[i] = print_of(i);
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
  bool step(std::chrono::nanoseconds budget = default_capture_budget) {
    if (!running()) return true;
    detail::Pacer pacer(options_.clock, budget);
    for (std::size_t batch = pacer.next_batch(); batch != 0; batch = pacer.next_batch()) {
      while (batch != 0) {
        const auto stretch =
            section_->writer().failed() ? detail::CapturedSet::Stretch() : captured_.sweep(batch);
        if (stretch.count == 0) {
          section_->finish();
          cancel();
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
    total_ = 0;
    section_.reset();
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
      if (index >= captured_.swept() && index < range_.size()) return at(index);
    }
    return nullptr;
  }

  HITCHLESS_NOINLINE void capture_now(std::size_t index) {
    if (index < captured_.swept() || !captured_.claim(index)) return;
    const bool needs_checks = !wrote_a_part_ || options_.check_announcements;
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
    for (std::size_t i = first; options_.check_announcements && i < first + count; ++i) {
      if (prints_[i] != print_of(i)) fail_unannounced(i, "changed");
    }
    detail::write_part<Element>(section_->writer(), key_, total_, first, at(first), count);
    wrote_a_part_ = true;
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

  /// Zero while no capture runs.
  std::size_t total_ = 0;
  bool wrote_a_part_ = false;
  const Range& range_;
  BudgetedOptions options_;
  std::optional<SectionWriter> section_;
  Key key_ = Key::number(0);
  detail::CapturedSet captured_;
  detail::Vector<std::uint64_t> prints_;
  detail::Fingerprinter fingerprinter_;
};

}  // namespace HITCHLESS_BACKEND_NAMESPACE
}  // namespace hitchless

#include <hitchless/trace.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "text.hpp"

namespace hitchless {
namespace {

struct TraceEvent {
  enum class Kind : std::uint8_t { begin, end, queue };

  std::chrono::nanoseconds time{};
  /// The bytes in the queue afterwards.
  std::int64_t queued = 0;
  std::uint32_t thread = 0;
  Kind kind = Kind::begin;
  /// A copy, since the game may have built it for the occasion. It ends in a NUL.
  std::array<char, 43> name{};

  /// Cuts a long one between two characters.
  void set_name(std::string_view text) noexcept {
    std::size_t size = std::min(text.size(), name.size() - 1);
    while (size != 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
    name[text.copy(name.data(), size)] = '\0';
  }
};

/// Numbers threads in the order in which any trace first hears of them.
std::uint32_t thread_number() noexcept {
  static std::atomic<std::uint32_t> threads{0};
  thread_local const std::uint32_t number = ++threads;
  return number;
}

class TracePrinter {
 public:
  explicit TracePrinter(std::vector<std::uint32_t> writers) : writers_(std::move(writers)) {}

  std::string print(const std::vector<TraceEvent>& events) && {
    out_ << std::setprecision(3) << R"({"displayTimeUnit": "ms", "traceEvents": [)" << '\n'
         << R"({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "Hitchless"}})";
    if (!events.empty()) origin_ = events.front().time;
    for (const TraceEvent& event : events) add(event);
    for (auto& [track, zones] : open_zones_) {
      while (!zones.empty()) end_zone(track, events.back().time);
    }
    name_tracks();
    out_ << "\n]}\n";
    return out_.str();
  }

 private:
  // Viewers order tracks by these numbers: the game's threads, the queue, and then the writers.
  static constexpr std::uint32_t queue_track = 1'000'000;
  [[nodiscard]] std::uint32_t track_of(std::uint32_t thread) const {
    const bool is_writer = std::find(writers_.begin(), writers_.end(), thread) != writers_.end();
    return is_writer ? queue_track + thread : thread + 1;
  }

  std::ostream& begin_event(char phase, std::uint32_t track, std::string_view name) {
    return out_ << ",\n"
                << R"({"ph": ")" << phase << R"(", "pid": 1, "tid": )" << track << R"(, "name": )"
                << detail::json_string(name);
  }
  static double microseconds(std::chrono::nanoseconds time) {
    return std::chrono::duration<double, std::micro>(time).count();
  }

  void add(const TraceEvent& event) {
    if (event.kind == TraceEvent::Kind::queue) {
      add_queue_change(event);
    } else if (event.kind == TraceEvent::Kind::begin) {
      open_zones_[track_of(event.thread)].push_back(event);
    } else if (!open_zones_[track_of(event.thread)].empty()) {
      // Otherwise its beginning is older than what was kept.
      end_zone(track_of(event.thread), event.time);
    }
  }

  void add_queue_change(TraceEvent event) {
    begin_event('C', queue_track, "queue") << R"(, "ts": )" << microseconds(event.time - origin_)
                                           << R"(, "args": {"bytes": )" << event.queued << "}}";
    std::vector<TraceEvent>& waiting = open_zones_[queue_track];
    event.set_name("waiting for the writer");
    if (event.queued != 0 && waiting.empty()) waiting.push_back(event);
    if (event.queued == 0 && !waiting.empty()) end_zone(queue_track, event.time);
  }

  void end_zone(std::uint32_t track, std::chrono::nanoseconds time) {
    const TraceEvent& zone = open_zones_[track].back();
    begin_event('X', track, zone.name.data())
        << R"(, "ts": )" << microseconds(zone.time - origin_) << R"(, "dur": )"
        << microseconds(time - zone.time) << '}';
    open_zones_[track].pop_back();
  }

  void name_tracks() {
    for (const auto& [track, zones] : open_zones_) {
      const char* name = track == queue_track ? "queue" : "game thread";
      if (track > queue_track) name = "writer";
      begin_event('M', track, "thread_name") << R"(, "args": {"name": ")" << name << R"("}})";
      begin_event('M', track, "thread_sort_index")
          << R"(, "args": {"sort_index": )" << track << "}}";
    }
  }

  std::ostringstream out_ = detail::plain_stream();
  std::vector<std::uint32_t> writers_;
  std::chrono::nanoseconds origin_{};
  std::map<std::uint32_t, std::vector<TraceEvent>> open_zones_;
};

}  // namespace

class Trace::Events {
 public:
  Events(std::size_t capacity, const Clock& clock)
      : clock_(&clock), ring_(std::max<std::size_t>(capacity, 1)) {}

  void add(TraceEvent::Kind kind, std::string_view name, std::int64_t bytes = 0) noexcept {
    const std::lock_guard lock(mutex_);
    queued_ += bytes;
    ring_[next_] = {clock_->steady(), queued_, thread_number(), kind};
    ring_[next_].set_name(name);
    next_ = (next_ + 1) % ring_.size();
    has_wrapped_ = has_wrapped_ || next_ == 0;
  }

  void add_writer() noexcept {
    const std::lock_guard lock(mutex_);
    writers_.push_back(thread_number());
  }

  std::string print() {
    std::unique_lock lock(mutex_);
    std::vector<TraceEvent> events;
    const auto oldest = ring_.begin() + static_cast<std::ptrdiff_t>(next_);
    if (has_wrapped_) events.assign(oldest, ring_.end());
    events.insert(events.end(), ring_.begin(), oldest);
    TracePrinter printer(writers_);
    lock.unlock();
    return std::move(printer).print(events);
  }

 private:
  const Clock* clock_;
  std::mutex mutex_;
  std::vector<TraceEvent> ring_;
  std::size_t next_ = 0;
  bool has_wrapped_ = false;
  std::int64_t queued_ = 0;
  std::vector<std::uint32_t> writers_;
};

Trace::Trace(std::size_t capacity, const Clock* clock)
    : events_(std::make_unique<Events>(capacity, detail::clock_or_system(clock))) {}

Trace::~Trace() = default;

void Trace::begin_zone(const char* name) noexcept { events_->add(TraceEvent::Kind::begin, name); }
void Trace::end_zone(const char* /*name*/) noexcept { events_->add(TraceEvent::Kind::end, {}); }

void Trace::queue_changed(std::int64_t bytes) noexcept {
  events_->add(TraceEvent::Kind::queue, {}, bytes);
}

void Trace::thread_started() noexcept { events_->add_writer(); }

std::string Trace::json() const { return events_->print(); }

}  // namespace hitchless

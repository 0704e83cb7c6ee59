// What `main` knows of the contenders, with their types erased.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "harness/stopwatch.hpp"

namespace bench {

enum class Rows { capture_and_load, capture, load };

struct Options {
  /// The rows to report. The round trip is checked either way.
  Rows rows = Rows::capture_and_load;
  /// Takes a third as many samples, to keep a full run short.
  bool slow = false;
  /// What the two operations are called in the rows' names. Rows of one name share a table.
  std::string_view capture_name = "capture";
  std::string_view load_name = "load";
};

/// From the game's structs to a durable file, and from that file to fresh structs.
inline constexpr Options through_files{.capture_name = "save_file", .load_name = "load_file"};
/// Loading over structs that are in use.
inline constexpr Options into_live_structs{.rows = Rows::load, .load_name = "reload"};

/// One contender bound to one workload's data.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// Returns the size of the save in bytes.
  virtual std::size_t capture(Stopwatch& watch) = 0;
  /// Loads the last capture, and throws unless it matches the data.
  virtual void load(Stopwatch& watch) = 0;
};

struct Entry {
  std::string_view workload;
  std::string_view contender;
  std::size_t items;
  Options options;
  std::unique_ptr<Trial> (*make_trial)(std::size_t items);
};

/// Filled during static initialisation.
std::vector<Entry>& registry();

}  // namespace bench

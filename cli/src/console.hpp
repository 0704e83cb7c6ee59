// What the command shows. All text passes through `json::printable` on its way.
#pragma once

#include <hitchless/core/result.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless::cli {

/// The exit status. Of several, the highest counts.
enum class Status : std::uint8_t { fine = 0, damaged_or_different = 1, trouble = 2 };

Status status_for(const Error& error);
inline Result<Status> status_of(const Result<void>& done) {
  return done ? Result<Status>(Status::fine) : done.error();
}

void print_line(std::string_view line);
/// Aligns the first `numbers` columns to the right, and the others to the left.
void print_table(const std::vector<std::vector<std::string>>& rows, std::size_t numbers = 0);
/// On standard error.
void warn(std::string_view message);
/// Warns, and returns the status for the error.
Status report(const Error& error);

/// Shows how far long work has got, if standard error is a terminal. It wipes its line when it is
/// destroyed.
class Progress {
 public:
  /// A `total` of 0 is not known.
  Progress(std::string_view activity, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void add(std::uint64_t bytes);
  void show(const std::string& amount);

 private:
  std::string activity_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  std::chrono::steady_clock::time_point next_showing_;
  bool enabled_;
};

/// Without the name of the program.
std::vector<std::string> utf8_arguments(int argc, char** argv);

/// Makes the standard streams carry bytes unchanged.
void use_binary_streams();
bool output_is_terminal();

}  // namespace hitchless::cli

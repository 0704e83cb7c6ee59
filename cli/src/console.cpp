#include "console.hpp"

#include <hitchless/json.hpp>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <utility>

#include "files.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
// This needs <windows.h> first.
#include <shellapi.h>
#else
#include <unistd.h>
#endif

namespace hitchless::cli {
namespace {

constexpr std::chrono::milliseconds progress_interval{250};

/// Of the progress that the terminal's last line shows now.
int& progress_width() {
  static int width = 0;
  return width;
}

void wipe_progress() {
  if (progress_width() > 0) std::fprintf(stderr, "\r%*s\r", std::exchange(progress_width(), 0), "");
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

Status status_for(const Error& error) {
  switch (error.code()) {
    case ErrorCode::not_a_save:
    case ErrorCode::truncated:
    case ErrorCode::damaged:
    case ErrorCode::limit_exceeded:
      return Status::damaged_or_different;
    default:
      return Status::trouble;
  }
}

void print_line(std::string_view line) {
  wipe_progress();
  std::puts(json::printable(line).c_str());
}

void print_table(const std::vector<std::vector<std::string>>& rows, std::size_t numbers) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], width_of(json::printable(row[i])));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = json::printable(row[i]);
      const std::string gap(i + 1 < row.size() ? widths[i] - width_of(cell) : 0, ' ');
      line.append(i < numbers ? gap + cell : cell + gap).append("  ");
    }
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void warn(std::string_view message) {
  wipe_progress();
  std::fflush(stdout);
  std::fprintf(stderr, "hitchless: %s\n", json::printable(message).c_str());
}

Status report(const Error& error) {
  warn(error.message());
  return status_for(error);
}

Progress::Progress(std::string_view activity, std::uint64_t total)
    : activity_(json::printable(activity)),
      total_(total),
      next_showing_(std::chrono::steady_clock::now() + progress_interval),
      enabled_(isatty(fileno(stderr)) != 0) {}

void Progress::add(std::uint64_t bytes) {
  done_ += bytes;
  if (!enabled_ || std::chrono::steady_clock::now() < next_showing_) return;
  next_showing_ = std::chrono::steady_clock::now() + progress_interval;
  show(total_ == 0 ? std::to_string(done_ >> 20) + " MiB"
                   : std::to_string(std::min(done_, total_) * 100 / total_) + '%');
}

void Progress::show(const std::string& amount) {
  if (enabled_)
    progress_width() = std::fprintf(stderr, "\r%s %s", activity_.c_str(), amount.c_str());
}

Progress::~Progress() { wipe_progress(); }

#ifdef _WIN32
// Windows gives `main` its arguments in the ANSI code page, which lacks most characters.
std::vector<std::string> utf8_arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const auto release = [](wchar_t** list) { LocalFree(list); };
  const std::unique_ptr<wchar_t*[], decltype(release)> wide(
      CommandLineToArgvW(GetCommandLineW(), &count), release);
  if (!wide) throw std::runtime_error("the command line could not be read");
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(utf8_of(wide[static_cast<std::size_t>(i)]));
  return arguments;
}
#else
std::vector<std::string> utf8_arguments(int argc, char** argv) {
  return {argv + std::min(argc, 1), argv + argc};
}
#endif

void use_binary_streams() {
#ifdef _WIN32
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
#endif
}

bool output_is_terminal() { return isatty(fileno(stdout)) != 0; }

}  // namespace hitchless::cli

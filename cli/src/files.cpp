#include "files.hpp"

#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/file_system.hpp>
#include <hitchless/safe/stream_adapters.hpp>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>

#include "console.hpp"

namespace hitchless::cli {
namespace {

namespace fs = std::filesystem;

/// Stops an endless pipe from taking all memory. Neither a save nor JSON may be larger.
constexpr std::uint64_t max_input_size = std::uint64_t{4} << 30;

class WatchedSource final : public Source {
 public:
  explicit WatchedSource(std::unique_ptr<Source> source)
      : source_(std::move(source)), progress_("reading", source_->size()) {}

  [[nodiscard]] std::uint64_t size() const override { return source_->size(); }
  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    progress_.add(out.size());
    return source_->read(offset, out);
  }

 private:
  std::unique_ptr<Source> source_;
  Progress progress_;
};

class WatchedSink final : public Sink {
 public:
  explicit WatchedSink(Sink& sink) : sink_(sink) {}

  Result<void> append(std::span<const std::byte> bytes) override {
    progress_.add(bytes.size());
    return sink_.append(bytes);
  }

 private:
  Sink& sink_;
  Progress progress_{"writing", 0};
};

class StandardOutput final : public Sink {
 public:
  Result<void> append(std::span<const std::byte> bytes) override {
    if (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, stdout) == 1) return {};
    return Error(ErrorCode::io, {"standard output: ", std::strerror(errno)});
  }
};

}  // namespace

fs::path native_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string utf8_of(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

Error about(const std::string& path, const Error& error) {
  if (error.message().find('\'' + path + '\'') != std::string_view::npos) return error;
  return error.within({path == "-" ? std::string("standard input") : path});
}

Result<std::string> read_all(const std::string& path) {
  std::ifstream file;
  if (path != "-") file.open(native_path(path), std::ios::binary);
  std::istream& in = path == "-" ? std::cin : file;
  std::string bytes;
  Progress progress("reading", 0);
  for (std::array<char, 65536> piece{}; in && bytes.size() < max_input_size;) {
    const auto size = static_cast<std::size_t>(in.read(piece.data(), piece.size()).gcount());
    bytes.append(piece.data(), size);
    progress.add(size);
  }
  if (in.eof()) return bytes;
  return about(path, in ? Error(ErrorCode::limit_exceeded, "it holds 4 GiB or more")
                        : Error(ErrorCode::io, std::strerror(errno)));
}

bool is_pipe(const std::string& path) {
  std::error_code unknown;
  return path == "-" || fs::is_fifo(native_path(path), unknown);
}

std::string name_of(const std::string& path) { return utf8_of(native_path(path).filename()); }

std::shared_ptr<Storage> folder_of(const std::string& path) {
  return file_storage(utf8_of(native_path(path).parent_path()));
}

Result<std::unique_ptr<Source>> open_input(const std::string& path) {
  if (is_pipe(path)) {
    auto bytes = read_all(path);
    if (!bytes) return bytes.error();
    auto memory = std::make_unique<MemoryFile>();
    memory->text = std::move(*bytes);
    return memory;
  }
  auto file = native_file_system()->open(path);
  if (!file) return file.error();
  return std::make_unique<WatchedSource>(std::move(*file));
}

Result<void> MemoryFile::append(std::span<const std::byte> bytes) {
  text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return {};
}

Result<void> MemoryFile::read(std::uint64_t offset, std::span<std::byte> out) {
  return SpanSource(std::as_bytes(std::span(text))).read(offset, out);
}

std::unique_ptr<Sink> watch(Sink& sink) { return std::make_unique<WatchedSink>(sink); }

FileStamp stamp_of(const std::string& path) {
  std::error_code missing;
  return {fs::last_write_time(native_path(path), missing),
          fs::file_size(native_path(path), missing)};
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code missing;
  return a != "-" && b != "-" && fs::equivalent(native_path(a), native_path(b), missing);
}

Result<void> write_text_output(const Produce& produce) {
  StandardOutput output;
  WatchedSink watched(output);
  return output_is_terminal() ? produce(output) : produce(watched);
}

Result<void> write_binary_output(const Produce& produce) {
  StandardOutput output;
  if (!output_is_terminal()) return produce(output);
  return Error(ErrorCode::invalid_argument, "standard output is a terminal; name a file instead");
}

}  // namespace hitchless::cli

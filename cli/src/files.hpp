// The command's inputs and outputs. Paths are UTF-8, and "-" is a standard stream.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/io/storage.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace hitchless::cli {

std::filesystem::path native_path(std::string_view utf8);
std::string utf8_of(const std::filesystem::path& path);

/// The error with the name of the input before it, unless it has it already.
Error about(const std::string& path, const Error& error);

Result<std::string> read_all(const std::string& path);

/// Standard input, or a named pipe.
bool is_pipe(const std::string& path);
std::string name_of(const std::string& path);
/// The folder that the file lies in. It is not mounted, so only a transaction changes it.
std::shared_ptr<Storage> folder_of(const std::string& path);

/// Shows progress. A pipe is read into memory first.
Result<std::unique_ptr<Source>> open_input(const std::string& path);

/// Passes bytes on to `sink`, and shows progress.
std::unique_ptr<Sink> watch(Sink& sink);

/// Changes whenever the file is written or replaced.
using FileStamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
FileStamp stamp_of(const std::string& path);

bool same_file(const std::string& a, const std::string& b);

using Produce = std::function<Result<void>(Sink&)>;

Result<void> write_text_output(const Produce& produce);

/// Writes to standard output, unless that is a terminal.
Result<void> write_binary_output(const Produce& produce);

/// Bytes in memory, to write and to read back.
class MemoryFile final : public Sink, public Source {
 public:
  Result<void> append(std::span<const std::byte> bytes) override;
  [[nodiscard]] std::uint64_t size() const override { return text.size(); }
  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override;

  std::string text;
};

}  // namespace hitchless::cli

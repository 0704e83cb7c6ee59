// The subcommands. Each returns its exit status, or an error that stopped it.
#pragma once

#include <hitchless/core/codec.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "console.hpp"
#include "word_list.hpp"

/// Returns the error of a `Result` from the enclosing function.
#define RETURN_IF_FAILED(...)                                                  \
  do {                                                                         \
    if (const auto& outcome = (__VA_ARGS__); !outcome) return outcome.error(); \
  } while (false)

namespace hitchless::cli {

/// What the command line asked for. Each subcommand reads the options that it offers.
struct Request {
  std::string input;
  /// The second operand: a file to write, or to compare with.
  std::string other;
  std::vector<std::string> inputs;
  std::string thumbnail;
  std::string section;
  std::string path;
  std::string value;
  std::size_t top = 20;
  bool ignore_metadata = false;
  bool compress = true;
  /// Nothing for columns alone, as a build without zstd writes them.
  std::optional<int> zstd_level;
  bool encrypt = false;
  bool decrypt = false;
  bool plain = false;
  bool unlimited = false;
  std::string key_file;
  std::shared_ptr<const Cipher> cipher;
  WordList names;
};

Result<Status> info(const Request& request);
Result<Status> list(const Request& request);
Result<Status> verify(const Request& request);
Result<Status> dump(const Request& request);
Result<Status> diff(const Request& request);
Result<Status> stats(const Request& request);
Result<Status> write_report(const Request& request);
Result<Status> set(const Request& request);
Result<Status> remove(const Request& request);
Result<Status> pack(const Request& request);
Result<Status> convert(const Request& request);
Result<Status> salvage(const Request& request);

}  // namespace hitchless::cli

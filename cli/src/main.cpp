// The `hitchless` command: its command line.
#include <hitchless/config.hpp>
#include <hitchless/json.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "commands.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

constexpr const char* overview = R"(Examples:
  hitchless stats quick.sav                  What makes it large?
  hitchless report quick.sav quick.html      The same, and its values, as a web page
  hitchless verify quick.sav                 Is it damaged?
  hitchless diff before.sav after.sav        What has changed?
  hitchless set quick.sav player/gold 500    Change one value

A file named - is standard input or output. "hitchless COMMAND --help" says more.
Exit status: 0 fine, 1 damaged or different, 2 wrong usage or a file out of reach.)";

// CLI11 would take the file name "[a,b]" for a list of two. It does not if a NUL follows, which no
// real argument holds.
std::string shielded(const std::string& argument) {
  return argument.ends_with(']') ? argument + '\0' : argument;
}

std::string unshielded(std::string argument) {
  if (argument.ends_with('\0')) argument.pop_back();
  return argument;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "hitchless " HITCHLESS_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(overview);
    app_.allow_windows_style_options(false);
    add_reading_commands();
    add_editing_commands();
    add_writing_commands();
    for (CLI::App* sub : app_.get_subcommands({})) {
      for (CLI::Option* option : sub->get_options()) option->transform(unshielded);
    }
  }

  Result<Status> run(const std::vector<std::string>& arguments) {
    std::vector<std::string> last_first;
    std::transform(arguments.rbegin(), arguments.rend(), std::back_inserter(last_first), shielded);
    try {
      app_.parse(last_first);
    } catch (const CLI::Success& help_or_version) {
      app_.exit(help_or_version);
      return Status::fine;
    } catch (const CLI::ParseError& wrong) {
      return Error(ErrorCode::invalid_argument, {wrong.what(), "; see --help"});
    }
    if (chosen_ == nullptr) {
      std::fputs(app_.help().c_str(), stderr);
      return Status::trouble;
    }
    request_.compress = compression_ != "none";
    if (compression_ == "zstd") request_.zstd_level = level_;
    if (!request_.key_file.empty()) {
      auto cipher = read_key_file(request_.key_file);
      if (!cipher) return cipher.error();
      request_.cipher = *cipher;
    }
    for (const std::string& path : name_paths_) {
      if (const auto added = request_.names.add_path(path); !added) return added.error();
    }
    return chosen_(request_);
  }

 private:
  using Run = Result<Status> (*)(const Request&);

  CLI::App& add(const char* name, Run command, const char* summary, const std::string& example) {
    CLI::App& sub = *app_.add_subcommand(name, summary);
    sub.footer("Example:\n  hitchless " + (name + (' ' + example)));
    sub.callback([this, command] { chosen_ = command; });
    sub.add_option("-k,--key-file", request_.key_file,
                   "The key of encrypted saves: 32 bytes, or 64 hex digits")
        ->type_name("FILE");
    sub.add_flag("--unlimited", request_.unlimited,
                 "Lift the limits on size and sections, for files that you trust");
    return sub;
  }

  static void operand(CLI::App& sub, const char* name, std::string& value, const char* meaning) {
    sub.add_option(name, value, meaning)->required();
  }

  void offer_names(CLI::App& sub) {
    sub.add_option("-n,--names", name_paths_,
                   "A word list or source folder in which to find the names of hashed keys")
        ->type_name("PATH")
        ->allow_extra_args(false);
  }

  void offer_section(CLI::App& sub) {
    sub.add_option("-s,--section", request_.section,
                   "Start the path in this section, not the root");
  }

  void offer_output(CLI::App& sub) {
    operand(sub, "OUT", request_.other, "The save to write; the old one is kept as OUT.bak");
    sub.add_option("-c,--compression", compression_)
        ->check(CLI::IsMember({"zstd", "none"}))
        ->capture_default_str();
    sub.add_option("-l,--level", level_, "The zstd level")
        ->check(CLI::Range(-7, 22))
        ->capture_default_str();
    sub.add_flag("--encrypt", request_.encrypt, "Encrypt OUT although IN is not")
        ->needs("--key-file");
    sub.add_flag("--decrypt", request_.decrypt, "Do not encrypt OUT, although IN or the old OUT is")
        ->excludes("--encrypt");
  }

  void add_reading_commands() {
    CLI::App* sub = &add("info", info, "Show a save's metadata", "quick.sav --thumbnail shot.png");
    operand(*sub, "FILE", request_.input, "A save");
    sub->add_option("-t,--thumbnail", request_.thumbnail, "Write the thumbnail to this file")
        ->type_name("FILE");
    offer_names(*sub);

    sub = &add("list", list, "List the saves in a folder, the latest first", "saves");
    operand(*sub, "DIR", request_.input, "A folder");

    sub = &add("verify", verify, "Check saves, and say what is damaged and where", "saves/*.sav");
    sub->add_option("FILE", request_.inputs, "Saves or packs")->required();
    offer_names(*sub);

    sub = &add("dump", dump, "Print a save as JSON", "quick.sav --path player/inventory/0");
    operand(*sub, "FILE", request_.input, "A save");
    sub->add_option("-p,--path", request_.path,
                    "Print only this value: keys and indices joined by /");
    offer_section(*sub);
    offer_names(*sub);

    sub =
        &add("diff", diff, "Show where two saves differ", "before.sav after.sav --ignore-metadata");
    operand(*sub, "A", request_.input, "A save");
    operand(*sub, "B", request_.other, "Another save");
    sub->add_flag("-i,--ignore-metadata", request_.ignore_metadata,
                  "Leave out metadata, the game's too, and thumbnails");
    offer_names(*sub);

    sub = &add("stats", stats, "Show which sections and values take the space",
               "quick.sav --path characters");
    operand(*sub, "FILE", request_.input, "A save");
    sub->add_option("--top", request_.top, "Rows in each table")
        ->check(CLI::Range(1, 1'000'000'000))
        ->capture_default_str();
    sub->add_option("-p,--path", request_.path, "Look only inside this value");
    offer_section(*sub);
    offer_names(*sub);

    sub = &add("report", write_report, "Write a web page with a save's sizes and values",
               "quick.sav quick.html");
    operand(*sub, "FILE", request_.input, "A save");
    operand(*sub, "OUT", request_.other, "The page to write");
    offer_names(*sub);
  }

  void add_editing_commands() {
    const auto offer_path = [this](CLI::App& sub) {
      operand(sub, "FILE", request_.input, "A save; the old one is kept as FILE.bak");
      operand(sub, "PATH", request_.path, "Keys and indices joined by /");
      offer_section(sub);
    };
    CLI::App& setting = add("set", set, "Change one value, or add an entry to a map",
                            "quick.sav quests/wolf/stage 3");
    offer_path(setting);
    operand(setting, "VALUE", request_.value, "JSON that fits its type; text needs no quotes");

    offer_path(add("remove", remove, "Remove one key, element or entry of a map",
                   "quick.sav player/inventory/0"));
  }

  void add_writing_commands() {
    CLI::App* sub =
        &add("pack", pack, "Make a save from a dump or from plain JSON", "quick.json quick.sav");
    operand(*sub, "IN", request_.input, "JSON");
    offer_output(*sub);
    sub->add_flag("--plain", request_.plain, "IN is a whole save, though it may look like a part");

    sub = &add("convert", convert,
               "Change compression or encryption, or make one file of an incremental save",
               "quick.sav small.sav --level 19");
    operand(*sub, "IN", request_.input, "A save");
    offer_output(*sub);

    sub = &add("salvage", salvage, "Write what is intact in a damaged save to a new one",
               "broken.sav rescued.sav");
    operand(*sub, "IN", request_.input, "A damaged save");
    offer_output(*sub);
    offer_names(*sub);
  }

  CLI::App app_{"Looks inside Hitchless saves, and changes them.", "hitchless"};
  Run chosen_ = nullptr;
  Request request_;
  std::vector<std::string> name_paths_;
  std::string compression_ = HITCHLESS_HAS_ZSTD ? "zstd" : "";
  int level_ = 1;
};

Status run(int argc, char** argv) {
  use_binary_streams();
  try {
    const auto status = CommandLine().run(utf8_arguments(argc, argv));
    if (!status) return report(status.error());
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return *status;
    warn("standard output could not be written");
  } catch (const std::exception& thrown) {
    warn(thrown.what());
  }
  return Status::trouble;
}

}  // namespace
}  // namespace hitchless::cli

int main(int argc, char** argv) { return static_cast<int>(hitchless::cli::run(argc, argv)); }

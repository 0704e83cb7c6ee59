// hitchless_editing COMMAND [ENTITIES [ROUNDS]]: the time and memory of the `hitchless` command on
// the reference world, beside those of a game that loads that save and saves it again.
#include <hitchless/hitchless.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "reference_fields.hpp"

namespace {

using Entities = std::vector<reference::Entity>;

struct Cost {
  double seconds = std::numeric_limits<double>::infinity();
  double mebibytes = 0;
};

/// The quickest round. Each is a process of its own, which starts with no memory in use.
std::optional<Cost> cost_of(int rounds, const std::function<bool()>& work) {
  Cost best;
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const pid_t child = fork();
    if (child == 0) _exit(work() ? 0 : 1);
    int status = 1;
    rusage usage{};
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) return std::nullopt;
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = {std::min(best.seconds, time.count()), static_cast<double>(usage.ru_maxrss) / 1024};
  }
  return best;
}

bool save(hitchless::SaveStore& store, const Entities& entities) {
  const auto write = [&](hitchless::Writer& out) { out.write("entities", entities); };
  return static_cast<bool>(store.save("world", write).wait());
}

bool load_and_save(const std::string& folder) {
  auto store = *hitchless::SaveStore::open(folder);
  Entities entities;
  {
    const auto loaded = store.load("world");
    if (!loaded || !loaded->root().read("entities", entities)) return false;
  }
  return save(store, entities);
}

bool become(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::transform(command.begin(), command.end(), words.begin(),
                 [](std::string& word) { return word.data(); });
  return dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) >= 0 &&
         execv(words[0], words.data()) == 0;
}

bool run(const std::string& command, const std::string& folder, std::size_t count, int rounds) {
  const auto made = cost_of(1, [&] {
    auto store = *hitchless::SaveStore::open(folder);
    return save(store, reference::make_world(count));
  });
  const auto game = cost_of(rounds, [&] { return load_and_save(folder); });
  if (!made || !game) return false;
  const std::string file = folder + "/world.sav";
  const auto size = [&] { return static_cast<double>(std::filesystem::file_size(file)); };
  const double first_size = size();
  std::printf("%zu entities     seconds  ratio      MiB  ratio  file size\n", count);
  const auto print = [&](const std::string& name, const Cost& cost) {
    std::printf("%-20s %7.2f %6.2f %8.0f %6.2f %10.3f\n", name.c_str(), cost.seconds,
                cost.seconds / game->seconds, cost.mebibytes, cost.mebibytes / game->mebibytes,
                size() / first_size);
    std::fflush(stdout);
  };
  print("load and save", *game);
  const std::string entity = "entities/" + std::to_string(count / 2);
  for (const auto& words :
       std::vector<std::vector<std::string>>{{command, "set", file, entity + "/health", "12.5"},
                                             {command, "remove", file, entity},
                                             {command, "stats", file},
                                             {command, "report", file, folder + "/world.html"}}) {
    const auto cost = cost_of(rounds, [&] { return become(words); });
    if (!cost) return false;
    print(words[1], *cost);
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);
  std::string folder = (std::filesystem::temp_directory_path() / "hitchless-XXXXXX").string();
  if (argc < 2 || mkdtemp(folder.data()) == nullptr) {
    std::fputs("usage: hitchless_editing COMMAND [ENTITIES [ROUNDS]]\n", stderr);
    return 2;
  }
  const bool ran = run(arguments[1], folder, argc > 2 ? std::stoul(arguments[2]) : 1'000'000,
                       argc > 3 ? std::stoi(arguments[3]) : 3);
  std::filesystem::remove_all(folder);
  return ran ? 0 : 1;
}

// Stores for tests, and saves that hold one number.
#pragma once

#include <hitchless/core/data_version.hpp>
#include <hitchless/hitchless.hpp>
#include <hitchless/io/faulty_storage.hpp>
#include <hitchless/io/memory_storage.hpp>

#include <gtest/gtest.h>

#include "support/save_bytes.hpp"
#include "support/storage_files.hpp"

namespace hitchless::test {

/// With a small pool, which is quick to open.
inline StoreOptions small_store(WorkMode mode = WorkMode::background) {
  return {.mode = mode,
          .pool = {.size = 16 << 10,
                   .buffer_size = 1 << 10,
                   .pending_saves = 4,
                   .open_sections = 3,
                   .carried_sections = 8,
                   .types_per_section = 16}};
}

/// `size` bytes that do not compress.
inline std::string noise(std::size_t size, int seed = 0) {
  std::string text(size, '\0');
  auto state = static_cast<std::uint32_t>(seed);
  for (char& byte : text)
    byte = static_cast<char>((state = (state * 1664525U) + 1013904223U) >> 24U);
  return text;
}

/// Saves `number`, and `padding` bytes that follow from it.
inline SaveTicket save_number(SaveStore& store, const Slot& slot, int number,
                              std::size_t padding = 0, const SaveOptions& options = {}) {
  const std::string text = noise(padding, number);
  return store.save(slot, options, [&](Writer& out) {
    out.write("number", number);
    out.write("padding", text);
  });
}

/// -1 if the load failed.
inline int number_in(const Result<Save>& save) {
  if (!save) return -1;
  const int number = save->root().get("number", -2);
  const std::string_view padding = save->root().get("padding", "");
  EXPECT_TRUE(padding == noise(padding.size(), number));
  return number;
}

template <class T>
testing::AssertionResult succeeded(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure() << std::string(result.error().message());
}

template <class T>
testing::AssertionResult failed(const Result<T>& result, ErrorCode code,
                                std::string_view mention = {}) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  const std::string message(result.error().message());
  if (result.error().code() == code && message.find(mention) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << std::string(to_string(result.error().code())) << ": " << message;
}

/// Puts an X for each random part of a name: the number of a set-aside file, and the mark of a run.
inline std::string without_random_parts(std::string name) {
  if (name.ends_with(".aside")) {
    const std::size_t end = name.rfind('.');
    const std::size_t start = name.rfind('.', end - 1) + 1;
    return name.replace(start, end - start, "X");
  }
  const std::size_t run = name.rfind('-');
  return run != name.find('-') ? name.replace(run + 1, 6, "X") : name;
}

/// What each listed slot loads as, joined by spaces. It leaves the store's own line as it is.
inline std::string numbers_in(const std::shared_ptr<Storage>& storage,
                              const ListOptions& options = {}) {
  SaveStore store = *SaveStore::open(storage, small_store(WorkMode::straight_through));
  const SlotList slots = *store.list(options);
  std::string numbers;
  for (const SlotInfo& slot : slots) {
    const auto file = storage->open(slot.name);
    const int number = number_in(options.set_aside ? load_from(**file) : store.load(slot.name));
    numbers.append(numbers.empty() ? "" : " ").append(std::to_string(number));
  }
  return numbers;
}

/// Keeps what a store logs, and so keeps it off standard error.
struct KeptLog final : StoreHooks {
  void log(LogLevel level, std::string_view message) noexcept override {
    lines.append(std::to_string(static_cast<int>(level))).append(" ").append(message) += '\n';
  }

  std::string lines;
};

/// Sets the game's data version for as long as it lives.
struct GameVersion {
  explicit GameVersion(std::uint32_t version) { set_data_version(version); }
  GameVersion(const GameVersion&) = delete;
  GameVersion& operator=(const GameVersion&) = delete;
  ~GameVersion() { set_data_version(0); }
};

struct SetClock final : Clock {
  Timestamp now() const noexcept override { return time; }

  Timestamp time{std::chrono::hours(1000)};
};

/// The listed names, joined by spaces. One with a problem ends in '!'.
inline std::string listing(SaveStore& store) {
  const Result<SlotList> slots = store.list();
  if (!slots) return std::string(slots.error().message());
  std::string names;
  for (const SlotInfo& slot : *slots) {
    names.append(names.empty() ? "" : " ")
        .append(without_random_parts(slot.name))
        .append(slot.problem ? "!" : "");
  }
  return names;
}

/// Files in memory, behind a storage that can be made to fail.
struct StoreDisk {
  [[nodiscard]] SaveStore open(const StoreOptions& options = small_store()) const {
    return *SaveStore::open(faults, options);
  }

  /// Sorted, and joined by spaces.
  [[nodiscard]] std::string file_names() const {
    std::string names;
    for (const std::string& name : *files->list())
      names.append(names.empty() ? "" : " ").append(without_random_parts(name));
    return names;
  }

  /// Flips a bit of the body, which a listing does not read.
  void damage_body(std::string_view name) const {
    std::vector<std::byte> bytes = *files->contents(name);
    bytes.at(static_cast<std::size_t>(blocks_in(bytes).at(0).end()) - 1) ^= std::byte{1};
    files->put(name, bytes);
  }

  std::shared_ptr<MemoryStorage> files = std::make_shared<MemoryStorage>();
  std::shared_ptr<FaultyStorage> faults = std::make_shared<FaultyStorage>(files);
};

}  // namespace hitchless::test

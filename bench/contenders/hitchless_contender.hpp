// What Hitchless's rows share.
#pragma once

#include <hitchless/hitchless.hpp>
#include <hitchless/io/memory_storage.hpp>

#include "checked.hpp"
#include "contenders/described_workloads.hpp"
#include "harness/contender.hpp"
#include "scratch_folder.hpp"

namespace bench {

template <class T>
void read_items(const hitchless::Save& save, std::vector<T>& out) {
  require(save.root().read("items", out), "the items were refused");
}

/// The default options, but for a pool that holds a save of `size` bytes.
inline hitchless::StoreOptions options_for(std::size_t size, hitchless::JobSystem* jobs = nullptr) {
  hitchless::StoreOptions options;
  options.jobs = jobs;
  options.pool.size = size + (size / 16) + (8 * options.pool.buffer_size);
  return options;
}

template <class T>
void load_items(std::span<const std::byte> file, std::vector<T>& out, Stopwatch& watch) {
  watch.time([&] { read_items(checked(hitchless::load_from(file)), out); });
}

/// A store with the default options and a pool sized for the save. Capture is the caller's time in
/// `save`, hand-off included. Load is from an uncompressed file
/// in memory, as for the peers, with its checksums and validation, and the size is that file's.
template <class T, class Way = Described>
class Stored {
 public:
  explicit Stored(const std::vector<T>& data, const std::shared_ptr<hitchless::Storage>& storage =
                                                  std::make_shared<hitchless::MemoryStorage>())
      : file_(file_of(data)), store_(open(storage)) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    return finish(start(data, watch));
  }
  void load(std::vector<T>& out, Stopwatch& watch) { load_items(file_, out, watch); }

  static std::vector<std::byte> file_of(const std::vector<T>& data) {
    const auto storage = std::make_shared<hitchless::MemoryStorage>();
    auto store = checked(hitchless::SaveStore::open(storage, {.compress = false}));
    checked(store.save("file", [&](hitchless::Writer& out) { Way::write(out, data); }).wait());
    return checked(storage->contents("file.sav"));
  }

 protected:
  hitchless::SaveTicket start(const std::vector<T>& data, Stopwatch& watch) {
    hitchless::SaveTicket ticket;
    watch.time([&] {
      ticket = store_.save("slot", [&](hitchless::Writer& out) { Way::write(out, data); });
    });
    return ticket;
  }

  /// Waits, and makes sure that what the timed call saved is the data.
  std::size_t finish(const hitchless::SaveTicket& ticket) {
    checked(ticket.wait());
    require(ticket.stats().pool_growth == 0, "the pool was too small");
    if (!std::exchange(compared_, true)) {
      std::vector<T> saved;
      std::vector<T> expected;
      const hitchless::Save timed = checked(store_.load("slot"));
      const hitchless::Save untimed =
          checked(hitchless::load_from(std::span<const std::byte>(file_)));
      require(timed.root().read("items", saved) && untimed.root().read("items", expected) &&
                  saved == expected,
              "the timed save differs");
    }
    return file_.size();
  }

  [[nodiscard]] const std::vector<std::byte>& file() const { return file_; }

 private:
  [[nodiscard]] hitchless::SaveStore open(
      const std::shared_ptr<hitchless::Storage>& storage) const {
    hitchless::StoreOptions options = options_for(file_.size());
    options.keep_backups = false;
    return checked(hitchless::SaveStore::open(storage, options));
  }

  std::vector<std::byte> file_;
  hitchless::SaveStore store_;
  bool compared_ = false;
};

/// Times a save until it is durable, and a load from its file. Each save overwrites the slot, and
/// so keeps a backup.
template <class T, class Way = Described>
class InFolder {
 public:
  explicit InFolder(const std::vector<T>& data, hitchless::JobSystem* jobs = nullptr)
      : store_(checked(hitchless::SaveStore::open(
            folder_.path(), options_for(Stored<T, Way>::file_of(data).size(), jobs)))) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    hitchless::SaveTicket ticket;
    watch.time([&] {
      ticket = store_.save("slot", [&](hitchless::Writer& out) { Way::write(out, data); });
      checked(ticket.wait());
    });
    checked(store_.flush());  // Freeing the old backup must not disturb the next contender.
    require(ticket.stats().pool_growth == 0, "the pool was too small");
    return static_cast<std::size_t>(ticket.stats().stored_bytes);
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    watch.time([&] { read_items(checked(store_.load("slot")), out); });
  }

 private:
  ScratchFolder folder_;
  hitchless::SaveStore store_;
};

}  // namespace bench

// A disk that keeps only what it must when the power goes.
#pragma once

#include <hitchless/io/file_system.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace hitchless::test {

/// After `restart`, a file holds its synced bytes and a torn part of the rest. Each change to a
/// folder since its last sync has happened or not, whatever became of the earlier ones. Paths are
/// absolute, and only "/" exists at first. One thread at a time; it outlives what it opens.
class SimulatedDisk final : public FileSystem {
 public:
  bool ignores_file_syncs = false;
  bool ignores_folder_syncs = false;
  bool ignores_case = false;
  bool has_links = true;

  /// Sees each operation by its method's name. An error fails it before it has any effect.
  std::function<Result<void>(std::string_view operation, const std::string& path)> fault;

  /// Lets this many more operations through. All later ones fail, until `restart`.
  void cut_power_after(std::uint64_t operations) { powered_operations_ = operations; }

  /// Whether an operation has run into the cut.
  [[nodiscard]] bool lost_power() const { return lost_power_; }

  static constexpr std::uint32_t killed = ~std::uint32_t{0};

  /// Cuts the power if it is still on, lets `seed` choose what survives, and starts again.
  /// Destroy the storage that was using the disk first. With `killed` everything survives, as when
  /// only the process dies.
  void restart(std::uint32_t seed) {
    std::mt19937 random(seed);
    for (const Change& change : std::exchange(unsynced_, {})) {
      if (seed == killed || random() % 2 == 0) apply(change, durable_);
    }
    entries_ = {{"/", durable_.at("/")}};
    for (const auto& [path, node] : durable_) {
      if (!entries_.contains(parent_of(path))) continue;
      entries_[path] = node;
      if (seed != killed) tear(*node, random);
    }
    durable_ = entries_;
    powered_operations_ = unlimited;
    lost_power_ = false;
  }

  /// Durably makes `path` a symbolic link to the file `target`.
  void add_symbolic_link(const std::string& path, const std::string& target) {
    entries_[path] = durable_[path] = std::make_shared<Node>(Node{.link_target = target});
  }

  Result<void> create_folder(const std::string& path) override {
    if (Result<void> ready = begin("create_folder", path); !ready) return ready;
    return add(path, new_folder());
  }

  Result<void> sync_folder(const std::string& path) override {
    if (Result<void> ready = begin_on("sync_folder", path); !ready) return ready;
    if (ignores_folder_syncs) return {};
    std::vector<Change> elsewhere;
    for (const Change& change : unsynced_) {
      if (parent_of(change.node ? change.added : change.removed) == path) {
        apply(change, durable_);
      } else {
        elsewhere.push_back(change);
      }
    }
    unsynced_ = std::move(elsewhere);
    return {};
  }

  Result<std::vector<std::string>> list(const std::string& folder) override {
    if (const Result<void> ready = begin_on("list", folder); !ready) return ready.error();
    std::vector<std::string> names;
    for (const auto& [path, node] : entries_) {
      if (node->is_folder || parent_of(path) != folder || !file_at(path)) continue;
      names.push_back(path.substr(path.rfind('/') + 1));
    }
    return names;
  }

  Result<bool> exists(const std::string& path) override {
    if (const Result<void> ready = begin("exists", path); !ready) return ready.error();
    return entries_.contains(spelled(path));
  }

  Result<std::unique_ptr<Source>> open(const std::string& path) override {
    if (const Result<void> ready = begin_on("open", path); !ready) return ready.error();
    if (!file_at(path)) return Error(ErrorCode::not_found, path);
    return std::make_unique<File>(*this, path, file_at(path));
  }

  Result<std::unique_ptr<WritableFile>> create(const std::string& path) override {
    const auto node = std::make_shared<Node>();
    Result<void> created = begin("create", path);
    if (created) created = add(path, node);
    if (!created) return created.error();
    return std::make_unique<File>(*this, path, node);
  }

  Result<void> rename(const std::string& from, const std::string& to) override {
    if (Result<void> ready = begin_on("rename", from); !ready) return ready;
    return record({spelled(from), spelled(to), entries_.at(spelled(from))});
  }

  Result<void> link(const std::string& existing, const std::string& path) override {
    if (Result<void> ready = begin_on("link", existing); !ready) return ready;
    if (!has_links) return Error(ErrorCode::unsupported, "this disk has no links");
    return add(path, file_at(existing));
  }

  Result<void> remove(const std::string& path) override {
    if (Result<void> ready = begin_on("remove", path); !ready) return ready;
    return record({spelled(path), "", nullptr});
  }

  std::unique_ptr<FolderLock> lock(const std::string& /*folder*/) override {
    auto held = std::make_unique<Lock>();
    held->share = locks_;
    return held;
  }

  bool is_locked(const std::string& /*folder*/) override { return locks_.use_count() > 1; }

  void pause(std::chrono::milliseconds /*time*/) override {}

  Result<std::string> link_target(const std::string& path) override {
    const auto entry = entries_.find(spelled(path));
    return entry == entries_.end() ? std::string() : entry->second->link_target;
  }

  Result<Entry> look_up(const std::string& path) override {
    if (entries_.contains(path) && !file_at(path)) return Entry::missing;
    return FileSystem::look_up(path);
  }

 private:
  static constexpr std::uint64_t unlimited = ~std::uint64_t{0};

  struct Node {
    bool is_folder = false;
    std::vector<std::byte> bytes = {};
    std::size_t synced_size = 0;
    std::string link_target = {};
  };
  using Entries = std::map<std::string, std::shared_ptr<Node>>;

  /// One atomic change to a folder. A rename both removes and adds.
  struct Change {
    std::string removed;
    std::string added;
    std::shared_ptr<Node> node;
  };

  struct Lock final : FolderLock {
    std::shared_ptr<int> share;
  };

  class File final : public Source, public WritableFile {
   public:
    File(SimulatedDisk& disk, std::string path, std::shared_ptr<Node> node)
        : disk_(&disk), path_(std::move(path)), node_(std::move(node)) {}

    [[nodiscard]] std::uint64_t size() const override { return node_->bytes.size(); }

    Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
      if (offset > size() || out.size() > size() - offset)
        return Error(ErrorCode::truncated, path_);
      const auto from = std::span(node_->bytes).subspan(static_cast<std::size_t>(offset));
      std::copy_n(from.begin(), out.size(), out.begin());
      return disk_->begin("read", path_);
    }

    Result<void> append(std::span<const std::byte> bytes) override {
      Result<void> ready = disk_->begin("append", path_);
      if (ready) node_->bytes.insert(node_->bytes.end(), bytes.begin(), bytes.end());
      return ready;
    }

    Result<void> sync() override {
      Result<void> ready = disk_->begin("sync", path_);
      if (ready && !disk_->ignores_file_syncs) node_->synced_size = node_->bytes.size();
      return ready;
    }

    Result<void> close() override { return disk_->begin("close", path_); }

   private:
    SimulatedDisk* disk_;
    std::string path_;
    std::shared_ptr<Node> node_;
  };

  static std::shared_ptr<Node> new_folder() {
    return std::make_shared<Node>(Node{.is_folder = true});
  }

  static std::string parent_of(const std::string& path) {
    return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
  }

  static void apply(const Change& change, Entries& entries) {
    entries.erase(change.removed);
    if (change.node) entries[change.added] = change.node;
  }

  /// The unsynced bytes may be cut short, and any quarter of them may never have been written.
  static void tear(Node& node, std::mt19937& random) {
    const std::size_t at_risk = node.bytes.size() - node.synced_size;
    if (at_risk == 0) return;
    if (random() % 2 == 0) node.bytes.resize(node.synced_size + random() % at_risk);
    const auto lost_quarters = random();
    for (std::size_t i = node.synced_size; i < node.bytes.size(); ++i) {
      if ((lost_quarters >> ((i - node.synced_size) * 4 / at_risk) & 1U) != 0) node.bytes[i] = {};
    }
    node.synced_size = node.bytes.size();
  }

  /// The stored spelling of `path`, if there is one.
  [[nodiscard]] std::string spelled(const std::string& path) const {
    if (!ignores_case) return path;
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    const auto alike = [&](char a, char b) { return lower(a) == lower(b); };
    for (const auto& entry : entries_) {
      const std::string& stored = entry.first;
      if (std::equal(path.begin(), path.end(), stored.begin(), stored.end(), alike)) return stored;
    }
    return path;
  }

  /// Follows a symbolic link. Null if nothing is there.
  [[nodiscard]] std::shared_ptr<Node> file_at(const std::string& path) const {
    auto entry = entries_.find(spelled(path));
    if (entry != entries_.end() && !entry->second->link_target.empty()) {
      entry = entries_.find(entry->second->link_target);
    }
    return entry == entries_.end() ? nullptr : entry->second;
  }

  Result<void> begin(std::string_view operation, const std::string& path) {
    if (powered_operations_ == 0) {
      lost_power_ = true;
      return Error(ErrorCode::io, {"cannot ", operation, " '", path, "': the power is off"});
    }
    --powered_operations_;
    return fault ? fault(operation, path) : Result<void>();
  }

  /// Begins an operation on something that must exist.
  Result<void> begin_on(std::string_view operation, const std::string& path) {
    Result<void> ready = begin(operation, path);
    if (ready && !entries_.contains(spelled(path))) return Error(ErrorCode::not_found, path);
    return ready;
  }

  Result<void> add(const std::string& path, const std::shared_ptr<Node>& node) {
    if (!entries_.contains(parent_of(path))) return Error(ErrorCode::not_found, path);
    if (entries_.contains(spelled(path))) return Error(ErrorCode::already_exists, path);
    return record({"", path, node});
  }

  Result<void> record(const Change& change) {
    apply(change, entries_);
    unsynced_.push_back(change);
    return {};
  }

  Entries entries_{{"/", new_folder()}};
  Entries durable_ = entries_;
  std::vector<Change> unsynced_;
  std::shared_ptr<int> locks_ = std::make_shared<int>();
  std::uint64_t powered_operations_ = unlimited;
  bool lost_power_ = false;
};

}  // namespace hitchless::test

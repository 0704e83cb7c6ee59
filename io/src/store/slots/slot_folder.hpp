// A storage seen as slots: the names of their files, their order, and changes that settle.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/io/storage.hpp>

#include <map>

#include "store/environment.hpp"

namespace hitchless::detail::store {

struct SlotFiles {
  /// `ErrorCode::invalid_argument` for a bad name.
  static Result<SlotFiles> of(std::string_view slot);

  std::string slot;
  std::string save;
  std::string backup;
};

/// Such as "auto-000012".
[[nodiscard]] std::string generated_name(SaveKind kind, std::uint64_t sequence);
/// The way back. Zero unless `slot` is exactly what `generated_name` gives.
[[nodiscard]] std::uint64_t generated_sequence(SaveKind kind, std::string_view slot);

/// The writer's own. Its calls may throw.
class SlotFolder final : public Counted {
 public:
  SlotFolder(const Environment& environment, std::shared_ptr<Storage> storage) noexcept
      : environment_(&environment), storage_(std::move(storage)) {}

  /// Called first.
  Result<void> configure() noexcept;

  [[nodiscard]] const Environment& environment() const noexcept { return *environment_; }
  [[nodiscard]] ReadSettings read_settings() const noexcept;
  [[nodiscard]] WriteSettings write_settings() const noexcept;

  // Changes. After one that succeeds, only `settle` may be called until it stops giving false.
  Result<void> mount();
  Result<void> commit(Transaction& file, std::string_view name, std::string_view keep_old_as);
  Result<void> rename(std::string_view from, std::string_view to);
  Result<void> remove(std::string_view name);
  Result<bool> settle();
  [[nodiscard]] bool is_settling() const noexcept { return settling_; }
  [[nodiscard]] bool is_mounted() const noexcept { return mounted_; }
  [[nodiscard]] bool can_wait() const { return storage_->can_wait(); }

  Result<std::unique_ptr<Transaction>> begin() { return storage_->begin(); }
  Result<std::unique_ptr<Source>> open(std::string_view name) { return storage_->open(name); }

  /// Reads no body, and takes note of the sequence number.
  Result<SaveInfo> info(const std::string& name, bool with_thumbnail = false);

  /// Lists the files, for the calls below.
  Result<void> refresh();
  [[nodiscard]] bool has(std::string_view name) const noexcept;
  [[nodiscard]] bool has(const SlotFiles& files) const noexcept {
    return has(files.save) || has(files.backup);
  }
  /// Every slot that has a save or a backup.
  [[nodiscard]] std::vector<SlotFiles> slots() const;
  /// Those that another process may have written since they were read: new ones, and the latest.
  [[nodiscard]] std::vector<SlotFiles> slots_to_recheck() const;
  /// A free name under which no listing, load or pruning will find the file.
  [[nodiscard]] std::string aside_name(const SlotFiles& files) const;

  /// A number above all seen so far, whose generated name is free.
  std::uint64_t next_sequence(SaveKind kind);
  void note_sequence(const std::string& name, std::uint64_t sequence);

  /// The save that was last loaded or written.
  SaveId parent;

 private:
  Result<void> changed(Result<void> result) noexcept;

  const Environment* environment_;
  std::shared_ptr<Storage> storage_;
  ReadSettings reading_;
  std::shared_ptr<const Codec> codec_;
  bool settling_ = false;
  bool mounted_ = false;
  /// Sorted.
  std::vector<std::string> names_;
  std::map<std::string, std::uint64_t> sequences_;
  std::uint64_t highest_sequence_ = 0;
};

}  // namespace hitchless::detail::store

// What a game implements itself. A new pure virtual function would stop this from compiling.
#include <hitchless/io/default_storage.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/indexed_db_storage.hpp>
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "api/api.hpp"

namespace api::seams {

using Bytes = std::span<const std::byte>;
using Room = std::span<std::byte>;
using Path = const std::string&;

struct GameAllocator final : Allocator {
  void* allocate(std::size_t size) noexcept override { return std::malloc(size); }
  void deallocate(void* memory, std::size_t) noexcept override { std::free(memory); }
};

struct GameClock final : Clock {
  Timestamp now() const noexcept override { return Timestamp(1h); }
  std::chrono::nanoseconds steady() const noexcept override { return Clock::steady(); }
};

struct GameHooks final : StoreHooks {
  void log(LogLevel, std::string_view) noexcept override {}
  void begin_zone(const char*) noexcept override { ++zones; }
  void end_zone(const char*) noexcept override {}
  void thread_started() noexcept override {}
  void work_waiting() noexcept override {}
  int zones = 0;
};

/// It never gains anything, so every block is stored as it is.
struct GameCodec final : Codec {
  std::uint8_t id() const override { return first_user_id; }
  Result<std::size_t> compress(Bytes, Room) const override { return std::size_t{0}; }
  Result<void> decompress(Bytes, Room) const override { return Error(ErrorCode::damaged, "no"); }
};

struct GameCipher final : Cipher {
  std::uint8_t id() const override { return first_user_id; }
  std::size_t overhead() const override { return 0; }
  Result<void> encrypt(Bytes in, Bytes, Room out) const override {
    std::reverse_copy(in.begin(), in.end(), out.begin());
    return {};
  }
  bool decrypt(Bytes in, Bytes context, Room out) const override {
    return !!encrypt(in, context, out);
  }
};

struct GameStorage final : Storage {
  Result<void> mount() override { return files.mount(); }
  Result<std::vector<std::string>> list() override { return files.list(); }
  Result<std::unique_ptr<Source>> open(std::string_view name) override { return files.open(name); }
  Result<std::unique_ptr<Transaction>> begin() override { return files.begin(); }
  Result<void> rename(std::string_view from, std::string_view to) override {
    return files.rename(from, to);
  }
  Result<void> remove(std::string_view name) override { return files.remove(name); }
  Result<bool> settle() override { return true; }
  bool can_wait() const override { return true; }
  MemoryStorage files;
};

// Declarations are enough to show that these are complete.

struct GameSource : Source {
  std::uint64_t size() const override;
  Result<void> read(std::uint64_t offset, Room out) override;
};

struct GameTransaction : Transaction {
  Result<void> append(Bytes bytes) override;
  Result<void> commit(std::string_view name, std::string_view keep_old_as) override;
};

struct GameFile : WritableFile {
  Result<void> append(Bytes bytes) override;
  Result<void> sync() override;
  Result<void> close() override;
};

struct GameFileSystem : FileSystem {
  Result<void> create_folder(Path path) override;
  Result<void> sync_folder(Path path) override;
  Result<std::vector<std::string>> list(Path folder) override;
  Result<bool> exists(Path path) override;
  Result<std::unique_ptr<Source>> open(Path path) override;
  Result<std::unique_ptr<WritableFile>> create(Path path) override;
  Result<void> rename(Path from, Path to) override;
  Result<void> link(Path existing, Path path) override;
  Result<void> remove(Path path) override;
  std::unique_ptr<FolderLock> lock(Path folder) override;
  bool is_locked(Path folder) override;
  void pause(std::chrono::milliseconds time) override;
};

static_assert(!std::is_abstract_v<GameSource> && !std::is_abstract_v<GameTransaction> &&
              !std::is_abstract_v<GameFile> && !std::is_abstract_v<GameFileSystem>);
static_assert(std::same_as<decltype(SaveStore::open("folder")), Result<SaveStore>>);
static_assert(std::same_as<decltype(SaveStore::open_async("folder")), Result<SaveStore>>);
static_assert(std::same_as<decltype(SaveStore::open(std::filesystem::path())), Result<SaveStore>>);
static_assert(
    std::same_as<decltype(SaveStore::open_async(std::filesystem::path())), Result<SaveStore>>);
#ifdef __EMSCRIPTEN__
static_assert(std::same_as<decltype(indexed_db_storage("saves")), std::shared_ptr<Storage>>);
#endif
static_assert(std::same_as<decltype(user_save_folder("Game")), Result<std::string>>);

}  // namespace api::seams

void api::use_seams() {
  seams::GameAllocator allocator;
  const seams::GameClock clock;
  seams::GameHooks hooks;
  SaveStore store = *SaveStore::open(std::make_shared<seams::GameStorage>(),
                                     {.mode = WorkMode::straight_through,
                                      .codec = std::make_shared<seams::GameCodec>(),
                                      .cipher = std::make_shared<seams::GameCipher>(),
                                      .accept_unencrypted = false,
                                      .allocator = &allocator,
                                      .clock = &clock,
                                      .hooks = &hooks});
  CHECK(store.save("slot", write_gold).wait() && hooks.zones > 0);
  const Result<Save> save = store.load("slot");
  CHECK(has_gold(save) && save->encrypted() && save->metadata().time == clock.now());

  CHECK(default_storage("folder") && file_storage("folder") &&
        file_storage("folder", native_file_system()));
  const auto cipher = sodium_cipher(std::array<std::byte, 32>{});
  CHECK(cipher || cipher.error().code() == ErrorCode::unsupported);
}

#ifdef __EMSCRIPTEN__

#include <hitchless/io/indexed_db_storage.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <emscripten/threading.h>

#include <array>

#include "storage/browser/database.hpp"
#include "storage/file_errors.hpp"

namespace hitchless {
namespace detail::browser {
namespace {

/// Owns a JavaScript object.
class Object {
 public:
  explicit Object(int number) noexcept : number_(number) {}
  ~Object() { hitchless_js_release(number_); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  [[nodiscard]] int number() const noexcept { return number_; }

 private:
  int number_;
};

Result<void> check_thread() {
  if (emscripten_is_main_runtime_thread() != 0) return {};
  return Error(ErrorCode::unsupported, "IndexedDB storage works only on the main thread");
}

Error unreadable(std::string_view action, std::string_view name) {
  return file_error(ErrorCode::io, action, name, {}, "the browser cannot read its contents");
}

class File final : public Source {
 public:
  File(std::string_view name, int number)
      : name_(name), file_(number), size_(static_cast<std::uint64_t>(hitchless_js_size(number))) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] bool is_independent() const override { return true; }

  bool prefetch(std::uint64_t offset, std::uint64_t size) override {
    return size == 0 || !check(offset, size) ||
           hitchless_js_prefetch(file_.number(), static_cast<double>(offset),
                                 static_cast<double>(size));
  }

  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    HITCHLESS_TRY(check(offset, out.size()));
    if (out.empty()) return {};
    const Progress progress =
        hitchless_js_read(file_.number(), static_cast<double>(offset), out.data(), out.size());
    if (progress == Progress::done) return {};
    if (progress == Progress::failed) return unreadable("read", name_);
    return file_error(ErrorCode::would_block, "read", name_, {},
                      "this page may not wait for the browser, so use an _async call");
  }

 private:
  Result<void> check(std::uint64_t offset, std::uint64_t size) const {
    if (offset > size_ || size > size_ - offset) return read_past_end(name_);
    return check_thread();
  }

  std::string name_;
  Object file_;
  std::uint64_t size_;
};

class IndexedDbStorage final : public Storage {
 public:
  explicit IndexedDbStorage(std::string_view name)
      : name_(name), database_(hitchless_js_database(name_.c_str())) {}

  Result<void> mount() override {
    HITCHLESS_TRY(check_thread());
    hitchless_js_mount(database_.number());
    return started("open the IndexedDB database", name_);
  }

  Result<std::vector<std::string>> list() override {
    const Object listing(hitchless_js_list(database_.number()));
    std::string text(static_cast<std::size_t>(hitchless_js_size(listing.number())), '\0');
    hitchless_js_read(listing.number(), 0, text.data(), text.size());
    std::vector<std::string> names;
    for (std::size_t start = 0; start < text.size(); start += names.back().size() + 1) {
      names.emplace_back(&text[start]);
    }
    return names;
  }

  Result<std::unique_ptr<Source>> open(std::string_view name) override {
    const int number = hitchless_js_open(database_.number(), std::string(name).c_str());
    if (number == missing_file) return no_such_file(name);
    if (number == unreadable_file) return unreadable("open", name);
    return std::make_unique<File>(name, number);
  }

  Result<std::unique_ptr<Transaction>> begin() override { return std::make_unique<Draft>(*this); }

  Result<void> rename(std::string_view from, std::string_view to) override {
    return move("rename", from, to);
  }

  Result<void> remove(std::string_view name) override { return move("remove", name, {}); }

  Result<bool> settle() override {
    std::array<char, 256> cause{};
    const Progress progress = hitchless_js_progress(database_.number(), cause.data(), cause.size());
    if (progress == Progress::done) return true;
    if (progress == Progress::under_way) return false;
    return file_error(progress == Progress::full ? ErrorCode::storage_full : ErrorCode::io, action_,
                      subject_, {}, cause.data());
  }

  [[nodiscard]] bool can_wait() const override { return false; }

  bool call_when_settled(Resume resume, void* argument) override {
    hitchless_js_when_settled(database_.number(), resume, argument);
    return true;
  }

 private:
  class Draft final : public Transaction {
   public:
    explicit Draft(IndexedDbStorage& storage) : storage_(&storage) {}

    Result<void> append(std::span<const std::byte> bytes) override {
      if (hitchless_js_append(chunks_.number(), bytes.data(), bytes.size())) return {};
      return Error(ErrorCode::out_of_memory, "the browser has no memory left for the save");
    }

    Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
      hitchless_js_commit(storage_->database_.number(), chunks_.number(), std::string(name).c_str(),
                          std::string(keep_old_as).c_str());
      return storage_->started("write", name);
    }

   private:
    IndexedDbStorage* storage_;
    Object chunks_{hitchless_js_draft()};
  };

  Result<void> move(std::string_view action, std::string_view from, std::string_view to) {
    if (const auto file = open(from); failed_with(file, ErrorCode::not_found)) return file.error();
    hitchless_js_move(database_.number(), std::string(from).c_str(), std::string(to).c_str());
    return started(action, from);
  }

  /// Keeps what a failure to settle will name. `action` is a literal.
  Result<void> started(std::string_view action, std::string_view subject) {
    action_ = action;
    subject_ = subject;
    return {};
  }

  std::string name_;
  Object database_;
  std::string_view action_;
  std::string subject_;
};

}  // namespace
}  // namespace detail::browser

std::shared_ptr<Storage> indexed_db_storage(std::string_view name) {
  return std::make_shared<detail::browser::IndexedDbStorage>(name);
}

}  // namespace hitchless

#endif

#include "store/slots/slot_folder.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_reader.hpp>

#include <algorithm>
#include <charconv>

#include "capture/save_settings.hpp"
#include "storage/slot_names.hpp"

namespace hitchless::detail::store {
namespace {

constexpr std::string_view save_suffix = ".sav";
constexpr std::string_view backup_suffix = ".sav.bak";
constexpr std::size_t rechecked_slots = 16;
// No store counts this far. A file that claims more is ordered by it, but cannot use up the
// numbers.
constexpr std::uint64_t highest_believed_sequence = std::uint64_t{1} << 62;

}  // namespace

Result<SlotFiles> SlotFiles::of(std::string_view slot) {
  const Result<std::string> stem = file_stem_of(slot);
  if (!stem) return stem.error();
  return SlotFiles{std::string(slot), std::string(*stem).append(save_suffix),
                   std::string(*stem).append(backup_suffix)};
}

std::string generated_name(SaveKind kind, std::uint64_t sequence) {
  constexpr std::size_t least_digits = 6;
  const std::string digits = std::to_string(sequence);
  std::string name = kind == SaveKind::quick ? "quick-" : "auto-";
  return name.append(least_digits - std::min(least_digits, digits.size()), '0').append(digits);
}

std::uint64_t generated_sequence(SaveKind kind, std::string_view slot) {
  const std::string_view digits = slot.substr(slot.find('-') + 1);
  std::uint64_t sequence = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), sequence);
  return generated_name(kind, sequence) == slot ? sequence : 0;
}

Result<void> SlotFolder::configure() noexcept {
  const StoreOptions& options = environment_->options();
  return without_exceptions([&]() -> Result<void> {
    reading_ = detail::read_settings({.codec = options.codec,
                                      .cipher = options.cipher,
                                      .accept_unencrypted = options.accept_unencrypted,
                                      .limits = options.limits,
                                      .allocator = options.allocator,
                                      .clock = options.clock});
    codec_ = writing_codec(options.compress, options.codec);
    return {};
  });
}

ReadSettings SlotFolder::read_settings() const noexcept {
  ReadSettings settings = reading_;
  settings.now = environment_->clock().now();
  return settings;
}

WriteSettings SlotFolder::write_settings() const noexcept {
  return {.limits = reading_.limits,
          .allocator = reading_.allocator,
          .codec = codec_.get(),
          .cipher = reading_.cipher};
}

Result<void> SlotFolder::changed(Result<void> result) noexcept {
  settling_ = static_cast<bool>(result);
  return result;
}

Result<void> SlotFolder::mount() { return changed(storage_->mount()); }

Result<void> SlotFolder::commit(Transaction& file, std::string_view name,
                                std::string_view keep_old_as) {
  return changed(file.commit(name, keep_old_as));
}

Result<void> SlotFolder::rename(std::string_view from, std::string_view to) {
  return changed(storage_->rename(from, to));
}

Result<void> SlotFolder::remove(std::string_view name) { return changed(storage_->remove(name)); }

Result<bool> SlotFolder::settle() {
  settling_ = false;
  Result<bool> settled = storage_->settle();
  settling_ = settled && !*settled;
  // The first change to settle is the mount.
  if (settled && *settled) mounted_ = true;
  return settled;
}

Result<SaveInfo> SlotFolder::info(const std::string& name, bool with_thumbnail) {
  const auto source = open(name);
  if (!source) return source.error();
  Result<SaveInfo> read = read_info(**source, read_settings(), with_thumbnail);
  if (read) note_sequence(name, read->metadata().sequence);
  return read;
}

Result<void> SlotFolder::refresh() {
  auto names = storage_->list();
  if (!names) return names.error();
  names_ = std::move(*names);
  std::sort(names_.begin(), names_.end());
  std::erase_if(sequences_, [&](const auto& known) { return !has(known.first); });
  return {};
}

bool SlotFolder::has(std::string_view name) const noexcept {
  return std::binary_search(names_.begin(), names_.end(), name);
}

std::vector<SlotFiles> SlotFolder::slots() const {
  std::vector<SlotFiles> found;
  for (const std::string_view name : names_) {
    const bool is_backup = name.ends_with(backup_suffix);
    if (!is_backup && !name.ends_with(save_suffix)) continue;
    const std::size_t suffix_size = (is_backup ? backup_suffix : save_suffix).size();
    const auto slot = slot_of(name.substr(0, name.size() - suffix_size));
    if (!slot) continue;
    SlotFiles files = *SlotFiles::of(*slot);
    if (!is_backup || !has(files.save)) found.push_back(std::move(files));
  }
  return found;
}

std::vector<SlotFiles> SlotFolder::slots_to_recheck() const {
  std::vector<SlotFiles> found = slots();
  std::vector<std::uint64_t> known;
  for (const SlotFiles& files : found) {
    if (const auto it = sequences_.find(files.save); it != sequences_.end()) {
      known.push_back(it->second);
    }
  }
  if (known.size() <= rechecked_slots) return found;
  std::sort(known.begin(), known.end());
  const std::uint64_t oldest_rechecked = known[known.size() - rechecked_slots];
  std::erase_if(found, [&](const SlotFiles& files) {
    const auto it = sequences_.find(files.save);
    return it != sequences_.end() && it->second < oldest_rechecked;
  });
  return found;
}

std::string SlotFolder::aside_name(const SlotFiles& files) const {
  for (std::uint64_t number = 1;; ++number) {
    std::string name = files.save + '.' + std::to_string(number) + ".aside";
    if (!has(name)) return name;
  }
}

std::uint64_t SlotFolder::next_sequence(SaveKind kind) {
  do {
    ++highest_sequence_;
  } while (kind != SaveKind::manual &&
           has(*SlotFiles::of(generated_name(kind, highest_sequence_))));
  return highest_sequence_;
}

void SlotFolder::note_sequence(const std::string& name, std::uint64_t sequence) {
  if (sequence <= highest_believed_sequence) {
    highest_sequence_ = std::max(highest_sequence_, sequence);
  }
  sequences_[name] = sequence;
}

}  // namespace hitchless::detail::store

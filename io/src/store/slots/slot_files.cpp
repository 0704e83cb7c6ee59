#include "store/slots/slot_files.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <array>
#include <charconv>

#include "capture/save_settings.hpp"
#include "storage/slot_names.hpp"
#include "store/lines/save_record.hpp"

namespace hitchless::detail::store {
namespace {

constexpr std::string_view save_suffix = ".sav";
constexpr std::string_view backup_suffix = ".bak";
constexpr std::string_view set_aside_suffix = ".aside";
constexpr std::size_t padded_digits = 6;

bool remove_suffix(std::string_view& text, std::string_view suffix) noexcept {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string padded(std::uint64_t number, int base) {
  std::array<char, 20> digits{};
  const std::string text(
      digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, base).ptr);
  return std::string(padded_digits - std::min(padded_digits, text.size()), '0') + text;
}

}  // namespace

Result<SlotFiles> SlotFiles::of(std::string_view slot) {
  Result<std::string> save = file_stem_of(slot);
  HITCHLESS_TRY(save);
  save->append(save_suffix);
  return SlotFiles{std::string(slot), *save, std::string(*save).append(backup_suffix)};
}

std::optional<SlotFiles> SlotFiles::owning(std::string_view file) {
  remove_suffix(file, backup_suffix);
  const auto slot = remove_suffix(file, save_suffix) ? slot_of(file) : std::nullopt;
  return slot ? std::optional(*of(*slot)) : std::nullopt;
}

std::optional<SlotFiles> SlotFiles::owning_set_aside(std::string_view file) {
  if (!remove_suffix(file, set_aside_suffix)) return std::nullopt;
  const std::string_view numbered = file;
  file = file.substr(0, file.find_last_not_of("0123456789") + 1);
  return file != numbered && remove_suffix(file, ".") ? owning(file) : std::nullopt;
}

std::string SlotFiles::new_set_aside() const {
  constexpr std::uint64_t numbers = 1'000'000'000;
  return (save + '.' + std::to_string(run_of(new_save_id()) % numbers)).append(set_aside_suffix);
}

std::string_view generated_prefix(SaveKind kind) noexcept {
  return kind == SaveKind::quick ? "quick-" : "auto-";
}

std::string generated_name(SaveKind kind, std::uint64_t sequence,
                           std::optional<std::uint64_t> run) {
  std::string name = std::string(generated_prefix(kind)) + padded(sequence, 10);
  if (run) name.append("-").append(padded(*run & 0xFFFFFFU, 16));
  return name;
}

bool is_generated_name(std::string_view slot, SaveKind kind, std::uint64_t sequence) {
  const std::string plain = generated_name(kind, sequence, std::nullopt);
  if (!slot.starts_with(plain)) return false;
  const std::string_view run = slot.substr(plain.size());
  return run.empty() || (run.size() == padded_digits + 1 && run[0] == '-' &&
                         run.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos);
}

std::uint64_t sequence_in_name(std::string_view slot) noexcept {
  std::uint64_t sequence = 0;
  for (const SaveKind kind : {SaveKind::quick, SaveKind::automatic}) {
    const std::string_view prefix = generated_prefix(kind);
    if (slot.starts_with(prefix))
      std::from_chars(slot.data() + prefix.size(), slot.data() + slot.size(), sequence);
  }
  return sequence;
}

}  // namespace hitchless::detail::store

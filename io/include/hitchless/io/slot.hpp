// Where a save goes, and what a listing says of it.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/io/load_options.hpp>

#include <array>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hitchless {

/// The target of a save. A plain value: it never refers to the string it was made from.
class Slot {
 public:
  /// A manual save under a UTF-8 name in any script.
  template <std::convertible_to<std::string_view> Text>
  constexpr Slot(const Text& name) noexcept {
    const std::string_view text = name;
    for (; name_size_ < text.size() && name_size_ < capacity; ++name_size_)
      name_[name_size_] = text[name_size_];
  }

  /// A new slot, whose name starts with "quick-" or "auto-". Older ones of its line are pruned.
  [[nodiscard]] static constexpr Slot quick() noexcept { return Slot(SaveKind::quick); }
  [[nodiscard]] static constexpr Slot automatic() noexcept { return Slot(SaveKind::automatic); }

  [[nodiscard]] constexpr SaveKind kind() const noexcept { return kind_; }
  /// Empty unless it is manual. Valid while this lives.
  [[nodiscard]] constexpr std::string_view name() const& noexcept {
    return {name_.data(), name_size_};
  }
  [[nodiscard]] std::string_view name() const&& = delete;

 private:
  constexpr explicit Slot(SaveKind kind) noexcept : kind_(kind) {}

  /// Longer than any valid name, so that one that is cut off here is still refused as too long.
  static constexpr std::size_t capacity = 255;

  std::array<char, capacity> name_{};
  std::uint8_t name_size_ = 0;
  SaveKind kind_ = SaveKind::manual;
};

/// One line of a listing. Exactly one of `save` and `problem` is set. A listing reads no bodies,
/// so damage there shows only on loading.
struct SlotInfo {
  /// Of the slot; for a file that was set aside, of the file.
  std::string name;
  std::optional<SaveInfo> save = std::nullopt;
  std::optional<Error> problem = std::nullopt;
  bool has_backup = false;
  /// Read only where there is a problem: what a load could fall back to.
  std::optional<SaveInfo> backup = std::nullopt;
};

namespace detail::store {

class SlotListData;

}  // namespace detail::store

/// A shared, immutable listing: the latest save first, and slots with a problem last, by name.
class SlotList {
 public:
  SlotList() noexcept = default;
  SlotList(detail::Shared<detail::store::SlotListData> owner,
           std::span<const SlotInfo> listed) noexcept
      : owner_(std::move(owner)), slots_(listed) {}
  // No move, which would leave a view without its owner.
  SlotList(const SlotList&) noexcept = default;
  SlotList& operator=(const SlotList&) noexcept = default;

  [[nodiscard]] const SlotInfo* begin() const noexcept { return slots_.data(); }
  [[nodiscard]] const SlotInfo* end() const noexcept { return slots_.data() + slots_.size(); }
  [[nodiscard]] std::size_t size() const noexcept { return slots_.size(); }
  [[nodiscard]] bool empty() const noexcept { return slots_.empty(); }
  const SlotInfo& operator[](std::size_t index) const& noexcept { return slots_[index]; }
  const SlotInfo& operator[](std::size_t index) const&& = delete;

 private:
  detail::Shared<detail::store::SlotListData> owner_;
  std::span<const SlotInfo> slots_;
};

namespace detail {

template <>
inline constexpr bool lends_views<SlotList> = true;

}  // namespace detail

struct ListOptions {
  bool thumbnails = false;
  /// Only its saves, and the files that cannot be read.
  std::optional<std::string_view> playthrough = std::nullopt;
  /// Lists the files that were set aside, in place of the slots.
  bool set_aside = false;
};

/// Which of a slot's files a load may take.
enum class LoadFrom : std::uint8_t {
  /// The backup stands in if the save is damaged, missing or unreadable; `Save::recovery` says so.
  save_or_backup,
  save_only,
  backup_only,
};

struct SlotLoadOptions {
  LoadFrom from = LoadFrom::save_or_backup;
  Decode decode = Decode::all;
};

/// For "continue".
struct LatestOptions {
  /// Only saves of this kind, as for a quick load.
  std::optional<SaveKind> kind = std::nullopt;
  Decode decode = Decode::all;
  /// Only saves of this playthrough. The empty name means those that name none.
  std::optional<std::string_view> playthrough = std::nullopt;
};

/// What copying or renaming does when the target slot is taken.
enum class IfExists : std::uint8_t {
  fail,
  /// As a save would: the slot's save becomes its backup.
  replace,
};

}  // namespace hitchless

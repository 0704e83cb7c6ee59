// The sections of a loaded incremental save.
#pragma once

#include <hitchless/core/detail/container/movable_section.hpp>

namespace hitchless::detail {

/// A game that only asks for sections by id never pays for a handle to each. Their memory is
/// reserved, untouched, so that making them later cannot fail.
class PackedSections final : public Counted {
 public:
  PackedSections(PackStack stack, Allocator* allocator) noexcept;
  ~PackedSections() override;

  /// Called first. Gives the most sections that there can be.
  Result<std::size_t> reserve() noexcept;
  /// Only the first call does anything. `sections` is empty, and has room for that many.
  void list(Vector<Section>& sections) noexcept;

  [[nodiscard]] const PackStack& stack() const noexcept { return stack_; }
  /// Why a pack is lost, or one that is opaque. Null if there is none.
  [[nodiscard]] const Error* loss() const noexcept { return loss_; }
  [[nodiscard]] const Error* opaque_loss() const noexcept { return opaque_loss_; }
  /// After `list`.
  [[nodiscard]] std::span<const Section> lost() const noexcept { return lost_.span(); }

 private:
  class Arena;

  [[nodiscard]] bool is_hidden(const KeyId& id, std::size_t layer) const noexcept;
  void add(const Location& place, Vector<Section>& sections) noexcept;
  Shared<MovableSection> handle_for(const Location& place, std::size_t earlier_versions) noexcept;

  PackStack stack_;
  const Error* loss_ = nullptr;
  const Error* opaque_loss_ = nullptr;
  Vector<Section> lost_;
  /// Null once the sections are listed.
  Shared<Arena> arena_;
};

}  // namespace hitchless::detail

#include "packs/packed_sections.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <array>

namespace hitchless::detail {

/// Room for handles, which lasts as long as any of them.
class PackedSections::Arena final : public Counted, public Allocator {
 public:
  explicit Arena(Allocator* allocator) noexcept : cells_(allocator) {}

  [[nodiscard]] bool reserve(std::size_t handles) noexcept { return cells_.reserve(handles); }

  void* allocate([[maybe_unused]] std::size_t size) noexcept override {
    HITCHLESS_ASSERT(size == sizeof(Cell) && cells_.size() < cells_.capacity());
    static_cast<void>(cells_.resize(cells_.size() + 1));
    retain(this);
    return &cells_.back();
  }
  void deallocate(void* /*memory*/, std::size_t /*size*/) noexcept override { release(this); }

 private:
  struct alignas(MovableSection) Cell {
    std::array<std::byte, sizeof(MovableSection)> bytes;
  };

  Vector<Cell> cells_;
};

PackedSections::PackedSections(PackStack stack, Allocator* allocator) noexcept
    : stack_(std::move(stack)), lost_(allocator) {}

PackedSections::~PackedSections() = default;

Result<std::size_t> PackedSections::reserve() noexcept {
  std::size_t entries = stack_.loose.size();
  for (const PackStack::Layer& layer : stack_.layers) {
    const Pack& pack = *layer.pack;
    entries += pack.entries().size();
    if (pack.loss()) loss_ = &*pack.loss();
    if (pack.is_opaque()) opaque_loss_ = loss_;
  }
  // Each entry has at most one handle, and under an opaque pack one more, for what may hide it.
  arena_ = make<Arena>(lost_.allocator(), lost_.allocator());
  if (!arena_ || !arena_->reserve(opaque_loss_ != nullptr ? 2 * entries : entries) ||
      (loss_ != nullptr && !lost_.reserve(entries))) {
    return out_of_memory();
  }
  return entries;
}

void PackedSections::list(Vector<Section>& sections) noexcept {
  if (!arena_) return;
  for (const Location& place : stack_.loose) add(place, sections);
  for (std::size_t layer = 0; layer < stack_.layers.size(); ++layer) {
    for (const PackEntry& entry : stack_.layers[layer].pack->entries()) {
      if (!is_hidden(entry.id, layer)) add(stack_.find(entry.id), sections);
    }
  }
  for (Vector<Section>* each : {&sections, &lost_}) {
    std::sort(each->begin(), each->end(), [](const Section& a, const Section& b) {
      return data_of(a)->info().id < data_of(b)->info().id;
    });
  }
  arena_ = {};
}

bool PackedSections::is_hidden(const KeyId& id, std::size_t layer) const noexcept {
  const auto above = std::span(stack_.layers).subspan(layer + 1);
  return stack_.find_loose(id) != nullptr ||
         std::any_of(above.begin(), above.end(),
                     [&](const PackStack::Layer& each) { return each.pack->find(id) != nullptr; });
}

void PackedSections::add(const Location& place, Vector<Section>& sections) noexcept {
  constexpr std::size_t earlier_versions = 4;
  if (!place) return;
  const Section section(Shared<SectionHandle>::adopt(handle_for(place, earlier_versions).detach()));
  static_cast<void>(sections.push_back(section));
  if (!place.version()) static_cast<void>(lost_.push_back(section));
}

Shared<MovableSection> PackedSections::handle_for(const Location& place,
                                                  std::size_t earlier_versions) noexcept {
  Location below = earlier_versions != 0 ? stack_.find_below(place) : Location{};
  while (below && !below.version()) below = stack_.find_below(below);
  auto previous = below ? handle_for(below, earlier_versions - 1) : Shared<MovableSection>();
  return make<MovableSection>(arena_.get(), place, std::move(previous));
}

}  // namespace hitchless::detail

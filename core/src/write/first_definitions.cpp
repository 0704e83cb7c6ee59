#include <hitchless/core/detail/write/first_definitions.hpp>

namespace hitchless::detail {

const FirstDefinitions::Known* FirstDefinitions::find(const Type& type,
                                                      std::uint64_t circumstances) const noexcept {
  const std::uint32_t index = indices_.find(detail::bit_cast<std::uintptr_t>(&type));
  const bool is_known = index != HashIndex::none && known_[index].circumstances == circumstances;
  return is_known ? &known_[index] : nullptr;
}

void FirstDefinitions::add(std::span<const TypeTable::Versioned> types,
                           std::span<const std::byte> bytes) noexcept {
  Allocator* allocator = known_.allocator();
  Known known{noted_.circumstances, Vector<TypeTable::Versioned>(allocator), Bytes(allocator)};
  if (!known.inner_types.append(types.subspan(1)) || !known.bytes.append(bytes)) return;
  const auto address = detail::bit_cast<std::uintptr_t>(types.front().type);
  if (const std::uint32_t outdated = indices_.find(address); outdated != HashIndex::none) {
    known_[outdated] = std::move(known);
  } else if (known_.push_back(std::move(known)) &&
             !indices_.set(address, static_cast<std::uint32_t>(known_.size() - 1))) {
    known_.truncate(known_.size() - 1);
  }
}

}  // namespace hitchless::detail

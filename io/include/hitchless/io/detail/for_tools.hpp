// What tools need of a store's knowledge, without opening one. They change nothing in a storage.
#pragma once

#include <hitchless/core/detail/container/pack_stack.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/io/load_options.hpp>
#include <hitchless/io/storage.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace hitchless::detail {

/// The indexes of the saves, in the order of a store's listing.
Result<std::vector<std::size_t>> latest_first(std::span<const Metadata> saves) noexcept;

/// The packs that a manifest's table names, without the sections in the manifest itself.
Result<PackStack> open_packs(std::shared_ptr<Storage> storage, PackTable table,
                             const LoadOptions& options) noexcept;

}  // namespace hitchless::detail

// For tools: a save of either kind, without a store.
#pragma once

#include <hitchless/core/save.hpp>
#include <hitchless/io/load_options.hpp>
#include <hitchless/io/storage.hpp>

#include <memory>
#include <string_view>

namespace hitchless::detail {

/// An incremental save finds its packs in the same storage, and loads even if some are lost. It
/// changes nothing there, and does not mount it.
Result<Save> load_file(std::shared_ptr<Storage> storage, std::string_view name,
                       const LoadOptions& options = {}) noexcept;

}  // namespace hitchless::detail

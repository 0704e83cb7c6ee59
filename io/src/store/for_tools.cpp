#include <hitchless/io/detail/for_tools.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include "capture/save_settings.hpp"
#include "storage/shared_storage.hpp"
#include "store/lines/history.hpp"
#include "store/packs/pack_folder.hpp"

namespace hitchless::detail {

Result<std::vector<std::size_t>> latest_first(std::span<const Metadata> saves) noexcept {
  return without_exceptions([&]() -> Result<std::vector<std::size_t>> {
    std::vector<store::SaveRecord> records;
    records.reserve(saves.size());
    std::vector<const store::SaveRecord*> addresses;
    for (const Metadata& save : saves) {
      auto record = store::SaveRecord::of(save, nullptr);
      HITCHLESS_TRY(record);
      addresses.push_back(&records.emplace_back(std::move(*record)));
    }
    return store::History(addresses).latest_first();
  });
}

Result<PackStack> open_packs(std::shared_ptr<Storage> storage, PackTable table,
                             const LoadOptions& options) noexcept {
  return without_exceptions([&] {
    SharedStorage files(std::move(storage));
    const ReadSettings settings = read_settings(options);
    const OpenPack open = [&](PackId id) {
      return store::open_pack(files, id, settings, options.cipher);
    };
    table.digests.clear();
    return open_stack(table, {}, open, settings);
  });
}

}  // namespace hitchless::detail

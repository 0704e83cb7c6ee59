#include <hitchless/io/save_files.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_reader.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <map>

#include "capture/save_settings.hpp"
#include "storage/shared_storage.hpp"
#include "store/lines/history.hpp"
#include "store/packs/pack_folder.hpp"
#include "store/sections/save_loading.hpp"

namespace hitchless {
namespace detail {
namespace {

using KeyFileBytes = std::array<std::byte, 32>;

std::optional<KeyFileBytes> key_in(std::string_view text) {
  KeyFileBytes key{};
  if (text.size() == key.size()) {
    std::memcpy(key.data(), text.data(), key.size());
    return key;
  }
  if (text.find_last_not_of(" \r\n") + 1 != 2 * key.size()) return std::nullopt;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const std::string_view digits = text.substr(2 * i, 2);
    const char* const end = std::to_address(digits.end());
    std::uint8_t byte = 0;
    if (std::from_chars(std::to_address(digits.begin()), end, byte, 16).ptr != end)
      return std::nullopt;
    key[i] = std::byte{byte};
  }
  return key;
}

Result<Save> load_lone_pack(Source& source, PackId id, const ReadSettings& settings,
                            const OpenPack& open) {
  const auto info = read_info(source, settings, false);
  HITCHLESS_TRY(info);
  auto pack = open(id);
  HITCHLESS_TRY(pack);
  const Shared<SaveData>& save = data_of(*info);
  HITCHLESS_TRY(save->complete(settings));
  HITCHLESS_TRY(save->take_sections_from({.layers = {{std::move(*pack)}}}, settings.limits));
  return Save(save);
}

}  // namespace
}  // namespace detail

Result<Save> load_file(std::shared_ptr<Storage> folder, std::string_view name,
                       const LoadOptions& options) noexcept {
  using detail::ContainerReader;
  return detail::without_exceptions([&]() -> Result<Save> {
    detail::SharedStorage files(std::move(folder));
    detail::ReadSettings settings = detail::read_settings(options);
    settings.accept_manifest = true;
    const detail::OpenPack open = [&](detail::PackId id) {
      return detail::store::open_pack(files, id, settings, options.cipher);
    };
    const auto source = files.open(name);
    HITCHLESS_TRY(source);
    if (const auto pack = detail::pack_in_name(name))
      return detail::load_lone_pack(**source, pack->id, settings, open);
    ContainerReader reader(**source, settings, ContainerReader::Goal::load);
    HITCHLESS_TRY(reader.run());
    HITCHLESS_TRY(detail::store::add_packs(reader.save(), **source, settings, open));
    return reader.save();
  });
}

Result<Save> load_file(std::string_view utf8_path, const LoadOptions& options) noexcept {
#ifdef _WIN32
  const std::size_t name = utf8_path.find_last_of("/\\:") + 1;
#else
  const std::size_t name = utf8_path.rfind('/') + 1;
#endif
  return detail::without_exceptions([&] {
    return load_file(file_storage(utf8_path.substr(0, name)), utf8_path.substr(name), options);
  });
}

Result<std::shared_ptr<const Cipher>> cipher_from_key_file(std::string_view contents) {
  if (const auto key = detail::key_in(contents)) return sodium_cipher(*key);
  return Error(ErrorCode::invalid_argument, "a key file holds 32 bytes or 64 hex digits");
}

Result<std::vector<std::size_t>> latest_first(std::span<const Metadata> saves) noexcept {
  using detail::store::SaveRecord;
  return detail::without_exceptions([&]() -> Result<std::vector<std::size_t>> {
    std::vector<SaveRecord> records;
    records.reserve(saves.size());
    std::vector<const SaveRecord*> addresses;
    for (const Metadata& save : saves) {
      auto record = SaveRecord::of(save, nullptr);
      HITCHLESS_TRY(record);
      addresses.push_back(&records.emplace_back(std::move(*record)));
    }
    return detail::store::History(addresses).latest_first();
  });
}

Section root_section(const Save& save) noexcept { return *data_of(save)->root; }

bool is_incremental(const SaveInfo& save) noexcept { return data_of(save)->is_manifest; }

bool is_pack_name(std::string_view name) noexcept { return detail::pack_in_name(name).has_value(); }

Result<std::vector<PackInfo>> packs_of(const Save& save) noexcept {
  return detail::without_exceptions([&]() -> Result<std::vector<PackInfo>> {
    std::vector<PackInfo> packs;
    const detail::PackStack* stack = data_of(save)->stack();
    if (stack == nullptr) return packs;
    std::map<const detail::Pack*, std::size_t> indexes;
    for (const detail::PackStack::Layer& layer : stack->layers) {
      const detail::Pack& pack = *layer.pack;
      indexes[&pack] = packs.size();
      packs.push_back(
          {detail::pack_file_name(pack.id()), pack.file_size(), {}, pack.loss(), pack.is_opaque()});
      // A game is never told `not_found`, which it would take for a section that it never saved.
      if (pack.loss() && pack.loss()->message().ends_with("is missing"))
        packs.back().loss = Error(ErrorCode::not_found, pack.loss()->message());
    }
    for (const detail::Location& place : stack->list()) {
      if (place.pack) packs[indexes[place.pack.get()]].sections.emplace_back(place.id);
    }
    return packs;
  });
}

Result<std::vector<std::string>> files_needed_by(Storage& folder, std::string_view name,
                                                 const LoadOptions& options) noexcept {
  return detail::without_exceptions([&]() -> Result<std::vector<std::string>> {
    std::vector<std::string> names;
    if (is_pack_name(name)) return names;
    const auto source = folder.open(name);
    HITCHLESS_TRY(source);
    const auto table = detail::read_pack_table(**source, detail::read_settings(options));
    HITCHLESS_TRY(table);
    if (!*table) return names;
    auto present = folder.list();
    HITCHLESS_TRY(present);
    std::sort(present->begin(), present->end());
    const auto has = [&](const std::string& file) {
      return std::binary_search(present->begin(), present->end(), file);
    };
    for (const detail::PackId id : (*table)->files()) {
      const std::string regular = detail::pack_file_name(id);
      const std::string spare = detail::pack_file_name(id, detail::PackName::spare);
      names.push_back(!has(regular) && has(spare) ? spare : regular);
    }
    return names;
  });
}

}  // namespace hitchless

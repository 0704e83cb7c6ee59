#include "saves.hpp"

#include <hitchless/io/sodium_cipher.hpp>
#include <hitchless/io/streams.hpp>

#include <charconv>
#include <cstdio>

#include "files.hpp"

namespace hitchless::cli {
namespace {

using KeyBytes = std::array<std::byte, 32>;

std::optional<KeyBytes> key_in(std::string_view text) {
  KeyBytes key{};
  if (text.size() == key.size()) {
    text.copy(reinterpret_cast<char*>(key.data()), key.size());
    return key;
  }
  if (text.find_last_not_of(" \r\n") + 1 != 2 * key.size()) return std::nullopt;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const char* const digits = &text[2 * i];
    std::uint8_t byte = 0;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    key[i] = std::byte{byte};
  }
  return key;
}

template <class Loaded>
Result<Loaded> load_with(Result<Loaded> (*load)(Source&, const LoadOptions&),
                         const std::string& path, const Request& request) {
  const auto source = open_input(path);
  if (!source) return source.error();
  auto loaded = load(**source, load_options(request));
  if (!loaded) return about(path, loaded.error());
  return loaded;
}

}  // namespace

Result<std::shared_ptr<const Cipher>> read_key_file(const std::string& path) {
  const auto text = read_all(path);
  if (!text) return text.error();
  if (const auto key = key_in(*text)) return sodium_cipher(*key);
  return about(path, {ErrorCode::invalid_argument, "a key file holds 32 bytes or 64 hex digits"});
}

LoadOptions load_options(const Request& request) {
  return {.cipher = request.cipher, .accept_unencrypted = true, .decode = Decode::root_only};
}

Result<Save> load_save(const std::string& path, const Request& request) {
  return load_with<Save>(load_from, path, request);
}

Result<SaveInfo> load_info(const std::string& path, const Request& request) {
  return load_with<SaveInfo>(load_info_from, path, request);
}

Result<Save> load_whole(Source& source, const Request& request) {
  auto save = load_from(source, load_options(request));
  if (!save) return save.error();
  for (const Section& section : save->sections()) {
    if (const auto decoded = section.decode(); !decoded) return decoded.error();
  }
  return save;
}

std::string damage_text(const detail::Damage& damage) {
  if (damage.size == 0) return damage.what;
  return "bytes " + std::to_string(damage.offset) + " to " +
         std::to_string(damage.offset + damage.size - 1) + ": " + damage.what;
}

std::string play_time_text(std::chrono::milliseconds time) {
  const long long count = time.count();
  if (count < 0) return std::to_string(count) + " ms";
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%lld:%02lld:%02lld.%03lld", count / 3'600'000,
                count / 60'000 % 60, count / 1000 % 60, count % 1000);
  return text.data();
}

std::vector<std::vector<std::string>> metadata_rows(const Metadata& metadata) {
  return {{"title", metadata.title},
          {"kind", std::string(to_string(metadata.kind))},
          {"time", json::time_text(metadata.time)},
          {"play time", play_time_text(metadata.play_time)},
          {"game version", metadata.game_version},
          {"data version", std::to_string(metadata.data_version)},
          {"playthrough", metadata.playthrough},
          {"scene", metadata.scene_name},
          {"sequence", std::to_string(metadata.sequence)},
          {"id", to_string(metadata.id)},
          {"parent", metadata.parent ? to_string(metadata.parent) : "none"}};
}

}  // namespace hitchless::cli

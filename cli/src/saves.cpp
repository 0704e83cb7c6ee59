#include "saves.hpp"

#include <hitchless/io/streams.hpp>

#include <hitchless/core/path.hpp>

#include <array>
#include <cstdio>

#include "files.hpp"

namespace hitchless::cli {
namespace {

Result<Save> load_either_kind(Source& source, const std::string& path, const LoadOptions& options) {
  const auto info = load_info_from(source, options);
  if (!info || !is_incremental(*info)) {
    auto save = load_from(source, options);
    // It refuses a manifest before it finds what is wrong with it.
    if (!info && !save && save.error().code() == ErrorCode::unsupported) return info.error();
    return save;
  }
  if (is_pipe(path)) return needs_its_folder();
  return load_file(path, options);
}

}  // namespace

Result<std::shared_ptr<const Cipher>> read_key_file(const std::string& path) {
  const auto text = read_all(path);
  if (!text) return text.error();
  auto cipher = cipher_from_key_file(*text);
  if (!cipher) return about(path, cipher.error());
  return cipher;
}

Error with_hint_on_limits(const Error& error, const Request& request) {
  if (request.unlimited || error.code() != ErrorCode::limit_exceeded) return error;
  for (const char* limit : {"max_file_size", "max_decoded_size", "max_sections"}) {
    if (error.message().find(limit) != std::string_view::npos)
      return {error.code(), {error.message(), "; if you trust the file, use --unlimited"}};
  }
  return error;
}

Limits lifted_limits() {
  constexpr std::uint64_t largest = std::uint64_t{1} << 60;
  return {.max_file_size = largest, .max_decoded_size = largest, .max_sections = UINT32_MAX - 1};
}

LoadOptions load_options(const Request& request) {
  return {.cipher = request.cipher,
          .accept_unencrypted = true,
          .decode = Decode::root_only,
          .limits = request.unlimited ? lifted_limits() : Limits()};
}

Result<Save> load_save(Source& source, const std::string& path, const Request& request) {
  auto save = load_either_kind(source, path, load_options(request));
  if (!save) return with_hint_on_limits(save.error(), request);
  return save;
}

Result<Save> load_save(const std::string& path, const Request& request) {
  const auto source = open_input(path);
  RETURN_IF_FAILED(source);
  auto save = load_save(**source, path, request);
  if (!save) return about(path, save.error());
  return save;
}

Result<SaveInfo> load_info(const std::string& path, const Request& request) {
  const auto source = open_input(path);
  RETURN_IF_FAILED(source);
  if (is_pack(path)) {
    return about(path,
                 {ErrorCode::not_a_save, "the file is a pack, which holds sections for saves"});
  }
  auto info = load_info_from(**source, load_options(request));
  if (!info) return about(path, with_hint_on_limits(info.error(), request));
  return info;
}

Result<Metadata> metadata_if_whole(const Save& save) {
  const auto packs = packs_of(save);
  RETURN_IF_FAILED(packs);
  for (const PackInfo& pack : *packs) {
    if (pack.is_opaque) return Error(ErrorCode::damaged, pack.loss->message());
  }
  for (const Section& section : save.sections()) RETURN_IF_FAILED(section.decode());
  Metadata metadata = save.metadata();
  metadata.data_version = save.root().data_version();
  return metadata;
}

Result<const Section*> chosen_section(const Save& save, const Request& request) {
  if (request.section.empty()) return nullptr;
  const auto id = parse_key(request.section);
  RETURN_IF_FAILED(id);
  if (const Section* section = save.find_section(*id)) return section;
  if (const auto number = parse_key('#' + request.section)) {
    if (const Section* section = save.find_section(*number)) return section;
  }
  if (const auto scene = parse_key("scene/" + request.section)) {
    if (const Section* section = save.find_section(*scene)) return section;
  }
  // It may be in a lost pack, which the save's own error says.
  if (const auto unlisted = save.section_document(*id); !unlisted) return unlisted.error();
  return Error(ErrorCode::not_found, {"the save has no section ", request.section});
}

std::string label_of(const Section& section, const json::KeyNames& names) {
  return "section " + json::key_text(section.id(), {}, &names);
}

std::string with_names(std::string_view message, const json::KeyNames& names) {
  constexpr std::size_t spelled_size = 17;
  std::string named(message);
  for (std::size_t at = 0; (at = named.find('@', at)) != std::string::npos; ++at) {
    const auto key = parse_key(named.substr(at, spelled_size));
    if (key && key->name().empty())
      named.replace(at, spelled_size, json::key_text(*key, {}, &names));
  }
  return named;
}

bool is_pack(const std::string& path) { return is_pack_name(name_of(path)); }

Error needs_its_folder() {
  return {ErrorCode::unsupported,
          "the save is incremental: name its file, since its packs are in its folder"};
}

Result<std::uint64_t> size_with_packs(const Save& save) {
  const auto packs = packs_of(save);
  RETURN_IF_FAILED(packs);
  std::uint64_t size = save.file_size();
  for (const PackInfo& pack : *packs) size += pack.file_size;
  return size;
}

std::string damage_text(const Damage& damage) {
  if (damage.size == 0) return damage.what;
  return (damage.pack.empty() ? "bytes " : damage.pack + ": bytes ") +
         std::to_string(damage.offset) + " to " + std::to_string(damage.offset + damage.size - 1) +
         ": " + damage.what;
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

// Writing a save again.
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/core/value_writer.hpp>
#include <hitchless/io/save_files.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"
#include "store/packs/merge.hpp"

namespace hitchless {
namespace detail {
namespace {

/// What the new file holds itself.
struct EditedFile {
  std::vector<Section> parts;
  std::optional<PackTable> table;
};

/// Lets the manifest hold `edited`, where it hides any version in the packs.
Result<void> put_loose(PackStack& stack, const Section& edited) {
  auto blocks = data_of(edited)->in_memory();
  HITCHLESS_TRY(blocks);
  const auto digest = digest_of(**blocks);
  HITCHLESS_TRY(digest);
  const KeyId id = id_of(edited.id());
  if (const Location hidden = stack.find(id); hidden.entry != nullptr) {
    std::uint64_t& live_size = stack.layers[*stack.layer_of(id, stack.layers.size())].live_size;
    live_size -= std::min(live_size, hidden.entry->weight());
  }
  std::erase_if(stack.loose, [&](const Location& each) { return each.id == id; });
  const auto after = std::partition_point(stack.loose.begin(), stack.loose.end(),
                                          [&](const Location& each) { return each.id < id; });
  stack.loose.insert(after, {id, std::move(*blocks), *digest});
  return {};
}

Result<EditedFile> with_edit(const Save& save, const Section& edited, bool is_root) {
  const SaveData& data = *data_of(save);
  EditedFile file{{is_root ? edited : *data.root}, std::nullopt};
  if (data.game_data) file.parts.push_back(*data.game_data);
  if (data.stack() == nullptr) {
    for (const Section& section : save.sections()) {
      if (is_root || section.id() != edited.id()) file.parts.push_back(section);
    }
    if (!is_root) file.parts.push_back(edited);
    return file;
  }
  PackStack stack = *data.stack();
  if (!is_root) HITCHLESS_TRY(put_loose(stack, edited));
  const auto has_roster = [](const PackStack::Layer& layer) { return !layer.is_in_roster_pack; };
  file.table = {.packs = store::refs_of(stack, has_roster), .roster_pack = stack.roster_pack};
  // A pack that is only late, as with file sync, must not be written off.
  for (std::size_t i = 0; i < stack.layers.size(); ++i)
    file.table->packs[i].is_faulty = stack.layers[i].is_faulty;
  for (const Location& each : stack.loose) {
    if (each) {
      file.table->digests.push_back(each.digest);
      file.parts.emplace_back(each.loose);
    } else {
      file.table->removed.push_back(each.id);
    }
  }
  return file;
}

/// The id of the first codec that any of the parts was stored with, or 0.
Result<std::uint8_t> first_codec_of(std::span<const Section> parts) {
  for (const Section& part : parts) {
    if (part.stored_size() == part.size()) continue;
    const auto blocks = data_of(part)->in_memory();
    HITCHLESS_TRY(blocks);
    return codec_of(**blocks);
  }
  return std::uint8_t{0};
}

Result<void> write_edited(Sink& out, const Save& save, const Section& edited,
                          const StreamOptions& stream) {
  const bool is_root = data_of(edited)->info().role == StreamRole::root;
  auto file = with_edit(save, edited, is_root);
  HITCHLESS_TRY(file);

  std::vector<Section> stored{root_section(save)};
  if (const Section* old = is_root ? nullptr : save.find_section(edited.id()))
    stored.push_back(*old);
  stored.insert(stored.end(), file->parts.begin(), file->parts.end());
  const auto codec_id = first_codec_of(stored);
  HITCHLESS_TRY(codec_id);
  const auto given = writing_codec(stream.compress && *codec_id != 0, stream.codec);
  const Codec* codec = given && *codec_id == Codec::columns_id ? &columns_alone() : given.get();

  ContainerWriter writer(out, save.metadata().id,
                         {.limits = stream.limits,
                          .allocator = stream.allocator,
                          .codec = codec,
                          .cipher = stream.cipher.get(),
                          .kind = file->table ? FileKind::manifest : FileKind::save,
                          .regroup = stream.regroup,
                          .recompress = stream.recompress,
                          .jobs = stream.jobs});
  for (const Section& part : file->parts) {
    ContainerWriter::Carried carried(part);
    for (Result<bool> whole = false; !*whole;) HITCHLESS_TRY(whole = writer.carry(carried));
  }
  const auto table = file->table ? file->table->encode(stream.allocator) : Bytes();
  HITCHLESS_TRY(table);
  return writer.finish(save.metadata(), save.thumbnail(), table->span());
}

}  // namespace
}  // namespace detail

Result<void> repack_to(Sink& out, const Save& save, const StreamOptions& stream) {
  const detail::SaveData& data = *data_of(save);
  HITCHLESS_TRY(data.check_sections_are_known());
  const auto write = [&](Capture& capture) {
    write_all(capture.root(), save.root());
    for (const Section& section : save.sections()) {
      const Result<Document> document = section.decode();
      if (!document) {
        capture.fail(document.error());
        return;
      }
      capture.section(section.id(), section.data_version(),
                      [&](Writer& values) { write_all(values, document->root()); });
    }
    if (data.game_data) capture.carry(*data.game_data);
  };
  const auto call = [&](Capture& capture) { detail::run_capture(capture, write); };
  return detail::write_save(
      out, {.data_version = save.root().data_version(), .thumbnail = save.thumbnail()}, stream,
      detail::CaptureCallback(&call), &save.metadata());
}

Result<void> save_edited_to(Sink& out, const Save& save, const Section& edited,
                            const StreamOptions& stream) noexcept {
  if (save.encrypted() != (stream.cipher != nullptr)) {
    return Error(ErrorCode::invalid_argument,
                 save.encrypted() ? "the save is encrypted, so the options need its cipher"
                                  : "the save is not encrypted, so the options take no cipher");
  }
  return detail::without_exceptions(
      [&] { return detail::write_edited(out, save, edited, stream); });
}

}  // namespace hitchless

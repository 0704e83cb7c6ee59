// verify, for a save, a manifest with its packs, or one pack.
#include <hitchless/io/streams.hpp>

#include <algorithm>
#include <set>

#include "files.hpp"
#include "losses.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

/// What is wrong with a file that could be read.
struct Faults {
  std::vector<std::string> lines = {};
  Status status = Status::fine;
};

/// Checks the checksums of the packs that the save needs, but for those in `known`.
Result<void> add_faults_of_packs(Faults& faults, std::span<const PackInfo> known,
                                 const std::string& path, const Request& request) {
  const std::shared_ptr<Storage> folder = folder_of(path);
  const auto names = files_needed_by(*folder, name_of(path), load_options(request));
  RETURN_IF_FAILED(names);
  std::set<std::filesystem::path> known_stems;
  for (const PackInfo& pack : known) known_stems.insert(native_path(pack.name).stem());
  for (const std::string& name : *names) {
    if (known_stems.contains(native_path(name).stem())) continue;
    const auto source = folder->open(name);
    const auto checked =
        source ? verify_checksums(**source, load_options(request)) : source.error();
    if (checked) continue;
    const Error fault = checked.error().code() == ErrorCode::not_found
                            ? Error(ErrorCode::damaged, {"pack '", name, "' is missing"})
                            : checked.error().within({"pack '", name, "'"});
    faults.lines.emplace_back(fault.message());
    faults.status = std::max(faults.status, status_for(fault));
  }
  return {};
}

Result<Faults> check_sections(const Save& save, const Request& request) {
  Losses losses(save, request);
  RETURN_IF_FAILED(losses.decode_all(save.sections()));
  return Faults{losses.lines(), losses.status()};
}

Result<Faults> check_save(Source& source, const std::string& path, const Request& request) {
  const auto save = load_save(source, path, request);
  RETURN_IF_FAILED(save);
  auto faults = check_sections(*save, request);
  if (!faults || !is_incremental(*save)) return faults;
  // One more pack may hold no section, and only say which ones another has taken with it.
  const auto packs = packs_of(*save);
  RETURN_IF_FAILED(packs);
  RETURN_IF_FAILED(add_faults_of_packs(*faults, *packs, path, request));
  return faults;
}

/// Every section in it, also those that no save uses any more.
Result<Faults> check_pack(Source& source, const std::string& path, const Request& request) {
  const auto pack = load_file(path, load_options(request));
  RETURN_IF_FAILED(pack);
  auto faults = check_sections(*pack, request);
  if (faults && faults->status == Status::fine)
    RETURN_IF_FAILED(verify_checksums(source, load_options(request)));
  return faults;
}

/// For want of the codec or the key.
Result<Faults> check_checksums(Source& source, const std::string& path, const Request& request) {
  RETURN_IF_FAILED(verify_checksums(source, load_options(request)));
  Faults faults;
  // Without the key a manifest does not even say what its packs are.
  if (!is_pipe(path)) static_cast<void>(add_faults_of_packs(faults, {}, path, request));
  return faults;
}

Status verify_one(const std::string& path, const Request& request) {
  const auto source = open_input(path);
  if (!source) return report(source.error());
  const bool pack = is_pack(path);
  Result<Faults> faults =
      pack ? check_pack(**source, path, request) : check_save(**source, path, request);
  std::string verdict = "ok";
  if (!faults && (faults.error().code() == ErrorCode::unsupported ||
                  (faults.error().code() == ErrorCode::wrong_key && request.cipher == nullptr))) {
    verdict = "checksums ok, contents not checked: " + std::string(faults.error().message());
    faults = check_checksums(**source, path, request);
  }
  if (faults) {
    if (!faults->lines.empty()) verdict = pack ? "damaged" : "not whole";
    print_line(path + ": " + verdict);
    for (const std::string& line : faults->lines) print_line("  " + line);
    return faults->status;
  }
  if (status_for(faults.error()) == Status::trouble) return report(about(path, faults.error()));

  const std::string_view first = faults.error().message();
  // Loading stops at the first fault; salvaging goes on to find the rest.
  const auto salvaged = faults.error().code() == ErrorCode::limit_exceeded
                            ? faults.error()
                            : hitchless::salvage(**source, load_options(request));
  if (!salvaged) {
    print_line(path + ": " + with_names(first, request.names));
    return Status::damaged_or_different;
  }
  const json::SaveNames names(salvaged->save, &request.names);
  print_line(path + ": " + with_names(first, names));
  for (const Damage& damage : salvaged->damage) {
    if (damage.size != 0 || damage.what != first)
      print_line("  " + with_names(damage_text(damage), names));
  }
  return Status::damaged_or_different;
}

}  // namespace

Result<Status> verify(const Request& request) {
  Status status = Status::fine;
  for (const std::string& path : request.inputs)
    status = std::max(status, verify_one(path, request));
  return status;
}

}  // namespace hitchless::cli

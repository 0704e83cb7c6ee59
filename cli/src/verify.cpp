// verify, for a save, a manifest with its packs, or one pack.
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/detail/for_tools.hpp>
#include <hitchless/io/streams.hpp>

#include <algorithm>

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

Result<void> verify_checksums_of_pack(Storage& folder, detail::PackId id, const Request& request) {
  auto source = folder.open(detail::pack_file_name(id));
  if (!source && source.error().code() == ErrorCode::not_found) {
    source = folder.open(detail::pack_file_name(id, detail::PackName::spare));
  }
  if (!source && source.error().code() == ErrorCode::not_found) {
    return Error(ErrorCode::damaged, {"pack '", detail::pack_file_name(id), "' is missing"});
  }
  Result<void> checked =
      source ? verify_checksums(**source, load_options(request)) : source.error();
  return checked ? checked : checked.error().within({"pack '", detail::pack_file_name(id), "'"});
}

void add_faults_of_packs(Faults& faults, std::span<const detail::PackId> packs,
                         const std::string& path, const Request& request) {
  const std::shared_ptr<Storage> folder = folder_of(path);
  for (const detail::PackId id : packs) {
    const Result<void> checked = verify_checksums_of_pack(*folder, id, request);
    if (checked) continue;
    faults.lines.emplace_back(checked.error().message());
    faults.status = std::max(faults.status, status_for(checked.error()));
  }
}

Result<Faults> check_save(Source& source, const std::string& path, const Request& request) {
  const auto save = load_save(source, path, request);
  HITCHLESS_TRY(save);
  Losses losses(*save, request);
  HITCHLESS_TRY(losses.decode_all(save->sections()));
  Faults faults{losses.lines(), losses.status()};
  // It holds no section, but says which ones another pack has taken with it.
  const detail::PackStack* stack = data_of(*save)->stack();
  if (stack != nullptr && stack->roster_pack != 0) {
    add_faults_of_packs(faults, std::span(&stack->roster_pack, 1), path, request);
  }
  return faults;
}

/// Every section in it, also those that no save uses any more.
Result<Faults> check_pack(Source& source, detail::PackId id, const std::string& path,
                          const Request& request) {
  // Without this, a missing key would count as damage.
  HITCHLESS_TRY(load_info_from(source, load_options(request)));
  detail::PackTable table;
  table.packs.emplace_back().id = id;
  const auto stack = detail::open_packs(folder_of(path), table, load_options(request));
  HITCHLESS_TRY(stack);
  if (const Error* loss = stack->new_loss()) return *loss;
  Losses losses(&*stack, request);
  for (const detail::Location& place : stack->list()) {
    const auto section = section_at(place);
    HITCHLESS_TRY(section);
    HITCHLESS_TRY(losses.decode(*section));
  }
  if (losses.status() == Status::fine)
    HITCHLESS_TRY(verify_checksums(source, load_options(request)));
  return Faults{losses.lines(), losses.status()};
}

/// For want of the codec or the key. Without the key a manifest does not even say what its packs
/// are.
Result<Faults> check_checksums(Source& source, const std::string& path, const Request& request) {
  HITCHLESS_TRY(verify_checksums(source, load_options(request)));
  Faults faults;
  if (is_pipe(path) || pack_at(path)) return faults;
  const auto table =
      detail::read_pack_table(source, {.cipher = request.cipher.get(), .accept_unencrypted = true});
  if (table && *table) add_faults_of_packs(faults, (*table)->files(), path, request);
  return faults;
}

Status verify_one(const std::string& path, const Request& request) {
  const auto source = open_input(path);
  if (!source) return report(source.error());
  const std::optional<detail::PackFile> pack = pack_at(path);
  Result<Faults> faults =
      pack ? check_pack(**source, pack->id, path, request) : check_save(**source, path, request);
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

  print_line(path + ": " + std::string(faults.error().message()));
  if (faults.error().code() == ErrorCode::limit_exceeded) return Status::damaged_or_different;
  // Loading stops at the first fault; salvaging goes on to find the rest.
  if (const auto salvaged = detail::salvage(**source, load_options(request))) {
    for (const detail::Damage& damage : salvaged->damage) {
      if (damage.size != 0 || damage.what != faults.error().message())
        print_line("  " + damage_text(damage));
    }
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

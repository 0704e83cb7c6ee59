// Takes its input as a pack table, and with its checksums repaired as a pack and as a manifest,
// which a store loads and changes.
#include <hitchless/core/detail/container/pack.hpp>
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/io/save_store.hpp>

#include "fuzz/sample.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::fuzz {
namespace {

void read_table(std::span<const std::byte> bytes) {
  const auto table = detail::PackTable::decode(bytes);
  if (!table) return;
  const detail::Bytes again = *table->encode(nullptr);
  require(std::equal(bytes.begin(), bytes.end(), again.begin(), again.end()));
}

void read_pack(std::span<const std::byte> file) {
  const auto pack = detail::Pack::open(std::make_unique<SpanSource>(file),
                                       detail::pack_id_of(test::header_of(file).id()),
                                       {.limits = limits}, nullptr);
  if (!pack) return;
  for (const detail::PackEntry& entry : (*pack)->entries()) {
    require((*pack)->find(entry.id) == &entry);
    if (entry.is_removal) continue;
    const auto section = (*pack)->read(entry);
    require(!section || (*section)->raw_size() == entry.version.raw_size);
  }
}

struct Quiet final : StoreHooks {
  void log(LogLevel /*level*/, std::string_view /*message*/) noexcept override {}
};

/// Whatever loads can be changed, and then has the same sections.
void change_manifest(std::span<const std::byte> file) {
  if (test::header_of(file).kind() != detail::FileKind::manifest) return;
  const auto storage = std::make_shared<MemoryStorage>();
  storage->put("a.sav", file);
  Quiet quiet;
  SaveStore store = *SaveStore::open(storage, {.mode = WorkMode::straight_through,
                                               .pool = {.buffer_size = 1024},
                                               .compress = false,
                                               .limits = limits,
                                               .hooks = &quiet});
  const auto before = store.load("a");
  if (!before || !store.save_changes("b", [](Writer&) {}).wait()) return;
  const Save after = *store.load("b");
  require(after.sections().size() == before->sections().size());
  for (const Section& section : after.sections()) {
    const Section* earlier = before->find_section(section.id());
    require(earlier != nullptr &&
            static_cast<bool>(earlier->decode()) == static_cast<bool>(section.decode()));
  }
}

}  // namespace
}  // namespace hitchless::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = std::as_bytes(std::span(data, size));
  hitchless::fuzz::read_table(input);
  hitchless::test::SaveBytes repaired(input.begin(), input.end());
  hitchless::test::repair_checksums(repaired);
  hitchless::fuzz::read_pack(repaired);
  hitchless::fuzz::change_manifest(repaired);
  return 0;
}

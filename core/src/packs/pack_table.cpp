#include <hitchless/core/detail/container/pack_table.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <charconv>

#include "blocks/put_little.hpp"
#include "packs/pack_tail.hpp"
#include "read/byte_scanner.hpp"

namespace hitchless::detail {
namespace {

constexpr std::size_t pack_id_digits = 16;
constexpr std::array<std::string_view, 2> pack_suffixes{".pack", ".spare"};
constexpr std::uint8_t faulty_flag = 1;
constexpr std::uint8_t roster_flag = 2;
/// Keeps a look-up, which may ask every pack, quick whatever a file claims.
constexpr std::size_t most_packs = 4096;

Error bad_pack_table() noexcept { return {ErrorCode::damaged, "the pack table is damaged"}; }

class TableEncoder {
 public:
  explicit TableEncoder(Allocator* allocator) noexcept : out_(allocator) {}

  Result<Bytes> run(const PackTable& table) noexcept {
    put_numbers(table.digests);
    put_ids(table.removed);
    put_count(table.packs.size());
    for (const PackRef& pack : table.packs) {
      put(pack.id, pack.file_size, pack.live_size,
          static_cast<std::uint8_t>((pack.is_faulty ? faulty_flag : 0) |
                                    (pack.roster ? roster_flag : 0)));
      if (!pack.roster) continue;
      put_ids(pack.roster->sections);
      put_ids(pack.roster->removed);
    }
    put(table.roster_pack);
    put_count(table.idle.size());
    for (const IdlePack& pack : table.idle) {
      put(pack.id, static_cast<std::uint8_t>(pack.stray_since.has_value()));
      if (pack.stray_since)
        put(static_cast<std::uint64_t>(pack.stray_since->time_since_epoch().count()));
    }
    put_numbers(table.older_files);
    if (!has_room_) return out_of_memory();
    return std::move(out_);
  }

 private:
  template <std::unsigned_integral... Numbers>
  void put(Numbers... numbers) noexcept {
    has_room_ = has_room_ && (append_little(out_, numbers) && ...);
  }
  void put_count(std::size_t count) noexcept { put(static_cast<std::uint32_t>(count)); }

  void put_numbers(std::span<const std::uint64_t> numbers) noexcept {
    put_count(numbers.size());
    for (const std::uint64_t number : numbers) put(number);
  }

  void put_ids(std::span<const KeyId> ids) noexcept {
    for (const bool numbers : {false, true}) {
      const auto is_listed = [&](const KeyId& id) { return id.is_number == numbers; };
      put_count(static_cast<std::size_t>(std::count_if(ids.begin(), ids.end(), is_listed)));
      for (const KeyId& id : ids) {
        if (is_listed(id)) put(id.value);
      }
    }
  }

  Bytes out_;
  bool has_room_ = true;
};

class TableDecoder {
 public:
  explicit TableDecoder(std::span<const std::byte> bytes) noexcept : in_(bytes) {}

  Result<PackTable> run() {
    PackTable table{.digests = take_numbers(), .removed = take_ids()};
    const std::size_t packs = take_count();
    HITCHLESS_TRY(check_limit("the number of packs", packs, "what the format holds", most_packs));
    table.packs.resize(packs);
    for (PackRef& pack : table.packs) HITCHLESS_TRY(take_pack(pack));
    table.roster_pack = in_.take<PackId>();
    table.idle.resize(take_count());
    for (IdlePack& pack : table.idle) take_idle(pack);
    table.older_files = take_numbers();

    std::vector<PackId> files = table.files();
    std::sort(files.begin(), files.end());
    if (!sound_ || in_.overran() || in_.left() != 0 || (!files.empty() && files[0] == 0) ||
        std::adjacent_find(files.begin(), files.end()) != files.end()) {
      return bad_pack_table();
    }
    return table;
  }

 private:
  /// Whatever is counted takes at least 8 bytes.
  std::size_t take_count() noexcept {
    const auto count = in_.take<std::uint32_t>();
    sound_ = sound_ && count <= in_.left() / 8;
    return sound_ ? count : 0;
  }

  std::vector<std::uint64_t> take_numbers() {
    std::vector<std::uint64_t> numbers(take_count());
    for (std::uint64_t& number : numbers) number = in_.take<std::uint64_t>();
    return numbers;
  }

  std::vector<KeyId> take_ids() {
    std::vector<KeyId> ids;
    for (const bool is_number : {false, true}) {
      const std::vector<std::uint64_t> values = take_numbers();
      sound_ = sound_ && std::adjacent_find(values.begin(), values.end(), std::greater_equal()) ==
                             values.end();
      for (const std::uint64_t value : values) ids.push_back({value, is_number});
    }
    std::sort(ids.begin(), ids.end());
    return ids;
  }

  Result<void> take_pack(PackRef& pack) {
    pack.id = in_.take<PackId>();
    pack.file_size = in_.take<std::uint64_t>();
    pack.live_size = in_.take<std::uint64_t>();
    const auto flags = in_.take<std::uint8_t>();
    if (sound_ && (flags & ~(faulty_flag | roster_flag)) != 0) {
      return Error(ErrorCode::newer_format, "the pack table needs a feature of a later Hitchless");
    }
    pack.is_faulty = (flags & faulty_flag) != 0;
    if ((flags & roster_flag) != 0) pack.roster = Roster{take_ids(), take_ids()};
    return {};
  }

  void take_idle(IdlePack& pack) noexcept {
    pack.id = in_.take<PackId>();
    const auto is_stray = in_.take<std::uint8_t>();
    sound_ = sound_ && is_stray <= 1;
    if (is_stray == 0) return;
    pack.stray_since =
        Timestamp(Timestamp::duration(static_cast<std::int64_t>(in_.take<std::uint64_t>())));
  }

  ByteScanner in_;
  bool sound_ = true;
};

}  // namespace

PackId pack_id_of(const SaveId& id) noexcept {
  PackId pack = 0;
  for (const std::uint8_t byte : std::span(id.bytes).first<8>()) pack = (pack << 8U) | byte;
  return pack;
}

std::string pack_file_name(PackId id, PackName name) {
  std::string file(pack_id_digits, '0');
  for (auto digit = file.rbegin(); id != 0; id >>= 4U)
    *digit++ = std::string_view("0123456789abcdef")[static_cast<std::size_t>(id & 15U)];
  return file.append(pack_suffixes[static_cast<std::size_t>(name)]);
}

std::optional<PackFile> pack_in_name(std::string_view file) noexcept {
  if (file.find_first_not_of("0123456789abcdef") != pack_id_digits) return std::nullopt;
  const std::string_view suffix = file.substr(pack_id_digits);
  PackId id = 0;
  std::from_chars(file.data(), suffix.data(), id, 16);
  if (id == 0 || (suffix != pack_suffixes[0] && suffix != pack_suffixes[1])) return std::nullopt;
  return PackFile{id, suffix == pack_suffixes[0] ? PackName::regular : PackName::spare};
}

Result<PackTable> PackTable::decode(std::span<const std::byte> bytes) {
  return TableDecoder(bytes).run();
}

Result<Bytes> PackTable::encode(Allocator* allocator) const {
  HITCHLESS_TRY(
      check_limit("the number of packs", packs.size(), "what the format holds", most_packs));
  return TableEncoder(allocator).run(*this);
}

std::vector<PackId> PackTable::files() const {
  std::vector<PackId> ids;
  ids.reserve(packs.size() + 1);
  for (const PackRef& pack : packs) ids.push_back(pack.id);
  if (roster_pack != 0) ids.push_back(roster_pack);
  return ids;
}

Result<PackTail> read_pack_tail(Source& source, const FileHeader& header,
                                const ReadSettings& settings) {
  HITCHLESS_TRY(check_cipher(header, settings));
  const auto trailer = read_trailer(source, header);
  HITCHLESS_TRY(trailer);
  BlockReader blocks(source, header, settings);
  std::uint64_t offset = trailer->directory_offset;
  const std::uint64_t end = trailer->file_size - Trailer::size;
  StreamInfo stream{StreamRole::directory};
  const auto listing = blocks.read_tail(stream, offset, end);
  HITCHLESS_TRY(listing);
  stream = {StreamRole::pack_table};
  const auto bytes = blocks.read_tail(stream, offset, end);
  HITCHLESS_TRY(bytes);

  // Its sections are read one at a time, so their sum has no limit.
  Limits limits = settings.limits;
  limits.max_decoded_size = UINT64_MAX;
  auto directory = Directory::decode(listing->span(), header, trailer->thumbnail_offset, limits,
                                     settings.allocator);
  HITCHLESS_TRY(directory);
  auto table = PackTable::decode(bytes->span());
  HITCHLESS_TRY(table);
  const auto is_listed = [&](const KeyId& id) {
    return directory->find({StreamRole::section, id}).has_value();
  };
  if (offset != end || table->digests.size() + 1 != directory->entries.size() ||
      std::any_of(table->removed.begin(), table->removed.end(), is_listed)) {
    return bad_pack_table();
  }
  return PackTail{std::move(*directory), std::move(*table), trailer->thumbnail_offset};
}

Result<std::optional<PackTable>> read_pack_table(Source& source, const ReadSettings& settings) {
  const auto header = read_header(source);
  HITCHLESS_TRY(header);
  if (header->kind() == FileKind::save) return std::optional<PackTable>();
  auto tail = read_pack_tail(source, *header, settings);
  HITCHLESS_TRY(tail);
  return std::optional(std::move(tail->table));
}

}  // namespace hitchless::detail

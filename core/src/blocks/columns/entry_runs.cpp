#include "blocks/columns/entry_runs.hpp"

#include <hitchless/core/detail/base/wire.hpp>

namespace hitchless::detail {
namespace {

constexpr std::size_t max_entry_spacing = 128;
/// Items that are passed in the hope of a run.
constexpr std::size_t max_items_passed = 32;

constexpr Type opaque_bytes(std::size_t size) noexcept {
  return {.kind = Kind::u8, .fixed_size = static_cast<std::uint32_t>(size)};
}

constexpr Type entry_header_bytes = opaque_bytes(wire::entry_header_size);
constexpr std::array<Field, 2> text_entry_fields{
    {{{}, {}, &entry_header_bytes}, {{}, {}, builtin_type(Kind::string)}}};

/// The item at some place in a buffer, or whatever bytes lie there.
class GuessedItem {
 public:
  GuessedItem(ByteView bytes, std::size_t at) noexcept : bytes_(bytes), at_(at) {}

  [[nodiscard]] std::size_t offset() const noexcept { return at_; }
  [[nodiscard]] bool has(std::uint64_t size) const noexcept { return size <= bytes_.size() - at_; }
  [[nodiscard]] GuessedItem after(std::size_t size) const noexcept { return {bytes_, at_ + size}; }

  // The rest need an entry's header to be there.
  [[nodiscard]] std::uint16_t tag() const noexcept { return bytes_.little<std::uint16_t>(at_); }
  [[nodiscard]] std::size_t type_id() const noexcept { return tag() & wire::last_type; }
  [[nodiscard]] bool is_string() const noexcept {
    return type_id() == static_cast<std::size_t>(Kind::string);
  }

  /// 0 if only a definition could tell. Of a scope, it is the size of its header.
  [[nodiscard]] std::uint64_t size() const noexcept {
    if (tag() == wire::end_tag) return sizeof(wire::end_tag);
    if (type_id() <= wire::name_tag || type_id() >= builtin_types.size()) return 0;
    const Type& type = builtin_types[type_id()];
    if (type.steps.empty()) return wire::entry_header_size + type.fixed_size;
    constexpr std::uint64_t counted = wire::entry_header_size + 4;
    return has(counted) ? counted + bytes_.little<std::uint32_t>(at_ + wire::entry_header_size) : 0;
  }

  /// The entries from here on that have this tag and differing keys. Each takes `spacing` bytes, or
  /// with 0 its own size.
  [[nodiscard]] PackedRun run(std::size_t spacing) const noexcept {
    std::uint32_t count = 0;
    GuessedItem next = *this;
    for (std::uint64_t last_key = ~key(); next.has(wire::entry_header_size); ++count) {
      if (next.tag() != tag() || next.key() == last_key) break;
      const std::uint64_t size = spacing != 0 ? spacing : next.size();
      if (size == 0 || !next.has(size)) break;
      last_key = next.key();
      next = next.after(static_cast<std::size_t>(size));
    }
    return {nullptr, static_cast<std::uint32_t>(at_), static_cast<std::uint32_t>(next.at_ - at_),
            count};
  }

  /// The first spacing that gives a long run, which may take in several entries.
  [[nodiscard]] PackedRun evenly_spaced_run() const noexcept {
    for (std::size_t spacing = wire::entry_header_size + 1;
         spacing <= max_entry_spacing && has(spacing * min_packed_run); ++spacing) {
      if (after(spacing).tag() != tag()) continue;
      if (const PackedRun found = run(spacing); found.count >= min_packed_run) return found;
    }
    return {};
  }

 private:
  [[nodiscard]] std::uint64_t key() const noexcept { return bytes_.little<std::uint64_t>(at_ + 2); }

  ByteView bytes_;
  std::size_t at_;
};

}  // namespace

EntryRuns::EntryRuns(ByteView bytes, std::span<const PackedRun> noted) noexcept {
  std::size_t at = 0;
  for (const PackedRun& run : noted) {
    if (run.offset > at) search(bytes.subview(0, run.offset), at);
    runs_[count_++] = run;
    at = std::size_t{run.offset} + run.size;
  }
  if (bytes.size() > at) search(bytes, at);
}

void EntryRuns::search(ByteView bytes, std::size_t at) noexcept {
  GuessedItem item(bytes, at);
  for (std::size_t passed = 0; passed < max_items_passed && guesses_ < max_guesses &&
                               item.has(min_packed_run * wire::entry_header_size);) {
    PackedRun run;
    if (item.type_id() > wire::name_tag)
      run = item.is_string() ? item.run(0) : item.evenly_spaced_run();
    if (run.count >= min_packed_run) {
      Type& type = types_[guesses_++];
      type = item.is_string() ? Type{.kind = Kind::record, .fields = text_entry_fields}
                              : opaque_bytes(run.size / run.count);
      run.type = &type;
      runs_[count_++] = run;
      item = item.after(run.size);
      passed = 0;
      continue;
    }
    const std::uint64_t size = item.size();
    if (size == 0 || !item.has(size)) return;
    item = item.after(static_cast<std::size_t>(size));
    ++passed;
  }
}

}  // namespace hitchless::detail

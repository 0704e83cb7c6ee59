// The cache, and all that `StoredTypes` does with it.
#include "read/reuse/type_cache.hpp"

#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/read/document_decoder.hpp>

#include <algorithm>
#include <cstring>
#include <iterator>

namespace hitchless::detail {
namespace {

constexpr std::size_t tag_size = sizeof wire::define_tag;

bool starts_with_run(ByteView rest, std::span<const std::byte> run) noexcept {
  if (rest.size() < run.size()) return false;
  const bool goes_on = rest.size() - run.size() >= tag_size &&
                       rest.little<std::uint16_t>(run.size()) == wire::define_tag;
  return !goes_on && std::memcmp(rest.span().data(), run.data(), run.size()) == 0;
}

/// Not a hash of the definitions, which whoever sent them could make collide. The address sets
/// apart the copies of Hitchless in one process.
std::uint32_t origin_for_run() noexcept {
  static constinit std::atomic<std::uint32_t> count{0};
  return (count.fetch_add(2, std::memory_order_relaxed) +
          scatter(detail::bit_cast<std::uintptr_t>(&count), 0)) |
         1U;
}

}  // namespace

const TypeCache::Run* TypeCache::find(const StoredTypes::Lineage& after, ByteView rest) noexcept {
  // Nothing follows the newest yet, so a section searches in vain only once.
  if (after.run == last_serial_) return nullptr;
  for (std::size_t left = runs_.size(); left != 0; --left) {
    if (next_ >= runs_.size()) next_ = 0;
    const Run& run = runs_[next_++];
    if (run.after == after && starts_with_run(rest, run.bytes)) return &run;
  }
  return nullptr;
}

std::uint64_t TypeCache::add(const StoredTypes::Lineage& after, std::span<const std::byte> bytes,
                             std::span<const Shared<StoredTypes::Defined>> types) noexcept {
  const std::uint64_t serial = ++last_serial_;
  if (types.size() > max_kept_types || bytes.size() > max_kept_definitions) return serial;
  if (type_count_ + types.size() > max_kept_types || size_ + bytes.size() > max_kept_definitions) {
    runs_.truncate(0);
    type_count_ = size_ = 0;
  }
  Run run{after, serial, bytes, Vector<Shared<StoredTypes::Defined>>(runs_.allocator())};
  if (!run.types.reserve(types.size())) return serial;
  for (const auto& type : types) static_cast<void>(run.types.push_back(type));
  if (runs_.push_back(std::move(run))) {
    type_count_ += types.size();
    size_ += bytes.size();
  }
  return serial;
}

bool StoredTypes::begin_again(TypeCache& cache, std::uint32_t section_data_version,
                              const StoredTypes* earlier) noexcept {
  cache_ = &cache;
  // A type only ever follows the same others, so the last one vouches for all before it.
  const std::size_t wanted = earlier != nullptr ? earlier->count() : 0;
  std::size_t kept = std::min(resolved_, wanted);
  if (kept != 0 && defined_[kept - 1].get() != earlier->defined_[kept - 1].get()) kept = 0;
  defined_.truncate(kept);
  by_id_.truncate(wire::first_defined_type + kept);
  resolved_ = kept;
  if (!add_builtins()) return false;
  if (earlier == nullptr) {
    lineage_ = {0, section_data_version, data_version()};
    free_tables_ = definitions_size_ = 0;
    return true;
  }
  HITCHLESS_ASSERT(earlier->lineage_.data_version == section_data_version);
  lineage_ = earlier->lineage_;
  free_tables_ = earlier->free_tables_;
  definitions_size_ = earlier->definitions_size_;
  return adopt(earlier->defined_.span().subspan(kept));
}

bool StoredTypes::adopt(std::span<const Shared<Defined>> types) noexcept {
  for (const auto& defined : types) {
    if (!defined_.push_back(defined) || !by_id_.push_back(&defined->type)) return false;
    ++resolved_;
  }
  return true;
}

Result<bool> StoredTypes::recall(ByteScanner& in, const Limits& limits) noexcept {
  const TypeCache::Run* run = cache_->find(lineage_, in.rest());
  // Near the limit, `define` says exactly what counts.
  if (run == nullptr || count() + run->types.size() > max_types(limits)) return false;
  if (!adopt(run->types.span())) return out_of_memory();
  for (const auto& defined : run->types) {
    if (defined->type.is_table && free_tables_ != wire::free_tables) ++free_tables_;
  }
  lineage_.run = run->serial;
  definitions_size_ += tag_size + run->bytes.size();
  in.skip(run->bytes.size());
  return true;
}

bool StoredTypes::remember(std::span<const Shared<Defined>> fresh) noexcept {
  Bytes& copy = fresh.front()->run_bytes;
  if (!copy.reserve(run_.size()) || !copy.append(run_.span())) return false;
  const auto move_to_copy = [&](std::string_view& name) {
    const auto offset = name.empty() ? 0 : std::distance(run_.text().data(), name.data());
    name = ByteView(copy.span()).subview(static_cast<std::size_t>(offset), name.size()).text();
  };
  const std::uint32_t origin = origin_for_run();
  for (const auto& defined : fresh) {
    defined->type.origin = origin;
    move_to_copy(defined->type.name);
    for (Field& field : defined->fields) move_to_copy(field.name);
  }
  lineage_.run = cache_->add(lineage_, copy.span(), fresh);
  definitions_size_ += tag_size + copy.size();
  return true;
}

}  // namespace hitchless::detail

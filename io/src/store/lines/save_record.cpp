#include "store/lines/save_record.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/fields.hpp>
#include <hitchless/io/message.hpp>

#include <algorithm>

namespace hitchless::detail::store {

HITCHLESS_FIELDS(RunPoint, run, depth)

namespace {

/// No store writes more, and a file that claims more must not make comparing slow.
constexpr std::size_t most_points = 128;

void write_points(Writer& out, const Key& key, const std::vector<RunPoint>& points) {
  if (!points.empty()) out.write(key, points);
}

std::vector<RunPoint> read_points(const Reader& in, const Key& key) {
  std::vector<RunPoint> points;
  for (const Value stored : in.value(key).elements()) {
    if (points.size() == most_points) break;
    points.push_back(stored.get(RunPoint()));
  }
  return points;
}

Lineage read_lineage(const Reader& in) {
  Lineage lineage{.self = {in.get("run", std::uint64_t{0}), in.get("depth", std::uint32_t{0})},
                  .ancestors = read_points(in, "ancestors"),
                  .left = read_points(in, "left"),
                  .seen = read_points(in, "seen"),
                  .passed = read_points(in, "passed"),
                  .demands = {in.get("max_depth", UINT32_MAX), in.get("max_elements", UINT32_MAX),
                              in.get("codec", std::uint8_t{0})}};
  const auto replaces = in.get("replaces", std::span<const std::byte>());
  const auto id = std::as_writable_bytes(std::span(lineage.replaces.bytes));
  if (replaces.size() == id.size()) std::copy(replaces.begin(), replaces.end(), id.begin());
  return lineage;
}

}  // namespace

bool includes(std::span<const RunPoint> points, const RunPoint& point) noexcept {
  return std::any_of(points.begin(), points.end(),
                     [&](const RunPoint& each) { return each.includes(point); });
}

std::uint64_t run_of(const SaveId& id) noexcept {
  std::uint64_t run = 0;
  for (const std::uint8_t byte : std::span(id.bytes).first<8>()) run = (run << 8U) | byte;
  return run;
}

Result<std::vector<std::byte>> encode_lineage(const Lineage& lineage, Allocator* allocator) {
  MessageEncoder encoder({.allocator = allocator});
  const auto body = encoder.encode([&](Writer& out) {
    out.write("run", lineage.self.run);
    out.write("depth", lineage.self.depth);
    write_points(out, "ancestors", lineage.ancestors);
    write_points(out, "left", lineage.left);
    write_points(out, "seen", lineage.seen);
    write_points(out, "passed", lineage.passed);
    if (lineage.replaces) out.write("replaces", std::as_bytes(std::span(lineage.replaces.bytes)));
    out.write("max_depth", lineage.demands.max_depth);
    out.write("max_elements", lineage.demands.max_elements);
    out.write("codec", lineage.demands.codec);
  });
  HITCHLESS_TRY(body);
  return std::vector<std::byte>(body->begin(), body->end());
}

Result<SaveRecord> SaveRecord::of(const Metadata& metadata, Allocator* allocator) {
  SaveRecord record{metadata.id,   metadata.kind,         metadata.sequence,
                    metadata.time, metadata.data_version, metadata.playthrough};
  const Result<Document> stored = decode_message(metadata.lineage, {}, allocator);
  if (!stored && stored.error().code() == ErrorCode::out_of_memory) return stored.error();
  record.has_lineage = stored && stored->root().contains("run");
  if (record.has_lineage) {
    record.lineage = read_lineage(stored->root());
  } else {
    record.lineage.self = {run_of(metadata.id), 0};
    if (metadata.parent) record.lineage.ancestors.push_back({run_of(metadata.parent), 0});
  }
  return record;
}

bool SaveRecord::descends_from(const SaveRecord& other) const noexcept {
  return lineage.self.includes(other.lineage.self) ||
         includes(lineage.ancestors, other.lineage.self);
}

std::uint32_t SaveRecord::saves_since_parting(const SaveRecord& other) const noexcept {
  std::uint32_t shared = 0;
  const auto compare = [&](const RunPoint& mine) {
    const auto meet = [&](const RunPoint& theirs) {
      if (theirs.run == mine.run) shared = std::max(shared, std::min(mine.depth, theirs.depth));
    };
    meet(other.lineage.self);
    std::for_each(other.lineage.ancestors.begin(), other.lineage.ancestors.end(), meet);
  };
  compare(lineage.self);
  std::for_each(lineage.ancestors.begin(), lineage.ancestors.end(), compare);
  return lineage.self.depth - std::min(shared, lineage.self.depth);
}

}  // namespace hitchless::detail::store

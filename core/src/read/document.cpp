#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/document.hpp>

#include <algorithm>

#include "read/document_builder.hpp"

namespace hitchless {
namespace detail {
namespace {

void sort_names(Vector<RecordedName>& names) {
  std::sort(names.begin(), names.end(), [](const RecordedName& a, const RecordedName& b) {
    return a.key != b.key ? a.key < b.key : a.name.compare(b.name) < 0;
  });
  const auto all = names.span();
  const auto end = std::unique(all.begin(), all.end(), [](const auto& a, const auto& b) {
    return a.key == b.key && a.name == b.name;
  });
  names.truncate(static_cast<std::size_t>(end - all.begin()));
}

/// On failure `bytes` keeps only its whole top-level entries.
Result<Document> parse_or_trim(Bytes& bytes, std::uint32_t data_version, const Limits& limits) {
  return DocumentBuilder(bytes.allocator(), data_version, limits).finish(bytes);
}

}  // namespace

Result<void> check_decoded_size(std::uint64_t size, const Limits& limits) noexcept {
  if (size <= limits.max_decoded_size && size <= wire::max_section_size) return {};
  return Error(ErrorCode::limit_exceeded,
               {"a section of ", size, " bytes is past max_decoded_size"});
}

DocumentBuilder::DocumentBuilder(Allocator* allocator, std::uint32_t data_version,
                                 const Limits& limits) noexcept
    : data_(Counted::make<DocumentData>(allocator, allocator)), limits_(limits) {
  if (!data_) return;
  data_->begin(data_version);
  parser_.emplace(*data_, limits, Parser::Memory(allocator));
}

Result<void> DocumentBuilder::advance(std::span<const std::byte> leading,
                                      std::size_t size) noexcept {
  HITCHLESS_TRY(check_decoded_size(size, limits_));
  if (!parser_) return out_of_memory();
  data_->set_bytes(leading);
  return parser_->run(size);
}

Result<Document> DocumentBuilder::finish(Bytes& whole) noexcept {
  if (const auto parsed = advance(whole.span(), whole.size()); !parsed) {
    whole.truncate(parser_ ? parser_->whole_size() : 0);
    return parsed.error();
  }
  data_->content = std::move(whole);
  data_->finish();
  return Document(std::move(data_));
}

const DocumentData& DocumentData::of(const Document& document) noexcept {
  const Reader root = document.root();
  return of(*place_of(root).index);
}

void DocumentData::begin(std::uint32_t version) noexcept {
  data_version = version;
  table_seed = detail::bit_cast<std::uintptr_t>(this) * 0xC2B2AE3D27D4EB4FULL;
  has_losses.store(false, std::memory_order_relaxed);
  set_tables({}, {}, {}, {});
  content.truncate(0);
  node_list.truncate(0);
  entry_list.truncate(0);
  part_list.truncate(0);
  wide_list.truncate(0);
  tables.truncate(0);
  names.truncate(0);
  graph_loads.clear();
  objects.truncate(0);
  objects_apart.truncate(0);
}

void DocumentData::finish() noexcept {
  if (!names.empty()) sort_names(names);
  set_tables(node_list.span(), entry_list.span(), part_list.span(), stored_types.by_id());
}

Position DocumentData::walk_to_member(const Type& owner, Position at,
                                      std::uint32_t member) const noexcept {
  std::uint32_t passed = 0;
  if (is_wide(owner) && member >= checkpoint_interval) {
    const auto all = wide_list.span();
    auto found = static_cast<std::size_t>(
        std::partition_point(all.begin(), all.end(),
                             [&](const WideValue& value) { return value.offset < at.offset; }) -
        all.begin());
    // Values that share a start lie directly inside one another, so their types differ.
    while (wide_list[found].type != owner.id) ++found;
    const std::uint32_t checkpoint = member / checkpoint_interval;
    at = entry_list[wide_list[found].first_checkpoint + checkpoint - 1].at;
    passed = checkpoint * checkpoint_interval;
  }
  for (; passed < member; ++passed) at = skip(*this, member_type(owner, passed), at);
  return at;
}

std::size_t type_count(const Document& document) noexcept {
  return DocumentData::of(document).stored_types.count();
}

Result<Document> parse_document(Bytes bytes, std::uint32_t data_version, const Limits& limits) {
  return parse_or_trim(bytes, data_version, limits);
}

Result<Document> parse_document_prefix(Bytes bytes, std::uint32_t data_version,
                                       const Limits& limits) {
  auto whole = parse_or_trim(bytes, data_version, limits);
  if (whole || whole.error().code() != ErrorCode::damaged) return whole;
  return parse_or_trim(bytes, data_version, limits);
}

}  // namespace detail

Reader Document::root(const ReadOptions& options) const& {
  return Reader({data_.get(), detail::builtin_type(Kind::scope), {}, options, data_->data_version});
}

std::uint32_t Document::data_version() const noexcept { return data_->data_version; }

std::size_t Document::size() const noexcept { return data_->bytes.size(); }

}  // namespace hitchless

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/contents_names.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include "compare/object_graph.hpp"

namespace hitchless {
namespace detail::comparing {
namespace {

Result<std::uint64_t> term_of_section(const Reader& section, KeyId id, Sort sort) noexcept {
  const Place& root = place_of(section);
  Digester digester(root.index);
  const ObjectGraph graph(root, digester);
  if (graph.ran_out_of_memory()) return out_of_memory();
  std::uint64_t word = digester.word_of(root) + graph.word();
  if (id == id_of(contents_section)) {
    const KeyId key = id_of(contents_names);
    if (const Place names = find_member(root, key).place; names.type != nullptr)
      word -= digester.term_of(names, key);
  }
  return mix(word + salt_of(id, sort));
}

}  // namespace
}  // namespace detail::comparing

Result<std::uint64_t> Save::state_hash() const {
  using namespace detail::comparing;
  HITCHLESS_TRY(data_of(*this)->check_sections_are_known());
  // Its sort keeps the root apart from section 0.
  auto hash = term_of_section(root(), no_key, Sort::elements);
  HITCHLESS_TRY(hash);
  for (const Section& section : sections()) {
    if (section.id() == detail::times_section) continue;
    // A save keeps what it decodes, which is only worth it where that takes little more memory.
    const bool is_compressed = section.stored_size() < section.size();
    const auto document = is_compressed ? section.decode() : section_document(section.id());
    HITCHLESS_TRY(document);
    const auto term = term_of_section(document->root(), detail::id_of(section.id()), Sort::members);
    HITCHLESS_TRY(term);
    *hash += *term;
  }
  return hash;
}

}  // namespace hitchless

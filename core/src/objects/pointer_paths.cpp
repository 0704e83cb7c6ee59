#include "objects/pointer_paths.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <vector>

#include "base/key_text.hpp"

namespace hitchless::detail {

void PointerPaths::clear() noexcept {
  pointers_.truncate(0);
  members_.truncate(0);
  entries_.truncate(0);
  names_.truncate(0);
}

bool PointerPaths::end_entry(std::uint32_t depth, KeyView key, const Type& type) noexcept {
  if (pointers_.empty()) return true;
  return entries_.push_back({key.id, &type, depth, static_cast<Id>(pointers_.size()), names_.size(),
                             key.name.size()}) &&
         names_.append(std::span(key.name.data(), key.name.size()));
}

void PointerPaths::append_path(std::string& path, Id id) const {
  const Pointer& pointer = pointers_[id - 1];
  const auto append = [&](std::string_view step) {
    path.append(path.empty() ? "" : "/").append(step);
  };
  const Type* type =
      pointer.holder.type != nullptr ? pointer.holder.type : builtin_type(Kind::scope);
  for (std::uint32_t at = pointer.first; at != pointer.end && type != nullptr; ++at) {
    const std::uint32_t member = members_[at];
    if (type->kind == Kind::scope) {
      const std::uint32_t depth = pointer.holder.depth + (at - pointer.first);
      const auto* entry = std::find_if(entries_.begin(), entries_.end(), [&](const auto& one) {
        return one.depth == depth && one.last_pointer >= id;
      });
      if (entry == entries_.end()) continue;
      type = entry->type;
      const auto name = names_.span().subspan(entry->name_start, entry->name_size);
      if (!is_owner(*type)) append(KeyText({entry->key, {name.data(), name.size()}}));
    } else if (type->kind == Kind::record && member < type->fields.size()) {
      append(KeyText({type->fields[member].key, type->fields[member].name}));
      type = type->fields[member].type;
    } else {
      // A part of a range counts from its own start.
      if (type->kind == Kind::array || type->kind == Kind::fixed_array)
        append(type->is_range ? "*" : std::to_string(member));
      type = type->element;
    }
  }
  if (type == nullptr || type->kind != Kind::reference) append("...");
}

Error PointerPaths::within_path(Id id, const Error& error) const noexcept {
  if (id == 0) return error;
  const auto spelled = without_exceptions([&]() -> Result<void> {
    std::vector<Id> way;
    for (Id one = id; one != 0; one = pointers_[one - 1].holder.pointer) way.push_back(one);
    // Of a long chain, both ends tell enough.
    constexpr std::size_t shown = 8;
    std::string path;
    for (std::size_t i = 0; i < way.size(); ++i) {
      if (i == shown && way.size() > 2 * shown) {
        path += "/(" + std::to_string(way.size() - (2 * shown)) + " more)";
        i = way.size() - shown;
      }
      append_path(path, way[way.size() - 1 - i]);
    }
    return error.within({path});
  });
  return spelled.error();
}

}  // namespace hitchless::detail

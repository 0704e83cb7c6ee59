#include <hitchless/core/detail/container/contents_names.hpp>
#include <hitchless/json.hpp>

namespace hitchless::json {

SaveNames::SaveNames(const Save& save, const KeyNames* more)
    : names_(hitchless::detail::names_in_contents(save)), more_(more) {}

std::string_view SaveNames::find(std::uint64_t hash) const {
  if (const auto found = names_.find(hash); found != names_.end()) return found->second;
  return more_ != nullptr ? more_->find(hash) : std::string_view();
}

}  // namespace hitchless::json

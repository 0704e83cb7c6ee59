#include <hitchless/scene/tree.hpp>

#include <algorithm>
#include <random>

namespace hitchless {

ObjectId ObjectId::generate() {
  std::random_device device;
  return {std::uniform_int_distribution<std::uint64_t>(1, first_runtime - 1)(device)};
}

RenewedIds::RenewedIds(std::vector<Change> changes) : changes_(std::move(changes)) {
  std::sort(changes_.begin(), changes_.end(),
            [](const Change& a, const Change& b) { return a.from < b.from; });
}

ObjectId RenewedIds::operator()(ObjectId old) const noexcept {
  const auto found =
      std::lower_bound(changes_.begin(), changes_.end(), old,
                       [](const Change& change, ObjectId id) { return change.from < id; });
  return found != changes_.end() && found->from == old ? found->to : old;
}

}  // namespace hitchless

// What a player waits for with the default settings: a save until it is durable, and a load.
#include "contenders/hitchless_contender.hpp"

namespace bench {
namespace {

template <class T>
using DescribedInFolder = InFolder<T>;

const bool added_files = add_through_files<DescribedInFolder>("hitchless") &&
                         add<reference_workload, InFolder<reference::Entity, PerKey>>(
                             "hitchless_per_key", through_files);

}  // namespace
}  // namespace bench

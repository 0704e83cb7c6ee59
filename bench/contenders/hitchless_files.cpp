// What a player waits for with the default settings: a save until it is durable, and a load.
#include "contenders/hitchless_contender.hpp"
#include "scratch_folder.hpp"

namespace bench {
namespace {

/// Each save overwrites the slot, and so keeps a backup.
template <class T, class Way = Described>
class InFolder {
 public:
  explicit InFolder(const std::vector<T>& data)
      : store_(checked(hitchless::SaveStore::open(
            folder_.path(), options_for(Stored<T, Way>::file_of(data).size())))) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    hitchless::SaveTicket ticket;
    watch.time([&] {
      ticket = store_.save("slot", [&](hitchless::Writer& out) { Way::write(out, data); });
      checked(ticket.wait());
    });
    require(ticket.stats().pool_growth == 0, "the pool was too small");
    return static_cast<std::size_t>(ticket.stats().stored_bytes);
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    watch.time([&] { read_items(checked(store_.load("slot")), out); });
  }

 private:
  ScratchFolder folder_;
  hitchless::SaveStore store_;
};

template <class T>
using DescribedInFolder = InFolder<T>;

const bool added_files = add_through_files<DescribedInFolder>("hitchless") &&
                         add<reference_workload, InFolder<reference::Entity, PerKey>>(
                             "hitchless_per_key", through_files);

}  // namespace
}  // namespace bench

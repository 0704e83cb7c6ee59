// error: whose elements its description leaves out
#include <hitchless/hitchless.hpp>

#include <vector>

struct Patrol : std::vector<int> {
  int next_stop = 0;
};
HITCHLESS_FIELDS(Patrol, next_stop)

void save(hitchless::Writer& out, const Patrol& patrol) { out.write("patrol", patrol); }

// error: may have more state than its elements
#include <hitchless/core/reader.hpp>

#include <vector>

struct Patrol : std::vector<int> {
  std::size_t next_stop = 0;
};

bool load(const hitchless::Reader& in, Patrol& patrol) { return in.read("patrol", patrol); }

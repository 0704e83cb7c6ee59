// error: may have more state than its elements
#include <hitchless/writer.hpp>

#include <vector>

struct Heights {
  using value_type = float;
  std::size_t columns = 0;
  std::vector<float> samples;

  auto begin() const { return samples.begin(); }
  auto end() const { return samples.end(); }
  std::size_t size() const { return samples.size(); }
};

void save(hitchless::Writer& out, const Heights& heights) { out.write("heights", heights); }

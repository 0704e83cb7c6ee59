// error: Include <hitchless/standard_types.hpp>
#include <hitchless/writer.hpp>

#include <stack>

void save(hitchless::Writer& out, const std::stack<int>& moves) { out.write("moves", moves); }

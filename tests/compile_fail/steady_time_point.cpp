// error: means nothing in another run
#include <hitchless/writer.hpp>

#include <chrono>

void save(hitchless::Writer& out) { out.write("started", std::chrono::steady_clock::now()); }

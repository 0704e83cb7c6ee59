// error: message() const&& = delete
#include <hitchless/core/result.hpp>

hitchless::Result<int> attempt();

std::string_view why() { return attempt().error().message(); }

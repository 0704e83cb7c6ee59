// error: name() const&& = delete
#include <hitchless/core/key.hpp>

std::string_view name(std::string_view text) { return hitchless::Key::from(text).name(); }

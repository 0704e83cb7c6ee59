// error: root(const ReadOptions& options = {}) const&& = delete
#include <hitchless/core/document.hpp>

hitchless::Document decode();

hitchless::Reader dangling() { return decode().root(); }

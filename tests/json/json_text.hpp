// JSON as strings, for tests.
#pragma once

#include <hitchless/json.hpp>

#include <string>

namespace hitchless::test {

inline Result<Save> packed(std::string_view text) {
  return json::pack(std::as_bytes(std::span(text)));
}

/// Ends the program, with the error's message, if dumping fails.
template <class Dumpable>
std::string dumped(const Dumpable& dumpable) {
  struct Text final : Sink {
    Result<void> append(std::span<const std::byte> bytes) override {
      text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      return {};
    }
    std::string text;
  } sink;
  if (const auto written = json::dump(sink, dumpable); !written) {
    detail::misused_result(&written.error());
  }
  return sink.text;
}

}  // namespace hitchless::test

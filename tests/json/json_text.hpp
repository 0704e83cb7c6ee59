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

inline std::string values_of(const Save& save) {
  std::string text = dumped(as_value(save.root()));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

inline std::string problem_with(std::string_view text) {
  const auto save = packed(text);
  return save ? "none" : std::string(save.error().message());
}

inline std::string problem_with_values(const std::string& values) {
  return problem_with(
      R"({"$hitchless": 1, "root": {"types": {"P": {"fields": {"x": "u8"}}}, "values":)"
      "\n" +
      values + "}}");
}

}  // namespace hitchless::test

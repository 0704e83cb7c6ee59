// Saves a value as one type and loads it as another, with a report.
#pragma once

#include <hitchless/core/load_report.hpp>

#include "support/section.hpp"

namespace hitchless::test {

/// A section that holds `value` under the key "v".
template <class W = Writer, class T>
Document holding(const T& value, const SectionSettings& settings = {}) {
  return written<W>([&](W& out) { out.write("v", value); }, settings);
}

template <class T>
struct Reloaded {
  T value;
  bool accepted = false;
  std::string report;
};

template <class T>
Reloaded<T> reload(const Document& document, T into, ReadOptions options = {}) {
  LoadReport report;
  options.report = &report;
  const bool accepted = document.root(options).read("v", into);
  return {std::move(into), accepted, report.text()};
}

/// What a `To` that starts as `into` becomes when it loads `value`.
template <class To, class From>
Reloaded<To> load_as(const From& value, To into = {}) {
  return reload(holding(value), std::move(into));
}

}  // namespace hitchless::test

// What the tests of the state hash and of differences share.
#pragma once

#include <gtest/gtest.h>

#include <hitchless/compare.hpp>
#include <hitchless/io/streams.hpp>

#include <string>
#include <vector>

namespace hitchless::test {

using Lines = std::vector<std::string>;

template <std::invocable<Writer&> Write>
Save state_written_by(const Write& write) {
  return *snapshot({.record_names = true}, [&](Capture& capture) { write(capture.root()); });
}

/// A save that holds `value` under the key "v".
template <class T>
Save state_of(const T& value) {
  return state_written_by([&](Writer& out) { out.write("v", value); });
}

/// Also checks that there are none exactly when the hashes are equal.
inline Lines lines_between(const Save& before, const Save& after, std::size_t most = 100) {
  Lines lines;
  for (const Difference& difference : *differences(before, after, {.most = most}))
    lines.push_back(to_string(difference));
  EXPECT_EQ(lines.empty(), *before.state_hash() == *after.state_hash());
  return lines;
}

template <class A, class B = A>
Lines changes(const A& before, const B& after) {
  return lines_between(state_of(before), state_of(after));
}

template <class A, class B = A>
bool same_state(const A& a, const B& b) {
  return changes(a, b).empty();
}

}  // namespace hitchless::test

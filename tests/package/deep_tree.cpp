// The deepest tree that the default limits let a game save also loads, into a struct that has
// changed. In WebAssembly that takes more than the default stack, which the target must bring.
#include <hitchless/hitchless.hpp>

#include <cstdint>
#include <iostream>
#include <vector>

namespace before {
struct Node {
  int value = 1;
  std::vector<Node> children;
};
HITCHLESS_FIELDS(Node, value, children)
}  // namespace before

namespace after {
struct Node {
  std::vector<Node> children;
  double value = 0;
  int added = 0;
};
HITCHLESS_FIELDS(Node, children, value, added)
}  // namespace after

int main() {
  // A struct and a vector for each generation.
  const std::uint32_t generations = (hitchless::Limits().max_depth / 2) - 1;
  before::Node tree;
  before::Node* last = &tree;
  for (std::uint32_t count = 1; count < generations; ++count) last = &last->children.emplace_back();

  const auto save = hitchless::snapshot([&](hitchless::Writer& out) { out.write("tree", tree); });
  if (!save) {
    std::cerr << save.error().message() << '\n';
    return 1;
  }
  hitchless::LoadReport report;
  after::Node loaded;
  if (!save->root({.report = &report}).read("tree", loaded)) return 1;

  double sum = loaded.value;
  for (const after::Node* node = &loaded; !node->children.empty(); node = node->children.data()) {
    sum += node->children[0].value;
  }
  std::cout << "Loaded " << sum << " of " << generations << " generations\n";
  return sum == generations ? 0 : 1;
}

// Random graphs come back with their shape, in any order of reading, and as changed types.
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>

#include "core/objects/creatures.hpp"

namespace hitchless::random_graphs {

using graphs::Census;

/// A node has its part's id.
struct Node;
struct Part {
  std::int32_t id = 0;
  Node* whole = nullptr;
  Census census;
};
HITCHLESS_FIELDS(Part, id, whole)

struct Node {
  std::shared_ptr<Node> removed;
  std::int32_t id = 0;
  std::vector<std::shared_ptr<Node>> children;
  std::weak_ptr<Node> peer;
  const Part* borrowed = nullptr;
  std::unique_ptr<Part> part;
  std::shared_ptr<graphs::Effect> effect;
};
HITCHLESS_FIELDS(Node, removed, id, children, peer, borrowed, part, effect)

struct LaterNode;
struct LaterPart {
  std::weak_ptr<LaterNode> whole;
  std::int64_t id = 0;
  Census census;
};
HITCHLESS_FIELDS(LaterPart, whole, id)

struct LaterNode {
  std::shared_ptr<graphs::Burn> effect;
  std::shared_ptr<const LaterPart> part;
  LaterPart* borrowed = nullptr;
  LaterNode* peer = nullptr;
  std::string added;
  std::deque<std::shared_ptr<LaterNode>> children;
  std::int64_t id = 0;
};
HITCHLESS_FIELDS(LaterNode, effect, part, borrowed, peer, added, children, id)

template <class N>
using Lists = std::array<std::vector<std::shared_ptr<N>>, 3>;

/// Owners only lead to later nodes, so that it can be freed. Each node is in a list or is a child.
Lists<Node> make_graph(std::mt19937& random) {
  const auto below = [&](std::size_t count) { return static_cast<std::size_t>(random() % count); };
  std::vector<std::shared_ptr<Node>> nodes(1 + below(120));
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i] = std::make_shared<Node>();
    nodes[i]->id = static_cast<std::int32_t>(i);
    if (below(3) == 0) continue;
    nodes[i]->part = std::make_unique<Part>(Part{nodes[i]->id, nodes[i].get(), {}});
  }
  const std::array<std::shared_ptr<graphs::Burn>, 3> effects{
      nullptr, std::make_shared<graphs::Burn>(), std::make_shared<graphs::Burn>()};
  const std::size_t reach = 1 + below(4);
  const std::size_t sparseness = 1 + below(6);
  Lists<Node> lists;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Node& node = *nodes[i];
    if (i == 0 || below(20) == 0) lists[below(3)].push_back(nodes[i]);
    if (i != 0) nodes[i - 1 - below(std::min(i, reach))]->children.push_back(nodes[i]);
    if (i != 0 && below(sparseness) == 0) nodes[below(i)]->children.push_back(nodes[i]);
    if (i != 0 && below(4) == 0) nodes[below(i)]->removed = nodes[i];
    if (below(sparseness) == 0) node.peer = nodes[below(nodes.size())];
    if (below(sparseness) == 0) node.borrowed = nodes[below(nodes.size())]->part.get();
    node.effect = effects[below(3)];
  }
  return lists;
}

template <class T>
const void* address_in(const T& pointer) {
  if constexpr (requires { pointer.lock(); }) {
    return pointer.lock().get();
  } else {
    return std::to_address(pointer);
  }
}

/// The ids, and for each pointer the turn at which its target was first met.
template <class N>
std::vector<std::int64_t> shape_of(const Lists<N>& lists) {
  std::vector<std::int64_t> shape;
  std::map<const void*, std::int64_t> turns{{nullptr, 0}};
  const auto note = [&](const auto& pointer) {
    shape.push_back(turns.emplace(address_in(pointer), std::ssize(turns)).first->second);
  };
  std::vector<const N*> nodes;
  std::map<const N*, bool> is_listed;
  const auto note_all = [&](const auto& owners) {
    shape.push_back(std::ssize(owners));
    for (const auto& owner : owners) {
      note(owner);
      if (!std::exchange(is_listed[owner.get()], true)) nodes.push_back(owner.get());
    }
  };
  for (const auto& list : lists) note_all(list);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const N& node = *nodes[i];
    shape.insert(shape.end(), {node.id, node.part ? node.part->id : -1, node.effect.use_count()});
    note(node.peer);
    note(node.borrowed);
    note(node.part);
    note(node.effect);
    if (node.part) note(node.part->whole);
    note_all(node.children);
  }
  return shape;
}

template <class N>
std::vector<std::int64_t> loaded_shape(const Reader& in, std::mt19937& random) {
  Lists<N> lists;
  const std::size_t first = random() % 3;
  for (std::size_t i = first; i < first + 3; ++i)
    EXPECT_TRUE(in.read(Key::number(i % 3), lists[i % 3]));
  return shape_of(lists);
}

TEST(RandomGraphs, KeepTheirShape) {
  const graphs::Effects effects;
  const int before = Census::alive;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Lists<Node> lists = make_graph(random);
    test::SectionSettings settings = effects.saving();
    settings.buffer_size = std::size_t{64} << (seed % 8);
    const Document saved = test::written(
        [&](Writer& out) {
          for (std::size_t i = 0; i < 3; ++i) out.write(Key::number(i), lists[i]);
        },
        settings);
    const Document copied = test::written([&](Writer& out) {
      for (std::size_t i = 3; i != 0; --i)
        out.write(Key::number(i - 1), saved.root().value(Key::number(i - 1)));
    });
    const std::vector<std::int64_t> shape = shape_of(lists);
    for (const Document& document : {saved, copied}) {
      const Reader in = document.root(effects.loading());
      ASSERT_TRUE(loaded_shape<Node>(in, random) == shape);
      ASSERT_TRUE(loaded_shape<LaterNode>(in, random) == shape);
    }
  }
  EXPECT_EQ(Census::alive, before);
}

}  // namespace hitchless::random_graphs

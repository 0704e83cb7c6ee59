// The seeded workloads beside the reference world, each stressing another part of a serializer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reference_world.hpp"

namespace bench {

/// Plain data without padding: a serializer may copy an array of these in bulk.
struct Particle {
  reference::Vec3 position;
  reference::Vec3 velocity;
  float life = 0;
  std::uint32_t colour = 0;
  bool operator==(const Particle&) const = default;
};

/// A small object of mixed fields, where the cost per object and per level dominates.
struct Node {
  std::uint32_t id = 0;
  std::uint8_t kind = 0;
  bool enabled = false;
  std::int16_t priority = 0;
  float weight = 0;
  double value = 0;
  std::string label;
  std::vector<Node> children;
  bool operator==(const Node&) const = default;
};

/// Nothing but text, from single words to paragraphs.
struct DialogueLine {
  std::string key;
  std::string speaker;
  std::string text;
  std::vector<std::string> tags;
  bool operator==(const DialogueLine&) const = default;
};

namespace detail {

inline const char* random_word(reference::Random& random) {
  static constexpr std::array words{"the",      "gate",  "is",          "shut",   "until",  "dawn",
                                    "merchant", "of",    "northern",    "harbor", "sword",  "a",
                                    "remember", "never", "caf\xc3\xa9", "debt",   "winter", "you"};
  return words[random.below(words.size())];
}

/// Fills `node` and hangs descendants below it until `budget` nodes are used or `levels` run out.
inline void grow(Node& node, reference::Random& random, std::size_t& budget, int levels) {
  --budget;
  node.id = random.below(1'000'000);
  node.kind = static_cast<std::uint8_t>(random.below(12));
  node.enabled = random.below(4) != 0;
  node.priority = static_cast<std::int16_t>(static_cast<int>(random.below(200)) - 100);
  node.weight = random.unit();
  node.value = random.below(40'000) / 4.0;
  if (random.below(2) == 0) node.label = random_word(random);
  const std::uint32_t children = levels > 1 ? random.below(4) : 0;
  for (std::uint32_t i = 0; i < children && budget > 0; ++i) {
    grow(node.children.emplace_back(), random, budget, levels - 1);
  }
}

}  // namespace detail

inline std::vector<Particle> make_particles(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<Particle> particles(count);
  for (Particle& particle : particles) {
    particle.position = {random.unit() * 100, random.unit() * 100, random.unit() * 100};
    particle.velocity = {random.unit() - 0.5F, random.unit() - 0.5F, random.unit() - 0.5F};
    particle.life = random.unit() * 5;
    particle.colour = static_cast<std::uint32_t>(random.next());
  }
  return particles;
}

/// The roots of trees up to 16 levels deep that hold `count` nodes between them.
inline std::vector<Node> make_trees(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<Node> roots;
  while (count > 0) detail::grow(roots.emplace_back(), random, count, 16);
  return roots;
}

inline std::vector<DialogueLine> make_dialogue(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<DialogueLine> lines(count);
  for (DialogueLine& line : lines) {
    line.key = "dialogue.quest_" + std::to_string(random.below(100'000));
    line.speaker = detail::random_word(random);
    const std::uint32_t words = 3 + random.below(random.below(10) == 0 ? 200 : 30);
    for (std::uint32_t i = 0; i < words; ++i) {
      line.text.append(detail::random_word(random)).push_back(i + 1 < words ? ' ' : '.');
    }
    line.tags.resize(random.below(5));
    for (std::string& tag : line.tags) tag = detail::random_word(random);
  }
  return lines;
}

}  // namespace bench

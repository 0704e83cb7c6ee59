// The types that the tests of pointer graphs share.
#pragma once

#include <hitchless/core/type_registry.hpp>
#include <hitchless/pointers.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "support/reload.hpp"

namespace hitchless::graphs {

/// Counts the objects that have one.
struct Census {
  Census() { ++alive; }
  Census(const Census& /*other*/) { ++alive; }
  Census& operator=(const Census&) = default;
  ~Census() { --alive; }

  static inline std::atomic<int> alive = 0;
};

struct Item {
  int worth = 0;
  Census census = {};
};
HITCHLESS_FIELDS(Item, worth)

struct Creature {
  int id = 0;
  std::shared_ptr<Item> held;
  std::unique_ptr<Item> bag;
  std::shared_ptr<Creature> next;
  std::weak_ptr<Creature> enemy;
  Item* wanted = nullptr;

  /// How many follow it, by what the hook saw of the next.
  int followers = 0;
  Census census;
};

constexpr auto hitchless_describe(TypeTag<Creature> /*type*/) {
  const auto count = [](const Reader& /*in*/, Creature& self) {
    self.followers = self.next ? self.next->followers + 1 : 0;
  };
  return describe<Creature>("Creature", field("id", &Creature::id), field("held", &Creature::held),
                            field("bag", &Creature::bag), field("next", &Creature::next),
                            field("enemy", &Creature::enemy), field("wanted", &Creature::wanted),
                            after_load(count));
}

using Creatures = std::vector<std::shared_ptr<Creature>>;

inline std::shared_ptr<Item> item(int worth) { return std::make_shared<Item>(Item{worth}); }

/// With the ids 0, 1, ...
inline Creatures creatures(std::size_t count) {
  Creatures all(count);
  int id = 0;
  for (auto& one : all) (one = std::make_shared<Creature>())->id = id++;
  return all;
}

/// Each holds the next. Destroying the list frees them from the front, which takes no stack.
struct Chain {
  explicit Chain(std::size_t length) : all(creatures(length)) {
    for (std::size_t i = 1; i < length; ++i) all[i - 1]->next = all[i];
  }
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() {
    for (auto& one : all) one.reset();
  }

  Creatures all;
};

/// Frees a chain without recursion, and gives its length.
inline int unlink(std::shared_ptr<Creature> head) {
  int length = 0;
  for (; head; ++length) head = std::exchange(head->next, nullptr);
  return length;
}

struct Effect {
  virtual ~Effect() = default;
  [[nodiscard]] virtual std::string_view kind() const = 0;
  friend std::string_view hitchless_type_name(const Effect& effect) { return effect.kind(); }
};

struct Glowing {
  virtual ~Glowing() = default;
  friend std::string_view hitchless_type_name(const Glowing& /*glowing*/) { return "Burn"; }
  int glow = 0;
};

/// Effect is not its first base, so the two addresses differ.
struct Burn : Glowing, Effect, std::enable_shared_from_this<Burn> {
  [[nodiscard]] std::string_view kind() const override { return "Burn"; }
  friend std::string_view hitchless_type_name(const Burn& burn) { return burn.kind(); }
  int heat = 0;
  std::shared_ptr<Effect> then;
};
HITCHLESS_FIELDS(Burn, heat, then)

/// A registry with `Burn`.
struct Effects {
  Effects() {
    static_cast<void>(types.add<Burn, Effect, Glowing>("Burn"));
    context.add(types);
  }
  Effects(const Effects&) = delete;
  Effects& operator=(const Effects&) = delete;
  ~Effects() = default;

  [[nodiscard]] test::SectionSettings saving() const { return {.encoder = {.context = &context}}; }
  [[nodiscard]] ReadOptions loading() const { return {.context = &context}; }

  TypeRegistry types;
  Context context;
};

/// The message of the save's error, or nothing.
template <class Body>
std::string failure_of(const Body& body, const test::SectionSettings& settings = {}) {
  const auto bytes = test::encode(body, settings);
  return bytes ? "" : std::string(bytes.error().message());
}

}  // namespace hitchless::graphs

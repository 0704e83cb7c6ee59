// Registering and copying whole trees of an engine's nodes. Nothing here recurses.
#pragma once

#include <hitchless/scene/object.hpp>

#include <string>
#include <vector>

namespace hitchless {

/// What a node stores with the level. A zero id marks a node that is not saved, such as a bone.
struct Identity {
  ObjectId id = {};
  /// `renew_ids` leaves it alone, as suits a player that is the same object in every level.
  bool locked = false;
};

/// Old ids and their replacements, for mending the references inside a copy.
class RenewedIds {
 public:
  struct Change {
    ObjectId from;
    ObjectId to;
  };

  explicit RenewedIds(std::vector<Change> changes);

  /// An id that was not renewed is returned as it is.
  [[nodiscard]] ObjectId operator()(ObjectId old) const noexcept;

 private:
  std::vector<Change> changes_;
};

namespace detail {

template <class Node>
concept TreeNode = requires(Node& node) {
  { SceneTraits<Node>::identity(node) } -> std::same_as<hitchless::Identity&>;
  SceneTraits<Node>::children(node).begin();
};

/// Parents first, children in their order. `visit(node, state)` gets a copy of the state that it
/// left for the node's parent, and ends the walk by returning false.
template <TreeNode Node, std::copyable State, std::predicate<Node&, State&> Visit>
void walk_tree(Node& root, State first, Visit&& visit) {
  std::vector<std::pair<Node*, State>> waiting{{&root, std::move(first)}};
  while (!waiting.empty()) {
    auto next = std::move(waiting.back());
    waiting.pop_back();
    if (!visit(*next.first, next.second)) return;
    std::size_t low = waiting.size();
    for (auto&& child : SceneTraits<Node>::children(*next.first)) {
      if constexpr (std::convertible_to<decltype(child), Node&>) {
        waiting.emplace_back(&child, next.second);
      } else {
        waiting.emplace_back(&*child, next.second);
      }
    }
    for (std::size_t high = waiting.size(); low + 1 < high;) waiting[low++].swap(waiting[--high]);
  }
}

}  // namespace detail

/// Calls `enroll(node, options)` for every node that has an id, active or not, parents first. It
/// registers the node, keeps the registration and returns a `Result<void>`; the first error ends
/// the walk. `options` holds the id, the nearest saved ancestor or else `parent`, and as socket the
/// names of the unsaved nodes between them, joined by '/'.
template <detail::TreeNode Node, std::invocable<Node&, const ObjectOptions&> Enroll>
Result<void> collect(Node& root, Enroll&& enroll, ObjectId parent = {}) {
  struct Ancestry {
    ObjectId parent;
    std::string socket;
  };
  Result<void> status;
  detail::walk_tree(root, Ancestry{parent, {}}, [&](Node& node, Ancestry& above) {
    if (const ObjectId id = SceneTraits<Node>::identity(node).id) {
      status =
          enroll(node, ObjectOptions{.id = id, .parent = above.parent, .socket = above.socket});
      above = {id, {}};
    } else if constexpr (detail::HasName<Node>) {
      if (!above.socket.empty()) above.socket += '/';
      above.socket += SceneTraits<Node>::name(node);
    }
    return static_cast<bool>(status);
  });
  return status;
}

/// Gives a copied tree, not yet registered, the ids that `make_id()` returns: `ObjectId::generate`
/// in an editor, `World::new_id` in a game. Unsaved and locked nodes keep theirs.
template <detail::TreeNode Node, std::invocable MakeId>
RenewedIds renew_ids(Node& root, MakeId&& make_id) {
  std::vector<RenewedIds::Change> changes;
  detail::walk_tree(root, 0, [&](Node& node, int /*state*/) {
    Identity& identity = SceneTraits<Node>::identity(node);
    if (identity.id && !identity.locked) {
      changes.push_back({identity.id, make_id()});
      identity.id = changes.back().to;
    }
    return true;
  });
  return RenewedIds(std::move(changes));
}

}  // namespace hitchless

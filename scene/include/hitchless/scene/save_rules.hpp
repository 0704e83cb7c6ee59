// What is saved of an object, in which kind of save.
#pragma once

#include <hitchless/core/key.hpp>

#include <initializer_list>
#include <optional>
#include <vector>

namespace hitchless {

namespace detail {

class Rules;

}  // namespace detail

/// A kind of save. A game makes its own with `custom_mode`.
enum class SaveMode : std::uint32_t {
  normal = 0,
  /// What `Scene::send` carries into another scene.
  travel = 1,
};

[[nodiscard]] constexpr SaveMode custom_mode(std::uint16_t number) noexcept {
  return static_cast<SaveMode>(0x10000U + number);
}

enum class Space : std::uint8_t { local, world };

/// Chooses components by key, or children by name or by `Key::number(id.value)`. The default lets
/// everything pass.
class Filter {
 public:
  Filter() = default;

  [[nodiscard]] static Filter only(std::initializer_list<Key> keys) { return {keys, true}; }
  [[nodiscard]] static Filter except(std::initializer_list<Key> keys) { return {keys, false}; }
  [[nodiscard]] static Filter none() { return only({}); }

  /// For lists that are made at run time.
  Filter& add(const Key& key) {
    listed_.push_back(detail::id_of(key));
    return *this;
  }

  [[nodiscard]] bool passes_all() const noexcept { return !passes_listed_ && listed_.empty(); }

 private:
  friend class detail::Rules;

  /// Whether something that goes by both these keys passes.
  [[nodiscard]] bool passes(detail::KeyId key, detail::KeyId alias) const noexcept {
    for (const detail::KeyId& listed : listed_) {
      if (listed == key || listed == alias) return passes_listed_;
    }
    return !passes_listed_;
  }

  Filter(std::initializer_list<Key> keys, bool passes_listed) : passes_listed_(passes_listed) {
    for (const Key& key : keys) add(key);
  }

  std::vector<detail::KeyId> listed_;
  bool passes_listed_ = false;
};

/// Name, active flag and transform count only where the type's `SceneTraits` can get and set them.
struct SaveRules {
  /// False leaves out this object, but not its children.
  bool saved = true;
  bool name = false;
  bool active = true;
  /// `std::nullopt` saves none.
  std::optional<Space> transform = Space::local;
  Filter components = {};
  /// A child that does not pass is left out with everything below it.
  Filter children = {};
};

}  // namespace hitchless

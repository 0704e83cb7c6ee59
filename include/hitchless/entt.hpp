// Saves an EnTT registry. Include it wherever a struct that holds an `entt::entity` is saved or
// loaded. The game supplies EnTT.
#pragma once

#include <hitchless/core/detail/base/hash_index.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/scene/detail/entt_pools.hpp>
#include <hitchless/writer.hpp>

#include <algorithm>
#include <entt/entity/registry.hpp>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace hitchless {

/// From the entities of a save to those that loading made.
class EntityMap {
 public:
  /// `entt::null` for an entity that was not saved. After `restore`, each entity is itself.
  [[nodiscard]] entt::entity operator()(entt::entity saved) const {
    if (is_identity_) return saved;
    const std::uint32_t index = pairs_ ? pairs_->index.find(id_of(saved)) : detail::HashIndex::none;
    return index != detail::HashIndex::none ? pairs_->list[index].second : entt::entity{entt::null};
  }

 private:
  friend class EnttAdapter;

  struct Pairs {
    detail::HashIndex index{nullptr};
    std::vector<std::pair<entt::entity, entt::entity>> list;
  };

  /// Never zero, which the index has no place for.
  static std::uint64_t id_of(entt::entity entity) noexcept {
    return std::max<std::uint64_t>(std::uint64_t{entt::to_integral(entity)} + 1, 1);
  }

  /// False if memory ran out.
  bool add(entt::entity saved, entt::entity loaded) {
    if (!pairs_) pairs_ = std::make_shared<Pairs>();
    pairs_->list.emplace_back(saved, loaded);
    return pairs_->index.set(id_of(saved), static_cast<std::uint32_t>(pairs_->list.size() - 1));
  }

  /// Copies share it, as every unknown component keeps one.
  std::shared_ptr<Pairs> pairs_;
  bool is_identity_ = false;
};

/// Stored as its number, and translated by the `EntityMap` in the load's context, if there is one.
template <>
struct Formatter<entt::entity> {
  static entt::id_type to_saved(entt::entity entity) noexcept { return entt::to_integral(entity); }
  static void from_saved(entt::id_type saved, entt::entity& entity, const Context& context) {
    const auto* map = context.find<const EntityMap>();
    entity = map != nullptr ? (*map)(entt::entity{saved}) : entt::entity{saved};
  }
};

struct EnttReport {
  EntityMap entities = {};
  /// Components that this build does not know. Their data is kept for the next `write`.
  std::vector<Key> unknown = {};
  /// Components that were left off their entities because the data did not fit.
  std::size_t refused = 0;
  /// Components of which some data did not fit. They have the rest.
  std::size_t partly_loaded = 0;
  /// Fails with the path and cause of the first of either kind.
  Result<void> first_loss = {};
};

/// The saved components of one registry, under names that no compiler or refactoring changes.
class EnttAdapter {
 public:
  /// `T` is described, has a formatter, or is an empty tag.
  template <std::default_initializable T>
  Result<void> add(const Key& name, std::initializer_list<Key> former_names = {}) {
    std::vector<Key> names{name};
    names.insert(names.end(), former_names);
    for (const Key& key : names) {
      if (find(key) != nullptr)
        return Error(ErrorCode::already_exists, {"two components are named '", key.name(), "'"});
    }
    components_.push_back(
        {std::move(names), &write_all<T>, &read_all<T>, &find_pool<T>, &match_pool<T>});
    return {};
  }

  /// Writes every entity and the added components, as the whole of a section.
  void write(Writer& out, const entt::registry& registry) const {
    out.scope("entities", [&](Writer& list) {
      for (const auto [entity] : registry.storage<entt::entity>()->each())
        list.write(key_of(entity), true);
    });
    out.scope("components", [&](Writer& list) {
      for (const Component& component : components_) {
        list.scope(component.names.front(),
                   [&](Writer& values) { component.write(values, registry); });
      }
    });
    write_free_places(out, registry);
    out.scope("unclaimed", [&](Writer& list) {
      // Each translation is written once, with the first component that needs it.
      std::map<const void*, std::uint64_t> translations;
      for (const Unclaimed& kept : unclaimed_) {
        list.scope(kept.name, [&](Writer& entry) {
          const auto [at, is_new] =
              translations.emplace(kept.entities.pairs_.get(), translations.size());
          if (is_new) {
            write_translation(entry, kept.entities, registry);
          } else {
            entry.write("same_entities", at->second);
          }
          write_unclaimed(entry, kept, registry);
        });
      }
    });
  }

  /// Adds the section's entities to the registry; clear it first to replace them. Views then
  /// go through them in the order that they did. Unknown
  /// components take the place of those that an earlier `read` kept.
  Result<EnttReport> read(const Document& section, entt::registry& registry,
                          const ReadOptions& options = {}) {
    Loading loading{section, registry, options, options.context ? *options.context : Context(), {}};
    if (const Result<void> begun = begin(loading); !begun) return begun.error();
    const detail::Place entities = scope_in(section.root(), "entities");
    constexpr std::size_t most = entt::entt_traits<entt::entity>::entity_mask;
    if (size_of(entities) > most - registry.storage<entt::entity>().free_list())
      return Error(ErrorCode::limit_exceeded, {"a registry holds at most ", most, " entities"});
    EntityMap& made = loading.report.entities;
    std::vector<Stored> entries;
    list_in_packed_order(entities, entries);
    for (const Stored& saved : entries) {
      if (made(saved.entity) == entt::null && !made.add(saved.entity, registry.create()))
        return out_of_memory();
    }
    if (!read_unclaimed(loading, made)) return out_of_memory();
    for (const Member& stored : Reader(scope_in(section.root(), "components")))
      read_values(loading, stored.key, place_of(stored.value), made);
    return finish(loading);
  }

  /// Takes the registry back to the section exactly, for rollback: the same entities with the same
  /// versions, the same ones to be created next, and each pool in the same order. Components are
  /// read over those that are there, as by `patch`. Those of types that were not added stay, unless
  /// their entity goes. Once warm, it allocates only for what it has to make again.
  Result<EnttReport> restore(const Document& section, entt::registry& registry,
                             const ReadOptions& options = {}) {
    Loading loading{section, registry, options, options.context ? *options.context : Context(), {}};
    loading.report.entities.is_identity_ = true;
    if (const Result<void> begun = begin(loading); !begun) return begun.error();
    if (!restore_entities(section.root(), registry))
      return Error(ErrorCode::mismatch, "the section's entities cannot be in one registry");
    const bool knows_all = list_pools(loading);
    match_pools(loading);
    for (std::size_t i = 0; i < components_.size(); ++i)
      components_[i].read(loading, pools_[i].values, pools_[i].entries, Reading::all);
    // Listeners may have added or removed components meanwhile.
    match_pools(loading);
    unclaimed_.clear();
    if (knows_all && size_of(scope_in(section.root(), "unclaimed")) == 0) return finish(loading);

    // What is kept needs a translation of its own, which later saves write.
    EntityMap same;
    for (const auto [entity] : registry.storage<entt::entity>().each()) {
      if (!same.add(entity, entity)) return out_of_memory();
    }
    if (!read_unclaimed(loading, same)) return out_of_memory();
    for (const Member& stored : Reader(scope_in(section.root(), "components"))) {
      if (find(stored.key) == nullptr)
        read_values(loading, stored.key, place_of(stored.value), same);
    }
    return finish(loading);
  }

 private:
  struct Loading;
  struct Stored {
    entt::entity entity;
    const detail::Type* type;
    detail::Position at;
  };
  /// What `restore` found of one component.
  struct StoredPool {
    detail::Place values;
    std::vector<Stored> entries;
    detail::PoolLayout layout;
  };
  enum class Reading : std::uint8_t { all, missing };
  struct Component {
    std::vector<Key> names;
    void (*write)(Writer&, const entt::registry&);
    void (*read)(Loading&, const detail::Place&, std::span<const Stored>, Reading);
    const entt::sparse_set* (*pool)(const entt::registry&);
    void (*match)(Loading&, const StoredPool&, detail::EntitySet&, bool owned);
  };
  struct Unclaimed {
    Key name;
    Document section;
    detail::Place values;
    EntityMap entities;
  };
  struct Loading {
    const Document& section;
    entt::registry& registry;
    ReadOptions options;
    Context context;
    EnttReport report;
  };

  static Error out_of_memory() noexcept { return {ErrorCode::out_of_memory, "out of memory"}; }

  static Result<void> begin(Loading& loading) {
    if (!loading.section.root().contains("entities"))
      return Error(ErrorCode::mismatch, "the section holds no registry");
    if (!loading.context.add(loading.report.entities))
      return Error(ErrorCode::invalid_argument, "the context has no room for the entity map");
    loading.options.context = &loading.context;
    return {};
  }

  static Result<EnttReport> finish(Loading& loading) {
    const Result<void>& loss = loading.report.first_loss;
    if (!loss && loss.error().code() == ErrorCode::out_of_memory) return loss.error();
    return std::move(loading.report);
  }

  /// Nothing unless it is a scope, each of whose entries takes bytes of the file.
  static detail::Place scope_in(const Reader& in, const Key& key) {
    const Value value = in.value(key);
    return value.kind() == Kind::scope ? place_of(value) : detail::Place();
  }

  /// Views go through a pool from its end, and that is how it was written.
  static void list_in_packed_order(const detail::Place& scope, std::vector<Stored>& entries) {
    entries.resize(size_of(scope));
    auto entry = entries.rbegin();
    for (const Member& member : Reader(scope))
      *entry++ = {entity_of(member.key), place_of(member.value).type, place_of(member.value).at};
  }

  static Key key_of(entt::entity entity) noexcept { return Key::number(entt::to_integral(entity)); }
  static entt::entity entity_of(const Key& key) noexcept {
    return entt::entity{static_cast<entt::id_type>(key.value())};
  }

  template <class T>
  static void write_all(Writer& out, const entt::registry& registry) {
    const auto view = registry.view<const T>();
    for (const entt::entity entity : view) {
      if constexpr (std::is_empty_v<T>) {
        out.scope(key_of(entity), [](Writer& /*tag*/) {});
      } else {
        out.write(key_of(entity), view.template get<const T>(entity));
      }
    }
  }

  /// Reads a component where it will stay. As the latest listener it is the first to hear that one
  /// was made, so the game's own listeners see the loaded values.
  template <class T>
  struct Filler {
    void fill(entt::registry& registry, entt::entity made) {
      if (made != entity) return;
      entity = entt::null;
      const detail::LossWatch losses(place_of(value));
      if (value.read(registry.get<T>(made))) return;
      accepted = !losses.refused_whole();
      ++(accepted ? report->partly_loaded : report->refused);
      if (report->first_loss || losses.ran_out_of_memory()) report->first_loss = losses.result();
    }

    entt::entity entity = entt::null;
    Value value;
    EnttReport* report = nullptr;
    bool accepted = true;
  };

  template <class T>
  static void read_all(Loading& loading, const detail::Place& values,
                       std::span<const Stored> entries, Reading reading) {
    entt::registry& registry = loading.registry;
    // What is only made now is read again, and counted then.
    EnttReport uncounted;
    EnttReport& report = reading == Reading::all ? loading.report : uncounted;
    Filler<T> filler;
    entt::scoped_connection listening;
    if constexpr (!std::is_empty_v<T> && requires { registry.storage<T>().on_construct(); })
      listening = registry.on_construct<T>().template connect<&Filler<T>::fill>(filler);
    for (const Stored& stored : entries) {
      const entt::entity entity = stored.entity;
      if (!registry.valid(entity) || (reading == Reading::missing && registry.all_of<T>(entity)))
        continue;
      if constexpr (std::is_empty_v<T>) {
        registry.emplace_or_replace<T>(entity);
      } else {
        filler = {entity, Value(values.inner(stored.type, stored.at)), &report};
        // Another component's listener may have made it already.
        const bool is_new = !registry.all_of<T>(entity);
        if (is_new) registry.emplace<T>(entity);
        if (filler.entity == entity && registry.all_of<T>(entity))
          registry.patch<T>(entity, [&](T& /*component*/) { filler.fill(registry, entity); });
        if (is_new && !filler.accepted) registry.remove<T>(entity);
      }
    }
  }

  template <class T>
  static const entt::sparse_set* find_pool(const entt::registry& registry) {
    return registry.storage<T>();
  }

  /// Gives the pool its layout, if whether a group owns it is `owned`. Only the group may order
  /// such a pool, so it is filled anew.
  template <class T>
  static void match_pool(Loading& loading, const StoredPool& stored, detail::EntitySet& scratch,
                         bool owned) {
    auto& pool = loading.registry.storage<T>();
    if (loading.registry.owned<T>() != owned || stored.layout.is_that_of(pool)) return;
    if (owned) pool.clear();
    stored.layout.trim(pool, scratch);
    const bool is_stable = pool.policy() == entt::deletion_policy::in_place;
    if constexpr (entt::component_traits<T>::in_place_delete) {
      detail::UnheardPool<T> unheard(pool);
      stored.layout.lay_holes(*unheard, scratch);
    }
    read_all<T>(loading, stored.values, stored.entries, Reading::missing);
    if (!owned && !is_stable) stored.layout.sort(pool);
  }

  // A group takes its order from whichever of its pools is filled last.
  void match_pools(Loading& loading) {
    for (const bool owned : {false, true}) {
      for (std::size_t i = 0; i < components_.size(); ++i)
        components_[i].match(loading, pools_[i], entity_set_, owned);
    }
  }

  /// False if the section has a component that was not added.
  bool list_pools(Loading& loading) {
    const Reader in = loading.section.root();
    const Reader components(scope_in(in, "components"));
    const Reader holes(scope_in(in, "holes"));
    pools_.resize(components_.size());
    std::size_t found = 0;
    for (std::size_t i = 0; i < components_.size(); ++i) {
      const std::vector<Key>& names = components_[i].names;
      const auto name = std::find_if(names.begin(), names.end(),
                                     [&](const Key& key) { return components.contains(key); });
      StoredPool& pool = pools_[i];
      pool.values = name != names.end() ? scope_in(components, *name) : detail::Place();
      pool.values.options = loading.options;
      list_in_packed_order(pool.values, pool.entries);
      pool.layout.packed.clear();
      pool.layout.holes.clear();
      if (name == names.end()) continue;
      ++found;
      for (const Stored& stored : pool.entries) {
        if (loading.registry.valid(stored.entity)) pool.layout.packed.push_back(stored.entity);
      }
      for (const Member& hole : Reader(scope_in(holes, *name)))
        pool.layout.holes.push_back(hole.value.get(UINT32_MAX));
      pool.layout.open_holes();
    }
    return found == components.size();
  }

  bool restore_entities(const Reader& in, entt::registry& registry) {
    entities_.clear();
    for (const Member& member : Reader(scope_in(in, "entities")))
      entities_.push_back(entity_of(member.key));
    std::reverse(entities_.begin(), entities_.end());
    const std::size_t alive = entities_.size();
    for (const Value released : in.value("released").elements()) {
      entt::id_type number = 0;
      if (!released.read(number)) return false;
      entities_.push_back(entt::entity{number});
    }
    return detail::set_entities(registry, entities_, alive, entity_set_);
  }

  /// What decides which entities are created next, and where components with stable pointers go.
  void write_free_places(Writer& out, const entt::registry& registry) const {
    const auto& entities = *registry.storage<entt::entity>();
    if (entities.free_list() != entities.size())
      out.write("released", detail::packed_of(entities).subspan(entities.free_list()));
    out.scope("holes", [&](Writer& list) {
      for (const Component& component : components_) {
        const entt::sparse_set* pool = component.pool(registry);
        if (pool == nullptr || pool->contiguous()) continue;
        list.scope(component.names.front(), [&](Writer& holes) {
          std::uint64_t count = 0;
          detail::each_hole(*pool,
                            [&](std::uint32_t at) { holes.write(Key::number(count++), at); });
        });
      }
    });
  }

  static void write_translation(Writer& out, const EntityMap& entities,
                                const entt::registry& registry) {
    out.scope("entities", [&](Writer& list) {
      if (!entities.pairs_) return;
      for (const auto& [saved, live] : entities.pairs_->list) {
        if (registry.valid(live)) list.write(key_of(saved), live);
      }
    });
  }

  static void write_unclaimed(Writer& out, const Unclaimed& kept, const entt::registry& registry) {
    out.write("version", kept.values.data_version);
    out.scope("values", [&](Writer& list) {
      for (const Member& value : Value(kept.values).scope()) {
        if (registry.valid(kept.entities(entity_of(value.key)))) list.write(value.key, value.value);
      }
    });
  }

  [[nodiscard]] const Component* find(const Key& name) const noexcept {
    for (const Component& component : components_) {
      for (const Key& known : component.names) {
        if (known == name) return &component;
      }
    }
    return nullptr;
  }

  /// Replaces what is kept. False if memory ran out.
  bool read_unclaimed(Loading& loading, const EntityMap& made) {
    unclaimed_.clear();
    // Unclaimed data names entities as an earlier save did, and comes with a translation.
    std::vector<EntityMap> translations;
    for (const Member& kept : Reader(scope_in(loading.section.root(), "unclaimed"))) {
      const Reader entry = kept.value.scope();
      auto translation = entry.get("same_entities", std::uint64_t{translations.size()});
      if (translation >= translations.size()) {
        translation = translations.size();
        EntityMap& earlier = translations.emplace_back();
        for (const Member& pair : Reader(scope_in(entry, "entities"))) {
          if (!earlier.add(entity_of(pair.key), made(pair.value.get(entt::entity{entt::null}))))
            return false;
        }
      }
      detail::Place values = scope_in(entry, "values");
      values.data_version = entry.get("version", values.data_version);
      read_values(loading, kept.key, values, translations[static_cast<std::size_t>(translation)]);
    }
    return true;
  }

  void read_values(Loading& loading, const Key& name, detail::Place values, EntityMap& entities) {
    if (values.kind() != Kind::scope || size_of(values) == 0) return;
    const Component* component = find(name);
    if (component == nullptr) {
      unclaimed_.push_back({name, loading.section, values, entities});
      loading.report.unknown.push_back(name);
      return;
    }
    loading.context.add(entities);
    values.options = loading.options;
    std::vector<Stored> entries;
    list_in_packed_order(values, entries);
    for (Stored& stored : entries) stored.entity = entities(stored.entity);
    component->read(loading, values, entries, Reading::all);
  }

  std::vector<Component> components_;
  std::vector<Unclaimed> unclaimed_;
  // The memory of `restore`.
  std::vector<StoredPool> pools_;
  std::vector<entt::entity> entities_;
  detail::EntitySet entity_set_;
};

}  // namespace hitchless

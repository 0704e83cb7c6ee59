// Saves an EnTT registry. Include it wherever a struct that holds an `entt::entity` is saved or
// loaded. The game supplies EnTT.
#pragma once

#include <hitchless/core/detail/base/hash_index.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/writer.hpp>

#include <algorithm>
#include <entt/entity/registry.hpp>
#include <map>
#include <memory>
#include <vector>

namespace hitchless {

/// From the entities of a save to those that loading made.
class EntityMap {
 public:
  /// `entt::null` for an entity that was not saved.
  [[nodiscard]] entt::entity operator()(entt::entity saved) const {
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
    components_.push_back({std::move(names), &write_all<T>, &read_all<T>});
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
    const Reader in = section.root();
    if (!in.contains("entities"))
      return Error(ErrorCode::mismatch, "the section holds no registry");
    Loading loading{section, registry, options, options.context ? *options.context : Context(), {}};
    if (!loading.context.add(loading.report.entities))
      return Error(ErrorCode::invalid_argument, "the context has no room for the entity map");
    const detail::Place entities = scope_in(in, "entities");
    constexpr std::size_t most = entt::entt_traits<entt::entity>::entity_mask;
    if (size_of(entities) > most - registry.storage<entt::entity>().free_list())
      return Error(ErrorCode::limit_exceeded, {"a registry holds at most ", most, " entities"});
    unclaimed_.clear();
    EntityMap& made = loading.report.entities;
    for (const Stored& saved : in_packed_order(entities)) {
      if (made(saved.entity) == entt::null && !made.add(saved.entity, registry.create()))
        return out_of_memory();
    }
    // Unclaimed data names entities as an earlier save did, and comes with a translation.
    std::vector<EntityMap> translations;
    for (const Member& kept : Reader(scope_in(in, "unclaimed"))) {
      const Reader entry = kept.value.scope();
      auto translation = entry.get("same_entities", std::uint64_t{translations.size()});
      if (translation >= translations.size()) {
        translation = translations.size();
        EntityMap& earlier = translations.emplace_back();
        for (const Member& pair : Reader(scope_in(entry, "entities"))) {
          if (!earlier.add(entity_of(pair.key), made(pair.value.get(entt::entity{entt::null}))))
            return out_of_memory();
        }
      }
      detail::Place values = scope_in(entry, "values");
      values.data_version = entry.get("version", values.data_version);
      read_values(loading, kept.key, values, translations[static_cast<std::size_t>(translation)]);
    }
    for (const Member& stored : Reader(scope_in(in, "components")))
      read_values(loading, stored.key, place_of(stored.value), made);
    const Result<void>& loss = loading.report.first_loss;
    if (!loss && loss.error().code() == ErrorCode::out_of_memory) return loss.error();
    return std::move(loading.report);
  }

 private:
  struct Loading;
  struct Component {
    std::vector<Key> names;
    void (*write)(Writer&, const entt::registry&);
    void (*read)(Loading&, const detail::Place&, const EntityMap&);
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

  struct Stored {
    entt::entity entity;
    const detail::Type* type;
    detail::Position at;
  };

  static Error out_of_memory() noexcept { return {ErrorCode::out_of_memory, "out of memory"}; }

  /// Nothing unless it is a scope, each of whose entries takes bytes of the file.
  static detail::Place scope_in(const Reader& in, const Key& key) {
    const Value value = in.value(key);
    return value.kind() == Kind::scope ? place_of(value) : detail::Place();
  }

  /// Views go through a pool from its end, and that is how it was written.
  static std::vector<Stored> in_packed_order(const detail::Place& scope) {
    std::vector<Stored> entries(size_of(scope));
    auto entry = entries.rbegin();
    for (const Member& member : Reader(scope))
      *entry++ = {entity_of(member.key), place_of(member.value).type, place_of(member.value).at};
    return entries;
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
  static void read_all(Loading& loading, const detail::Place& values, const EntityMap& entities) {
    entt::registry& registry = loading.registry;
    Filler<T> filler;
    entt::scoped_connection listening;
    if constexpr (!std::is_empty_v<T> && requires { registry.storage<T>().on_construct(); })
      listening = registry.on_construct<T>().template connect<&Filler<T>::fill>(filler);
    for (const Stored& stored : in_packed_order(values)) {
      const entt::entity entity = entities(stored.entity);
      if (!registry.valid(entity)) continue;
      if constexpr (std::is_empty_v<T>) {
        registry.emplace_or_replace<T>(entity);
      } else {
        filler = {entity, Value(values.inner(stored.type, stored.at)), &loading.report};
        // Another component's listener may have made it already.
        const bool is_new = !registry.all_of<T>(entity);
        if (is_new) registry.emplace<T>(entity);
        if (filler.entity == entity && registry.all_of<T>(entity))
          registry.patch<T>(entity, [&](T& /*component*/) { filler.fill(registry, entity); });
        if (is_new && !filler.accepted) registry.remove<T>(entity);
      }
    }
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
    values.options.context = &loading.context;
    component->read(loading, values, entities);
  }

  std::vector<Component> components_;
  std::vector<Unclaimed> unclaimed_;
};

}  // namespace hitchless

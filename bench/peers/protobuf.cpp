// protobuf with messages on an arena whose preallocated first block holds them all. Converting
// between game structs and messages is timed; tearing the arena down is not.
#include <google/protobuf/arena.h>

#include <cstring>
#include <utility>

#include "harness/contender.hpp"
#include "positional.hpp"
#include "workloads.pb.h"

namespace bench {
namespace {

using google::protobuf::Arena;
using google::protobuf::RepeatedPtrField;
using reference::Entity;

constexpr int floats_per_particle = 7;

template <class T, class Message>
void store(const std::vector<T>& from, RepeatedPtrField<Message>* to);
template <class Message, class T>
void fetch(const RepeatedPtrField<Message>& from, std::vector<T>& to);

void store(const std::string& from, std::string* to) { *to = from; }
void fetch(const std::string& from, std::string& to) { to = from; }

template <class Vector, class Message>
void store_xyz(const Vector& from, Message* to) {
  to->set_x(from.x);
  to->set_y(from.y);
  to->set_z(from.z);
}
reference::Vec3 vec3_of(const proto::Vec3& from) { return {from.x(), from.y(), from.z()}; }

void store(const reference::Item& from, proto::Item* to) {
  to->set_id(from.id);
  to->set_count(from.count);
}
void fetch(const proto::Item& from, reference::Item& to) { to = {from.id(), from.count()}; }

void store(const Entity& from, proto::Entity* to) {
  to->set_id(from.id);
  to->set_name(from.name);
  store_xyz(from.position, to->mutable_position());
  store_xyz(from.rotation, to->mutable_rotation());
  to->mutable_rotation()->set_w(from.rotation.w);
  store_xyz(from.scale, to->mutable_scale());
  store_xyz(from.velocity, to->mutable_velocity());
  to->set_health(from.health);
  to->set_level(from.level);
  to->set_flags(from.flags);
  to->set_alive(from.alive);
  to->set_target(from.target);
  store(from.inventory, to->mutable_inventory());
}
void fetch(const proto::Entity& from, Entity& to) {
  const proto::Quat& rotation = from.rotation();
  to.id = from.id();
  to.name = from.name();
  to.position = vec3_of(from.position());
  to.rotation = {rotation.x(), rotation.y(), rotation.z(), rotation.w()};
  to.scale = vec3_of(from.scale());
  to.velocity = vec3_of(from.velocity());
  to.health = from.health();
  to.level = from.level();
  to.flags = from.flags();
  to.alive = from.alive();
  to.target = from.target();
  fetch(from.inventory(), to.inventory);
}

void store(const Node& from, proto::Node* to) {
  to->set_id(from.id);
  to->set_kind(from.kind);
  to->set_enabled(from.enabled);
  to->set_priority(from.priority);
  to->set_weight(from.weight);
  to->set_value(from.value);
  if (!from.label.empty()) to->set_label(from.label);
  store(from.children, to->mutable_children());
}
void fetch(const proto::Node& from, Node& to) {
  to.id = from.id();
  to.kind = static_cast<std::uint8_t>(from.kind());
  to.enabled = from.enabled();
  to.priority = static_cast<std::int16_t>(from.priority());
  to.weight = from.weight();
  to.value = from.value();
  to.label = from.label();
  fetch(from.children(), to.children);
}

void store(const DialogueLine& from, proto::DialogueLine* to) {
  to->set_key(from.key);
  to->set_speaker(from.speaker);
  to->set_text(from.text);
  store(from.tags, to->mutable_tags());
}
// Long strings are moved out of the message, which is about to be discarded.
void fetch(proto::DialogueLine& from, DialogueLine& to) {
  to.key = std::move(*from.mutable_key());
  to.speaker = from.speaker();
  to.text = std::move(*from.mutable_text());
  fetch(from.tags(), to.tags);
}

template <class T, class Message>
void store(const std::vector<T>& from, RepeatedPtrField<Message>* to) {
  to->Reserve(static_cast<int>(from.size()));
  for (const T& element : from) store(element, to->Add());
}
template <class Message, class T>
void fetch(const RepeatedPtrField<Message>& from, std::vector<T>& to) {
  to.reserve(static_cast<std::size_t>(from.size()));
  for (const Message& element : from) fetch(element, to.emplace_back());
}

void store(const std::vector<Entity>& from, proto::Save* to) {
  store(from, to->mutable_entities());
}
void fetch(const proto::Save& from, std::vector<Entity>& to) { fetch(from.entities(), to); }

void store(const std::vector<Node>& from, proto::Save* to) { store(from, to->mutable_trees()); }
void fetch(const proto::Save& from, std::vector<Node>& to) { fetch(from.trees(), to); }

void store(const std::vector<DialogueLine>& from, proto::Save* to) {
  store(from, to->mutable_lines());
}
void fetch(proto::Save& from, std::vector<DialogueLine>& to) {
  to.reserve(static_cast<std::size_t>(from.lines_size()));
  for (proto::DialogueLine& line : *from.mutable_lines()) fetch(line, to.emplace_back());
}

void store(const std::vector<Particle>& from, proto::Save* to) {
  const int count = static_cast<int>(from.size());
  to->mutable_particle_floats()->Reserve(count * floats_per_particle);
  to->mutable_particle_colours()->Reserve(count);
  float* floats = to->mutable_particle_floats()->AddNAlreadyReserved(count * floats_per_particle);
  std::uint32_t* colours = to->mutable_particle_colours()->AddNAlreadyReserved(count);
  for (const Particle& particle : from) {
    std::memcpy(floats, &particle, floats_per_particle * sizeof(float));
    floats += floats_per_particle;
    *colours++ = particle.colour;
  }
}
void fetch(const proto::Save& from, std::vector<Particle>& to) {
  require(from.particle_floats_size() == from.particle_colours_size() * floats_per_particle,
          "the particle arrays differ in length");
  to.reserve(static_cast<std::size_t>(from.particle_colours_size()));
  const float* f = from.particle_floats().data();
  for (const std::uint32_t colour : from.particle_colours()) {
    to.push_back({{f[0], f[1], f[2]}, {f[3], f[4], f[5]}, f[6], colour});
    f += floats_per_particle;
  }
}

template <class T>
class Protobuf {
 public:
  explicit Protobuf(const std::vector<T>& data)
      : block_(8 * positional::size_of(data)), bytes_(2 * positional::size_of(data)) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    time_on_arena(watch, [&](proto::Save& save) {
      store(data, &save);
      size_ = save.ByteSizeLong();
      require(size_ <= bytes_.size(), "the message outgrew its buffer");
      save.SerializeWithCachedSizesToArray(bytes_.data());
    });
    return size_;
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    time_on_arena(watch, [&](proto::Save& save) {
      require(save.ParseFromArray(bytes_.data(), static_cast<int>(size_)), "parsing failed");
      fetch(save, out);
    });
  }

 private:
  void time_on_arena(Stopwatch& watch, const auto& work) {
    Arena arena(block_.data(), block_.size());
    watch.time([&] { work(*Arena::CreateMessage<proto::Save>(&arena)); });
    require(arena.SpaceAllocated() <= block_.size(), "the arena outgrew its preallocated block");
  }

  std::vector<char> block_;
  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
};

const bool added = add_to_all<Protobuf>("protobuf", {.slow = true});

}  // namespace
}  // namespace bench

// FlatBuffers with a reused builder, structs for plain values, arrays of them copied in bulk, and
// empty strings and vectors left out. Loading runs the verifier, then converts.
#include <flatbuffers/flatbuffers.h>

#include <bit>
#include <limits>

#include "harness/contender.hpp"
#include "workloads_generated.h"

namespace bench {
namespace {

using flatbuffers::Offset;
using flatbuffers::Vector;
using reference::Entity;

static_assert(std::endian::native == std::endian::little, "structs are copied as they are");

class Builder {
 public:
  template <class T>
  void build(const std::vector<T>& items) {
    builder_.Clear();
    builder_.Finish(save(items));
  }
  [[nodiscard]] const std::uint8_t* data() const { return builder_.GetBufferPointer(); }
  [[nodiscard]] std::size_t size() const { return builder_.GetSize(); }

 private:
  Offset<flat::Save> save(const std::vector<Entity>& entities) {
    return flat::CreateSave(builder_, offsets<flat::Entity>(entities));
  }
  Offset<flat::Save> save(const std::vector<Particle>& particles) {
    return flat::CreateSave(builder_, 0, structs<flat::Particle>(particles));
  }
  Offset<flat::Save> save(const std::vector<Node>& trees) {
    return flat::CreateSave(builder_, 0, 0, offsets<flat::Node>(trees));
  }
  Offset<flat::Save> save(const std::vector<DialogueLine>& lines) {
    return flat::CreateSave(builder_, 0, 0, 0, offsets<flat::DialogueLine>(lines));
  }

  Offset<flatbuffers::String> create(const std::string& text) {
    return builder_.CreateString(text);
  }
  Offset<flatbuffers::String> unless_empty(const std::string& text) {
    return text.empty() ? 0 : create(text);
  }

  Offset<flat::Entity> create(const Entity& e) {
    const auto name = unless_empty(e.name);
    const auto inventory = structs<flat::Item>(e.inventory);
    const auto position = std::bit_cast<flat::Vec3>(e.position);
    const auto rotation = std::bit_cast<flat::Quat>(e.rotation);
    const auto scale = std::bit_cast<flat::Vec3>(e.scale);
    const auto velocity = std::bit_cast<flat::Vec3>(e.velocity);
    return flat::CreateEntity(builder_, e.id, name, &position, &rotation, &scale, &velocity,
                              e.health, e.level, e.flags, e.alive, e.target, inventory);
  }
  Offset<flat::Node> create(const Node& n) {
    const auto label = unless_empty(n.label);
    const auto children = offsets<flat::Node>(n.children);
    return flat::CreateNode(builder_, n.id, n.kind, n.enabled, n.priority, n.weight, n.value, label,
                            children);
  }
  Offset<flat::DialogueLine> create(const DialogueLine& line) {
    const auto key = unless_empty(line.key);
    const auto speaker = unless_empty(line.speaker);
    const auto text = unless_empty(line.text);
    const auto tags = offsets<flatbuffers::String>(line.tags);
    return flat::CreateDialogueLine(builder_, key, speaker, text, tags);
  }

  template <class Flat, class T>
  Offset<Vector<const Flat*>> structs(const std::vector<T>& values) {
    static_assert(sizeof(Flat) == sizeof(T));
    if (values.empty()) return 0;
    return builder_.CreateVectorOfStructs(reinterpret_cast<const Flat*>(values.data()),
                                          values.size());
  }

  // Elements are built before their vector. Their offsets wait on one reused stack, so that no
  // level of nesting allocates.
  template <class Flat, class T>
  Offset<Vector<Offset<Flat>>> offsets(const std::vector<T>& values) {
    if (values.empty()) return 0;
    for (const T& value : values) pending_.push_back(create(value).o);
    builder_.StartVector(values.size(), sizeof(Offset<Flat>));
    for (std::size_t i = 0; i < values.size(); ++i) {
      builder_.PushElement(Offset<Flat>(pending_.back()));
      pending_.pop_back();
    }
    return builder_.EndVector(values.size());
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<flatbuffers::uoffset_t> pending_;
};

template <class Flat, class T>
void convert(const Vector<Offset<Flat>>* from, std::vector<T>& to);

template <class Flat, class T>
void convert(const Vector<const Flat*>* from, std::vector<T>& to) {
  if (from == nullptr) return;
  const auto* first = reinterpret_cast<const T*>(from->Data());
  to.assign(first, first + from->size());
}

void convert(const flatbuffers::String* from, std::string& to) {
  if (from != nullptr) to.assign(from->c_str(), from->size());
}

template <class Flat, class T>
void convert_struct(const Flat* from, T& to) {
  if (from != nullptr) to = std::bit_cast<T>(*from);
}

void convert(const flat::Entity* from, Entity& to) {
  to.id = from->id();
  convert(from->name(), to.name);
  convert_struct(from->position(), to.position);
  convert_struct(from->rotation(), to.rotation);
  convert_struct(from->scale(), to.scale);
  convert_struct(from->velocity(), to.velocity);
  to.health = from->health();
  to.level = from->level();
  to.flags = from->flags();
  to.alive = from->alive();
  to.target = from->target();
  convert(from->inventory(), to.inventory);
}

void convert(const flat::Node* from, Node& to) {
  to.id = from->id();
  to.kind = from->kind();
  to.enabled = from->enabled();
  to.priority = from->priority();
  to.weight = from->weight();
  to.value = from->value();
  convert(from->label(), to.label);
  convert(from->children(), to.children);
}

void convert(const flat::DialogueLine* from, DialogueLine& to) {
  convert(from->key(), to.key);
  convert(from->speaker(), to.speaker);
  convert(from->text(), to.text);
  convert(from->tags(), to.tags);
}

template <class Flat, class T>
void convert(const Vector<Offset<Flat>>* from, std::vector<T>& to) {
  if (from == nullptr) return;
  to.reserve(from->size());
  for (const Flat* element : *from) convert(element, to.emplace_back());
}

void convert(const flat::Save* from, std::vector<Entity>& to) { convert(from->entities(), to); }
void convert(const flat::Save* from, std::vector<Particle>& to) { convert(from->particles(), to); }
void convert(const flat::Save* from, std::vector<Node>& to) { convert(from->trees(), to); }
void convert(const flat::Save* from, std::vector<DialogueLine>& to) { convert(from->lines(), to); }

// Flattened, because g++ otherwise makes a call for each field it verifies.
[[gnu::flatten]] bool verify(const Builder& built) {
  constexpr flatbuffers::uoffset_t max_depth = 64;
  constexpr auto max_tables = std::numeric_limits<flatbuffers::uoffset_t>::max();
  flatbuffers::Verifier verifier(built.data(), built.size(), max_depth, max_tables);
  return flat::VerifySaveBuffer(verifier);
}

template <class T>
class FlatBuffers {
 public:
  explicit FlatBuffers(const std::vector<T>& /*data*/) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    watch.time([&] { builder_.build(data); });
    return builder_.size();
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    watch.time([&] {
      require(verify(builder_), "the verifier refused the buffer");
      convert(flat::GetSave(builder_.data()), out);
    });
  }

 private:
  Builder builder_;
};

const bool added = add_to_all<FlatBuffers>("flatbuffers");

}  // namespace
}  // namespace bench

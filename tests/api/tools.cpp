// rollback.md, comparing.md, exploring.md, measuring.md, and the ends of messages.md and
// command.md.
#include <hitchless/compare.hpp>
#include <hitchless/core/footprint.hpp>
#include <hitchless/explore.hpp>
#include <hitchless/io/message.hpp>
#include <hitchless/io/save_files.hpp>

#include "api/api.hpp"

namespace api {
namespace {

void use_checkpoints() {
  CheckpointRing ring(60, {.budget = 1 << 20, .whole = 2});
  for (int gold = 0; gold <= 9; ++gold)
    CHECK(ring.capture([&](Writer& out) { out.write("gold", gold); }));
  const Save latest = *ring.find(0);
  ring.drop_latest(2);
  CHECK(ring.size() == 8 && ring.memory_size() != 0 && has_gold(*ring.find(0)));
  const auto seven = snapshot(write_gold);
  CHECK(*ring.find(0)->state_hash() == *seven->state_hash());
  const auto found = differences(*ring.find(0), latest, {.most = 5});
  CHECK(found->size() == 1 && to_string(found->front()).ends_with("7 -> 9"));
}

void use_decoder() {
  MessageEncoder encoder({.send_shapes_once = true});
  MessageDecoder decoder;
  for (int message = 0; message < 2; ++message) {
    const auto document = decoder.decode(*encoder.encode(write_gold));
    CHECK(document && document->root().get("gold", 0) == 7);
    encoder.start_over();
  }
}

void use_editing() {
  TypeBuilder types;
  const auto list = types.define({.kind = Kind::array, .element = TypeBuilder::builtin(Kind::u16)});
  CaptureProfile profile;
  const auto save = snapshot({.profile = &profile}, [&](Writer& out) {
    write_value(out, "bag", *list, [](ValueWriter& bag) {
      bag.parts(3, [](ValueWriter& element, std::size_t index) { element.number(index); });
    });
  });
  CHECK(profile.sections().size() == 1 && profile.keys().at(0).name == "root: bag");
  CHECK(profile.types().at(0).bytes != 0 && !profile.text().empty());

  const Value bag = save->root().value("bag");
  CHECK(StoredType(bag).element().kind() == Kind::u16 && decoded_size(bag) == 10);
  CHECK(StoredType(bag).collection() == Collection::list);
  CHECK(Footprint::of(root_section(*save), save->root_document())->size_of(bag).stored > 0);

  const auto changed = snapshot([&](Writer& out) {
    write_changed(out, save->root(), "bag/1", [](ValueWriter& value) { value.number(8); });
  });
  const auto shorter = snapshot([&](Writer& out) { write_without(out, changed->root(), "bag/0"); });
  CHECK(find_value(shorter->root(), "bag/0")->get(0) == 8);
}

}  // namespace

void use_tools() {
  use_checkpoints();
  use_decoder();
  use_editing();
}

}  // namespace api

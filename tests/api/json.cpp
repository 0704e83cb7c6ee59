#include <hitchless/json.hpp>

#include <sstream>

#include "api/api.hpp"

void api::use_json() {
  struct Names final : json::KeyNames {
    std::string_view find(std::uint64_t hash) const override {
      return hash == Key("gold").value() ? "gold" : "";
    }
  } names;
  const Result<Save> save = snapshot(write_gold);
  std::ostringstream out;
  OstreamSink sink(out);
  CHECK(json::dump(sink, *save, &names));
  const std::string text = out.str();
  CHECK(has_gold(json::pack(std::as_bytes(std::span(text)), Limits())));
  const Value gold = save->root().value("gold");
  CHECK(json::dump(sink, gold) && json::type_text(gold) == "i32");
  CHECK(*json::parse_key(json::key_text(Key::number(7))) == Key::number(7));
  CHECK(json::time_text(Timestamp()).starts_with("1970") && json::printable("a") == "a");
}

// Whatever text packs, its dump must pack too, and then dump the same again.
#include <cstdlib>

#include "json/json_text.hpp"

namespace {

constexpr std::string_view first_dump = R"json(
{"$hitchless": 1, "metadata": {"kind": "quick", "time": "2030-05-17T09:30:00.5+02:00"},
 "game_metadata": {"data_version": 2, "values": {"a%3a": [null, 1e3, "\u00e9"]}}, "thumbnail": "00",
 "root": {"values": {"t:T[2]": [[1, null], {"x#0": "NaN(0x7f800001)", "#1": [7]}], "l:L": [[]]},
  "types": {"L": "L[]", "T": {"role": "tuple", "fields": {"x#0": "f32", "#1": "u8??"}}}},
 "sections": {"@0123456789abcdef": {"values": {"s:string": {"hex": "ff"}, "d:i64(1/60s)": -1}}}})json";

}  // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

// Chance would never spell a dump, so now and then the search starts over from one.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  if (seed % 8 == 0) size = first_dump.copy(reinterpret_cast<char*>(data), room);
  return LLVMFuzzerMutate(data, size, room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using hitchless::test::dumped;
  using hitchless::test::packed;
  const auto save = hitchless::json::pack(std::as_bytes(std::span(data, size)));
  if (!save) return 0;
  const std::string text = dumped(*save);
  if (dumped(*packed(text)) != text) std::abort();
  return 0;
}

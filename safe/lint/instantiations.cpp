// Not part of the library. It makes the safe backend write and read a type of every family, so that
// the linter sees the templates as that backend instantiates them.
#include <hitchless/core/detail/write/prefetch.hpp>
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/core/game_types.hpp>
#include <hitchless/core/reader.hpp>
#include <hitchless/writer.hpp>

#include <bitset>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

static_assert(HITCHLESS_BACKEND_SAFE, "Check this file in a build of the safe backend.");

namespace hitchless::lint {

enum class Named { first = 1, second = 2 };
HITCHLESS_ENUM(Named, first, second)

struct Flat {
  Vec3f position;
  std::int16_t grid[2][2] = {};
  std::string name;
};
HITCHLESS_FIELDS(Flat, position, grid, name)

#pragma pack(push, 1)
struct Packed {
  bool open = false;
  double weights[2] = {};
};
#pragma pack(pop)
HITCHLESS_FIELDS(Packed, open, weights)

struct Sample {
  std::vector<float> numbers;
  std::vector<Flat> records;
  std::vector<Packed> packed;
  std::vector<std::byte> blob;
  std::deque<std::optional<std::string>> notes;
  std::map<std::string, std::set<Named>> table;
  std::variant<std::monostate, int, Flat> choice;
  std::unique_ptr<std::pair<bool, std::chrono::seconds>> pointer;
  std::bitset<9> bits;
  std::wstring wide;
  char label[8] = {};
};
HITCHLESS_FIELDS(Sample, numbers, records, packed, blob, notes, table, choice, pointer, bits, wide,
                 label)

bool write_and_read(Writer& out, const Reader& in, Sample& sample, const char* text) {
  out.write("sample", sample);
  out.write("text", text);
  out.write("copy", in.value("sample"));
  detail::prefetch_object(sample);
  detail::prefetch_contents(sample);
  detail::write_part<Flat>(out, "parts", 2, 0, sample.records.data(), 1);
  return detail::try_write_single(out, "parts", 2, 1, sample.records[1]) &&
         in.read("sample", sample);
}

}  // namespace hitchless::lint

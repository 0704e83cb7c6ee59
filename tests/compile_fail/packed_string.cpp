// error: This member of a packed struct may be misaligned
#include <hitchless/writer.hpp>

#include <string>

#pragma pack(push, 1)
struct Label {
  bool shown = false;
  std::string text;
};
#pragma pack(pop)
HITCHLESS_FIELDS(Label, shown, text)

void save(hitchless::Writer& out, const Label& label) { out.write("label", label); }

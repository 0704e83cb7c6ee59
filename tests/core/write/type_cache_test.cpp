#include <gtest/gtest.h>

#include "support/section.hpp"

namespace hitchless::type_cache_test {

template <std::size_t Number>
struct Numbered {
  std::uint16_t value = 0;
};
template <std::size_t Number>
constexpr auto hitchless_describe(TypeTag<Numbered<Number>>) {
  return describe<Numbered<Number>>("Numbered",
                                    field("value", &Numbered<Number>::value).id(Number));
}

/// Two types that share a line of the writer's cache of type ids.
constexpr auto rivals = []<std::size_t... Number>(std::index_sequence<Number...>) {
  const std::array lines{detail::cache_line_of<detail::Definition<Numbered<Number>>>...};
  for (std::size_t a = 0; a < lines.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (lines[a] == lines[b]) return std::pair(a, b);
    }
  }
  return std::pair(std::size_t{0}, std::size_t{0});
}(std::make_index_sequence<257>());

TEST(TypeCache, TypesThatShareALineKeepTheirOwnIds) {
  static_assert(rivals.first != rivals.second);
  const Document document = test::written([](Writer& out) {
    for (std::uint16_t i = 0; i < 6; i += 2) {
      out.write(Key::number(i), Numbered<rivals.first>{i});
      out.write(Key::number(i + 1U), Numbered<rivals.second>{i});
    }
  });
  for (const Member& member : document.root()) {
    const std::size_t key = member.key.value() % 2 == 0 ? rivals.first : rivals.second;
    EXPECT_TRUE(member.value.scope().contains(Key::number(key))) << member.key.value();
  }
  EXPECT_EQ(document.root().size(), 6U);
}

}  // namespace hitchless::type_cache_test

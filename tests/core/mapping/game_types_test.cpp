#include <hitchless/core/game_types.hpp>

#include <gtest/gtest.h>

#include "reference_fields.hpp"
#include "support/reload.hpp"

namespace hitchless::game_types_test {

using test::holding;
using test::load_as;

struct Point {
  float v[3];
};
HITCHLESS_VECTOR(Point, v[0], v[1], v[2])

struct Turn {
  double real, i, j, k;
};
HITCHLESS_QUATERNION(Turn, i, j, k, real)

struct Tint {
  float blue, green, red;
};
HITCHLESS_COLOR(Tint, red, green, blue)

struct RowMajor {
  float m[9];
};
HITCHLESS_MATRIX(RowMajor, 3, m[3 * row + column])

TEST(GameTypes, TellToolsWhatTheyAre) {
  const auto role_and_name = [](const Document& document) {
    const Value value = document.root().value("v");
    return std::pair(value.role(), std::string(value.type_name()));
  };
  using Told = std::pair<Role, std::string>;
  EXPECT_EQ(role_and_name(holding(Vec2i{})), Told(Role::vector, "Vec2i"));
  EXPECT_EQ(role_and_name(holding(Vec4d{})), Told(Role::vector, "Vec4d"));
  EXPECT_EQ(role_and_name(holding(Quatf{})), Told(Role::quaternion, "Quatf"));
  EXPECT_EQ(role_and_name(holding(Tint{})), Told(Role::color, "Tint"));
  EXPECT_EQ(role_and_name(holding(Mat4f{})), Told(Role::matrix, "Mat4f"));
  EXPECT_EQ(role_and_name(holding(Guid{})), Told(Role::guid, "Guid"));
  EXPECT_EQ(load_as<Guid>(Guid{UINT64_MAX, 2}).value, (Guid{UINT64_MAX, 2}));
}

TEST(GameTypes, LoadAsAGamesOwnAndBack) {
  EXPECT_EQ(load_as<reference::Vec3>(Vec3f{1, 2, 3}).value, (reference::Vec3{1, 2, 3}));
  EXPECT_EQ(load_as<Vec3f>(reference::Vec3{1, 2, 3}).value, (Vec3f{1, 2, 3}));
  EXPECT_EQ(load_as<Vec3f>(Point{{1, 2, 3}}).value, (Vec3f{1, 2, 3}));
  EXPECT_EQ(load_as<Point>(Vec3f{1, 2, 3}).value.v[2], 3);
  EXPECT_EQ(load_as<Quatf>(Turn{4, 1, 2, 3}).value, (Quatf{1, 2, 3, 4}));
  EXPECT_EQ(load_as<Colorf>(Tint{3, 2, 1}).value, (Colorf{1, 2, 3, 1}));
  EXPECT_EQ(load_as<Vec3f>(std::array<float, 3>{1, 2, 3}).value, (Vec3f{1, 2, 3}));
}

TEST(GameTypes, MatricesKeepTheirRowsAndColumnsWhateverTheLayout) {
  const RowMajor rows{{1, 2, 3, 4, 5, 6, 7, 8, 9}};
  EXPECT_EQ(load_as<Mat3f>(rows).value, (Mat3f{{{{1, 4, 7}, {2, 5, 8}, {3, 6, 9}}}}));
  EXPECT_EQ(load_as<Mat4f>(rows).value,
            (Mat4f{{{{1, 4, 7, 0}, {2, 5, 8, 0}, {3, 6, 9, 0}, {0, 0, 0, 1}}}}));
}

TEST(GameTypes, MappedTypesAreCopiedInBulkWhereTheirOrderAllows) {
  EXPECT_EQ(detail::is_plain<detail::PointerCursor>(Point{}), detail::little_endian);
  EXPECT_EQ(detail::is_plain<detail::PointerCursor>(Mat4f{}), detail::little_endian);
  EXPECT_FALSE(detail::is_plain<detail::PointerCursor>(Tint{}));
  static_assert(detail::traits_of<Tint>.packable && detail::traits_of<Tint>.unpackable);
}

}  // namespace hitchless::game_types_test

#include <hitchless/glm.hpp>

#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::glm_test {

using test::load_as;

template <class T>
std::vector<std::byte> bytes_of(const T& value) {
  return *test::encode([&](Writer& out) { out.write("v", value); });
}

TEST(Glm, IsStoredAsTheGameTypesAre) {
  glm::quat turn(4, 1, 2, 3);  // The constructor takes w first.
  glm::mat4 moved(1);
  moved[3] = {5, 6, 7, 1};
  Mat4f same;
  same.columns[3] = {5, 6, 7, 1};
  EXPECT_EQ(bytes_of(glm::vec3(1, 2, 3)), bytes_of(Vec3f{1, 2, 3}));
  EXPECT_EQ(bytes_of(glm::dvec2(1, 2)), bytes_of(Vec2d{1, 2}));
  EXPECT_EQ(bytes_of(glm::ivec4(1, 2, 3, 4)), bytes_of(Vec4i{1, 2, 3, 4}));
  EXPECT_EQ(bytes_of(turn), bytes_of(Quatf{1, 2, 3, 4}));
  EXPECT_EQ(bytes_of(moved), bytes_of(same));
  EXPECT_EQ(load_as<glm::quat>(Quatf{1, 2, 3, 4}).value, turn);
  EXPECT_EQ(load_as<glm::mat4>(same).value, moved);
}

TEST(Glm, LoadsInBulkAndAcrossSizes) {
  static_assert(detail::traits_of<glm::vec3>.plain);
  const std::vector<glm::vec3> path(100, {1, 2, 3});
  EXPECT_EQ(load_as<std::vector<glm::vec3>>(path).value, path);
  EXPECT_EQ(load_as<std::vector<glm::dvec2>>(path).value.back(), glm::dvec2(1, 2));
  const glm::mat3x2 affine(1, 2, 3, 4, 5, 6);
  EXPECT_EQ(load_as(affine, glm::mat3(1)).value, glm::mat3(affine));
}

}  // namespace hitchless::glm_test

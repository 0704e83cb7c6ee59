#include <hitchless/core/detail/base/type_id.hpp>

#include <gtest/gtest.h>

namespace hitchless::type_id_test {

using detail::type_id;
using detail::TypeId;
using detail::TypeMark;

struct Crate {};
namespace {
struct Private {};
}  // namespace

static_assert(detail::spelling_of_type<int>() == "int");

/// The mark that a shared library with hidden symbols would have for `T`.
template <class T>
TypeMark in_another_module() {
  static const char other_module = 0;
  TypeMark mark = detail::mark_of<T>;
  if (mark.module != nullptr) mark.module = &other_module;
  return mark;
}

TEST(TypeId, ATypeIsRecognisedInAnotherModuleUnlessItIsPrivateToItsFile) {
  const TypeMark crate = in_another_module<Crate>();
  EXPECT_TRUE(TypeId(crate) == type_id<const Crate>);
  EXPECT_EQ(TypeId(crate).hash(), type_id<Crate>.hash());
  EXPECT_FALSE(TypeId(crate) == type_id<int>);
  EXPECT_FALSE(TypeId(crate) == TypeId());
  const TypeMark unnamed = in_another_module<Private>();
  EXPECT_FALSE(TypeId(unnamed) == type_id<Private>);
}

TEST(TypeId, LocalClassesOfOneNameDiffer) {
  TypeId first;
  {
    struct Local {};
    first = type_id<Local>;
  }
  struct Local {};
  EXPECT_FALSE(first == type_id<Local>);
}

}  // namespace hitchless::type_id_test

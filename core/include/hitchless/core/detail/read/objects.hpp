// Loading pointers, and the objects that they lead to. core/src/objects/graph_load.hpp has the
// rules.
#pragma once

#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>

#include <memory>
#include <optional>

namespace hitchless::detail {

/// How to make the objects of one C++ type. It outlasts them.
struct ObjectMaker {
  TypeId id = {};
  const Type* stored = nullptr;
  /// As `load_value`.
  bool (*load)(const Place& in, void* object) = nullptr;
  void* (*create)() = nullptr;
  void (*destroy)(void* object) = nullptr;
  /// Takes over what `create` made. Null for pointers that share nothing.
  std::shared_ptr<void> (*share)(void* object) = nullptr;
  /// Both in one allocation, or null.
  std::shared_ptr<void> (*create_shared)() = nullptr;
};

/// Specialised for types that another library makes, with `maker()`. A polymorphic one also has
/// `enlist()`, which lets a pointer to that very class do without a name.
template <class T>
struct OwnMaker {};

template <class T>
concept HasOwnMaker = requires { OwnMaker<T>::maker(); };

template <class T>
std::shared_ptr<void> share_object(void* object) {
  return std::shared_ptr<T>(static_cast<T*>(object));
}

/// What can be found out about the type that an object really has.
struct DynamicType {
  /// From `hitchless_type_name`, if the base has one.
  std::string_view name;
  /// A `std::type_info`, with RTTI.
  const void* info = nullptr;
  /// The object's address as that type, with RTTI.
  const void* address = nullptr;
};

/// An object by its address as a `Base`, which is the type `base`.
struct Pointee {
  TypeId base = {};
  const void* object = nullptr;
  DynamicType type;
  /// The `std::type_info` of `base`, with RTTI.
  const void* base_info = nullptr;
};

enum class Hold : std::uint8_t { shared, weak, observer, unique };

/// A C++ pointer's type.
struct PointerType {
  Hold hold = Hold::shared;
  /// Null if it points to the polymorphic class `base`, and the registry makes its objects.
  const ObjectMaker* maker = nullptr;
  TypeId base = {};
  /// The object may ask for a share of itself, so it needs an owner before it is read.
  bool shares_itself = false;
  /// As in `Pointee`.
  const void* base_info = nullptr;
};

struct LoadedObject {
  /// False leaves the pointer as it was.
  bool accepted = false;
  /// What the pointer is to hold. A unique one takes it over, unless it holds that already.
  void* address = nullptr;
  /// For a shared or weak pointer.
  std::shared_ptr<void> owner = {};
};

/// `in` is what is stored for the pointer, in any form. A unique pointer's `present` object is read
/// into, if it is of the stored type.
LoadedObject load_object(const Place& in, const PointerType& pointer, const Pointee& present = {});

class GraphLoad;

/// What is inside any optionals and references, for code that wants a plain value. It is nothing if
/// a pointer is null, or if the copies would never end or grow past the limits.
class CopiedValue {
 public:
  explicit CopiedValue(const Place& in);
  CopiedValue(const CopiedValue&) = delete;
  CopiedValue& operator=(const CopiedValue&) = delete;
  ~CopiedValue();

  [[nodiscard]] const Place& place() const noexcept { return place_; }

 private:
  Place place_;
  std::optional<LossWatch> watch_;
  GraphLoad* load_ = nullptr;
};

}  // namespace hitchless::detail

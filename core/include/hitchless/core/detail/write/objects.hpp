// Writing pointers, and the objects that they lead to.
//
// A pointer is written as the number of its object. An object that a shared pointer owns is queued,
// and follows in an Objects item when the entry ends, so nothing recurses along a chain. One that a
// unique pointer owns follows that pointer, and has a number only if its type is *observed*: if any
// part of the program can save a raw pointer to it.
#pragma once

#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/read/place.hpp>
#include <hitchless/core/detail/write/encoder.hpp>

#include <memory>

namespace hitchless::detail {

template <class T>
inline constinit ObservedMark observed_mark{0};

/// Sections that start afterwards know of it. Always true.
bool mark_as_observed(ObservedMark& mark) noexcept;

/// Where an object lies, as a whole. A null pointer has no address.
struct Identity {
  TypeId type = {};
  const void* address = nullptr;
};

/// How to write the objects of one C++ type. It outlasts the section.
struct SavedType {
  TypeId id = {};
  std::size_t size = 0;
  const Type* stored = nullptr;
  /// Writes one value, without a key.
  void (*write)(Encoder& out, const SavedType& type, const void* object) = nullptr;
};

struct SavedObject {
  const SavedType* type = nullptr;
  const void* address = nullptr;
};

// Each of these four writes the number, which is a whole value of `Kind::reference`.

/// If the object is now queued, the caller must at once put a share of it where this points. That
/// keeps it alive until it is written. The object is not null.
[[nodiscard]] std::shared_ptr<const void>* put_shared(Encoder& out, SavedObject object);
/// It loads as null unless the section comes to own the object.
void put_weak(Encoder& out, Identity object, const std::shared_ptr<const void>& locked);
/// The section fails unless it comes to own the object.
void put_observer(Encoder& out, Identity object);
/// The caller then writes the object, if there is one.
void put_owner(Encoder& out, Identity object);

// For code that knows no C++ type. It writes a reference as a number of four bytes, and each object
// once, between any two entries outside other objects.

/// The next number. It is 0 after a failure.
std::uint32_t new_object(Encoder& out);
/// The same, for an object of the section of `in`. Copies that are made from now on take it
/// in place of that object.
std::uint32_t replace_object(Encoder& out, const Place& in, std::uint32_t number);
/// Whether the section has given out this number.
bool is_object(Encoder& out, std::uint32_t number);
/// A value of `type` must follow for each, without a key, and then `end_objects`. Like any copied
/// values, they may be from a section of another data version.
void begin_objects(Encoder& out, std::span<const std::uint32_t> numbers, const Type& type,
                   std::uint32_t written_at = section_version);
void end_objects(Encoder& out);

}  // namespace hitchless::detail

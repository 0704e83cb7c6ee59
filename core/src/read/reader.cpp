#include <hitchless/core/reader.hpp>

#include "base/key_text.hpp"

namespace hitchless {

Error detail::cause_of_failure(const Place& value, const LossWatch& watch, KeyView key) noexcept {
  if (const auto watched = watch.result(key); !watched) return watched.error();
  const Error error = unwrapped(value).type == nullptr
                          ? Error(ErrorCode::not_found, "nothing is stored")
                          : Error(ErrorCode::mismatch, "a strict read added to its report");
  return key.id != KeyId() ? error.within({KeyText(key)}) : error;
}

Reader::Reader(const detail::Place& place) : place_(place) {
  if (place_.options.report != nullptr && *this) detail::report_opened(place_);
}

bool Reader::read_with(std::uint64_t key, const char* name, detail::KeyRest rest,
                       const detail::Loader& loader, void* object) const {
  const detail::KeyId id{key, rest.is_number};
  const Value found = place_.options.report == nullptr
                          ? value_at(id)
                          : reported_value({id, {name, rest.name_size}});
  return detail::read_value(place_of(found), loader, object);
}

Value Reader::reported_value(detail::KeyView key) const {
  const detail::FoundMember member = detail::find_member(place_, key.id);
  if (member.place.type != nullptr) {
    detail::report_taken(place_, member.ordinal, key);
  } else if (*this) {
    // A missing scope was reported when it was asked for, and stands for all that it lacks.
    detail::report_defaulted(place_, key);
  }
  return Value(member.place);
}

Member Reader::Iterator::operator*() const {
  if (owner_.options.report != nullptr) detail::report_taken(owner_, walk_.ordinal());
  const std::string_view name = walk_.name();
  const Key key(walk_.key());
  // A key that knows its name passes it on when the member is written to another save.
  const Key named = name.empty() || key.is_number() ? key : Key::from(name);
  return {named == key ? named : key, name, Value(walk_.place())};
}

Reader Value::scope() const {
  const detail::Place inner = detail::unwrapped(place_);
  if (inner.has_members()) return Reader(inner);
  if (*this) detail::report_refused(place_, *detail::builtin_type(Kind::scope));
  return Reader(place_.inner(nullptr, {}));
}

}  // namespace hitchless

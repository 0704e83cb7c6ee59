#include <hitchless/core/reader.hpp>

namespace hitchless {

Reader::Reader(const detail::Place& place) : place_(place) {
  if (place_.options.report != nullptr && *this) detail::report_opened(place_);
}

Value Reader::value(const Key& key) const {
  const detail::FoundMember member = detail::find_member(place_, detail::id_of(key));
  // A missing scope was reported when it was asked for, and stands for all that it lacks.
  if (place_.options.report != nullptr && *this) {
    if (member.place.type != nullptr) {
      detail::report_taken(place_, member.ordinal, detail::view_of(key));
    } else {
      detail::report_defaulted(place_, detail::view_of(key));
    }
  }
  return Value(member.place);
}

bool Reader::contains(const Key& key) const noexcept {
  return detail::find_member(place_, detail::id_of(key)).place.type != nullptr;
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

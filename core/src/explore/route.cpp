#include "explore/route.hpp"

#include <hitchless/core/detail/base/characters.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/path.hpp>

#include <algorithm>

#include "explore/steps.hpp"

namespace hitchless::detail {
namespace {

class RouteFinder {
 public:
  RouteFinder(const Place& root, Purpose purpose) : root_(root), purpose_(purpose) {
    route_.end = root;
  }

  /// A load report joins steps as `units[17].hp`, but a name may hold dots and brackets too. So
  /// the longest beginning that leads somewhere is taken first.
  Result<void> follow(std::string_view steps, bool is_last) {
    while (!steps.empty()) {
      pass_optionals();
      if (steps == "*" && pass_reference()) break;
      // References may lead to one another, and so in a circle.
      for (int left = 16; left != 0 && pass_reference(); --left) pass_optionals();
      const Result<void> whole = take(steps, is_last);
      if (whole) break;
      std::size_t size = steps.size();
      do {
        size = steps.find_last_of(".[", size - 1);
        if (size == 0 || size == std::string_view::npos) return whole;
      } while (!take(steps.substr(0, size), false));
      steps.remove_prefix(size);
      if (steps == ".") return whole;
      if (steps.front() == '.') steps.remove_prefix(1);
    }
    return {};
  }

  Route& route() { return route_; }

 private:
  void turn(std::uint32_t position, const Place& inner) {
    route_.turns.push_back({route_.end, position});
    route_.end = inner;
    route_.ends_in_entry = false;
  }

  void pass_optionals() {
    while (route_.end.kind() == Kind::optional && size_of(route_.end) != 0)
      turn(0, find_element(route_.end, 0));
  }

  bool pass_reference() {
    const Place reference = route_.end;
    const Place object = target_of(reference);
    if (object.type == nullptr) return false;
    if (!is_owner(*reference.type) && (purpose_ == Purpose::look || !go_to_owner(reference))) {
      route_ = {identity_of(reference), {}, object, false, {}};
    } else {
      turn(0, object);
    }
    return true;
  }

  /// An object that lies inside its owner is changed there. False if it has no such owner.
  bool go_to_owner(const Place& reference) {
    const Place object = target_of(reference);
    const std::uint32_t around = object_around(object);
    if (around == identity_of(reference)) return false;
    route_ = {around, {}, around != 0 ? object_at(object, around) : root_, false, {}};
    while (!is_owner(*route_.end.type) || identity_of(route_.end) != identity_of(reference)) {
      if (!turn_towards(object.at.offset)) return false;
    }
    return true;
  }

  bool turn_towards(std::uint32_t offset) {
    const Place owner = route_.end;
    const auto take_if_there = [&](std::uint32_t position, const Place& inner) {
      if (!holds(inner, offset)) return false;
      turn(position, inner);
      return true;
    };
    if (is_owner(*owner.type)) return identity_of(owner) != 0 && take_if_there(0, target_of(owner));
    for (MemberWalk walk(owner); walk.next();) {
      if (take_if_there(walk.ordinal(), walk.place())) return true;
    }
    std::uint32_t index = 0;
    for (ElementWalk walk(owner); walk.next();) {
      if (take_if_there(index++, walk.place())) return true;
    }
    return false;
  }

  static bool holds(const Place& value, std::uint32_t offset) {
    const auto spans = [&](const Place& one) {
      return one.at.offset <= offset && offset < skip(*one.index, *one.type, one.at).offset;
    };
    if (!value.type->is_range) return spans(value);
    for (ElementWalk walk(value); walk.next();) {
      if (spans(walk.place())) return true;
    }
    return false;
  }

  /// A failure changes nothing.
  Result<void> take(std::string_view step, bool is_last) {
    const Place owner = route_.end;
    if (owner.has_members()) return take_member(owner, step);
    if (owner.has_elements()) return take_element(owner, step, is_last);
    return Error(
        ErrorCode::not_found,
        {"there is no key \"", step, "\" in this ",
         owner.kind() >= Kind::optional && unwrapped(owner).type == nullptr ? "empty " : "",
         to_string(owner.kind())});
  }

  Result<void> take_member(const Place& owner, std::string_view step) {
    const auto key = parse_key(step);
    HITCHLESS_TRY(key);
    FoundMember member = find_member(owner, id_of(*key));
    if (member.place.type == nullptr) {
      if (const auto number = number_meant(owner, step, key->name()))
        member = find_member(owner, {*number, true});
    }
    if (member.place.type == nullptr) {
      const std::string_view name = owner.type->name;
      return Error(ErrorCode::not_found, {"there is no key \"", step, "\" in this ",
                                          name.empty() ? to_string(owner.kind()) : shown(name)});
    }
    turn(member.ordinal, member.place);
    return {};
  }

  /// A numeric key without its #, or a field that is stored under a number, by its name.
  static std::optional<std::uint64_t> number_meant(const Place& owner, std::string_view step,
                                                   std::string_view name) {
    for (const Field& field : owner.type->fields) {
      if (field.key.is_number && !name.empty() && field.name == name) return field.key.value;
    }
    if (const auto index = bracketed(step)) return index;
    return parse_whole<std::uint64_t>(step);
  }

  static std::optional<std::uint64_t> bracketed(std::string_view step) {
    if (!step.starts_with('[') || !step.ends_with(']')) return std::nullopt;
    return parse_whole<std::uint64_t>(step.substr(1, step.size() - 2));
  }

  /// A name from the save, if it is safe to show.
  static std::string_view shown(std::string_view name) {
    for (std::string_view rest = name; !rest.empty();) {
      if (take_character(rest).is_control()) return to_string(Kind::record);
    }
    return name;
  }

  Result<void> take_element(const Place& list, std::string_view step, bool is_last) {
    const Type& type = *list.type;
    const Type* key_type = key_type_of(type);
    auto index = parse_whole<std::uint64_t>(step);
    if (step.starts_with('[')) {
      index = bracketed(step);
    } else if (key_type != nullptr && (!index || digits_are_keys(type))) {
      auto key = stored_key(*key_type, step);
      if (key && take_entry(list, *key)) return {};
      if (key && is_last && purpose_ == Purpose::change && type.collection == Collection::map) {
        route_.new_key = std::move(key);
        return {};
      }
      // Only a list of pairs may be indexed so: in a map, a missing key must not find another's.
      if (!index || type.collection != Collection::list || purpose_ != Purpose::look) {
        return Error(ErrorCode::not_found, {"there is no key \"", step, "\" among ", size_of(list),
                                            index ? "; an index is written in brackets here" : ""});
      }
    }
    if (!index || *index >= size_of(list))
      return Error(ErrorCode::not_found, {"there is no element ", step, " among ", size_of(list)});
    const auto position = static_cast<std::uint32_t>(*index);
    turn(position, find_element(list, position));
    return {};
  }

  bool take_entry(const Place& list, std::string_view key) {
    const ByteView& bytes = list.index->bytes;
    std::uint32_t position = 0;
    for (ElementWalk walk(list); walk.next(); ++position) {
      // An entry starts with its key, and no key's bytes are the beginning of another's.
      const std::size_t start = walk.place().at.offset;
      if (bytes.subview(start, std::min(key.size(), bytes.size() - start)).text() != key) continue;
      turn(position, walk.place());
      if (list.type->collection == Collection::set) return true;
      turn(1, find_member(walk.place(), walk.place().type->fields[1].key).place);
      route_.ends_in_entry = true;
      return true;
    }
    return false;
  }

  Place root_;
  Route route_;
  Purpose purpose_;
};

Result<Route> follow_path(const Place& root, std::string_view path, Purpose purpose) {
  RouteFinder finder(root, purpose);
  for (std::size_t at = 0; at < path.size();) {
    const std::size_t end = std::min(path.find('/', at), path.size());
    const bool is_last = path.find_first_not_of('/', end) == std::string_view::npos;
    if (const auto found = finder.follow(path.substr(at, end - at), is_last); !found)
      return found.error().within({path.substr(0, end)});
    at = end + 1;
  }
  return std::move(finder.route());
}

}  // namespace

Result<Route> find_route(const Place& root, std::string_view path, Purpose purpose) {
  if (purpose == Purpose::change) {
    // `mira.hp` would do as a new key too, so a value that is there comes first.
    if (Result<Route> route = follow_path(root, path, Purpose::removal)) return route;
  }
  return follow_path(root, path, purpose);
}

}  // namespace hitchless::detail

hitchless::Result<hitchless::Value> hitchless::find_value(const Reader& root,
                                                          std::string_view path) {
  return detail::without_exceptions([&]() -> Result<Value> {
    const auto route = detail::find_route(place_of(root), path, detail::Purpose::look);
    HITCHLESS_TRY(route);
    return Value(route->end);
  });
}

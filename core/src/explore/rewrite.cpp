// Copying a section with one value changed. Only the values along its route are taken apart.
// Recursion is as deep as the route, which the parser bounds.
// NOLINTBEGIN(misc-no-recursion)
#include <hitchless/core/value_writer.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/write/objects.hpp>

#include "explore/route.hpp"
#include "explore/value_slot.hpp"
#include "objects/object_queue.hpp"
#include "read/document_data.hpp"
#include "write/copy_entry.hpp"

namespace hitchless {
namespace detail {
namespace {

void keep_names(Writer& out, const Reader& root) {
  if (!root) return;
  if (!DocumentData::of(*place_of(root).index).names.empty()) encoder_of(out).record_names();
  if (is_loosely_typed(root)) mark_loosely_typed(out);
}

class Rewriter {
 public:
  /// Without a `body`, what the last turn leads to is left out.
  Rewriter(Encoder& out, const Route& route, std::string_view path, const WriteValue* body)
      : out_(out), route_(route), path_(path), body_(body) {}

  /// Those of the owner of the first of `turns`.
  void put_entries(std::span<const Turn> turns) {
    for (MemberWalk walk(turns.front().owner); walk.next() && !out_.failed();) {
      const ValueSlot::Header header{{walk.key(), walk.name()}, walk.place().data_version};
      if (walk.ordinal() != turns.front().position) {
        copy_entry(out_, header.key, walk.place());
      } else if (!is_left_out(turns)) {
        put(walk.place(), turns.subspan(1), &header);
        out_.end_entry(Key(walk.key()), *builtin_type(Kind::scope));
      }
    }
  }

  /// A value on the route, with the turns that are taken inside it.
  void put(const Place& value, std::span<const Turn> turns, const ValueSlot::Header* header) {
    if (turns.empty() && !route_.new_key) {
      ValueSlot(out_, *value.type, path_, header).fill(*body_);
      return;
    }
    if (header != nullptr)
      put_passing_header(out_, header->key, *value.type, header->written_at, 0);
    if (value.kind() == Kind::scope) {
      put_scope<Backend::Cursor>(out_, [&](Writer& /*entries*/) { put_entries(turns); });
    } else if (value.kind() == Kind::record) {
      put_fields(value, turns);
    } else if (value.kind() == Kind::reference) {
      if (ObjectQueue* objects = ObjectQueue::of(out_)) objects->put_copied(out_, value);
      const Nesting nesting(out_, *value.type);
      put(target_of(value), turns.subspan(1), nullptr);
    } else if (turns.empty()) {
      put_with_new_entry(value);
    } else {
      put_elements(value, turns);
    }
  }

 private:
  [[nodiscard]] bool is_left_out(std::span<const Turn> turns) const {
    return turns.size() == 1 && body_ == nullptr;
  }

  void put_fields(const Place& record, std::span<const Turn> turns) {
    const Nesting nesting(out_, *record.type);
    for (MemberWalk walk(record); walk.next() && !out_.failed();) {
      if (walk.ordinal() == turns.front().position) {
        put(walk.place(), turns.subspan(1), nullptr);
      } else {
        copy_value(out_, walk.place());
      }
    }
  }

  void put_elements(const Place& list, std::span<const Turn> turns) {
    const std::uint32_t count = size_of(list);
    const std::uint32_t index = turns.front().position;
    if (!put_count(out_, *list.type, is_left_out(turns) ? count - 1 : count)) return;
    const Nesting nesting(out_, *list.type);
    copy_elements(out_, list, 0, index);
    if (!is_left_out(turns)) put(find_element(list, index), turns.subspan(1), nullptr);
    copy_elements(out_, list, index + 1, count);
  }

  void put_with_new_entry(const Place& map) {
    if (!put_count(out_, *map.type, std::size_t{size_of(map)} + 1)) return;
    const Nesting in_map(out_, *map.type);
    copy_elements(out_, map, 0, size_of(map));
    const Type& pair = *map.type->element;
    const Nesting in_pair(out_, pair);
    out_.put_bytes(std::as_bytes(std::span(*route_.new_key)));
    ValueSlot(out_, *pair.fields[1].type, path_).fill(*body_);
  }

  Encoder& out_;
  const Route& route_;
  std::string_view path_;
  const WriteValue* body_;
};

/// Whether the route leads into the key of a map.
bool ends_in_key(const Route& route) {
  for (std::size_t i = 1; i < route.turns.size(); ++i) {
    if (route.turns[i - 1].owner.type->collection == Collection::map &&
        route.turns[i].position == 0) {
      return true;
    }
  }
  return false;
}

void write_nothing(ValueWriter& out) {
  if (out.type().kind() == Kind::reference) {
    out.reference(0);
    return;
  }
  out.parts(0, [](ValueWriter& /*element*/, std::size_t /*index*/) {});
}

Result<void> rewrite(Writer& out, const Reader& root, std::string_view path,
                     const WriteValue* body) {
  const auto wrong = [&](std::string_view problem) {
    return Error(ErrorCode::invalid_argument, {path, path.empty() ? "" : ": ", problem});
  };
  Encoder& encoder = encoder_of(out);
  Result<Route> route = without_exceptions([&] {
    return find_route(place_of(root), path, body != nullptr ? Purpose::change : Purpose::removal);
  });
  HITCHLESS_TRY(route);
  if (route->turns.empty() && route->object == 0)
    return wrong("the path is empty, and so names no value");
  if (ends_in_key(*route))
    return wrong("the key of a map cannot change; remove its entry and add another");
  if (body != nullptr && !route->new_key && !route->turns.empty() &&
      route->turns.back().owner.type->collection == Collection::set) {
    return wrong("an element of a set cannot change; remove it, or write the whole set");
  }

  const auto emptier = [](ValueWriter& value) { write_nothing(value); };
  const WriteValue empty(emptier);
  if (body == nullptr) {
    if (route->ends_in_entry) route->turns.pop_back();
    const Kind owner = route->turns.empty() ? Kind::missing : route->turns.back().owner.kind();
    if (owner != Kind::scope && owner != Kind::array && owner != Kind::blob) {
      if (route->end.kind() != Kind::optional && route->end.kind() != Kind::reference)
        return wrong("every value of its struct or fixed array has it, so it can only be changed");
      body = &empty;
    }
  }

  keep_names(out, root);
  Rewriter rewriter(encoder, *route, path, body);
  Encoder::Unfinished unfinished(encoder);
  if (route->object == 0) {
    rewriter.put_entries(route->turns);
  } else {
    const Place object = object_at(place_of(root), route->object);
    const std::uint32_t number = replace_object(encoder, object, route->object);
    begin_objects(encoder, {&number, 1}, *object.type, object.data_version);
    rewriter.put(object, route->turns, nullptr);
    end_objects(encoder);
    write_all(out, root);
  }
  unfinished.done();
  return {};
}

}  // namespace
}  // namespace detail

void write_all(Writer& out, const Reader& root) {
  detail::keep_names(out, root);
  for (detail::MemberWalk walk(place_of(root)); walk.next();)
    copy_entry(encoder_of(out), {walk.key(), walk.name()}, walk.place());
}

void write_changed(Writer& out, const Reader& root, std::string_view path,
                   detail::WriteValue body) {
  if (const auto done = detail::rewrite(out, root, path, &body); !done) out.fail(done.error());
}

void write_without(Writer& out, const Reader& root, std::string_view path) {
  if (const auto done = detail::rewrite(out, root, path, nullptr); !done) out.fail(done.error());
}

}  // namespace hitchless
// NOLINTEND(misc-no-recursion)

#include <hitchless/core/detail/read/loader.hpp>

#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/read/load_watch.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>
#include <hitchless/core/detail/read/spellings.hpp>

#include <new>

#include "load/load_steps.hpp"

namespace hitchless::detail {
namespace {

HITCHLESS_NO_FRAME bool load_watched(const Place& in, const Loader& loader, void* object) {
  const bool has_report = in.options.report != nullptr;
  const ReportMark mark = has_report ? begin_reported_read(in) : ReportMark();
  // Data in the object's own layout cannot be refused, and needs no watch.
  if (!try_unpack(in, loader, object)) {
    const LossWatch watch(in);
    if (!load_converted(in, loader, object, nullptr)) {
      report_refused(in, *loader.type);
      return false;
    }
    if (watch.dropped()) return false;
  }
  forgive(in);
  return !has_report || end_reported_read(in, *loader.type, mark);
}

}  // namespace

bool load_unreported(const Place& in, const Loader& loader, void* object,
                     const Defaults* defaults) {
  return try_unpack(in, loader, object) || load_converted(in, loader, object, defaults);
}

bool load_value(const Place& in, const Loader& loader, void* object, const Defaults* defaults) {
  if (try_unpack(in, loader, object) || load_converted(in, loader, object, defaults)) [[likely]]
    return true;
  report_refused(in, *loader.type);
  return false;
}

bool read_value(const Place& in, const Loader& loader, void* object) {
  if (in.type == nullptr) return false;
  if (loader.object_size != 0) before_load_into(object, loader.object_size);
#if HITCHLESS_HAS_EXCEPTIONS
  try {
    return load_watched(in, loader, object);
  } catch (const std::bad_alloc&) {
    report_out_of_memory(in);
    return false;
  }
#else
  return load_watched(in, loader, object);
#endif
}

bool is_numbered_scope(const Place& in) noexcept {
  if (in.kind() != Kind::scope) return false;
  if (counts_from_zero(in)) return true;
  const std::uint32_t count = size_of(in);
  for (MemberWalk walk(in); walk.next();) {
    if (!walk.key().is_number || walk.key().value >= count) return false;
  }
  return true;
}

bool could_load_any_element(const Place& in, CouldLoad could_load) {
  const auto any_in = [&](auto walk) {
    while (walk.next()) {
      if (could_load(walk.place())) return true;
    }
    return size_of(in) == 0 || is_loose(in);
  };
  if (in.has_elements()) return any_in(ElementWalk(in));
  return is_numbered_scope(in) && any_in(MemberWalk(in));
}

bool is_worth_building(const Place& in, std::size_t element_size, CouldLoad could_load) {
  if (!in.has_elements() && in.kind() != Kind::scope) return false;
  return size_of(in) <= 256 / element_size || could_load_any_element(in, could_load);
}

bool add_elements(const Place& in, void* container, AddElement add) {
  bool any = size_of(in) == 0;
  const bool is_list = for_each_element(in, [&](const Place& element) {
    any = add(container, element) || any || holds_nothing(element);
  });
  return is_list && any;
}

bool load_list_quickly(const Place& in, const ListLoader& loader, void* list) {
  if (!in.has_elements()) return false;
  const std::size_t total = size_of(in);
  if (loader.unpack_run != nullptr && can_unpack(in, *in.type->element, *loader.element)) {
    std::size_t first = 0;
    for (std::uint32_t i = 0, runs = run_count(in); i < runs; ++i) {
      const Run run = run_at(in, i);
      loader.unpack_run(Unpacker(in.index->bytes, run.at.offset), list, first, run.count, total);
      first += run.count;
    }
    return true;
  }
  if (in.kind() != Kind::array) return false;
  if (total == 0) {
    loader.restart(list, 0);
    return true;
  }
  return loader.add != nullptr && loader.element->plan != nullptr &&
         !loader.element->plan->has_hooks && translate_list(in, loader, list);
}

bool split_entry(const Place& entry, const Type& wanted, StoredEntry& parts) {
  const auto part = [&](std::uint32_t index) {
    return entry.has_members() ? find_member(entry, {index, true}).place
                               : find_element(entry, index);
  };
  parts = {part(0), part(1)};
  if (parts.key.type == nullptr && size_of(entry) == 2) {
    for (MemberWalk walk(entry); walk.next();) {
      const KeyId key = key_of_named_field(walk, wanted);
      if (key.is_number && key.value < 2) (key.value == 0 ? parts.key : parts.value) = walk.place();
    }
  }
  if (parts.key.type != nullptr && parts.value.type != nullptr && size_of(entry) == 2) return true;
  report_refused(entry, wanted);
  return false;
}

}  // namespace hitchless::detail

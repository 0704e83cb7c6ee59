// Reading a `std::vector` or `std::optional` whose elements are known by their loader.
#include <hitchless/core/detail/read/loader.hpp>

#include <cstring>

#include "load/load_steps.hpp"
#include "mapping/element_steps.hpp"

namespace hitchless::detail {
namespace {

struct LoadedFields {
  static const Loader& part_of(const FieldLoader* field) noexcept { return *field->loader; }
  static const RecordPlan* of(const Loader& loader) noexcept { return loader.plan; }
};

/// Gives a vector its length at once, and then hands out its elements in turn. If reading ends in
/// an exception, the vector keeps only those that were read whole.
class VectorFiller {
 public:
  VectorFiller(const VectorLoader& loader, void* list) noexcept : loader_(loader), list_(list) {}
  VectorFiller(const VectorFiller&) = delete;
  VectorFiller& operator=(const VectorFiller&) = delete;
  ~VectorFiller() {
    if (!is_whole_) loader_.resize(list_, done_, VectorLoader::Old::kept);
  }

  void start(std::size_t count, VectorLoader::Old old) {
    is_whole_ = false;
    objects_ = loader_.resize(list_, count, old);
  }
  void finish() noexcept { is_whole_ = true; }

  Unpacker unpack(Unpacker at, std::size_t count) {
    const Loader& element = *loader_.element;
    if (count >= min_elements_for_steps && element.plan != nullptr && unpack_by_steps(at, count))
      return at;
    for (; count != 0; --count, ++done_) at = element.unpack(at, object_at(done_), element);
    return at;
  }

  static bool add_loaded(void* filler, const Place& stored) {
    return load_value(stored, *of(filler).loader_.element, add(filler), nullptr);
  }

  static ListLoader list_loader(const VectorLoader& loader) noexcept {
    return {loader.element, &unpack_run, &restart, loader.is_translatable ? &add : nullptr};
  }

 private:
  /// False has done nothing.
  HITCHLESS_NOINLINE bool unpack_by_steps(Unpacker& from, std::size_t count) {
    ElementSteps<Loader, LoadedFields> element;
    const std::size_t size = loader_.element_size;
    if (!element.prepare(*loader_.element->plan, object_at(done_), size)) return false;
    const auto steps = element.steps();
    Unpacker at = from;
    for (; count != 0; --count, ++done_) {
      const View<std::byte> object = objects_.subview(done_ * size, size);
      Backend::prefetch(&object[0], 128, 4096);
      for (const auto& step : steps) {
        if (step.part != nullptr) {
          at = step.part->unpack(at, &object[step.offset], *step.part);
        } else {
          std::memcpy(&object[step.offset], &at.take_bytes(step.size)[0], step.size);
        }
      }
    }
    from = at;
    return true;
  }

  static VectorFiller& of(void* filler) noexcept { return *static_cast<VectorFiller*>(filler); }

  static Unpacker unpack_run(Unpacker at, void* filler, std::size_t first, std::size_t count,
                             std::size_t total) {
    if (first == 0) of(filler).start(total, VectorLoader::Old::reused);
    return of(filler).unpack(at, count);
  }
  static void restart(void* filler, std::size_t count) {
    of(filler).start(count, VectorLoader::Old::dropped);
  }
  static void* add(void* filler) { return of(filler).object_at(of(filler).done_++); }

  [[nodiscard]] void* object_at(std::size_t index) const noexcept {
    return &objects_[index * loader_.element_size];
  }

  const VectorLoader& loader_;
  void* list_;
  View<std::byte> objects_;
  std::size_t done_ = 0;
  bool is_whole_ = true;
};

}  // namespace

Unpacker unpack_vector(Unpacker at, void* list, const Loader& self) {
  const auto count = at.take<std::uint32_t>();
  VectorFiller filler(static_cast<const VectorLoader&>(self), list);
  filler.start(count, VectorLoader::Old::reused);
  at = filler.unpack(at, count);
  filler.finish();
  return at;
}

bool load_vector(const Place& in, const VectorLoader& loader, void* list, void* fresh) {
  if (VectorFiller live(loader, list);
      load_list_quickly(in, VectorFiller::list_loader(loader), &live)) {
    live.finish();
    return true;
  }
  if (!is_worth_building(in, loader.element_size, loader.could_load)) return false;
  VectorFiller filler(loader, fresh);
  filler.start(size_of(in), VectorLoader::Old::dropped);
  filler.finish();
  if (!add_elements(in, &filler, &VectorFiller::add_loaded)) return false;
  loader.replace(list, fresh, loader);
  return true;
}

Unpacker unpack_optional(Unpacker at, void* optional, const Loader& self) {
  const auto& loader = static_cast<const OptionalLoader&>(self);
  const bool is_filled = at.take<bool>();
  void* value = loader.change(
      optional, is_filled ? OptionalLoader::Change::fill : OptionalLoader::Change::empty);
  const Loader& element = *loader.element->loader;
  return is_filled ? element.unpack(at, value, element) : at;
}

void reset_optional(void* optional, void* its_default, const Loader& self) {
  using Change = OptionalLoader::Change;
  const auto& loader = static_cast<const OptionalLoader&>(self);
  void* held = loader.change(its_default, Change::nothing);
  void* value = loader.change(optional, held != nullptr ? Change::fill : Change::empty);
  if (held != nullptr) loader.element->reset(value, held, *loader.element->loader);
}

bool load_optional(const Place& in, void* optional, const Defaults* defaults, const Loader& self) {
  using Change = OptionalLoader::Change;
  const auto& loader = static_cast<const OptionalLoader&>(self);
  const Place stored = in.kind() == Kind::optional ? find_element(in, 0) : in;
  if (stored.type == nullptr || (in.kind() == Kind::reference && unwrapped(in).type == nullptr)) {
    loader.change(optional, Change::empty);
    return true;
  }
  const auto find = [&] {
    void* its_default = defaults->find();
    return its_default != nullptr ? loader.change(its_default, Change::nothing) : nullptr;
  };
  const Defaults of_value(find);
  const bool was_empty = loader.change(optional, Change::nothing) == nullptr;
  if (load_value(stored, *loader.element->loader, loader.change(optional, Change::fill),
                 defaults != nullptr ? &of_value : nullptr))
    return true;
  if (was_empty) loader.change(optional, Change::empty);
  return false;
}

}  // namespace hitchless::detail

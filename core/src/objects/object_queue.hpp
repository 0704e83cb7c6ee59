#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/write/objects.hpp>

#include "objects/pointer_paths.hpp"

namespace hitchless::detail {

struct DocumentData;

std::uint32_t count_observed_types() noexcept;

/// The objects of the section that an encoder is writing: their numbers, by address, and those that
/// are still to be written. It keeps its memory from one section to the next.
class ObjectQueue final : public Counted {
 public:
  explicit ObjectQueue(Allocator* allocator) noexcept;

  /// Null after a failure.
  HITCHLESS_INLINE static ObjectQueue* of(Encoder& out) {
    if (out.failed() || (!out.objects_ && !make_for(out))) [[unlikely]]
      return nullptr;
    return out.objects_.get();
  }

  void clear() noexcept;

  // As in detail/write/objects.hpp, for pointers that are not null.
  void foresee(const void* later, const void* sooner) const noexcept;
  std::shared_ptr<const void>* put_shared(Encoder& out, SavedObject object);
  void put_weak(Encoder& out, Identity object, const std::shared_ptr<const void>& locked);
  void put_observer(Encoder& out, Identity object);
  void put_owner(Encoder& out, Identity object);
  /// The number of a reference in a loaded save. The caller copies the object that follows an
  /// owner.
  void put_copied(Encoder& out, const Place& reference);
  std::uint32_t new_object(Encoder& out, const Index* source, std::uint32_t replaced);
  [[nodiscard]] std::size_t count() const noexcept { return objects_.size(); }
  void begin_objects(Encoder& out, std::span<const std::uint32_t> numbers,
                     TypeTable::Versioned type);
  void end_objects(Encoder& out);

  /// Writes what is queued, unless an object is being written.
  void end_entry(Encoder& out, KeyView key, const Type& type);
  /// Settles the objects that nothing has owned, and lets go of all.
  void finish(Encoder& out) noexcept;

 private:
  enum class State : std::uint8_t {
    watched,   ///< Only weak pointers have led to it.
    observed,  ///< It waits for its owner, or for `begin_objects`.
    shared,    ///< It is queued or written.
    unique,    ///< It followed its owner.
  };

  struct Object {
    Identity identity;
    /// Tells when the object has died, so that another at its address is not taken for it. A share
    /// would change when the game's objects die.
    std::weak_ptr<const void> life;
    /// The number of the next with its hash.
    std::uint32_t next = 0;
    PointerPaths::Id path = 0;
    /// In memory. It is 0 until a shared one is written.
    std::uint32_t size = 0;
    State state = State::watched;
    bool has_life = false;

    [[nodiscard]] bool has_died() const noexcept { return has_life && life.expired(); }
    [[nodiscard]] bool is_owned() const noexcept { return state >= State::shared; }
  };

  struct Queued {
    std::shared_ptr<const void> share;
    const SavedType* type = nullptr;
    std::uint32_t number = 0;
    /// The next of its type in this wave.
    std::uint32_t next = 0;
  };
  /// Those of one type among the queued.
  struct Group {
    const SavedType* type = nullptr;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t count = 0;
  };
  struct Copy {
    Place value;
    std::uint32_t number = 0;
  };

  static bool make_for(Encoder& out);
  [[nodiscard]] std::size_t home_of(std::uintptr_t address) const noexcept;
  /// Each gives a number, or 0.
  [[nodiscard]] std::uint32_t find(Identity identity) const noexcept;
  std::uint32_t add(Encoder& out, Identity identity);
  std::uint32_t number_for(Encoder& out, Identity identity);
  Identity identity_of_copy(Encoder& out, const Index& index, std::uint32_t number);
  bool grow() noexcept;
  void set_state(Object& object, State state) noexcept;
  void note_path(Encoder& out, Object& object);

  void write_queued(Encoder& out);
  bool group_wave(std::size_t first, std::size_t end) noexcept;
  void write_group(Encoder& out, const Group& group);
  void write_copies(Encoder& out);
  void settle_unowned(Encoder& out);
  void check_overlap(Encoder& out, const Object& outer) const;

  /// By number less one.
  Vector<Object> objects_;
  /// The number of the latest object with each hash. The size is a power of two.
  Vector<std::uint32_t> latest_;
  Vector<Queued> queued_;
  Vector<Group> groups_;
  /// Of the shared objects that have been written, and the numbers of those with several owners.
  Vector<const SavedType*> types_;
  Vector<std::uint32_t> shared_more_;
  Vector<Copy> copies_;
  /// Copied objects that follow an owner, which may or may not be copied too.
  Vector<Copy> unowned_copies_;
  /// The identities of copies are addresses in these.
  Vector<Shared<DocumentData>> sources_;
  PointerPaths paths_;
  PointerPaths::Holder holder_;
  std::size_t unowned_count_ = 0;
  /// Objects of one type never overlap.
  TypeId first_type_;
  bool has_several_types_ = false;
  bool is_in_object_ = false;
};

}  // namespace hitchless::detail

#pragma once

#include <vector>

#include "objects/choice.hpp"
#include "objects/made_objects.hpp"

namespace hitchless::detail {

/// The reads of one section that share their objects: those of one thread, or of one `ObjectGraph`.
///
/// **Identity.** An object is made when the first pointer to it is read, whatever its kind, so no
/// pointer is ever patched. A read whose first pointer has been read before is the start of another
/// load. It forgets what was made up to that earlier read.
///
/// **Order.** An object is read before the pointer to it is set, so a hook finds its pointees whole
/// unless they lead back to it. That recurses, but only so far. Further down, the way to the end of
/// the chain is taken from the stored references, along the fields that the recursion has followed,
/// and the objects are read from there back. What lies too deep even so is queued.
class GraphLoad {
 public:
  GraphLoad(const Index& section, bool keeps_all);

  /// The one that has a read of this section under way on this thread, or null.
  static GraphLoad* open_for(const Place& in) noexcept;
  /// Begins such a read. It ends with the outermost `LossWatch`, of which there must be one.
  static GraphLoad& open(const Place& in);
  static void end_read(GraphLoad*& open, const Index& section) noexcept;

  /// For a reference that is not null.
  LoadedObject load(const Place& reference, const PointerType& pointer, const Pointee& present);

  /// Whether the object may be read as a plain value. Each success is matched by `end_copy`.
  bool begin_copy(const Place& object) noexcept;
  void end_copy() noexcept { --copy_depth_; }

 private:
  using Id = MadeObjects::Id;

  /// An object that is being read, on the stack.
  struct Frame;

  /// The pointers outside objects that one read met.
  struct Read {
    std::uint32_t first = UINT32_MAX;
    std::uint32_t last = 0;
    Id last_made = 0;
  };

  /// Where a reference lies in an object: the innermost record, and a hash of the keys from there.
  struct Site {
    const Type* record = nullptr;
    std::uint64_t way = 0;

    friend bool operator==(const Site&, const Site&) = default;
  };
  /// A pointer that objects of one C++ type have been seen to read.
  struct Link {
    const ObjectMaker* holder = nullptr;
    Site site;
    PointerType pointer;
  };
  struct Waiting {
    Id id = 0;
    Place value;
  };

  void note_outer_pointer(std::uint32_t offset);
  void forget_read_of(std::uint32_t offset) noexcept;
  void forget_reads(std::size_t end) noexcept;

  void foresee(std::uint32_t offset) noexcept;
  LoadedObject load_first(const Place& reference, const PointerType& pointer,
                          const Pointee& present);
  /// Notes who has the object, and gives it.
  LoadedObject hand_over(Id id, Hold hold, void* address);
  Id find_or_make(std::uint32_t number, const PointerType& pointer, const Choice& choice);
  bool may_take(Id id, const Place& reference);
  bool charge(const Place& object) noexcept;
  [[nodiscard]] bool is_past(std::uint32_t depth, std::size_t stack) const noexcept;
  void fill(Id id, const Place& value, bool is_urgent);
  void read_into(Id id, const Place& value);
  void learn_links();
  void fill_from_the_end(Id id, const Place& value);

  const Index* section_;
  MadeObjects made_;
  /// A bit for each four bytes of the section: whether one of `reads_` met a pointer there.
  std::vector<std::uint32_t> met_pointers_;
  std::vector<Read> reads_;
  std::size_t forgotten_reads_ = 0;

  // Of the read under way.
  GraphLoad* outer_ = nullptr;
  bool has_met_pointer_ = false;
  bool was_interrupted_ = false;
  Frame* frame_ = nullptr;
  /// Where the last pointer lay.
  std::uint32_t last_offset_ = 0;
  std::uint32_t copy_depth_ = 0;
  std::uint64_t copied_size_ = 0;
  std::uintptr_t stack_start_ = 0;
  std::vector<Link> links_;
  std::vector<Waiting> queued_;
};

}  // namespace hitchless::detail

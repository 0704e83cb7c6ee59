#pragma once

#include <hitchless/core/limits.hpp>

#include "read/byte_scanner.hpp"
#include "read/document_data.hpp"
#include "read/element_checker.hpp"

namespace hitchless::detail {

/// A part of a range, while its scope is settled.
struct RangePart {
  std::uint32_t leader = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  Position at;
};

/// Settles a scope whose entries are in place: the last of a repeated key wins, the parts of a
/// range are joined, and a large scope gets its hash table. `parts` is scratch memory.
Result<void> settle_scope(DocumentData& document, Node& scope, bool has_parts,
                          Vector<RangePart>& parts) noexcept;

/// Validates a section and builds its index, in one pass and without recursion. Readers check
/// nothing again: that every count and size stays inside the section is established here.
///
/// A node is larger than many values, so not every value gets one. A row, array or optional goes
/// without if it is shorter than `min_node_gap` and holds no node, or if it starts that close to
/// the node around it; one with checkpoints never does. So the index is at most a few times the
/// section, and a value without a node is still quick to pass: it is small, or soon reaches values
/// with one. The `ElementChecker` leaves out more of the small ones.
class Parser {
  struct Frame;

 public:
  /// What one parser can leave to the next.
  struct Memory {
    explicit Memory(Allocator* allocator) noexcept
        : frames(allocator), pending(allocator), parts(allocator) {}

    Vector<Frame> frames;
    Vector<Entry> pending;
    Vector<RangePart> parts;
  };

  Parser(DocumentData& document, const Limits& limits, Memory&& memory) noexcept;
  /// It must only be destroyed after this.
  void give_back(Memory& memory) noexcept;

  /// Goes through the document's `bytes`. If they are fewer than the section's `size`, it stops
  /// before the step that needs more, and the next call goes on from there.
  Result<void> run(std::size_t size) noexcept;

  /// After a failure: the size of the leading top-level entries that were whole.
  [[nodiscard]] std::size_t whole_size() const noexcept { return whole_size_; }

 private:
  static constexpr std::uint32_t no_node = UINT32_MAX;

  /// A value whose insides are being walked.
  struct Frame {
    const Type* type = nullptr;
    /// Its place in `node_list`, or for a wide value in `wide_list`, or `no_node`. Of an Objects
    /// item, the offset of its numbers.
    std::uint32_t node = 0;
    /// Where the innermost node starts, of this frame and those around it.
    std::uint32_t node_start = 0;
    std::uint32_t next = 0;
    std::uint32_t count = 0;
    std::uint32_t first_pending = 0;
    bool has_parts = false;
  };

  // Each returns false after a failure, which is then in `status_`.
  HITCHLESS_NOINLINE bool open_root() noexcept;
  bool step() noexcept;
  bool step_entry() noexcept;
  bool step_record() noexcept;
  bool step_elements() noexcept;
  HITCHLESS_NOINLINE bool step_wide() noexcept;
  HITCHLESS_NOINLINE bool begin_objects() noexcept;
  HITCHLESS_NOINLINE bool step_objects() noexcept;
  HITCHLESS_NOINLINE bool begin_owner(const Type& type) noexcept;
  bool add_object(std::uint32_t number, const StoredObject& object) noexcept;
  bool begin_value(const Type& type) noexcept;
  bool begin_scope() noexcept;
  bool begin_elements(const Type& type) noexcept;
  bool skip_flat(const Type& type, std::uint32_t count) noexcept;
  bool skip_steps(const Type& type, std::uint32_t count) noexcept;
  bool open(const Type& type, std::uint32_t count) noexcept;
  bool open_with_node(const Type& type, std::uint32_t count, std::uint32_t start) noexcept;
  Node* add_node(std::uint32_t start) noexcept;
  bool move_pending(const Frame& frame) noexcept;
  template <class T>
  HITCHLESS_NOINLINE bool make_room(Vector<T>& list, std::size_t more) noexcept;
  bool close() noexcept;
  bool finish_node(const Frame& frame) noexcept;
  bool note(std::uint16_t tag) noexcept;
  bool check(const Result<void>& result) noexcept { return result || failed(result.error()); }
  bool check(bool allocated) noexcept { return allocated || no_memory(); }
  HITCHLESS_NOINLINE bool failed(const Error& error) noexcept;
  HITCHLESS_NOINLINE bool no_memory() noexcept;
  HITCHLESS_NOINLINE bool too_deep() noexcept;
  HITCHLESS_NOINLINE bool damaged(std::string_view problem) noexcept;
  HITCHLESS_NOINLINE bool undefined_type(std::uint16_t id) noexcept;
  HITCHLESS_NOINLINE bool too_many(std::uint32_t count) noexcept;

  [[nodiscard]] Position position() const noexcept;

  DocumentData& document_;
  Limits limits_;
  ByteScanner in_;
  ElementChecker checker_;
  Vector<Frame> frames_;
  /// The entries of the open frames. Each frame's move to the index when it closes.
  Vector<Entry> pending_;
  Vector<RangePart> parts_;
  std::size_t whole_size_ = 0;
  std::size_t size_ = 0;
  bool is_in_objects_ = false;
  /// More bytes may mend the failure. Such a step has changed nothing but what `run` restores.
  bool ran_out_ = false;
  /// The bytes that are worth trying that step again with.
  std::uint64_t awaited_size_ = 0;
  Result<void> status_;
};

}  // namespace hitchless::detail

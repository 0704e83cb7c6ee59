#include "read/element_checker.hpp"

#include <algorithm>
#include <bit>

namespace hitchless::detail {
namespace {

/// A list that is smaller is as quick to walk as to look up.
constexpr std::uint32_t min_indexed_size = 128;
/// Its checkpoints are set aside before its elements have shown that the count is true.
constexpr std::uint32_t max_inner_count = 4096;
constexpr std::uint32_t max_open_lists = 48;
constexpr std::uint32_t bytes_between_plans = 1024;
constexpr std::uint32_t max_planned_types = 1024;
/// A larger one would be walked too often, and make too long a step.
constexpr std::uint32_t max_awaited_element = 256 << 10;

/// Has no initialisers, so that a stack of these costs nothing until it is used.
struct OpenList {
  /// The move that opened it.
  std::uint32_t move;
  std::uint32_t start;
  std::uint32_t count;
  /// The place that is kept for its node, if `may_have_node`.
  std::uint32_t node;
  bool may_have_node;
  std::uint32_t node_start;
  std::uint32_t first_checkpoint;
  /// How many elements the list around it had left.
  std::uint32_t outer_left;
};

/// The lists inside one element that have begun, and what they add to the index. Nodes are in the
/// order of their starts, so a list's place is set aside when it opens. Most are given back
/// unwritten when it closes.
class OpenLists {
 public:
  /// The first place of `room` stands for the list around the element.
  HITCHLESS_INLINE OpenLists(DocumentData& document, View<OpenList> room,
                             std::uint32_t node_start) noexcept
      : nodes_(&document.node_list),
        checkpoints_(&document.entry_list),
        lists_(room),
        node_(static_cast<std::uint32_t>(nodes_->size())),
        committed_nodes_(node_),
        committed_checkpoints_(checkpoints_->size()) {
    lists_[0].node_start = node_start;
  }

  [[nodiscard]] HITCHLESS_INLINE bool empty() const noexcept { return depth_ == 0; }

  HITCHLESS_INLINE bool open(std::uint32_t move, std::uint32_t start,
                             std::uint32_t count) noexcept {
    const std::uint32_t around = lists_[depth_].node_start;
    const bool has_checkpoints = count > checkpoint_interval;
    const bool may_have_node = has_checkpoints || start - around >= min_node_gap;
    const auto first = static_cast<std::uint32_t>(checkpoints_->size());
    if (++depth_ == lists_.size() ||
        (has_checkpoints && !checkpoints_->resize(first + ((count - 1) / checkpoint_interval)))) {
      return false;
    }
    lists_[depth_] = {move,  start, count, node_, may_have_node, may_have_node ? start : around,
                      first, left_};
    node_ += may_have_node ? 1 : 0;
    left_ = count;
    return true;
  }

  /// An element has ended. True if it was the last of an open list.
  HITCHLESS_INLINE bool count_off() noexcept { return depth_ != 0 && --left_ == 0; }

  // Each gives the move that opened the list.

  HITCHLESS_INLINE std::uint32_t begin_element(std::uint32_t at) noexcept {
    const OpenList& list = lists_[depth_];
    if (const std::uint32_t done = list.count - left_; done % checkpoint_interval == 0) {
      (*checkpoints_)[list.first_checkpoint + (done / checkpoint_interval) - 1].at = {at, node_};
    }
    return list.move;
  }

  HITCHLESS_INLINE std::uint32_t close(std::uint32_t at) noexcept {
    const OpenList& list = lists_[depth_--];
    if (at - list.start < min_indexed_size && list.count <= checkpoint_interval &&
        node_ - list.node == (list.may_have_node ? 1 : 0)) [[likely]] {
      node_ = list.node;
    } else if (list.may_have_node && !add_node(*nodes_, list, {at, node_})) {
      has_memory_ = false;
    }
    left_ = list.outer_left;
    return list.move;
  }

  /// The element is whole. False if memory ran out for its nodes.
  HITCHLESS_INLINE bool commit() noexcept {
    if (!has_memory_) return false;
    committed_nodes_ = node_;
    committed_checkpoints_ = checkpoints_->size();
    return true;
  }
  HITCHLESS_INLINE void roll_back() noexcept {
    nodes_->truncate(committed_nodes_);
    checkpoints_->truncate(committed_checkpoints_);
  }

 private:
  static bool add_node(Vector<Node>& nodes, const OpenList& list, Position after) noexcept {
    if (list.node >= nodes.size() && !nodes.resize(std::size_t{list.node} + 1)) return false;
    nodes[list.node] = {.start = list.start,
                        .after = after,
                        .first_entry = list.first_checkpoint,
                        .entry_count = (list.count - 1) / checkpoint_interval};
    return true;
  }

  Vector<Node>* nodes_;
  Vector<Entry>* checkpoints_;
  View<OpenList> lists_;
  std::uint32_t depth_ = 0;
  /// Of the innermost list.
  std::uint32_t left_ = 0;
  std::uint32_t node_;
  std::uint32_t committed_nodes_;
  std::size_t committed_checkpoints_;
  bool has_memory_ = true;
};

}  // namespace

class ElementChecker::Planner {
 public:
  explicit Planner(ElementChecker& checker) noexcept : checker_(checker) {}

  /// The moves of `element` come first, then those of each type that its lists hold.
  bool plan(const Type& element) noexcept {
    checker_.levels_per_list_ = 0;
    types_[type_count_++] = &element;
    std::array<std::uint8_t, max_moves> first_moves{};
    for (std::size_t i = 0; i < type_count_; ++i) {
      first_moves[i] = static_cast<std::uint8_t>(count_);
      if (!add(*types_[i], 1) || (fixed_ != 0 && !add_move(0, 0, UINT32_MAX))) return false;
      checker_.moves_[count_ - 1].ends_element = true;
    }
    for (Move& move : std::span(checker_.moves_).first(count_))
      move.inner = first_moves[move.inner];
    if (checker_.levels_per_list_ == 0 && !close_ring()) return false;
    checker_.move_count_ = count_;
    return true;
  }

 private:
  /// Each move of a flat type leads to the next count, and the last to the next element's first.
  bool close_ring() noexcept {
    const View<Move> moves{std::span<Move>(checker_.moves_)};
    std::uint64_t gap = moves[0].fixed;
    if (moves[count_ - 1].count_size == 0) gap += moves[--count_].fixed;
    if (count_ == 0 || gap > UINT32_MAX) return false;
    for (std::size_t i = count_; i-- != 0; gap = moves[i].fixed)
      moves[i].gap = static_cast<std::uint32_t>(gap);
    return true;
  }

  // Recurses only into records and fixed arrays, whose nesting is bounded.
  bool add(const Type& type, std::uint32_t level) noexcept {  // NOLINT(misc-no-recursion)
    if (++visited_ > max_planned_types) return false;
    if (is_flat(type)) {
      fixed_ += type.fixed_size;
      return std::all_of(type.steps.begin(), type.steps.end(), [&](const Step& step) {
        fixed_ += step.fixed;
        return step.count_size == 0 ||
               add_move(step.count_size, step.element_size,
                        step.is_text ? UINT32_MAX : max_count(step.count_size));
      });
    }
    checker_.levels_per_list_ = std::max(checker_.levels_per_list_, level);
    if (type.kind == Kind::array || type.kind == Kind::optional) return add_list(type);
    if ((type.kind != Kind::record && type.kind != Kind::fixed_array) || is_wide(type))
      return false;
    for (std::uint32_t i = 0; i < member_count(type); ++i) {
      if (!add(member_type(type, i), level + 1)) return false;
    }
    return true;
  }

  bool add_list(const Type& list) noexcept {
    const auto known = std::span(types_).first(type_count_);
    const auto inner = std::find(known.begin(), known.end(), list.element);
    if (inner == known.end()) {
      if (type_count_ == types_.size()) return false;
      types_[type_count_++] = list.element;
    }
    const std::uint8_t count_size = list.kind == Kind::optional ? 1 : 4;
    fixed_ += count_size;
    if (!add_move(count_size, 0, std::min(max_count(count_size), max_inner_count))) return false;
    checker_.moves_[count_ - 1].opens_list = true;
    checker_.moves_[count_ - 1].inner = static_cast<std::uint8_t>(inner - known.begin());
    return true;
  }

  bool add_move(std::uint32_t count_size, std::uint32_t element_size, std::uint32_t most) noexcept {
    if (count_ == max_moves || fixed_ > UINT32_MAX) return false;
    Move& move = checker_.moves_[count_++];
    move = Move();
    move.fixed = static_cast<std::uint32_t>(std::exchange(fixed_, 0));
    move.element_size = element_size;
    move.max_count = most;
    move.count_size = static_cast<std::uint8_t>(count_size);
    return true;
  }

  [[nodiscard]] std::uint32_t max_count(std::uint32_t count_size) const noexcept {
    return count_size == 1 ? 1 : checker_.max_elements_;
  }

  ElementChecker& checker_;
  /// Only the first `type_count_` are set.
  std::array<const Type*, max_moves> types_;
  std::size_t type_count_ = 0;
  std::size_t count_ = 0;
  std::uint32_t visited_ = 0;
  std::uint64_t fixed_ = 0;
};

// Each count says where the next is, so the time goes into what lies between two loads. The gap is
// added while the count is fetched, and most sizes need no product.
HITCHLESS_INLINE std::uint64_t ElementChecker::pass_flat(std::uint32_t count,
                                                         Passed& passed) const noexcept {
  const ByteView bytes = document_->bytes;
  const auto moves = std::span(moves_).first(move_count_);
  const std::uint32_t first = moves_[0].fixed;
  std::uint64_t at = std::uint64_t{passed.end} + first;
  for (std::uint32_t done = 1; done <= count; ++done) {
    Backend::prefetch(bytes.span().data(), 128, static_cast<std::size_t>(at) + lead_);
    for (const Move& move : moves) {
      if (at > bytes.size()) [[unlikely]]
        return at;
      std::uint64_t inside = bytes.little<std::uint32_t>(static_cast<std::size_t>(at) - 4);
      if (move.count_size == 1) [[unlikely]]
        inside >>= 24;
      if (inside > move.max_count) [[unlikely]]
        return at;
      at += move.gap;
      if (move.element_size == 1) {
        at += inside;
      } else if ((move.element_size & (move.element_size - 1)) == 0) {
        at += inside << std::countr_zero(move.element_size);
      } else {
        at += inside * move.element_size;
      }
    }
    if (at - first > bytes.size()) break;
    passed.count = static_cast<std::uint16_t>(done);
    passed.end = static_cast<std::uint32_t>(at - first);
  }
  return at - first;
}

ElementChecker::Passed ElementChecker::pass(const Elements& elements) noexcept {
  HITCHLESS_ASSERT(elements.count != 0 && elements.count <= checkpoint_interval);
  if (elements.offset < next_try_) return {};
  if (elements.type != type_) {
    if (elements.offset < next_plan_) return {};
    next_plan_ = std::uint64_t{elements.offset} + bytes_between_plans;
    type_ = elements.type;
    move_count_ = 0;
    Planner(*this).plan(*type_);
  }
  if (move_count_ == 0) return {};

  Passed passed{elements.offset};
  std::uint64_t reached = 0;
  if (levels_per_list_ == 0) {
    reached = pass_flat(elements.count, passed);
  } else {
    // A copy, so that `passed` need not lie in memory.
    Passed nested = passed;
    reached = pass_nested(elements, nested);
    passed = nested;
  }
  if (passed.count == elements.count) [[likely]]
    return passed;
  const std::size_t size = document_->bytes.size();
  passed.wants_more = reached > size && size - passed.end < max_awaited_element;
  if (!passed.wants_more) next_try_ = std::min<std::uint64_t>(reached, size);
  return passed;
}

namespace {

/// Steps past a move's fixed bytes, and past the elements that they count if those have one size.
/// An entry's key lies before any value, so there are always four bytes to look back at.
template <class Move>
HITCHLESS_INLINE bool take(const Move& move, ByteView bytes, std::uint64_t& at,
                           std::uint32_t& count) noexcept {
  at += move.fixed;
  if (at > bytes.size()) [[unlikely]]
    return false;
  count = bytes.little<std::uint32_t>(static_cast<std::size_t>(at) - 4);
  if (move.count_size == 1) count >>= 24;
  if (count > move.max_count) [[unlikely]]
    return false;
  // Each term is below 2^32, so not even the next move's sum can wrap.
  at += std::uint64_t{count} * move.element_size;
  return true;
}

}  // namespace

std::uint64_t ElementChecker::pass_nested(const Elements& elements, Passed& passed) noexcept {
  const ByteView bytes = document_->bytes;
  const View<const Move> moves{std::span<const Move>(moves_)};
  std::array<OpenList, max_open_lists> room;
  const std::uint32_t most = std::min(elements.depth_left / levels_per_list_, max_open_lists);
  if (most == 0) return passed.end;
  OpenLists lists(*document_, std::span<OpenList>(room).first(most), elements.node_start);

  std::uint64_t at = passed.end;
  for (std::uint32_t next = 0;;) {
    Backend::prefetch(bytes.span().data(), 1, static_cast<std::size_t>(at) + lead_);
    const Move& move = moves[next];
    std::uint32_t count = 0;
    if (!take(move, bytes, at, count) || at > bytes.size()) break;
    const auto here = static_cast<std::uint32_t>(at);
    if (move.opens_list && count != 0) {
      if (!lists.open(next, here - move.count_size, count)) break;
      next = move.inner;
      continue;
    }

    // Each list that has had its last element closes, which may end the element around it.
    while (moves[next].ends_element && lists.count_off()) next = lists.close(here);
    if (!moves[next].ends_element) {
      ++next;
    } else if (!lists.empty()) {
      next = moves[lists.begin_element(here)].inner;
    } else {
      if (!lists.commit()) break;
      passed.end = here;
      if (++passed.count == elements.count) return at;
      next = 0;
    }
  }
  lists.roll_back();
  return at;
}

}  // namespace hitchless::detail

#include "read/element_checker.hpp"

#include <algorithm>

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
      if (!add(*types_[i], 1) || (fixed_ != 0 && !add_move({}))) return false;
      checker_.moves_[count_ - 1].ends_element = true;
    }
    for (Move& move : std::span(checker_.moves_).first(count_))
      move.inner = first_moves[move.inner];
    checker_.move_count_ = count_;
    return true;
  }

 private:
  // Recurses only into records and fixed arrays, whose nesting is bounded.
  bool add(const Type& type, std::uint32_t level) noexcept {  // NOLINT(misc-no-recursion)
    if (++visited_ > max_planned_types) return false;
    if (is_flat(type)) {
      fixed_ += type.fixed_size;
      return std::all_of(type.steps.begin(), type.steps.end(), [&](const Step& step) {
        fixed_ += step.fixed;
        return step.count_size == 0 ||
               add_move({.element_size = step.element_size,
                         .max_count = step.is_text ? UINT32_MAX : max_count(step.count_size),
                         .count_size = static_cast<std::uint8_t>(step.count_size)});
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
    return add_move({.max_count = std::min(max_count(count_size), max_inner_count),
                     .count_size = count_size,
                     .opens_list = true,
                     .inner = static_cast<std::uint8_t>(inner - known.begin())});
  }

  bool add_move(Move move) noexcept {
    if (count_ == max_moves || fixed_ > UINT32_MAX) return false;
    move.fixed = static_cast<std::uint32_t>(std::exchange(fixed_, 0));
    checker_.moves_[count_++] = move;
    return true;
  }

  [[nodiscard]] std::uint32_t max_count(std::uint32_t count_size) const noexcept {
    return count_size == 1 ? 1 : checker_.max_elements_;
  }

  ElementChecker& checker_;
  std::array<const Type*, max_moves> types_{};
  std::size_t type_count_ = 0;
  std::size_t count_ = 0;
  std::uint32_t visited_ = 0;
  std::uint64_t fixed_ = 0;
};

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a stack of these costs nothing until used
struct ElementChecker::OpenList {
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

  Passed passed{0, elements.offset};
  const std::uint64_t reached =
      levels_per_list_ == 0 ? pass_flat(elements.count, passed) : pass_nested(elements, passed);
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

std::uint64_t ElementChecker::pass_flat(std::uint32_t count, Passed& passed) const noexcept {
  const ByteView bytes = document_->bytes;
  const auto moves = std::span(moves_).first(move_count_);
  std::uint64_t at = passed.end;
  for (std::uint32_t done = 1; done <= count; ++done) {
    Backend::prefetch(bytes.span().data(), 128, static_cast<std::size_t>(at) + lead_);
    for (const Move& move : moves) {
      std::uint32_t inside = 0;
      if (!take(move, bytes, at, inside)) return at;
    }
    if (at > bytes.size()) break;
    passed.count = done;
    passed.end = static_cast<std::uint32_t>(at);
  }
  return at;
}

// Nodes are in the order of their starts, so a list's place is set aside when it opens. Most are
// given back unwritten when it closes.
std::uint64_t ElementChecker::pass_nested(const Elements& elements, Passed& passed) noexcept {
  const ByteView bytes = document_->bytes;
  const View<const Move> moves{std::span<const Move>(moves_)};
  Vector<Entry>& checkpoints = document_->entry_list;
  std::array<OpenList, max_open_lists> room;
  const View<OpenList> lists{std::span<OpenList>(room)};
  // The first stands for the elements that were asked for.
  const std::uint32_t most = std::min(elements.depth_left / levels_per_list_, max_open_lists);
  if (most == 0) return passed.end;
  lists[0].node_start = elements.node_start;

  std::uint64_t at = passed.end;
  auto node = static_cast<std::uint32_t>(document_->node_list.size());
  std::uint32_t depth = 0;
  std::uint32_t left = 0;
  // What the elements that have passed have made.
  std::size_t whole_nodes = node;
  std::size_t whole_checkpoints = checkpoints.size();
  const auto stop = [&]() HITCHLESS_INLINE_LAMBDA {
    document_->node_list.truncate(whole_nodes);
    checkpoints.truncate(whole_checkpoints);
    return at;
  };
  for (std::uint32_t next = 0;;) {
    Backend::prefetch(bytes.span().data(), 1, static_cast<std::size_t>(at) + lead_);
    const Move& move = moves[next];
    std::uint32_t count = 0;
    if (!take(move, bytes, at, count)) return stop();
    if (move.opens_list && count != 0) {
      if (++depth == most) return stop();
      const auto start = static_cast<std::uint32_t>(at) - move.count_size;
      const std::uint32_t around = lists[depth - 1].node_start;
      const bool has_checkpoints = count > checkpoint_interval;
      const bool may_have_node = has_checkpoints || start - around >= min_node_gap;
      const auto first_checkpoint = static_cast<std::uint32_t>(checkpoints.size());
      if (has_checkpoints &&
          !checkpoints.resize(first_checkpoint + ((count - 1) / checkpoint_interval))) {
        return stop();
      }
      lists[depth] = {
          next, start, count, node, may_have_node, may_have_node ? start : around, first_checkpoint,
          left};
      node += may_have_node ? 1 : 0;
      left = count;
      next = move.inner;
      continue;
    }

    // Each list that has had its last element closes, which may end the element around it.
    while (moves[next].ends_element && depth != 0 && --left == 0) {
      const OpenList& list = lists[depth--];
      if (at - list.start < min_indexed_size && list.count <= checkpoint_interval &&
          node - list.node == (list.may_have_node ? 1 : 0)) [[likely]] {
        node = list.node;
      } else if (list.may_have_node && !add_node(list, {static_cast<std::uint32_t>(at), node})) {
        return stop();
      }
      left = list.outer_left;
      next = list.move;
    }
    if (!moves[next].ends_element) {
      ++next;
      continue;
    }
    if (depth == 0) {
      if (at > bytes.size()) return stop();
      passed.end = static_cast<std::uint32_t>(at);
      if (++passed.count == elements.count) return at;
      whole_nodes = node;
      whole_checkpoints = checkpoints.size();
      next = 0;
      continue;
    }
    const OpenList& list = lists[depth];
    next = moves[list.move].inner;
    if (const std::uint32_t done = list.count - left; done % checkpoint_interval == 0) {
      checkpoints[list.first_checkpoint + (done / checkpoint_interval) - 1].at = {
          static_cast<std::uint32_t>(at), node};
    }
  }
}

bool ElementChecker::add_node(const OpenList& list, Position after) noexcept {
  Vector<Node>& nodes = document_->node_list;
  if (list.node >= nodes.size() && !nodes.resize(std::size_t{list.node} + 1)) return false;
  nodes[list.node] = {.start = list.start,
                      .after = after,
                      .first_entry = list.first_checkpoint,
                      .entry_count = (list.count - 1) / checkpoint_interval};
  return true;
}

}  // namespace hitchless::detail

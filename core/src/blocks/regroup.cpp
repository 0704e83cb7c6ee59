#include "blocks/regroup.hpp"

#include <hitchless/core/detail/base/type.hpp>

#include <algorithm>

#include "blocks/byte_planes.hpp"
#include "blocks/columns/recipe.hpp"

namespace hitchless::detail {
namespace {

constexpr std::size_t recipe_run_size = 13;
constexpr std::size_t recipe_step_size = 9;
constexpr std::size_t max_recipe_steps = max_counted_steps + 1;

struct RecipeRun {
  [[nodiscard]] std::span<const Step> steps() const noexcept { return {all.data(), step_count}; }

  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t count = 0;
  std::size_t step_count = 0;
  std::array<Step, max_recipe_steps> all;
};

/// Reads a run whose bytes are known to be there. False if it makes no sense.
bool take_run(Unpacker& in, RecipeRun& run) noexcept {
  run.offset = in.take<std::uint32_t>();
  run.size = in.take<std::uint32_t>();
  run.count = in.take<std::uint32_t>();
  run.step_count = in.take<std::uint8_t>();
  if (run.count == 0 || run.step_count == 0 || run.step_count > max_recipe_steps) return false;
  std::uint64_t fixed = 0;
  for (Step& step : std::span(run.all).first(run.step_count)) {
    step.fixed = in.take<std::uint32_t>();
    step.count_size = in.take<std::uint8_t>();
    step.element_size = in.take<std::uint32_t>();
    const bool counted = step.count_size == 1 || step.count_size == 4;
    if (counted ? step.element_size == 0 : (step.count_size | step.element_size) != 0) return false;
    if (step.fixed == 0 || step.fixed < step.count_size) return false;
    fixed += step.fixed;
  }
  return fixed <= run.size / run.count;
}

/// Moves the bytes of one run from its planes to its values.
class RunMover {
 public:
  RunMover(const RecipeRun& run, ByteView in, View<std::byte> out) noexcept
      : run_(run), in_(in), out_(out) {}

  bool move() noexcept {
    if (!place_planes()) return false;
    const std::span<const Step> steps = run_.steps();
    std::size_t at = 0;
    for (std::size_t value = 0; value < run_.count; ++value) {
      for (std::size_t s = 0; s < steps.size(); ++s) {
        places_[s].fixed.add(at);
        at += steps[s].fixed;
        at = places_[s].elements.add(at, count_of(s, value));
      }
    }
    for (StepPlaces& step : std::span(places_).first(steps.size())) {
      step.fixed.flush();
      step.elements.flush();
    }
    return true;
  }

 private:
  struct StepPlaces {
    /// Where the plane of the counts' lowest bytes starts.
    std::size_t count_planes = 0;
    std::size_t element_total = 0;
    BytePlanes fixed;
    BytePlanes elements;
  };

  [[nodiscard]] HITCHLESS_INLINE std::uint32_t count_of(std::size_t s,
                                                        std::size_t value) const noexcept {
    const Step& step = run_.all[s];
    if (step.count_size == 0) return 0;
    const std::size_t low = places_[s].count_planes + value;
    const auto byte = [&](std::size_t i) {
      return std::to_integer<std::uint32_t>(in_[low + (i * run_.count)]) << (8 * i);
    };
    return step.count_size == 1 ? byte(0) : byte(0) | byte(1) | byte(2) | byte(3);
  }

  /// False unless the counts add up to the size of the run.
  bool count_elements() noexcept {
    const std::span<const Step> steps = run_.steps();
    if (steps.size() == 1 && steps[0].count_size == 0)
      return steps[0].fixed * run_.count == run_.size;
    std::size_t at = 0;
    for (std::size_t value = 0; value < run_.count; ++value) {
      for (std::size_t s = 0; s < steps.size(); ++s) {
        if (steps[s].fixed > run_.size - at) return false;
        at += steps[s].fixed;
        const std::uint32_t count = count_of(s, value);
        const std::uint64_t size = std::uint64_t{count} * steps[s].element_size;
        if (size > run_.size - at) return false;
        at += static_cast<std::size_t>(size);
        places_[s].element_total += count;
      }
    }
    return at == run_.size;
  }

  /// The planes of all fixed bytes come first, so their places follow from the recipe. They hold
  /// the counts, which then give the places of the elements' planes.
  bool place_planes() noexcept {
    const std::size_t share = std::min(rows_.size() / (2 * run_.step_count), best_plane_batch);
    const std::size_t batch = share - (share % plane_tile);
    std::size_t next = 0;
    const auto place = [&](std::size_t number, std::size_t width, std::size_t items) {
      const auto rows = std::span(rows_).subspan(number * batch, batch);
      return BytePlanes(in_, out_, std::exchange(next, next + (width * items)), width, items, rows);
    };
    for (std::size_t s = 0; s < run_.step_count; ++s) {
      places_[s].fixed = place(2 * s, run_.all[s].fixed, run_.count);
      places_[s].count_planes = next - (run_.all[s].count_size * run_.count);
    }
    if (!count_elements()) return false;
    for (std::size_t s = 0; s < run_.step_count; ++s)
      places_[s].elements = place((2 * s) + 1, run_.all[s].element_size, places_[s].element_total);
    return true;
  }

  const RecipeRun& run_;
  ByteView in_;
  View<std::byte> out_;
  std::array<StepPlaces, max_recipe_steps> places_{};
  /// Shared out among the planes.
  std::array<std::uint32_t, 2 * max_recipe_steps * plane_tile> rows_{};
};

}  // namespace

bool ungroup(std::span<const std::byte> recipe, std::span<const std::byte> in,
             std::span<std::byte> out) noexcept {
  HITCHLESS_ASSERT(in.size() == out.size());
  if (!leading_regroup_recipe(recipe)) return false;
  const ByteView from(in);
  const View<std::byte> to(out);
  std::size_t done = 0;
  const auto copy_up_to = [&](std::size_t end) {
    const auto between = from.subview(done, end - done).span();
    std::copy(between.begin(), between.end(), to.subview(done, end - done).span().begin());
  };
  Unpacker runs(recipe, 0);
  RecipeRun run;
  for (auto left = runs.take<std::uint8_t>(); left > 0; --left) {
    if (!take_run(runs, run) || run.offset < done || run.offset > in.size() ||
        run.size > in.size() - run.offset) {
      return false;
    }
    copy_up_to(run.offset);
    RunMover mover(run, from.subview(run.offset, run.size), to.subview(run.offset, run.size));
    if (!mover.move()) return false;
    done = run.offset + run.size;
  }
  copy_up_to(in.size());
  return true;
}

bool append_as_column_recipe(std::span<const std::byte> recipe, Bytes& out) noexcept {
  // Each run gets a table, followed by one for the elements of each of its counted steps.
  Bytes tables(out.allocator());
  Bytes runs(out.allocator());
  std::size_t table = 0;
  Unpacker in(recipe, 0);
  RecipeRun run;
  bool room = true;
  for (auto left = in.take<std::uint8_t>(); left > 0 && take_run(in, run); --left) {
    room = room && append_varints(runs, {++table, run.offset, run.count}) &&
           append_varints(tables, {2 * run.step_count});
    for (const Step& step : run.steps()) {
      room = room && (step.count_size == 0
                          ? append_varints(tables, {step.fixed, 0})
                          : append_varints(tables, {step.fixed, ++table, step.count_size}));
    }
    for (const Step& step : run.steps()) {
      const std::size_t is_text = step.count_size == 4 && step.element_size == 1 ? 1 : 0;
      if (step.count_size != 0)
        room = room && append_varints(tables, {2 + is_text, step.element_size, 0});
    }
  }
  const std::size_t start = out.size();
  room = room && out.resize(start + recipe_header_size) && append_varints(out, {table}) &&
         out.append(tables.span()) && out.append(runs.span());
  if (room) finish_recipe(out.span().subspan(start));
  return room;
}

std::optional<std::span<const std::byte>> leading_regroup_recipe(
    std::span<const std::byte> payload) noexcept {
  if (payload.empty()) return std::nullopt;
  const ByteView bytes(payload);
  std::size_t size = 1;
  for (auto runs = std::to_integer<unsigned>(bytes[0]); runs > 0; --runs) {
    size += recipe_run_size;
    if (size > payload.size()) return std::nullopt;
    size += recipe_step_size * std::to_integer<std::size_t>(bytes[size - 1]);
  }
  if (size > payload.size()) return std::nullopt;
  return bytes.subview(0, size).span();
}

}  // namespace hitchless::detail

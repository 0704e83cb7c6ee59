// The usual moments to put a world in a slot.
#pragma once

#include <hitchless/io/save_store.hpp>
#include <hitchless/scene/world.hpp>

namespace hitchless {

namespace detail {

struct NoGlobals {
  void operator()(Writer& /*out*/) const noexcept {}
};

}  // namespace detail

/// Saves the world, and at the root what `globals(Writer&)` writes. Without a context or a data
/// version in `options`, both get the world's.
template <std::invocable<Writer&> Globals = detail::NoGlobals>
SaveTicket save_world(World& world, SaveStore& store, const Slot& slot,
                      const SaveOptions& options = {}, Globals&& globals = {}) {
  SaveOptions completed = options;
  if (completed.data_version == 0) completed.data_version = world.data_version();
  return store.save(slot, completed, [&](Capture& capture) {
    globals(detail::with_context_of(world, capture.root()));
    world.save(capture);
  });
}

/// Leaves the scene and saves the world, capturing that scene only once. Give the next scene as
/// `options.scene_name`. If leaving fails, the scene stays open and nothing is saved.
template <std::invocable<Writer&> Globals = detail::NoGlobals>
Result<SaveTicket> save_on_transition(World& world, Scene& leaving, SaveStore& store,
                                      const Slot& slot, const SaveOptions& options = {},
                                      Globals&& globals = {}) {
  if (const Result<void> left = leaving.leave(); !left) return left.error();
  return save_world(world, store, slot, options, globals);
}

/// Saves the world and waits, at most `timeout`, until this save and all earlier ones are durable.
/// Call it before the levels are torn down, to save them as they are now.
template <std::invocable<Writer&> Globals = detail::NoGlobals>
Result<void> save_on_quit(World& world, SaveStore& store, const Slot& slot,
                          std::chrono::nanoseconds timeout, const SaveOptions& options = {},
                          Globals&& globals = {}) {
  const SaveTicket ticket = save_world(world, store, slot, options, globals);
  if (const Result<void> flushed = store.flush(timeout); !flushed) return flushed;
  return ticket.wait();
}

}  // namespace hitchless

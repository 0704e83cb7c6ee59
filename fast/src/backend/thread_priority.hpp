// The writer thread's standing with the scheduler.
#pragma once

namespace hitchless::detail::store {

/// Keeps the calling thread from preempting the game when it wakes, without starving it.
void lower_thread_priority() noexcept;

}  // namespace hitchless::detail::store

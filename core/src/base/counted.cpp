#include <hitchless/core/detail/base/counted.hpp>

namespace hitchless::detail {

void retain(Counted* counted) noexcept {
  if (counted != nullptr) counted->references_.fetch_add(1, std::memory_order_relaxed);
}

void release(Counted* counted) noexcept {
  if (counted != nullptr && counted->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    counted->unreferenced();
  }
}

}  // namespace hitchless::detail
